//! Replaces aliases with their aliasees.
//!
//! SPIR-V has no aliases, and producers crash on them or misapply their offsets. Every use gets the
//! end of the alias chain. An exported alias of a function becomes a wrapper, to keep its symbol.
//!
//! ```text
//! @a = alias i32, ptr @g
//! load i32, ptr @a          =>   load i32, ptr @g
//! ```

use super::context::IrContext;
use super::pass::Pass;
use super::quirks::Quirks;
use super::signatures;
use crate::diagnostic::Result;
use crate::llvm::{Ir, Kind, Value};

/// Also runs for the quirks whose passes do not resolve aliases.
pub(crate) const PASS: Pass = Pass::prepare(
    "aliases",
    |cx| {
        cx.survey.all.contains(Quirks::ALIASES)
            && cx.is_affected_by(
                Quirks::ALIASES
                    | Quirks::POINTER_INITIALIZERS
                    | Quirks::INDIRECT_CALLS
                    | Quirks::VARIADICS,
            )
    },
    run,
);

fn run(ir: &Ir, _: &IrContext) -> Result<()> {
    for alias in ir.aliases() {
        // LLVM's verifier rules out a cycle.
        let chain =
            std::iter::successors(Some(alias), |it| it.is(Kind::Alias).then(|| it.operand(0)));
        let target = chain.last().unwrap_or(alias);
        if target.referenced_constants().iter().any(|it| it.is(Kind::Alias)) {
            continue;
        }
        if alias.is_visible() && target.is(Kind::Function) {
            forward(ir, alias, target);
        }
        ir.make_internal(alias);
        ir.replace(alias, target);
    }
    // The C API has no other way to delete an alias.
    ir.run_passes(&[c"globaldce"], |_| true);
    Ok(())
}

/// Exports the alias's name as a function that calls `target`.
fn forward(ir: &Ir, alias: Value, target: Value) {
    let Some(ty) = target.object_type().filter(|ty| !ty.is_variadic() && !target.is_kernel())
    else {
        return;
    };
    signatures::forward(ir, ir.function_for(alias, ty, target), target);
}
