//! Gives placeholders a body, so that the producer treats a kernel as it would without them.
//!
//! That of a C function gets none: the call was of an undefined function before it was marked.

use super::context::IrContext;
use super::pass::{Pass, Role};
use super::quirks::Quirks;
use crate::diagnostic::Result;
use crate::llvm::Ir;
use crate::marker::PLACEHOLDER_PREFIX;

pub(crate) const PASS: Pass = Pass {
    name: "define-placeholders",
    role: Role::Mark,
    is_due: |cx| !cx.survey.declarations.is_empty() || !cx.survey.all.is_empty(),
    run,
};

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    for function in ir.functions().filter(|it| !it.has_body()) {
        if let Some(name) = function.name().strip_prefix(PLACEHOLDER_PREFIX)
            && ["llvm.", "ir.", "_Z"].iter().any(|prefix| name.starts_with(prefix))
            && !cx.producer_has(Quirks::CONTRACTION).is_empty()
        {
            ir.define(function).unreachable();
        }
    }
    Ok(())
}
