//! The state that IR passes share: the options, the target, the producer and the survey.

use std::cell::RefCell;

use super::placeholder;
use super::quirks::{Lifted, ProducerVersion, Quirks};
use super::survey::Survey;
use super::types::{IllegalTypes, Types};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::llvm::{Ir, Value};
use crate::options::Options;
use crate::target::Target;

/// The name of the extension for integers of any width, without its vendor.
pub(crate) const ANY_WIDTH_EXTENSION: &str = "_arbitrary_precision_integers";

/// What passes and diagnostics need to know about the producer.
pub(crate) trait ProducerFacts {
    fn name(&self) -> String;

    /// This may start the producer, so call it only when the answer is needed.
    fn version(&self) -> ProducerVersion;

    /// Whether an extension is on, by its name, by `+all` or by default.
    fn allows(&self, extension: &str) -> bool;

    /// The error for an integer that the producer cannot translate. It suggests other producers.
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
    /// The bytes that recursion and dynamic allocas may use.
    pub(crate) stack_size: u32,
    pub(crate) survey: Survey,
    /// Warnings, and errors after which the producer still runs, so that all are reported together.
    pub(crate) findings: RefCell<Vec<Diagnostic>>,
}

impl IrContext<'_> {
    pub(super) fn say(&self, finding: Diagnostic) {
        self.findings.borrow_mut().push(finding);
    }

    /// Those of `quirks` that the producer has, and that have a workaround for the target.
    pub(super) fn producer_has(&self, quirks: Quirks) -> Quirks {
        let quirks = if !self.target.is_shader() { quirks } else { quirks & Quirks::OF_SHADERS };
        if quirks.is_empty() {
            return quirks;
        }
        (quirks & self.producer.version().quirks()) - Quirks::left_to_producer(&self.target)
    }

    /// The quirks that do not apply to an instruction of `extension`, if that is enabled.
    pub(super) fn lifted_by(&self, extension: Option<&str>) -> Quirks {
        match extension {
            Some(name) if self.target.enables(name) => Quirks::lifted(Lifted::IfNamed),
            Some(name) if self.producer.allows(name) => Quirks::lifted(Lifted::IfAllowed),
            _ => Quirks::empty(),
        }
    }

    /// Whether the producer has one of `quirks`, and it affects the module.
    pub(crate) fn is_affected_by(&self, quirks: Quirks) -> bool {
        !self.producer_has(self.survey.all & quirks).is_empty()
    }

    /// The quirks of this module's types that type legalization has to work around.
    pub(super) fn type_quirks(&self) -> Quirks {
        self.needing_legalization(self.survey.all)
    }

    /// The illegal types that occur in this module.
    pub(super) fn illegal(&self) -> IllegalTypes {
        IllegalTypes { types: Types::new(&self.target), quirks: self.type_quirks() }
    }

    /// All types that are illegal for the producer, whether or not this module has them.
    pub(super) fn illegal_for_producer(&self) -> IllegalTypes {
        IllegalTypes {
            types: Types::new(&self.target),
            quirks: self.needing_legalization(Quirks::all()),
        }
    }

    fn needing_legalization(&self, quirks: Quirks) -> Quirks {
        let mut quirks = self.producer_has(quirks & Quirks::OF_TYPES);
        if quirks.contains(Quirks::ODD_WIDTHS) && self.target.enables(ANY_WIDTH_EXTENSION) {
            quirks.remove(Quirks::ODD_WIDTHS | Quirks::LONG_INTEGERS);
        }
        quirks
    }

    /// The definitions that one of the producer's `quirks` affects.
    pub(super) fn affected_functions<'ir>(&self, ir: &'ir Ir, quirks: Quirks) -> Vec<Value<'ir>> {
        ir.functions().filter(|&it| self.affects_function(it, quirks)).collect()
    }

    /// Whether a function is a declaration that has a rule, so that its calls can be marked.
    pub(super) fn has_rule(&self, function: Value) -> bool {
        !function.has_body() && self.options.rules.get(&placeholder::read(function).0).is_some()
    }

    /// Whether the producer has one of `quirks`, and it affects this function.
    pub(super) fn affects_function(&self, function: Value, quirks: Quirks) -> bool {
        !self.producer_has(self.survey.in_function(function) & quirks).is_empty()
    }
}

/// Places a diagnostic at the first of `values` that is an instruction.
pub(super) fn at_first_instruction(diagnostic: Diagnostic, values: &[Value]) -> Diagnostic {
    let instruction = values.iter().copied().find(|it| it.function().is_some());
    let function = instruction.and_then(Value::function).map(Value::name);
    diagnostic.at(instruction.and_then(Value::location)).inside(function.as_deref(), [])
}
