//! Branches and loops.

use spirv::Op;

use super::{Builder, Value};
use crate::module::grammar::abort;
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

    /// Ends the current block with a conditional branch whose arms meet at `join`.
    fn branch_if(&self, condition: Value, [yes, no]: [Id; 2], join: Id) {
        self.leave_block();
        if self.target.is_structured() {
            self.emit(Op::SelectionMerge, &[join, 0]);
        }
        self.emit(Op::BranchConditional, &[condition.id, yes, no]);
    }

    /// Continues in a new block, and returns the label of the old one.
    pub(super) fn move_to(&self, label: Id) -> Id {
        let old = self.end_block(Op::Branch, &[label]);
        self.start_block(label);
        old
    }

    /// A phi's values must have one type, and a shader's integers may differ in their signedness.
    fn like<const N: usize>(&self, values: [Value; N], models: [Value; N]) -> [Value; N] {
        std::array::from_fn(|i| self.coerce(values[i], models[i].ty).unwrap_or(values[i]))
    }

    /// Runs one of two arms, and gives the values of the one that ran.
    pub(crate) fn if_else<const N: usize>(
        &self,
        condition: Value,
        then: impl FnOnce() -> [Value; N],
        otherwise: impl FnOnce() -> [Value; N],
    ) -> [Value; N] {
        let [yes, no, join] = std::array::from_fn(|_| self.fresh_id());
        self.branch_if(condition, [yes, no], join);
        self.start_block(yes);
        let (a, from_a) = (then(), self.end_block(Op::Branch, &[join]));
        self.start_block(no);
        let (b, from_b) = (self.like(otherwise(), a), self.move_to(join));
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
        let entry = self.move_to(header);
        let first_phi = self.cursor.borrow().code.len();
        let state = initial.map(|value| self.define(Op::Phi, value.ty, [value.id, entry, 0, 0]));
        // The test and the step may have constructs of their own, so the loop's header and
        // continue target are separate blocks.
        let plain = self.target.is_structured().then(|| [self.fresh_id(), self.fresh_id()]);
        if let Some([test, latch]) = plain {
            self.emit(Op::LoopMerge, &[exit, latch, 0]);
            self.move_to(test);
        }
        self.end_block(Op::BranchConditional, &[goes_on(state).id, body, exit]);
        self.start_block(body);
        let next = self.like(step(state), state);
        if let Some([_, latch]) = plain {
            self.move_to(latch);
        }
        let latch = self.end_block(Op::Branch, &[header]);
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
        self.branch_if(condition, [leave, stay], stay);
        self.start_block(leave);
        self.return_early(ty);
        self.start_block(stay);
    }

    pub(crate) fn unreachable(&self) {
        self.end_block(Op::Unreachable, &[]);
    }

    /// Ends the invocation with `OpAbortKHR`. Its message is the one that LLVM gives a trap.
    pub(crate) fn abort(&self) {
        let message = self.word(u32::MAX);
        self.require_extension(abort::EXTENSION, abort::CAPABILITY);
        self.leave_block();
        self.write(&[3 << 16 | abort::OPCODE, message.ty.id, message.id]);
    }

    /// Ends the block with `exit`, and starts one for the code after it, which never runs. In a
    /// shader that code must seem reachable, or its structured constructs would be invalid.
    pub(crate) fn leave_early(&self, exit: impl FnOnce()) {
        let rest = self.fresh_id();
        if self.target.is_structured() {
            let leave = self.fresh_id();
            self.branch_if(self.int(self.int_type(1), 1), [leave, rest], rest);
            self.start_block(leave);
        }
        exit();
        self.start_block(rest);
    }
}
