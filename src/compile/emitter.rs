//! Turns LLVM IR into a validated module: prepares and marks it, runs the producer, and mends the
//! result.

use std::cell::{OnceCell, RefCell};
use std::path::Path;

use super::attempt::{Attempt, Setup};
use super::library::Library;
use super::outcome::{self, Product};
use super::process::Failure;
use super::producer::Producer;
use super::source::Source;
use super::{device, finish, unmarked, weak};
use crate::diagnostic::{Code, Error, Report};
use crate::ir::ProducerFacts;
use crate::module::Module;
use crate::options::Options;
use crate::os::files::Scratch;
use crate::target::Profile;

#[derive(Clone, Copy)]
pub(crate) struct Emitter<'a> {
    pub(crate) options: &'a Options,
    pub(crate) library: Library<'a>,
    /// The program that wrote the bitcode. Its library serves if the producer has none.
    pub(crate) front_end: Option<&'a Path>,
    pub(crate) keep_markers: bool,
    /// Whether the result will be linked, so that it may use what it does not define.
    pub(crate) is_for_linking: bool,
    /// The bytes that recursion and dynamic allocas may use.
    pub(crate) stack_size: u32,
    /// Whether clang's backend may run from the loaded libLLVM, instead of in a new clang.
    pub(crate) allows_in_process: bool,
}

pub(crate) struct Emitted {
    pub(crate) module: Module,
    pub(crate) report: Report,
    /// What the producer said, although it succeeded.
    pub(crate) messages: Vec<u8>,
}

impl Emitter<'_> {
    pub(super) fn emit(
        &self,
        source: &Source,
        producer: &Producer,
        scratch: &Scratch,
    ) -> Result<Emitted, Failure> {
        let fitted = device::with_extensions(producer, &self.options.profile);
        let trial = fitted.and_then(|it| self.emit_fitting(source, &it, scratch).ok());
        trial.map_or_else(|| self.emit_fitting(source, producer, scratch), Ok)
    }

    /// Has the producer leave off what the consumer lacks. If it cannot, the passes have to cope.
    fn emit_fitting(
        &self,
        source: &Source,
        producer: &Producer,
        scratch: &Scratch,
    ) -> Result<Emitted, Failure> {
        let fitted = RefCell::new(None);
        let is_final = |module: &Module, profile: &Profile| {
            fitted.replace(device::without_lacking(producer, module, profile));
            fitted.borrow().is_none()
        };
        let first = self.emit_once(source, producer, scratch, &is_final);
        let Some(fitted) = fitted.take() else { return first };
        self.emit_fitting(source, &fitted, scratch)
            .or_else(|_| self.emit_once(source, producer, scratch, &|_, _| true))
    }

    /// Mends the producer's module only if `is_final` says that it is the one to keep.
    fn emit_once(
        &self,
        source: &Source,
        producer: &Producer,
        scratch: &Scratch,
        is_final: &dyn Fn(&Module, &Profile) -> bool,
    ) -> Result<Emitted, Failure> {
        let (options, output) = (self.options, &scratch.path().join("produced.spv"));
        let finish = |attempt: Attempt, options: &Options| {
            let mut module = read_output(output, &producer.name())?;
            options.dump.module("producer", &module)?;
            if !is_final(&module, &attempt.profile) {
                return Ok(Product { module, report: Report::default(), attempt });
            }
            let mut options = finish::options_for(&attempt, options);
            options.is_for_linking = self.is_for_linking;
            let finish = if self.keep_markers { finish::keep_markers } else { finish::fix };
            let report = finish(&mut module, &attempt, producer, &options)?;
            weak::note(&mut module, &attempt.weak_symbols)?;
            Ok(Product { module, report, attempt })
        };
        let llvm = self.library.load(producer, self.front_end)?;
        let Product { module, mut report, attempt } = match llvm {
            Some(llvm) => {
                let stock = &OnceCell::new();
                let setup = Setup {
                    llvm,
                    source,
                    producer,
                    options,
                    is_for_linking: self.is_for_linking,
                    stack_size: self.stack_size,
                    allows_in_process: self.allows_in_process,
                    scratch,
                    output,
                    stock,
                };
                outcome::produce(&setup, &finish)?
            }
            None => {
                let producer = &producer.clone().for_unread_ir();
                unmarked::produce(source, producer, output, options, &finish)?
            }
        };
        self.drop_needless_warnings(&mut report);
        report.warnings.splice(..0, attempt.findings);
        report.ir_passes = attempt.ir_passes;
        Ok(Emitted { module, report, messages: attempt.exit.messages })
    }

    /// Drops the judge's warnings of imports that a later link may supply.
    pub(super) fn drop_needless_warnings(&self, report: &mut Report) {
        report.warnings.retain(|it| !(it.kind == Code::Import && self.is_for_linking));
    }
}

pub(super) fn read_output(output: &Path, program: &str) -> Result<Module, Error> {
    let blame = |cause: &dyn std::fmt::Display| {
        Error::tool(format!("`{program}` wrote no SPIR-V that can be read: {cause}"))
    };
    let bytes = std::fs::read(output).map_err(|cause| blame(&cause))?;
    let module = Module::from_bytes(&bytes).map_err(|cause| blame(&cause))?;
    let whose = format!("the module is the one that `{program}` wrote");
    module.check_complete().map_err(|error| error.note(&whose))?;
    Ok(module)
}
