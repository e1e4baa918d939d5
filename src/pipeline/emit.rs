//! The patched emission path: mark the IR, run the stock producer, and mend what it wrote.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::refusal;
use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Report, Severity};
use crate::llvm::{self, Extent, Ir, Llvm, Marked};
use crate::marker::{self, Callee};
use crate::module::{Module, is_bitcode};
use crate::options::{Expand, Options};
use crate::rewrite::widths;
use crate::toolchain::clang::{Emission, Plan};
use crate::toolchain::{Exit, Producer, backend_triple};

pub(crate) struct Emitter<'a> {
    pub(crate) options: &'a Options,
    /// The library to mark with, in place of the producer's own.
    pub(crate) libllvm: Option<&'a Path>,
    /// The program that wrote the bitcode. Its library serves if the producer has none.
    pub(crate) front_end: Option<&'a Path>,
    pub(crate) keep_markers: bool,
    pub(crate) scratch: &'a Path,
}

/// LLVM IR, in a file that a producer can read.
pub(crate) struct Source<'a> {
    /// What the user calls it.
    pub(crate) name: &'a str,
    pub(crate) path: &'a Path,
    pub(crate) bytes: &'a [u8],
}

pub(crate) struct Emitted {
    pub(crate) module: Module,
    pub(crate) report: Report,
    /// What the producer said, although it succeeded.
    pub(crate) messages: Vec<u8>,
}

#[derive(Debug)]
pub(crate) enum Failure {
    Mend(Error),
    /// A wrapped program failed for a reason of its own.
    Compiler(Exit),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Mend(error)
    }
}

pub(crate) fn succeed(exit: Exit) -> Result<Exit, Failure> {
    if exit.succeeded() { Ok(exit) } else { Err(Failure::Compiler(exit)) }
}

impl Emitter<'_> {
    pub(crate) fn emit(&self, source: &Source, producer: &Producer) -> Result<Emitted, Failure> {
        check_is_ir(source)?;
        let mut warnings = Vec::new();
        let Attempt { exit, odd_widths } = self.produce(source, producer, &mut warnings)?;
        let written = std::fs::read(self.output()).map_err(|cause| cause.to_string());
        let module =
            written.and_then(|bytes| Module::from_bytes(&bytes).map_err(|cause| cause.to_string()));
        let mut module = module.map_err(|cause| {
            Error::tool(format!("`{}` wrote no SPIR-V: {cause}", producer.name()))
        })?;

        let replaces_widths = !odd_widths.is_empty() && !producer.keeps_any_width();
        let mut report = if self.keep_markers {
            if replaces_widths {
                widths::request(&mut module)?;
            }
            let is_amd = module.is_amd_flavoured();
            marker::materialize(&mut module, |callee: &Callee| {
                !is_amd && self.options.rules.get(&callee.name).is_some()
            })?;
            Report::default()
        } else {
            let options = producer
                .max_version()
                .into_iter()
                .fold(self.options.clone(), Options::limit_version);
            match replaces_widths {
                true => fix_with_widths(&mut module, &options, producer)?,
                false => super::fix(&mut module, &options)?,
            }
        };
        report.warnings.splice(..0, warnings);
        Ok(Emitted { module, report, messages: exit.messages })
    }

    /// Runs one of clang's jobs, with marking between its front end and its producer.
    pub(crate) fn emit_job(
        &self,
        job: &Emission,
        name: &str,
        quiet: bool,
    ) -> Result<Emitted, Failure> {
        if let Some(front_end) = &job.front_end {
            succeed(front_end.run(&[], quiet)?)?;
        }
        let bytes = std::fs::read(&job.bitcode).map_err(|cause| {
            Error::tool(format!("cannot read `{}`: {cause}", job.bitcode.display()))
        })?;
        self.emit(&Source { name, path: &job.bitcode, bytes: &bytes }, &job.producer)
    }

    /// Has the clang driver choose the producer, as it does for a source file.
    pub(crate) fn emit_with_clang(
        &self,
        source: &Source,
        clang: &Path,
        args: &[OsString],
    ) -> Result<Emitted, Failure> {
        check_is_ir(source)?;
        let triple =
            self.llvm(clang)?.map(|llvm| parse(llvm, source)).transpose()?.map(|ir| ir.triple());
        let target = format!("--target={}", backend_triple(&triple.unwrap_or_default()));
        let mut command: Vec<OsString> =
            [&target, "-Wno-override-module", "-c"].map(Into::into).into();
        command.extend_from_slice(args);
        command.extend([
            "-x".into(),
            "ir".into(),
            source.path.into(),
            "-o".into(),
            self.output().into(),
        ]);
        let no_job = || {
            Error::usage(format!(
                "`{}` makes no SPIR-V with these arguments, or refuses them",
                clang.display()
            ))
        };
        let plan = Plan::of(clang, &command, self.scratch)?.ok_or_else(no_job)?;
        for job in &plan.jobs {
            match plan.emission(job, &self.scratch.join("front.bc"))? {
                Some(job) => {
                    return Emitter { front_end: Some(clang), ..*self }.emit_job(
                        &job,
                        source.name,
                        false,
                    );
                }
                None => succeed(job.run(&[], false)?)?,
            };
        }
        Err(no_job().into())
    }

    /// The library to read the IR of `program` with, if there is one.
    fn llvm(&self, program: &Path) -> Result<Option<&'static Llvm>, Error> {
        let own =
            || [Some(program), self.front_end].into_iter().flatten().find_map(llvm::library_of);
        self.libllvm.map(PathBuf::from).or_else(own).map(|path| Llvm::load(&path)).transpose()
    }

    fn output(&self) -> PathBuf {
        self.scratch.join("produced.spv")
    }

    fn store(&self, name: &str, bytes: &[u8]) -> Result<PathBuf, Error> {
        let path = self.scratch.join(name);
        std::fs::write(&path, bytes)
            .map_err(|cause| Error::tool(format!("cannot write `{}`: {cause}", path.display())))?;
        Ok(path)
    }

    fn produce(
        &self,
        source: &Source,
        producer: &Producer,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Attempt, Failure> {
        let unmarked = |exit| Attempt { exit, odd_widths: BTreeSet::new() };
        let extent = match producer.is_translator() {
            true => llvm::extent_for_translator(source.bytes, &self.options.rules),
            false => Some(Extent::Needed),
        };
        if extent.is_none() {
            let exit = producer.run(source.path, &self.output())?;
            if exit.succeeded() {
                return Ok(unmarked(exit));
            }
        }
        match self.llvm(&producer.program)? {
            Some(llvm) => self.produce_marked(
                llvm,
                source,
                producer,
                extent.unwrap_or(Extent::Calls),
                warnings,
            ),
            None => self.produce_unmarked(source, producer, warnings).map(unmarked),
        }
    }

    fn produce_marked(
        &self,
        llvm: &'static Llvm,
        source: &Source,
        producer: &Producer,
        extent: Extent,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Attempt, Failure> {
        // The translator crashes on the locations that the optimizer gives some variables.
        let debug_crash = OnceCell::new();
        let attempt = |extent: Extent| {
            self.attempt(parse(llvm, source)?, source, producer, extent).inspect(
                |Attempt { exit, .. }| {
                    if memchr::memmem::find(&exit.messages, b"DIExpression").is_some() {
                        debug_crash.get_or_init(|| refusal::first_words(producer, exit));
                    }
                },
            )
        };
        let first = attempt(extent)?;
        if first.exit.succeeded() {
            return Ok(first);
        }
        let findings = llvm::findings(&parse(llvm, source)?, &self.options.rules);
        let retry = |besides: &[&str]| Ok(attempt(Extent::Everything(besides))?.exit);
        match (refusal::explain(producer, &findings, retry), debug_crash.get()) {
            (Err(_), Some(words)) if warnings.is_empty() => {
                let message =
                    "dropped the debug records of variables and types; line information is kept";
                warnings.push(Diagnostic::warning(Code::DebugInfo, message).note(words));
                let bytes = llvm::with_only_line_tables(&parse(llvm, source)?);
                let path = self.store("lines.bc", &bytes)?;
                self.produce_marked(
                    llvm,
                    &Source { path: &path, bytes: &bytes, ..*source },
                    producer,
                    extent,
                    warnings,
                )
            }
            (exit, _) => Ok(Attempt { exit: exit?, ..first }),
        }
    }

    /// Marks `ir` and runs the producer on it.
    fn attempt(
        &self,
        ir: Ir,
        source: &Source,
        producer: &Producer,
        extent: Extent,
    ) -> Result<Attempt, Error> {
        let Marked { is_changed, odd_widths } = llvm::mark(&ir, &self.options.rules, extent);
        let mut producer = producer.clone().for_triple(&ir.triple());
        if !odd_widths.is_empty() {
            producer = producer.with_any_width(ir.llvm.major);
        }
        // The backend of LLVM 22 keeps only the low 64 bits, without a word.
        let cuts_constants =
            !producer.is_translator() && ir.llvm.major == 22 && odd_widths.last() > Some(&64);
        if let Some((owner, location)) =
            cuts_constants.then(|| llvm::unmarked_wide_constant(&ir)).flatten()
        {
            return Err(refusal::cut_constant(&producer, &owner, location));
        }
        let mut input = source.path.to_owned();
        if is_changed || (producer.is_translator() && !is_bitcode(source.bytes)) {
            input = self.store("marked.bc", &ir.to_bitcode())?;
        }
        let exit = producer.run(&input, &self.output())?;
        if exit.succeeded() {
            // Freeing a module takes almost as long as reading it, and the process is about to end.
            std::mem::forget(ir);
        }
        Ok(Attempt { exit, odd_widths })
    }

    /// Without a libLLVM, the producer's escape hatch is the only way past an intrinsic. It turns
    /// off good translations too, so it is the second choice.
    fn produce_unmarked(
        &self,
        source: &Source,
        producer: &Producer,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Exit, Failure> {
        let producer = producer.clone().for_triple("");
        let message = format!(
            "`{}` has no libLLVM to mark with: it is linked statically, or a script",
            producer.name()
        );
        let help = "pass `--libllvm` with a libLLVM of the same version";
        let stock = producer.run(source.path, &self.output())?;
        let exit = match stock.succeeded() {
            true => stock,
            false => match producer.clone().with_hatch().run(source.path, &self.output())? {
                hatch if hatch.succeeded() => hatch,
                _ => {
                    let diagnostic = Diagnostic::error(Code::Tool, message)
                        .note("it fails with its escape hatch too, or has none")
                        .note(refusal::first_words(&producer, &stock));
                    return Err(Error::new(ErrorKind::Tool, diagnostic.help(help)).into());
                }
            },
        };
        let warning = Diagnostic::warning(Code::NoLibllvm, message);
        warnings
            .push(warning.note("what it mistranslates without complaint stays wrong").help(help));
        Ok(exit)
    }
}

/// One run of the producer.
struct Attempt {
    exit: Exit,
    odd_widths: BTreeSet<u32>,
}

/// Fixes a module whose odd widths are to go. If they cannot, but the producer was allowed every
/// extension anyway, they stay: that build worked without spirv-mend.
fn fix_with_widths(
    module: &mut Module,
    options: &Options,
    producer: &Producer,
) -> Result<Report, Error> {
    match super::fix(module, &options.clone().expand(Expand::IntegerWidths)) {
        Err(error)
            if producer.allows_all()
                && error.diagnostics().iter().all(|it| it.kind == Code::Width) =>
        {
            *module = module.original();
            let mut report = super::fix(module, options)?;
            let reasons = error
                .diagnostics()
                .iter()
                .map(|it| Diagnostic { severity: Severity::Warning, ..it.clone() });
            report.warnings.extend(
                reasons
                    .map(|it| it.note("the module keeps the extension for integers of any width")),
            );
            Ok(report)
        }
        result => result,
    }
}

/// LLVM takes an empty file for an empty module, and anything that is not bitcode for text.
fn check_is_ir(source: &Source) -> Result<(), Error> {
    let complaint = match Module::from_bytes(source.bytes) {
        _ if source.bytes.is_empty() => "the input is empty",
        Ok(_) => "this is SPIR-V already, not LLVM IR; `spirv-mend fix` rewrites SPIR-V",
        _ if !is_bitcode(source.bytes) && source.bytes.contains(&0) => {
            "this is neither LLVM bitcode nor LLVM IR text in UTF-8"
        }
        _ => return Ok(()),
    };
    Err(Error::malformed(complaint))
}

fn parse(llvm: &'static Llvm, source: &Source) -> Result<Ir, Error> {
    llvm.parse(source.name, source.bytes).map_err(|words| {
        let what = if is_bitcode(source.bytes) { "the bitcode" } else { "the IR text" };
        let message = format!(
            "{what} is unreadable to LLVM {}: it is damaged, invalid, or from a newer LLVM",
            llvm.major
        );
        let diagnostic =
            Diagnostic::error(Code::Malformed, message).note(words.replacen("error: ", "", 1));
        Error::new(
            ErrorKind::Malformed,
            diagnostic.note(format!("the reader is `{}`", llvm.path.display())),
        )
    })
}
