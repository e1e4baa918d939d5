//! What a pass on IR is.

use super::context::IrContext;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::llvm::Ir;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Changes the shapes that the producer cannot carry. It needs IR that LLVM's verifier accepts.
    Prepare,
    /// Takes calls and instructions away from the producer. It adds nothing that the survey counts.
    Mark,
    /// Prepares, but only after the producer has failed without it. It may cost what `loss` says.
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
    /// A pass of the [`Role::Prepare`].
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

    /// The warning for what a retry costs.
    pub(crate) fn loss(&self) -> Option<Diagnostic> {
        let Role::Retry { loss } = self.role else { return None };
        loss.map(|(code, message)| Diagnostic::warning(code, message))
    }
}
