//! `spirv-mend cc`.

use std::ffi::OsString;

use clap::Args;

use super::emit::EmitFlags;
use super::environment::arguments;
use super::render::{self, Sources};
use super::status::{BAD_INPUT, DONE, Status, fail_compiling};
use crate::compile::clang::{Build, Event, Stopped};
use crate::diagnostic::Result;
use crate::options::Gate;

/// Run a clang command with the patched emission path, in the manner of ccache
#[derive(Args)]
#[command(after_help = "\
Examples:
  spirv-mend cc clang-22 --target=spirv64 -cl-std=CL2.0 -O2 -c k.cl -o k.spv
  spirv-mend cc --erase llvm.x86.sse2.pause clang-19 -x hip --offload=spirv64 -c k.hip
  cmake -DCMAKE_CXX_COMPILER_LAUNCHER='spirv-mend;cc' ..
  spirv-mend cc ccache clang-22 -x hip --offload=spirv64 -c k.hip")]
pub(super) struct Cc {
    /// The compiler and its arguments. A command that makes no SPIR-V runs unchanged
    #[arg(value_name = "CLANG ARGS", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    /// The source's name for diagnostics. A linker wrapper would otherwise show a temporary file.
    #[arg(long, hide = true)]
    source_name: Option<String>,
    #[command(flatten)]
    flags: EmitFlags,
}

impl Cc {
    pub(super) fn run(self) -> Result<Status> {
        let options = self.flags.rewrite.options(Gate::New)?;
        let tell = |event: Event| match event {
            Event::Said(messages) => render::relay(messages),
            Event::Emitted(source, emitted) => self.flags.conclude(source, emitted, &options, true),
            Event::Warned(source, warning) => render::diagnostics([warning], source, Sources::Hide),
        };
        let all: Vec<OsString> = arguments()?.split_off(2);
        let flags = &all[usize::from(self.source_name.is_some())..all.len() - self.command.len()];
        let (emitter, source) = (self.flags.emitter(&options), self.source_name.as_deref());
        let build = Build { emitter, flags, source, tell: &tell };
        Ok(match build.run(&self.command) {
            Ok(()) => DONE,
            Err(Stopped(failures)) => {
                // Each is reported, and the first gives the status.
                let statuses = failures.into_iter().map(|(it, source)| fail_compiling(it, &source));
                statuses.reduce(|first, _| first).unwrap_or(BAD_INPUT)
            }
        })
    }
}
