//! Basic blocks, and the branches between them.

use std::ffi::c_uint;

use rustc_hash::FxHashMap;

use super::cursor::{Cursor, UNNAMED};
use super::ffi::chain;
use super::functions::Ref;
use super::ir::Ir;
use super::opcode;
use super::value::{Kind, Value};
use crate::module::Cfg;

/// The value's handle is that of the block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Block<'ir>(Value<'ir>);

impl<'ir> Block<'ir> {
    fn raw(self) -> Ref {
        self.0.raw
    }

    pub(crate) fn instructions(self) -> impl Iterator<Item = Value<'ir>> {
        let Self(Value { llvm, raw }) = self;
        let first = llvm!(llvm, GetFirstInstruction(raw));
        chain(first, move |it| llvm!(llvm, GetNextInstruction(it))).map(|raw| Value { llvm, raw })
    }

    /// The first instruction that is no phi.
    pub(crate) fn start(self) -> Value<'ir> {
        let first = self.instructions().find(|it| !it.has_opcode(opcode::PHI));
        first.expect("a block ends with a terminator")
    }

    /// The target of each edge that leaves this block.
    pub(crate) fn successors(self) -> Vec<Self> {
        let Self(Value { llvm, raw }) = self;
        let last = llvm!(llvm, GetBasicBlockTerminator(raw));
        let count = if last.is_null() { 0 } else { llvm!(llvm, GetNumSuccessors(last)) };
        (0..count).map(|index| Self(self.0.other(llvm!(llvm, GetSuccessor(last, index))))).collect()
    }

    /// The constant `blockaddress` of this block, which must not be the entry.
    pub(crate) fn address(self) -> Value<'ir> {
        let function = llvm!(self.0.llvm, GetBasicBlockParent(self.raw()));
        self.0.other(llvm!(self.0.llvm, BlockAddress(function, self.raw())))
    }
}

impl<'ir> Value<'ir> {
    pub(crate) fn blocks(self) -> impl Iterator<Item = Block<'ir>> {
        let first = self.if_function(|| llvm!(self.llvm, GetFirstBasicBlock(self.raw)));
        chain(first, move |block| llvm!(self.llvm, GetNextBasicBlock(block)))
            .map(move |raw| Block(self.other(raw)))
    }

    /// The control-flow graph of a function, and the index of each block in it.
    pub(crate) fn cfg(self) -> (Cfg<Block<'ir>>, FxHashMap<Block<'ir>, usize>) {
        let indices = FxHashMap::from_iter(self.blocks().zip(0..));
        let successors = |block: &Block<'ir>| block.successors().into_iter().map(|it| indices[&it]);
        (Cfg::of(self.blocks().collect(), successors), indices)
    }

    /// The block that an instruction lies in.
    pub(crate) fn block(self) -> Block<'ir> {
        assert!(self.is(Kind::Instruction));
        Block(self.other(llvm!(self.llvm, GetInstructionParent(self.raw))))
    }

    /// The block in which an instruction needs one of its operands. A phi needs it in a predecessor.
    pub(crate) fn block_of_use(self, operand: usize) -> Block<'ir> {
        if !self.has_opcode(opcode::PHI) {
            return self.block();
        }
        assert!(operand < self.operand_count());
        Block(self.other(llvm!(self.llvm, GetIncomingBlock(self.raw, operand as c_uint))))
    }
}

impl Ir {
    /// A new last block of a function.
    pub(crate) fn append_block(&self, function: Value) -> Block<'_> {
        assert!(function.is(Kind::Function));
        self.change([function.ty()]);
        Block(self.value(llvm!(
            self.llvm,
            AppendBasicBlockInContext(self.context, function.raw, UNNAMED)
        )))
    }

    fn block_before(&self, next: Block) -> Block<'_> {
        self.change([next.0.ty()]);
        Block(
            self.value(llvm!(
                self.llvm,
                InsertBasicBlockInContext(self.context, next.raw(), UNNAMED)
            )),
        )
    }

    pub(crate) fn at_end(&self, block: Block) -> Cursor<'_> {
        let at = self.cursor();
        llvm!(self.llvm, PositionBuilderAtEnd(at.builder, block.raw()));
        at
    }

    /// At the last place where an operand of an instruction can be computed.
    pub(crate) fn before_use(&self, user: Value, operand: usize) -> Cursor<'_> {
        if !user.has_opcode(opcode::PHI) {
            return self.before(user);
        }
        let block = user.block_of_use(operand).raw();
        self.before(self.value(llvm!(self.llvm, GetBasicBlockTerminator(block))))
    }

    /// In a new first block of a function. Its old blocks become unreachable.
    pub(crate) fn define(&self, function: Value) -> Cursor<'_> {
        let first = function.blocks().next();
        self.at_end(first.map_or_else(|| self.append_block(function), |it| self.block_before(it)))
    }

    /// Moves the instructions before `next` into a new block, to which the predecessors then
    /// branch. The caller must end that block at the result. `next` stays in its block, so the phis
    /// of the successors stay right.
    pub(crate) fn split_before(&self, next: Value) -> Cursor<'_> {
        assert!(!next.has_opcode(opcode::PHI));
        let (llvm, tail) = (self.llvm, next.block());
        let head = self.block_before(tail);
        let branches = self.value(llvm!(llvm, BasicBlockAsValue(tail.raw()))).users();
        for branch in branches.into_iter().filter(|it| it.is(Kind::Instruction)) {
            for index in 0..llvm!(llvm, GetNumSuccessors(branch.raw)) {
                if llvm!(llvm, GetSuccessor(branch.raw, index)) == tail.raw() {
                    llvm!(llvm, SetSuccessor(branch.raw, index, head.raw()));
                }
            }
        }
        let at = self.at_end(head);
        let moved = Vec::from_iter(tail.instructions().take_while(|&it| it != next));
        moved.into_iter().for_each(|it| at.fetch(it));
        at
    }

    /// Gives `new` the code of `old`, whose parameters it goes on to use until they are replaced.
    pub(crate) fn move_body(&self, old: Value, new: Value) {
        assert!(new.is(Kind::Function) && !new.has_body());
        self.change([old.ty(), new.ty()]);
        for block in Vec::from_iter(old.blocks()) {
            llvm!(self.llvm, RemoveBasicBlockFromParent(block.raw()));
            llvm!(self.llvm, AppendExistingBasicBlock(new.raw, block.raw()));
        }
    }
}

impl Cursor<'_> {
    /// Moves an instruction here.
    pub(crate) fn fetch(&self, instruction: Value) {
        assert!(instruction.is(Kind::Instruction));
        self.ir.change([instruction.ty()]);
        llvm!(self.ir.llvm, InstructionRemoveFromParent(instruction.raw));
        llvm!(self.ir.llvm, InsertIntoBuilder(self.builder, instruction.raw));
    }

    pub(crate) fn branch(&self, to: Block) {
        self.wrote(llvm!(self.ir.llvm, BuildBr(self.builder, to.raw())));
    }

    pub(crate) fn branch_if(&self, condition: Value, yes: Block, no: Block) {
        self.wrote(llvm!(
            self.ir.llvm,
            BuildCondBr(self.builder, condition.raw, yes.raw(), no.raw())
        ));
    }

    pub(crate) fn switch(&self, selector: Value, cases: &[(u32, Block)], default: Block) {
        let (llvm, count) = (self.ir.llvm, cases.len() as c_uint);
        let switch =
            self.wrote(llvm!(llvm, BuildSwitch(self.builder, selector.raw, default.raw(), count)));
        for &(number, block) in cases {
            llvm!(llvm, AddCase(switch.raw, selector.ty().number(number).raw, block.raw()));
        }
    }
}
