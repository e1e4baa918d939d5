//! The explicit stack: an array of bytes in private memory, which grows upward.
//!
//! Places in it are 32-bit offsets, which a GPU computes more cheaply than addresses.

use super::traps;
use crate::ir::memory::{is_lifetime, stack_intrinsic};
use crate::llvm::{Access, Cursor, Ir, Value, opcode};

#[derive(Clone, Copy)]
pub(super) struct Stack<'ir> {
    pub(super) ir: &'ir Ir,
    /// The array's address.
    pub(super) base: Value<'ir>,
    /// What `--stack-size` says.
    pub(super) size: u32,
}

impl<'ir> Stack<'ir> {
    pub(super) fn address(self, at: &Cursor<'ir>, offset: Value<'ir>) -> Value<'ir> {
        at.moved(self.base, at.resize(offset, self.ir.size_type(), opcode::ZEXT))
    }

    /// Has an instruction trap unless `offset` lies in the stack or at its end.
    pub(super) fn check(self, instruction: Value, offset: Value) {
        let fits = self.ir.before(instruction).is_below(offset, offset.ty().number(self.size + 1));
        let cause = format!("the stack of {} bytes is used up; raise --stack-size", self.size);
        traps::guard(self.ir, instruction, fits, &cause);
    }

    /// Moves the `dynamic` allocas of a function here, and lowers its saves and restores of the
    /// stack. The variable `top` holds the first free offset.
    pub(super) fn allocate(self, function: Value<'ir>, dynamic: &[Value<'ir>], top: Value<'ir>) {
        let (ir, word, access) = (self.ir, self.ir.int(32), Access::aligned(4));
        for &alloca in dynamic {
            let (at, long) = (ir.before(alloca), ir.int(64));
            let each = alloca.object_type().map_or(0, |ty| ir.size_of(ty));
            // With both factors capped, the product cannot wrap and still fails the check.
            let (count, cap) =
                (at.resize(alloca.operand(0), long, opcode::ZEXT), u64::from(self.size) + 1);
            let count = at.select(at.is_below(count, long.number(cap)), count, long.number(cap));
            let bytes = at.binary(opcode::MUL, count, long.number(each.min(cap)));
            let start = aligned(&at, at.load(word, top, 0, access), alloca.alignment());
            let end = at.binary(opcode::ADD, at.resize(start, long, opcode::ZEXT), bytes);
            self.check(alloca, end);
            at.store(at.resize(end, word, opcode::ZEXT), top, 0, access);
            alloca.users().into_iter().filter(|&it| is_lifetime(it)).for_each(|it| ir.erase(it));
            ir.redirect(alloca, at.reinterpret(self.address(&at, start), alloca.ty()));
        }
        for call in take_saves_and_restores(ir, function) {
            let at = ir.before(call);
            if call.ty().is_void() {
                let [saved, base] = [at.reinterpret(call.operand(0), self.base.ty()), self.base]
                    .map(|it| at.reinterpret(it, ir.size_type()));
                at.store(
                    at.resize(at.binary(opcode::SUB, saved, base), word, opcode::ZEXT),
                    top,
                    0,
                    access,
                );
                ir.erase(call);
            } else {
                let address = self.address(&at, at.load(word, top, 0, access));
                ir.redirect(call, at.reinterpret(address, call.ty()));
            }
        }
    }
}

/// Removes the saves and restores of a function that allocates nothing at run time.
pub(super) fn drop_saves(ir: &Ir, function: Value) {
    for call in take_saves_and_restores(ir, function) {
        ir.replace(call, call.ty().null());
    }
}

/// The calls, which the caller must replace. The commit then erases their declarations too.
fn take_saves_and_restores<'ir>(ir: &Ir, function: Value<'ir>) -> Vec<Value<'ir>> {
    let take = |call| {
        ir.erase_unused(stack_intrinsic(call)?);
        Some(call)
    };
    function.instructions().filter_map(take).collect()
}

/// The first offset from `offset` on that is a multiple of `align`.
pub(super) fn aligned<'ir>(at: &Cursor<'ir>, offset: Value<'ir>, align: u32) -> Value<'ir> {
    let sum = at.binary(opcode::ADD, offset, offset.ty().number(align - 1));
    at.binary(opcode::AND, sum, offset.ty().number(align.wrapping_neg()))
}
