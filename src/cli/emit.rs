//! `spirv-mend emit`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::diagnostic::Result;
use clap::Args;

use super::flags::RewriteFlags;
use super::render::{self, Sources};
use super::status::{DONE, Status, fail_compiling};
use crate::compile::{Emitted, Emitter, Library, Tool};
use crate::options::{Gate, Options};
use crate::os::files;

/// Turn LLVM bitcode or IR text into finished SPIR-V
#[derive(Args)]
#[command(after_help = "\
Examples:
  spirv-mend emit k.bc --producer llvm-spirv-19 -o k.spv -- --spirv-ext=+all
  spirv-mend emit k.ll --producer llc-22 --keep-markers -o marked.spv")]
pub(super) struct Emit {
    /// A .bc or .ll file; - is standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// An llvm-spirv, llc or clang
    #[arg(long, value_name = "PROG")]
    producer: OsString,
    /// Where the module goes; - is standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Arguments for the producer
    #[arg(last = true, value_name = "ARGS")]
    args: Vec<OsString>,
    #[command(flatten)]
    flags: EmitFlags,
}

#[derive(Args)]
pub(super) struct EmitFlags {
    /// Stop before lowering, and write OpExtInst markers for `fix`
    #[arg(long)]
    keep_markers: bool,
    /// The result will be linked: do not warn of what it uses and does not define
    #[arg(long)]
    for_linking: bool,
    /// The private memory of each work-item for recursion and for arrays of a dynamic size
    #[arg(long, value_name = "BYTES", default_value_t = 16384, value_parser = clap::value_parser!(u32).range(1..=1 << 30))]
    stack_size: u32,
    /// The libLLVM to prepare the IR with, or none to give the producer the IR as it is
    #[arg(long, value_name = "FILE")]
    libllvm: Option<PathBuf>,
    /// Always start clang for its backend, instead of calling the loaded libLLVM
    #[arg(long)]
    no_in_process: bool,
    #[command(flatten)]
    pub(super) rewrite: RewriteFlags,
}

impl EmitFlags {
    pub(super) fn emitter<'a>(&'a self, options: &'a Options) -> Emitter<'a> {
        let library = match &self.libllvm {
            None => Library::Automatic,
            Some(word) if word.as_os_str() == "none" => Library::None,
            Some(path) => Library::File(path),
        };
        Emitter {
            options,
            library,
            front_end: None,
            keep_markers: self.keep_markers,
            is_for_linking: self.for_linking,
            stack_size: self.stack_size,
            allows_in_process: !self.no_in_process,
        }
    }

    /// Prints the diagnostics and the summary for a module that was written.
    pub(super) fn conclude(
        &self,
        place: &str,
        emitted: &Emitted,
        options: &Options,
        only_news: bool,
    ) {
        render::relay(&emitted.messages);
        match self.keep_markers {
            true => render::diagnostics(&emitted.report.warnings, place, Sources::Quote),
            false => {
                self.rewrite.conclude(place, &emitted.report, options, Sources::Quote, only_news)
            }
        }
    }

    /// Translates `input` into `output` with `tool`, and prints the outcome.
    pub(super) fn translate(
        &self,
        tool: Tool,
        input: &Path,
        output: &Path,
        gate: Gate,
    ) -> Result<Status> {
        let (options, name) = (self.rewrite.options(gate)?, files::name(input));
        Ok(match tool.emit(&self.emitter(&options), input, output) {
            Ok(emitted) => {
                self.conclude(&name, &emitted, &options, gate == Gate::New);
                DONE
            }
            Err(failure) => fail_compiling(failure, &name),
        })
    }
}

impl Emit {
    pub(super) fn run(self) -> Result<Status> {
        let tool = Tool::find(&self.producer, self.args)?;
        self.flags.translate(tool, &self.input, &self.output, Gate::Strict)
    }
}
