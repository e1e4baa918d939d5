//! Turns a load and a store of a large struct or array into a move of its bytes.
//!
//! Otherwise, one illegal member would have the whole value split into thousands of parts.
//!
//! ```text
//! %v = load {ptr, [1000 x i32]}, ptr %a
//! store {ptr, [1000 x i32]} %v, ptr %b    =>   call void @llvm.memmove(ptr %b, ptr %a, i64 4008)
//! ```

use super::context::IrContext;
use super::memory::derives_pointer;
use super::pass::Pass;
use crate::diagnostic::Result;
use crate::llvm::{Ir, Value, opcode};

/// Below this many bytes, separate accesses are no larger than a loop, and optimize better.
const MIN_SIZE: u64 = 256;

pub(crate) const PASS: Pass =
    Pass::prepare("large-copies", |cx| !cx.type_quirks().is_empty() && !cx.target.is_shader(), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let illegal = cx.illegal();
    let code = cx.affected_functions(ir, illegal.quirks).into_iter().flat_map(Value::instructions);
    let is_large = |it: &Value| {
        it.ty().is_aggregate() && illegal.as_value(it.ty()) && ir.size_of(it.ty()) >= MIN_SIZE
    };
    for load in Vec::from_iter(code.filter(|it| it.has_opcode(opcode::LOAD)).filter(is_large)) {
        // The move reads at the store, so nothing between the two may write.
        let mut later = std::iter::successors(load.next(), |it| it.next());
        if let Some(store) = later.find(|&it| !derives_pointer(it))
            && load.users() == [store]
            && let (Some(read), Some(write)) = (load.access(), store.access())
            && read.is_plain()
            && write.is_plain()
        {
            let align = read.align.min(write.align);
            ir.before(store).move_bytes(
                store.operand(1),
                load.operand(0),
                ir.size_of(load.ty()),
                align,
            );
            ir.erase(store);
            ir.erase(load);
        }
    }
    Ok(())
}
