//! Detects truncated or damaged modules without a validator.

use spirv::{Capability, Op};

use super::Module;
use crate::diagnostic::{Error, Result};

impl Module {
    /// Fails if the module was cut between instructions, or is damaged so that passes would go wrong.
    pub(crate) fn check_complete(&self) -> Result<()> {
        let truncated = |what: &str| {
            Err(Error::malformed(format!("the module is truncated or damaged: {what}")))
        };
        if !self.has(Op::MemoryModel) {
            return truncated("it has no OpMemoryModel");
        }
        if let Some(id) = self.redefined_id() {
            return Err(Error::malformed(format!("the module is damaged: it defines %{id} twice")));
        }
        let functions = self.functions().count();
        if functions != self.count(Op::Function) || functions != self.count(Op::FunctionEnd) {
            return truncated("a function has no end");
        }
        // Entry points follow the memory model, so only a cut right there can take them all.
        let ends_early =
            self.range(0..self.len()).next_back().is_some_and(|it| it.is(Op::MemoryModel));
        if ends_early && !self.has_capability(Capability::Linkage) {
            return truncated("it has neither an entry point nor linkage");
        }
        let is_fully_known = !self.has_unknown_ops();
        let entries = self.entry_points().map(|entry| entry.function());
        let callees = self.find(Op::FunctionCall).map(|call| call.callee());
        let linked = self.linkages().map(|linkage| linkage.target()).filter(|_| is_fully_known);
        match entries.chain(callees).chain(linked).find(|&id| self.def(id).is_none()) {
            Some(id) => truncated(&format!("it refers to %{id}, which it does not define")),
            None => Ok(()),
        }
    }
}
