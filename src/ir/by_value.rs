//! Copies `byval` arguments that lie outside private memory.
//!
//! A front end may cast any pointer to a private one to pass it `byval`, and producers refuse or
//! mistranslate that cast. The object is copied into a local variable instead.
//!
//! ```text
//! %p = addrspacecast ptr addrspace(1) %g to ptr   =>   %p = alloca %T
//! call void @f(ptr byval(%T) %p)                       memcpy(%p, %g, sizeof(%T))
//!                                                      call void @f(ptr byval(%T) %p)
//! ```

use super::context::IrContext;
use super::detect::cast_by_value_arguments;
use super::pass::Pass;
use super::quirks::Quirks;
use crate::diagnostic::Result;
use crate::llvm::{Ir, Kind, Value};

pub(crate) const PASS: Pass =
    Pass::prepare("by-value", |cx| cx.is_affected_by(Quirks::BY_VALUE_CASTS), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let code =
        cx.affected_functions(ir, Quirks::BY_VALUE_CASTS).into_iter().flat_map(Value::instructions);
    for call in Vec::from_iter(code) {
        for (index, source) in cast_by_value_arguments(call) {
            let cast = call.operand(index);
            pass_copy(ir, call, index, source);
            if cast.is(Kind::Instruction) {
                ir.erase_unused(cast);
            }
        }
    }
    Ok(())
}

/// Gives a `byval` argument a private copy of what `source` points to.
pub(super) fn pass_copy(ir: &Ir, call: Value, index: usize, source: Value) {
    let (Some(ty), Some(function)) = (call.pointee_of(index, "byval"), call.function()) else {
        return;
    };
    let align = ir.align_of_pointee(call, index, ty);
    let copy = ir.local(function, ty, align);
    ir.before(call).copy(copy, source, ir.size_of(ty), align);
    ir.set_operand(call, index, copy);
}
