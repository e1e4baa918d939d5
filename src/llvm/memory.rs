//! Writes the instructions that deal with memory. Typed pointers, as LLVM 15 has them, are cast as needed.

use std::ffi::c_int;

use super::cursor::{Cursor, UNNAMED, build};
use super::instructions::Access;
use super::ir::Ir;
use super::opcode;
use super::types::Type;
use super::value::Value;

impl Ir {
    /// An `alloca`.
    pub(crate) fn local(&self, function: Value, ty: Type, align: u32) -> Value<'_> {
        let first = function.instructions().next().expect("the function has a body");
        self.before(first).alloca(ty, align)
    }
}

impl<'ir> Cursor<'ir> {
    pub(crate) fn alloca(&self, ty: Type, align: u32) -> Value<'ir> {
        let variable = build!(self, BuildAlloca(ty.raw));
        llvm!(self.ir.llvm, SetAlignment(variable.raw, align));
        variable
    }

    fn pointer_to(&self, pointer: Value, pointee: Type) -> Value<'ir> {
        let space = pointer.ty().space().expect("memory is reached through a pointer");
        self.reinterpret(pointer, pointee.pointer(space))
    }

    /// The address `pointer` plus `bytes`.
    pub(crate) fn moved(&self, pointer: Value, bytes: Value) -> Value<'ir> {
        let (byte, mut index) = (self.ir.int(8), bytes.raw);
        let start = self.pointer_to(pointer, byte);
        if bytes.is_null() {
            start
        } else {
            build!(self, BuildGEP2(byte.raw, start.raw, &raw mut index, 1))
        }
    }

    /// The first address from `pointer` on that is a multiple of `align`.
    pub(crate) fn rounded_up(&self, pointer: Value, align: u32) -> Value<'ir> {
        let size = self.ir.size_type();
        let negated = self.binary(opcode::SUB, size.null(), self.reinterpret(pointer, size));
        self.moved(pointer, self.binary(opcode::AND, negated, size.number(align - 1)))
    }

    /// The address `pointer` plus a constant number of bytes.
    pub(crate) fn offset(&self, pointer: Value, bytes: u64) -> Value<'ir> {
        self.moved(pointer, self.ir.size_type().number(bytes))
    }

    fn field(&self, pointer: Value, offset: u64, ty: Type) -> Value<'ir> {
        self.pointer_to(self.offset(pointer, offset), ty)
    }

    /// Loads from `offset` bytes past a pointer that `access` describes.
    pub(crate) fn load(&self, ty: Type, pointer: Value, offset: u64, access: Access) -> Value<'ir> {
        let place = self.field(pointer, offset, ty);
        self.describe(build!(self, BuildLoad2(ty.raw, place.raw)), access.at(offset))
    }

    pub(crate) fn store(&self, value: Value, pointer: Value, offset: u64, access: Access) {
        let place = self.field(pointer, offset, value.ty());
        let store = llvm!(self.ir.llvm, BuildStore(self.builder, value.raw, place.raw));
        self.describe(self.wrote(store), access.at(offset));
    }

    fn describe(&self, instruction: Value<'ir>, access: Access) -> Value<'ir> {
        llvm!(self.ir.llvm, SetAlignment(instruction.raw, access.align));
        llvm!(self.ir.llvm, SetVolatile(instruction.raw, access.is_volatile.into()));
        llvm!(self.ir.llvm, SetOrdering(instruction.raw, access.ordering));
        instruction
    }

    pub(crate) fn copy(&self, to: Value, from: Value, bytes: u64, align: u32) {
        let size = self.ir.size_type().number(bytes);
        self.wrote(llvm!(
            self.ir.llvm,
            BuildMemCpy(self.builder, to.raw, align, from.raw, align, size.raw)
        ));
    }

    /// Like [`copy`](Self::copy), for ranges that may overlap.
    pub(crate) fn move_bytes(&self, to: Value, from: Value, bytes: u64, align: u32) {
        let size = self.ir.size_type().number(bytes);
        self.wrote(llvm!(
            self.ir.llvm,
            BuildMemMove(self.builder, to.raw, align, from.raw, align, size.raw)
        ));
    }

    /// An atomic compare-exchange of `old` for `new`, at `offset` bytes past a pointer.
    pub(crate) fn exchange_if(&self, pointer: Value, offset: u64, old: Value, new: Value) {
        const IN_SEQUENCE: c_int = 7;
        let place = self.field(pointer, offset, new.ty());
        self.wrote(llvm!(
            self.ir.llvm,
            BuildAtomicCmpXchg(
                self.builder,
                place.raw,
                old.raw,
                new.raw,
                IN_SEQUENCE,
                IN_SEQUENCE,
                0
            )
        ));
    }
}
