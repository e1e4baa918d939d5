//! Aligns over-aligned local variables at run time.
//!
//! Some backends lose an alignment of 256 or more. The variable gets that many extra bytes, and its
//! address is rounded up.
//!
//! ```text
//! %v = alloca i32, align 256   =>   %room = alloca [260 x i8]
//!                                   %v = getelementptr i8, ptr %room, (-%room & 255)
//! ```

use super::context::IrContext;
use super::detect::is_overaligned;
use super::memory::is_lifetime;
use super::pass::Pass;
use super::quirks::Quirks;
use crate::diagnostic::Result;
use crate::llvm::{Ir, Value};

pub(crate) const PASS: Pass =
    Pass::prepare("realign", |cx| cx.is_affected_by(Quirks::LARGE_ALIGNMENTS), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let code = cx
        .affected_functions(ir, Quirks::LARGE_ALIGNMENTS)
        .into_iter()
        .flat_map(Value::instructions);
    for variable in Vec::from_iter(code.filter(|&it| is_overaligned(it))) {
        let Some(bytes) = padded_size(ir, variable) else { continue };
        let at = ir.before(variable);
        let start = at.rounded_up(at.alloca(ir.int(8).array(bytes), 1), variable.alignment());
        // Only an `alloca` may have a lifetime.
        variable.users().into_iter().filter(|&it| is_lifetime(it)).for_each(|it| ir.erase(it));
        ir.replace(variable, at.reinterpret(start, variable.ty()));
    }
    Ok(())
}

/// The variable's size plus its alignment. `None` if the size is not constant.
fn padded_size(ir: &Ir, variable: Value) -> Option<u32> {
    let (count, each) = (variable.operand(0).bits()?, ir.size_of(variable.object_type()?));
    u32::try_from(count.checked_mul(each.into())?).ok()?.checked_add(variable.alignment())
}
