//! The command line. It is no part of the library's API.

mod cc;
mod check;
mod dis;
mod emit;
mod extract;
mod files;
mod fix;
mod flags;
mod inputs;
mod inspect;
mod json;
mod render;
mod rules;
mod shim;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind};
use crate::pipeline::emit::Failure;
use render::Sources;

const EXAMPLES: &str = "\
Examples:
  spirv-mend cc clang-22 --target=spirv64 -cl-std=CL2.0 -O2 -c k.cl -o k.spv
  spirv-mend emit k.bc --producer llvm-spirv-19 -o k.spv
  spirv-mend shim ~/shim && PATH=~/shim:$PATH make
  spirv-mend fix k.spv -o k.spv
  spirv-mend check build/
  spirv-mend inspect libkernels.so --kernel saxpy
  spirv-mend rules prefetch

Exit status: 0 done; 1 the input is at fault; 2 wrong usage, I/O failure or a missing tool.
A wrapped compiler's own failure passes through.";

/// Lowers the LLVM intrinsics that SPIR-V producers reject, and mends what they get wrong
#[derive(Parser)]
#[command(name = "spirv-mend", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Fix(fix::Fix),
    Emit(emit::Emit),
    Cc(cc::Cc),
    Shim(shim::Shim),
    Check(check::Check),
    Inspect(inspect::Inspect),
    Extract(extract::Extract),
    Dis(dis::Dis),
    Rules(rules::Rules),
    /// Print a completion script for a shell
    Completions {
        shell: clap_complete::Shell,
    },
    #[command(hide = true)]
    StandIn(shim::StandIn),
}

/// An exit status. A command that fails with one has already said why.
type Status = u8;

const DONE: Status = 0;
const BAD_INPUT: Status = 1;
const BAD_SETUP: Status = 2;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Fix(command) => command.run(),
        Command::Emit(command) => command.run(),
        Command::Cc(command) => command.run(),
        Command::Shim(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Inspect(command) => command.run(),
        Command::Extract(command) => command.run(),
        Command::Dis(command) => command.run(),
        Command::Rules(command) => command.run(),
        Command::StandIn(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "spirv-mend", &mut script);
            files::print(|out| out.write_all(&script)).map(|()| DONE)
        }
    };
    ExitCode::from(outcome.unwrap_or_else(|error| match error.downcast::<Error>() {
        Ok(error) => fail(&error, "", Sources::Hide),
        Err(error) => {
            render::diagnostics(
                [&Diagnostic::error(Code::Io, format!("{error:#}"))],
                "",
                Sources::Hide,
            );
            BAD_SETUP
        }
    }))
}

/// Says what went wrong with the input at `place`.
fn fail(error: &Error, place: &str, sources: Sources) -> Status {
    let is_setup = matches!(error.kind(), ErrorKind::Usage | ErrorKind::Tool);
    render::diagnostics(error.diagnostics(), if is_setup { "" } else { place }, sources);
    if is_setup { BAD_SETUP } else { BAD_INPUT }
}

/// [`fail`], for a failure that may be a wrapped compiler's.
fn fail_compiling(failure: Failure, place: &str) -> Status {
    match failure {
        Failure::Mend(error) => fail(&error, place, Sources::Quote),
        Failure::Compiler(exit) => {
            render::relay(&exit.messages);
            exit.status
        }
    }
}
