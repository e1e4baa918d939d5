//! Traps that say why the program cannot go on.

use crate::ir::placeholder;
use crate::llvm::{Block, Ir, Value};
use crate::marker::Facts;

/// A new block of `function` that traps, at the source location of `culprit`.
pub(super) fn block<'ir>(ir: &'ir Ir, function: Value, culprit: Value, cause: &str) -> Block<'ir> {
    let block = ir.append_block(function);
    let facts =
        Facts { metadata: vec![cause.into()], location: culprit.location(), ..Facts::default() };
    let at = ir.at_end(block);
    at.call(placeholder::declare(ir, "llvm.trap", &facts, ir.void(), &[]), &[]);
    at.unreachable();
    block
}

/// Has an instruction run only if `condition` holds, and traps otherwise.
pub(super) fn guard(ir: &Ir, instruction: Value, condition: Value, cause: &str) {
    let function = instruction.function().expect("an instruction lies in a function");
    let trap = block(ir, function, instruction, cause);
    ir.split_before(instruction).branch_if(condition, instruction.block(), trap);
}
