//! The definition of a pass on IR.

use super::context::IrContext;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::llvm::Ir;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Rewrites constructs that the producer cannot translate. Needs IR that LLVM's verifier
    /// accepts.
    Prepare,
    /// Replaces operations with placeholders, or only checks. The survey stays valid.
    Mark,
    /// Runs only after the producer has failed without it. `loss` is a warning about what it drops.
    Retry { loss: Option<(Code, &'static str)> },
}

pub(crate) struct Pass {
    pub(crate) name: &'static str,
    pub(crate) role: Role,
    /// A cheap test for whether `run` may find work.
    pub(crate) is_due: fn(&IrContext) -> bool,
    pub(super) run: fn(&Ir, &IrContext) -> Result<()>,
}

impl Pass {
    /// A pass with the role [`Role::Prepare`].
    pub(super) const fn prepare(
        name: &'static str,
        is_due: fn(&IrContext) -> bool,
        run: fn(&Ir, &IrContext) -> Result<()>,
    ) -> Self {
        Self { name, role: Role::Prepare, is_due, run }
    }

    pub(crate) fn is_retry(&self) -> bool {
        matches!(self.role, Role::Retry { .. })
    }

    /// The warning about what a retry drops.
    pub(crate) fn loss(&self) -> Option<Diagnostic> {
        let Role::Retry { loss } = self.role else { return None };
        loss.map(|(code, message)| Diagnostic::warning(code, message))
    }
}
