//! The command line. It is no part of the library's API.

mod cc;
mod check;
mod devices;
mod dis;
mod emit;
mod environment;
mod extract;
mod fix;
mod flags;
mod inputs;
mod inspect;
mod reference;
mod render;
mod rules;
mod shim;
mod status;
mod values;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use render::Sources;
use status::{DONE, Status, fail};

use crate::diagnostic::{Error, Result};
pub use crate::os::cleanup::Allocator;
use crate::os::validator_pool;

const EXAMPLES: &str = "\
Examples:
  spirv-mend cc clang-22 --target=spirv64 -cl-std=CL2.0 -O2 -c k.cl -o k.spv
  spirv-mend emit k.bc --producer llvm-spirv-19 -o k.spv
  spirv-mend shim ~/shim && PATH=~/shim:$PATH make
  spirv-mend fix k.spv -o k.spv
  spirv-mend check build/
  spirv-mend fix k.spv -o k.spv --device rusticl --drop-unsupported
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
    Devices(devices::Devices),
    /// Print a completion script for a shell
    Completions {
        shell: clap_complete::Shell,
    },
    #[command(hide = true)]
    StandIn(shim::StandIn),
    #[command(name = validator_pool::COMMAND, hide = true)]
    Worker {
        library: PathBuf,
    },
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    crate::os::cleanup::keep_exit_statuses();
    ExitCode::from(run().unwrap_or_else(|error| fail(&error, "", Sources::Hide)))
}

fn run() -> Result<Status> {
    match Cli::parse_from(environment::arguments()?).command {
        Command::Fix(command) => command.run(),
        Command::Emit(command) => command.run(),
        Command::Cc(command) => command.run(),
        Command::Shim(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Inspect(command) => command.run(),
        Command::Extract(command) => command.run(),
        Command::Dis(command) => command.run(),
        Command::Rules(command) => command.run(),
        Command::Devices(command) => command.run(),
        Command::StandIn(command) => command.run(),
        Command::Worker { library } => validator_pool::serve(&library)
            .map(|()| DONE)
            .map_err(|cause| Error::io("serve as a validator", cause)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "spirv-mend", &mut script);
            render::print(|out| out.write_all(&script)).map(|()| DONE)
        }
    }
}
