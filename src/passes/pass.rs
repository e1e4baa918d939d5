//! What a pass is.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::repair::Repair;
#[cfg(feature = "cli")]
use crate::diagnostic::{Code, Diagnostic};
use crate::diagnostic::{Log, Result};
#[cfg(feature = "cli")]
use crate::ir::IrContext;
#[cfg(feature = "cli")]
use crate::llvm::Ir;
use crate::marker::Callee;
use crate::module::{Id, Module};
use crate::options::Options;
use crate::target::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// On IR, and only after the producer has failed without it. It may cost what `loss` says.
    #[cfg(feature = "cli")]
    Retry {
        loss: Option<(Code, &'static str)>,
    },
    /// On IR: changes the shapes that the producer cannot carry.
    #[cfg(feature = "cli")]
    Prepare,
    /// On IR: takes calls and instructions away from the producer.
    #[cfg(feature = "cli")]
    Mark,
    /// Mends the layout, which the later stages rely on.
    Repair,
    /// Replaces the markers.
    Lower,
    /// Replaces what the target lacks. It runs only if all before it succeeded.
    Legalize,
    Strip,
    /// Mends what has to be declared, which the earlier stages change.
    Declare,
}

#[cfg(feature = "cli")]
impl Stage {
    pub(crate) fn name(self) -> String {
        match self {
            Self::Retry { .. } => "retry".into(),
            _ => format!("{self:?}").to_lowercase(),
        }
    }
}

/// A pass fails in one way: it returns every fault that it found, and leaves its input as it was.
pub(crate) struct Pass {
    pub(crate) name: &'static str,
    pub(crate) stage: Stage,
    pub(crate) work: Work,
}

/// `is_due` is a cheap test for whether `run` may find work.
pub(crate) enum Work {
    #[cfg(feature = "cli")]
    OnIr { is_due: fn(&IrContext) -> bool, run: fn(&Ir, &IrContext) -> Result<()> },
    OnModule {
        is_due: fn(&Module, &Context) -> bool,
        run: fn(&mut Module, &mut Context) -> Result<()>,
    },
    /// It is due unless the user turned it off, and looks for its defect itself.
    Repair(Repair),
}

#[cfg(feature = "cli")]
impl Pass {
    /// A pass of the [`Stage::Prepare`].
    pub(crate) const fn prepare(
        name: &'static str,
        is_due: fn(&IrContext) -> bool,
        run: fn(&Ir, &IrContext) -> Result<()>,
    ) -> Self {
        Self { name, stage: Stage::Prepare, work: Work::OnIr { is_due, run } }
    }

    pub(crate) fn is_retry(&self) -> bool {
        matches!(self.stage, Stage::Retry { .. })
    }

    pub(crate) fn is_due_on_ir(&self, cx: &IrContext) -> bool {
        matches!(self.work, Work::OnIr { is_due, .. } if is_due(cx))
    }

    /// The warning for what a retry costs.
    pub(crate) fn loss(&self) -> Option<Diagnostic> {
        let Stage::Retry { loss } = self.stage else { return None };
        loss.map(|(code, message)| Diagnostic::warning(code, message))
    }
}

/// What a pass on SPIR-V is given besides the module.
pub(crate) struct Context<'a> {
    pub(crate) options: &'a Options,
    pub(crate) target: Target,
    /// What was changed, and the warnings.
    pub(crate) log: Log,
    /// By result id, what each marker calls that does not return. `lower` leaves these for `traps`.
    pub(crate) traps: FxHashMap<Id, Rc<Callee>>,
}
