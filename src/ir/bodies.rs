//! Gives placeholders a dummy body.
//!
//! The translator turns off FMA contraction in each kernel that calls an undefined function, so
//! marking would change results and speed. A placeholder for a C function gets no body, because the
//! original callee was undefined too.
//!
//! ```text
//! declare float @<llvm.ldexp>(...)   =>   define float @<llvm.ldexp>(...) { unreachable }
//! ```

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
