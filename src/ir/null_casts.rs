//! Folds a cast of null between two named address spaces.
//!
//! SPIR-V casts only to and from the generic space, so some producers refuse such a cast. In C, a null
//! pointer converts to the null pointer of any other type (C11 6.3.2.3).
//!
//! ```text
//! addrspacecast (ptr null to ptr addrspace(1))   =>   ptr addrspace(1) null
//! ```

use super::context::IrContext;
use super::detect::is_null_cast;
use super::pass::Pass;
use super::quirks::Quirks;
use crate::diagnostic::Result;
use crate::llvm::{Ir, Value};

pub(crate) const PASS: Pass =
    Pass::prepare("null-casts", |cx| cx.is_affected_by(Quirks::NULL_CASTS), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let functions = cx.affected_functions(ir, Quirks::NULL_CASTS);
    for instruction in functions.into_iter().flat_map(Value::instructions) {
        if is_null_cast(instruction) {
            ir.replace(instruction, instruction.ty().null());
        }
        for (index, cast) in instruction.operands().enumerate().filter(|it| is_null_cast(it.1)) {
            ir.set_operand(instruction, index, cast.ty().null());
        }
    }
    Ok(())
}
