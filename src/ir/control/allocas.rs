//! Moves dynamic allocas onto a stack that their function holds as a local array.
//!
//! ```text
//! %a = alloca i32, i64 %n   =>   trap unless %top + 4 * %n <= the stack's size
//!                                %a = getelementptr i8, ptr %stack, %top
//!                                %top += 4 * %n
//! ```

use super::stack::{self, Stack};
use crate::diagnostic::Result;
use crate::ir::context::IrContext;
use crate::ir::memory::dynamic_allocas;
use crate::ir::pass::Pass;
use crate::ir::quirks::Quirks;
use crate::llvm::{Access, Block, Ir, Kind, Value, opcode};

pub(crate) const PASS: Pass =
    Pass::prepare("dynamic-allocas", |cx| cx.is_affected_by(Quirks::DYNAMIC_ALLOCAS), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    for function in cx.affected_functions(ir, Quirks::DYNAMIC_ALLOCAS) {
        let dynamic = dynamic_allocas(function);
        match dynamic.iter().copied().map(Value::alignment).max() {
            None => stack::drop_saves(ir, function),
            Some(align) => {
                let size = cx.stack_size;
                // A check ends the entry block, where the other variables have to be.
                let at = ir.before(gather_variables(ir, function));
                let (base, top) = (
                    ir.local(function, ir.int(8).array(size), align),
                    ir.local(function, ir.int(32), 4),
                );
                at.store(ir.int(32).null(), top, 0, Access::aligned(4));
                Stack { ir, base, size }.allocate(function, &dynamic, top);
            }
        }
    }
    Ok(())
}

/// Moves the constant allocas of the entry block to its start, and returns what follows them.
fn gather_variables<'ir>(ir: &'ir Ir, function: Value<'ir>) -> Value<'ir> {
    let is_variable = |it: &Value| it.has_opcode(opcode::ALLOCA) && it.operand(0).is(Kind::Integer);
    let entry = function.blocks().take(1).flat_map(Block::instructions);
    let rest = Vec::from_iter(entry.skip_while(is_variable));
    let at = ir.before(rest[0]);
    rest.iter().filter(|it| is_variable(it)).for_each(|&it| at.fetch(it));
    rest[0]
}
