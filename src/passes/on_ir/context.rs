//! What a pass on IR is given besides the IR.

use super::survey::Survey;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::llvm::Value;
use crate::options::Options;
use crate::quirks::{Quirks, Release};
use crate::target::Target;

/// The producer, as far as passes and diagnostics have to know it.
pub(crate) trait Maker {
    fn name(&self) -> String;

    /// It may start the program, so it is asked only if the answer matters.
    fn release(&self) -> Release;

    /// The error for an integer that the producer cannot carry, with those that may.
    fn cannot_carry(&self, what: &str, quirks: Quirks) -> Diagnostic {
        let others = listed(self.release().others_without(quirks), "or");
        Diagnostic::error(Code::Width, format!("`{}` cannot carry {what}", self.name()))
            .help(format!("use integers of 8, 16, 32 or 64 bits, or try {others}"))
    }
}

pub(crate) struct IrContext<'a> {
    pub(crate) options: &'a Options,
    pub(crate) target: Target,
    pub(crate) producer: &'a dyn Maker,
    pub(crate) survey: Survey,
}

impl IrContext<'_> {
    /// Those of `quirks` that the producer has.
    pub(super) fn producer_has(&self, quirks: Quirks) -> Quirks {
        if quirks.is_empty() { quirks } else { quirks & self.producer.release().quirks() }
    }

    /// Whether the module runs into one of `quirks`, and the producer has it.
    pub(crate) fn meets(&self, quirks: Quirks) -> bool {
        !self.producer_has(self.survey.all & quirks).is_empty()
    }

    /// [`meets`](Self::meets), for one function.
    pub(super) fn meets_in(&self, function: Value, quirks: Quirks) -> bool {
        !self.producer_has(self.survey.in_function(function) & quirks).is_empty()
    }
}
