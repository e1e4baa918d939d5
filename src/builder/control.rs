//! Branches and loops.

use spirv::Op;

use super::{Builder, Value};
use crate::module::{Id, Type};

impl Builder<'_> {
    pub(super) fn start_block(&self, label: Id) {
        self.emit(Op::Label, &[label]);
        let cursor = &mut *self.cursor.borrow_mut();
        cursor.block = label;
        cursor.code.extend_from_slice(&cursor.line);
    }

    /// Ends the current block, and returns its label for the phis of its successors.
    fn end_block(&self, terminator: Op, operands: &[u32]) -> Id {
        let label = self.leave_block();
        self.emit(terminator, operands);
        label
    }

    /// Runs one of two arms, and gives the values of the one that ran.
    pub(crate) fn if_else<const N: usize>(
        &self,
        condition: Value,
        then: impl FnOnce() -> [Value; N],
        otherwise: impl FnOnce() -> [Value; N],
    ) -> [Value; N] {
        let [yes, no, join] = std::array::from_fn(|_| self.fresh_id());
        self.end_block(Op::BranchConditional, &[condition.id, yes, no]);
        self.start_block(yes);
        let (a, from_a) = (then(), self.end_block(Op::Branch, &[join]));
        self.start_block(no);
        let (b, from_b) = (otherwise(), self.end_block(Op::Branch, &[join]));
        self.start_block(join);
        std::array::from_fn(|i| self.define(Op::Phi, a[i].ty, [a[i].id, from_a, b[i].id, from_b]))
    }

    /// Applies `step` to the state while `goes_on` holds for it, and gives the last state.
    pub(crate) fn while_loop<const N: usize>(
        &self,
        initial: [Value; N],
        goes_on: impl FnOnce([Value; N]) -> Value,
        step: impl FnOnce([Value; N]) -> [Value; N],
    ) -> [Value; N] {
        const PHI_WORDS: usize = 7;
        let [header, body, exit] = std::array::from_fn(|_| self.fresh_id());
        let entry = self.end_block(Op::Branch, &[header]);
        self.start_block(header);
        let first_phi = self.cursor.borrow().code.len();
        let state = initial.map(|value| self.define(Op::Phi, value.ty, [value.id, entry, 0, 0]));
        self.end_block(Op::BranchConditional, &[goes_on(state).id, body, exit]);
        self.start_block(body);
        let (next, latch) = (step(state), self.end_block(Op::Branch, &[header]));
        {
            let code = &mut self.cursor.borrow_mut().code[first_phi..];
            for (phi, value) in code.as_chunks_mut::<PHI_WORDS>().0.iter_mut().zip(next) {
                phi[5..].copy_from_slice(&[value.id, latch]);
            }
        }
        self.start_block(exit);
        state
    }

    /// Runs `body` for each index in `from..to`.
    pub(crate) fn for_each(&self, from: Value, to: Value, body: impl FnOnce(Value)) {
        self.while_loop(
            [from],
            |[index]| self.ult(index, to),
            |[index]| {
                body(index);
                [self.add(index, 1)]
            },
        );
    }

    /// Returns from a function of result type `ty`, with no useful value.
    pub(crate) fn return_early(&self, ty: Type) {
        match ty.is_void() {
            true => self.end_block(Op::Return, &[]),
            false => self.end_block(Op::ReturnValue, &[self.undef(ty).id]),
        };
    }

    /// Returns early if `condition` holds.
    pub(crate) fn return_if(&self, condition: Value, ty: Type) {
        let [leave, stay] = std::array::from_fn(|_| self.fresh_id());
        self.end_block(Op::BranchConditional, &[condition.id, leave, stay]);
        self.start_block(leave);
        self.return_early(ty);
        self.start_block(stay);
    }

    pub(crate) fn unreachable(&self) {
        self.end_block(Op::Unreachable, &[]);
    }

    /// Starts a block that nothing branches to, for the code behind an early exit.
    pub(crate) fn start_dead_block(&self) {
        self.start_block(self.fresh_id());
    }
}
