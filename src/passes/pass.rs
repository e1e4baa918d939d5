//! What a pass on SPIR-V is.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Log, Result};
use crate::marker::Callee;
use crate::module::{Id, Module};
use crate::options::Options;
use crate::target::Target;

pub(crate) struct Pass {
    pub(crate) name: &'static str,
    /// A cheap test for whether `run` may find work.
    pub(crate) is_due: fn(&Module, &Context) -> bool,
    /// Fails with every fault that it found. Edits that it has applied by then stay.
    pub(crate) run: fn(&mut Module, &mut Context) -> Result<()>,
}

/// What a pass is given besides the module.
pub(crate) struct Context<'a> {
    pub(crate) options: &'a Options,
    pub(crate) target: &'a Target,
    /// The id bound of the input. Each id from here on was made by a pass.
    pub(crate) input_bound: Id,
    /// What was changed, and the warnings.
    pub(crate) log: Log,
    /// By result id, what each marker calls that does not return. `lower` leaves these for `traps`.
    pub(crate) traps: FxHashMap<Id, Rc<Callee>>,
}

impl Context<'_> {
    /// Runs part of a pass for another target.
    pub(super) fn for_target<R>(
        &mut self,
        target: &Target,
        run: impl FnOnce(&mut Context) -> R,
    ) -> R {
        let (log, traps) = (std::mem::take(&mut self.log), std::mem::take(&mut self.traps));
        let mut inner =
            Context { options: self.options, target, input_bound: self.input_bound, log, traps };
        let result = run(&mut inner);
        (self.log, self.traps) = (inner.log, inner.traps);
        result
    }
}
