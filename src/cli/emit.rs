//! `spirv-mend emit`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use super::flags::RewriteFlags;
use super::render::{self, Sources};
use super::{DONE, Status, fail_compiling, files};

use crate::pipeline::emit::{Emitted, Emitter, Failure, Source};
use crate::toolchain::{Producer, find_program, shim};
use crate::{Error, Gate, Options};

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
    /// The libLLVM to mark with, for a producer that is linked statically
    #[arg(long, value_name = "FILE")]
    libllvm: Option<PathBuf>,
    #[command(flatten)]
    pub(super) rewrite: RewriteFlags,
}

impl EmitFlags {
    pub(super) fn emitter<'a>(&'a self, options: &'a Options, scratch: &'a Path) -> Emitter<'a> {
        let (libllvm, keep_markers) = (self.libllvm.as_deref(), self.keep_markers);
        Emitter { options, libllvm, front_end: None, keep_markers, scratch }
    }

    /// Says what there is to say about a module that was written.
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

    /// Reads IR from `input`, has `emit` make the module, and writes that to `output`.
    pub(super) fn translate(
        &self,
        [input, output]: [&Path; 2],
        gate: Gate,
        emit: impl FnOnce(&Emitter, &Source) -> Result<Emitted, Failure>,
    ) -> Result<Status> {
        let (options, scratch) = (self.rewrite.options(gate)?, files::scratch_folder()?);
        let (name, bytes) = (files::name(input), files::read(input)?);
        // LLVM takes a byte-order mark for a syntax error.
        let bare = bytes.strip_prefix("\u{feff}".as_bytes());
        let original = Some(input).filter(|_| bare.is_none());
        let bytes = bare.unwrap_or(&bytes);
        let path = readable_again(original, bytes, scratch.path())?;
        let source = Source { name: &name, path: &path, bytes };
        match emit(&self.emitter(&options, scratch.path()), &source) {
            Ok(emitted) => {
                files::write(output, |out| emitted.module.write(out))?;
                self.conclude(&name, &emitted, &options, gate == Gate::New);
                Ok(DONE)
            }
            Err(failure) => Ok(fail_compiling(failure, &name)),
        }
    }
}

/// A path at which the producer finds `bytes`. A pipe cannot be read twice, and a name with a
/// leading `-` or `@` would be taken for an option.
fn readable_again(original: Option<&Path>, bytes: &[u8], scratch: &Path) -> Result<PathBuf> {
    if let Some(input) =
        original.filter(|it| !files::is_standard(it) && it.is_file() && !it.starts_with("/dev"))
    {
        return Ok(Path::new(".").join(input));
    }
    let copy = scratch.join("input");
    std::fs::write(&copy, bytes).context("cannot write a temporary file")?;
    Ok(copy)
}

impl Emit {
    pub(super) fn run(self) -> Result<Status> {
        let mut program = find_program(&self.producer)?;
        let name = program.file_name().unwrap_or_default().display().to_string();
        if shim::is_shim(&program) {
            program = shim::find_translator(&name, None)?;
        }
        // The name of a link tells nothing if the link has been given another.
        let real = program
            .canonicalize()
            .ok()
            .and_then(|path| Some(path.file_name()?.display().to_string()));
        let kinds = ["llvm-spirv", "clang", "llc"];
        let kind = [Some(name), real]
            .into_iter()
            .flatten()
            .find_map(|name| kinds.into_iter().find(|it| name.contains(it)));
        let kind = kind.ok_or_else(|| {
            Error::usage(format!(
                "`{}` is no known producer: expected llvm-spirv, llc or clang in its name",
                self.producer.display()
            ))
        })?;
        self.flags.translate(
            [&self.input, &self.output],
            Gate::Strict,
            |emitter, source| match kind {
                "llvm-spirv" => emitter.emit(source, &Producer::translator(program, self.args)),
                "llc" => emitter.emit(source, &Producer::llc(program, self.args)),
                _ => emitter.emit_with_clang(source, &program, &self.args),
            },
        )
    }
}
