//! What a pass on IR is given besides the IR.

use std::cell::RefCell;

use super::placeholder;
use super::quirks::{Lifted, ProducerVersion, Quirks};
use super::survey::Survey;
use super::types::{Types, Unfit};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::llvm::{Ir, Value};
use crate::options::Options;
use crate::target::Target;

/// How the name of the extension for integers of any width ends.
pub(crate) const ANY_WIDTH_EXTENSION: &str = "_arbitrary_precision_integers";

/// The producer, as far as passes and diagnostics have to know it.
pub(crate) trait ProducerFacts {
    fn name(&self) -> String;

    /// It may start the program, so it is asked only if the answer matters.
    fn version(&self) -> ProducerVersion;

    /// Whether an extension is on, by its name, by `+all` or by default.
    fn allows(&self, extension: &str) -> bool;

    /// The error for an integer that the producer cannot carry, with those that may.
    fn cannot_carry(&self, what: &str, quirks: Quirks) -> Diagnostic {
        let others = listed(self.version().others_without(quirks), "or");
        Diagnostic::error(Code::Width, format!("`{}` cannot carry {what}", self.name()))
            .help(format!("use integers of 8, 16, 32 or 64 bits, or try {others}"))
    }
}

pub(crate) struct IrContext<'a> {
    pub(crate) options: &'a Options,
    pub(crate) target: Target,
    pub(crate) producer: &'a dyn ProducerFacts,
    /// Whether other modules may define what this one imports, and use what it exports.
    pub(crate) is_for_linking: bool,
    pub(crate) survey: Survey,
    /// Warnings, and the errors that do not keep the producer from finding others.
    pub(crate) findings: RefCell<Vec<Diagnostic>>,
}

impl IrContext<'_> {
    pub(super) fn say(&self, finding: Diagnostic) {
        self.findings.borrow_mut().push(finding);
    }

    /// Those of `quirks` that the producer has, and that can be cured for the target.
    pub(super) fn producer_has(&self, quirks: Quirks) -> Quirks {
        let quirks = if !self.target.is_shader() { quirks } else { quirks & Quirks::OF_SHADERS };
        if quirks.is_empty() { quirks } else { quirks & self.producer.version().quirks() }
    }

    /// The quirks that do not matter for an instruction of this extension, as far as it is on.
    pub(super) fn lifted_by(&self, extension: Option<&str>) -> Quirks {
        match extension {
            Some(name) if self.target.enables(name) => Quirks::lifted(Lifted::IfNamed),
            Some(name) if self.producer.allows(name) => Quirks::lifted(Lifted::IfAllowed),
            _ => Quirks::empty(),
        }
    }

    /// Whether the module runs into one of `quirks`, and the producer has it.
    pub(crate) fn meets(&self, quirks: Quirks) -> bool {
        !self.producer_has(self.survey.all & quirks).is_empty()
    }

    /// The quirks of this module's types that type legalization has to work around.
    pub(super) fn retypes(&self) -> Quirks {
        self.to_legalize(self.survey.all)
    }

    /// The illegal types that occur in this module.
    pub(super) fn unfit(&self) -> Unfit {
        Unfit { types: Types::new(&self.target), quirks: self.retypes() }
    }

    /// All types that are illegal for the producer, whether or not this module has them.
    pub(super) fn illegal_for_producer(&self) -> Unfit {
        Unfit { types: Types::new(&self.target), quirks: self.to_legalize(Quirks::all()) }
    }

    fn to_legalize(&self, quirks: Quirks) -> Quirks {
        let mut quirks = self.producer_has(quirks & Quirks::OF_TYPES);
        if quirks.contains(Quirks::ODD_WIDTHS) && self.target.enables(ANY_WIDTH_EXTENSION) {
            quirks.remove(Quirks::ODD_WIDTHS | Quirks::LONG_INTEGERS);
        }
        quirks
    }

    /// The definitions that [meet](Self::meets) one of `quirks`.
    pub(super) fn meeting<'ir>(&self, ir: &'ir Ir, quirks: Quirks) -> Vec<Value<'ir>> {
        ir.functions().filter(|&it| self.meets_in(it, quirks)).collect()
    }

    /// Whether calls of a function become markers, if its types need that.
    pub(super) fn has_rule(&self, function: Value) -> bool {
        !function.has_body() && self.options.rules.get(&placeholder::read(function).0).is_some()
    }

    /// [`meets`](Self::meets), for one function.
    pub(super) fn meets_in(&self, function: Value, quirks: Quirks) -> bool {
        !self.producer_has(self.survey.in_function(function) & quirks).is_empty()
    }
}
