//! Emission from end to end.

use std::cell::OnceCell;
use std::path::Path;

use super::attempt::{Attempt, Setup};
use super::library::Library;
use super::outcome::{self, Product};
use super::process::{Exit, Failure};
use super::producer::Producer;
use super::source::Source;
use super::{finish, unmarked};
use crate::diagnostic::{Error, Report};
use crate::ir::ProducerFacts;
use crate::module::Module;
use crate::options::Options;
use crate::os::files::Scratch;
use crate::target::Target;
use crate::validate;

const IMPORT_HELP: &str = "define it, or make an `inline` function `static`; if it is linked in \
    later, pass `--for-linking`";

#[derive(Clone, Copy)]
pub(crate) struct Emitter<'a> {
    pub(crate) options: &'a Options,
    pub(crate) library: Library<'a>,
    /// The program that wrote the bitcode. Its library serves if the producer has none.
    pub(crate) front_end: Option<&'a Path>,
    pub(crate) keep_markers: bool,
    /// Whether the result will be linked, so that it may use what it does not define.
    pub(crate) is_for_linking: bool,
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
        let (options, output) = (self.options, &scratch.path().join("produced.spv"));
        let finish = |attempt: Attempt, options: &Options| {
            let mut module = read_output(output, &producer.name())?;
            options.dump.module("producer", &module)?;
            let options = &finish::options_for(&attempt, options);
            let finish = if self.keep_markers { finish::keep_markers } else { finish::fix };
            let report = finish(&mut module, &attempt, producer, options)?;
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
        let options = &finish::options_for(&attempt, options);
        report.warnings.splice(..0, attempt.findings);
        Emitter { options, ..*self }.conclude(module, report, attempt.exit)
    }

    /// Adds what there is to say of a finished module.
    pub(super) fn conclude(
        &self,
        module: Module,
        mut report: Report,
        exit: Exit,
    ) -> Result<Emitted, Failure> {
        if !self.is_for_linking && !self.keep_markers {
            let target = &Target::new(&module, &self.options.profile);
            let help = |_: &str| IMPORT_HELP.into();
            report.warnings.extend(validate::unsupplied_imports(
                &module,
                self.options,
                target,
                help,
            )?);
        }
        Ok(Emitted { module, report, messages: exit.messages })
    }
}

pub(super) fn read_output(output: &Path, program: &str) -> Result<Module, Error> {
    let blame = |cause: &dyn std::fmt::Display| {
        Error::tool(format!("`{program}` wrote no SPIR-V that can be read: {cause}"))
    };
    let bytes = std::fs::read(output).map_err(|cause| blame(&cause))?;
    let module = Module::from_bytes(&bytes).map_err(|cause| blame(&cause))?;
    let whose = format!("the module is the one that `{program}` wrote");
    module.check_whole().map_err(|error| error.note(&whose))?;
    Ok(module)
}
