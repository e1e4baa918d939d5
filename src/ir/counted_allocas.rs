//! Moves the constant count of an `alloca` into its type.
//!
//! Producers take any count but 1 for a variable-length array, which needs an extension.
//!
//! ```text
//! alloca i32, i32 8   =>   alloca [8 x i32]
//! ```

use super::context::IrContext;
use super::detect::alloca_count;
use super::pass::Pass;
use super::quirks::Quirks;
use crate::diagnostic::Result;
use crate::llvm::{Ir, Value};

pub(crate) const PASS: Pass =
    Pass::prepare("counted-allocas", |cx| cx.is_affected_by(Quirks::COUNTED_ALLOCAS), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let functions = cx.affected_functions(ir, Quirks::COUNTED_ALLOCAS);
    for old in Vec::from_iter(functions.into_iter().flat_map(Value::instructions)) {
        if let Some(count) = alloca_count(old)
            && let Some(element) = old.object_type()
        {
            let at = ir.before(old);
            let array = at.alloca(element.array(count), old.alignment());
            ir.replace(old, at.reinterpret(array, old.ty()));
        }
    }
    Ok(())
}
