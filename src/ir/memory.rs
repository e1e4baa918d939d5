//! Where an address comes from and where it goes, and which allocas therefore need a stack.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::llvm::{Kind, Space, Value, opcode};
use crate::names::symbol;

/// The operations that derive a pointer from their first operand.
const DERIVING: [i32; 3] = [opcode::GET_ELEMENT_PTR, opcode::BITCAST, opcode::ADDRESS_SPACE_CAST];

pub(super) fn derives_pointer(value: Value) -> bool {
    value.opcode().is_some_and(|it| DERIVING.contains(&it))
}

/// The value that a pointer is derived from by casts and `getelementptr`.
pub(super) fn underlying_object(pointer: Value<'_>) -> Value<'_> {
    /// Unreachable code may derive a pointer from itself.
    const MAX_STEPS: usize = 64;
    let sources =
        std::iter::successors(Some(pointer), |it| derives_pointer(*it).then(|| it.operand(0)));
    sources.take(MAX_STEPS).last().unwrap_or(pointer)
}

/// Whether a pointer is derived from a private pointer that is not a global.
pub(super) fn is_private(pointer: Value) -> bool {
    let object = underlying_object(pointer);
    !object.is_global() && object.ty().space() == Some(Space::PRIVATE)
}

pub(super) fn is_lifetime(instruction: Value) -> bool {
    instruction.callee().is_some_and(|it| it.name().starts_with("llvm.lifetime."))
}

pub(super) fn is_stack_intrinsic(name: &str) -> bool {
    name.starts_with("llvm.stacksave") || name.starts_with("llvm.stackrestore")
}

/// The callee of an instruction that saves or restores the stack.
pub(crate) fn stack_intrinsic(instruction: Value<'_>) -> Option<Value<'_>> {
    instruction.callee().filter(|it| is_stack_intrinsic(&it.name()))
}

pub(super) fn dynamic_allocas(function: Value<'_>) -> Vec<Value<'_>> {
    dynamic_among(function, function.instructions().filter(|it| it.has_opcode(opcode::ALLOCA)))
}

/// Those of a function's allocas that no single variable can stand for: the count is not constant,
/// or it lies in a loop and its address may outlive the iteration.
pub(super) fn dynamic_among<'ir>(
    function: Value<'ir>,
    allocas: impl IntoIterator<Item = Value<'ir>>,
) -> Vec<Value<'ir>> {
    let (entry, in_loops) = (function.blocks().next(), OnceCell::new());
    let repeats = |block| {
        let (repeats, indices) = in_loops.get_or_init(|| {
            let (cfg, indices) = function.cfg();
            (cfg.repeats(), indices)
        });
        repeats[indices[&block]]
    };
    let is_dynamic = |&alloca: &Value<'ir>| {
        !alloca.operand(0).is(Kind::Integer)
            || (Some(alloca.block()) != entry && may_escape(alloca) && repeats(alloca.block()))
    };
    allocas.into_iter().filter(is_dynamic).collect()
}

/// Whether an address has a use other than an access, and no marker limits its lifetime.
fn may_escape(address: Value) -> bool {
    let uses = uses_beyond_accesses(address);
    let is_intrinsic = |it: &Value| it.callee().is_some_and(|it| symbol::is_intrinsic(&it.name()));
    !uses.iter().any(|&it| is_lifetime(it)) && !uses.iter().all(is_intrinsic)
}

/// The users of an address, or of one that is derived from it, which neither access nor call it.
pub(super) fn uses_beyond_accesses(address: Value<'_>) -> Vec<Value<'_>> {
    let (mut pending, mut seen, mut found) = (vec![address], FxHashSet::default(), Vec::new());
    while let Some(address) = pending.pop() {
        for user in address.users().into_iter().filter(|&it| seen.insert((it, address))) {
            match user.opcode() {
                _ if derives_pointer(user) => pending.push(user),
                Some(opcode::LOAD) => {}
                Some(opcode::STORE) if user.operand(0) != address => {}
                _ if user.is_call() && !user.arguments().contains(&address) => {}
                _ => found.push(user),
            }
        }
    }
    found
}
