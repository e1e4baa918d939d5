//! Addresses, loads and stores.

use spirv::{MemoryAccess, Op, StorageClass};

use super::{Builder, Value};
use crate::module::{Kind, Type, Words};

/// The memory operands of a load or a store.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Access {
    /// A power of two.
    pub(crate) align: u32,
    /// `Volatile` and `Nontemporal`, which take no parameter.
    pub(crate) flags: MemoryAccess,
}

impl Access {
    pub(crate) fn aligned(align: u32) -> Self {
        Self { align, flags: MemoryAccess::NONE }
    }

    /// Reads one group of memory operands, and gives the words after it. `None` if the group has
    /// a meaning beyond alignment, flags and hints.
    pub(crate) fn parse(words: &[u32]) -> Option<(Self, &[u32])> {
        let Some((&mask, rest)) = words.split_first() else {
            return Some((Self::aligned(1), words));
        };
        let flags = MemoryAccess::VOLATILE | MemoryAccess::NONTEMPORAL;
        let alias_hints = MemoryAccess::ALIAS_SCOPE_INTEL_MASK | MemoryAccess::NO_ALIAS_INTEL_MASK;
        let mask = MemoryAccess::from_bits(mask)?;
        let parameters = mask.difference(flags);
        if !(alias_hints | MemoryAccess::ALIGNED).contains(parameters) {
            return None;
        }
        let align = rest.first().filter(|_| mask.contains(MemoryAccess::ALIGNED));
        let align = align.copied().filter(|align| align.is_power_of_two()).unwrap_or(1);
        Some((Self { align, flags: mask & flags }, rest.get(parameters.iter().count()..)?))
    }

    /// The same access, `offset` bytes further.
    pub(crate) fn at(self, offset: u64) -> Self {
        Self { align: 1 << (u64::from(self.align) | offset).trailing_zeros(), ..self }
    }

    pub(crate) fn words(self) -> [u32; 2] {
        [(self.flags | MemoryAccess::ALIGNED).bits(), self.align]
    }
}

impl Builder<'_> {
    /// The integer type that holds an address. A module without addresses fails the rule.
    pub(crate) fn size_type(&self) -> Type {
        if !self.target.has_addresses() {
            self.refuse("needs pointers that are addresses, which a shader does not have");
        }
        self.int_type(self.target.address_bits.unwrap_or(32))
    }

    /// The same address, as a pointer to `pointee`.
    pub(crate) fn pointer_to(&self, pointer: Value, pointee: Type) -> Value {
        if !self.target.has_addresses() && self.module.pointee(pointer.ty) == Some(pointee) {
            return pointer;
        }
        self.size_type();
        let class = if let Kind::Pointer(class) = pointer.ty.kind { class } else { 0 };
        self.bitcast(pointer, self.pointer_type(class, pointee))
    }

    pub(crate) fn byte_pointer(&self, pointer: Value) -> Value {
        self.pointer_to(pointer, self.int_type(8))
    }

    /// The address of element `index` of the array that starts at `pointer`.
    pub(crate) fn element(&self, pointer: Value, index: Value) -> Value {
        match self.constant(index) {
            Some(0) => pointer,
            _ => self.op(Op::InBoundsPtrAccessChain, pointer.ty, &[pointer, index]),
        }
    }

    /// A pointer to the `pointee` that lies `offset` bytes after a byte pointer.
    pub(crate) fn field(&self, bytes: Value, offset: u64, pointee: Type) -> Value {
        self.pointer_to(self.element(bytes, self.int(self.size_type(), offset.into())), pointee)
    }

    /// A pointer to element `index` of the numbers of type `ty` that `pointer` points to, with the
    /// type that it points to. In a shader that may differ from `ty` in its signedness.
    fn number_at(&self, pointer: Value, ty: Type, index: u32) -> (Value, Type) {
        let offset = u64::from(index * ty.bits() / 8);
        let pointee = self.module.pointee(pointer.ty).filter(|_| !self.target.has_addresses());
        let leaves = pointee.and_then(|it| self.layout().leaves(it)).unwrap_or_default();
        match leaves.iter().find(|it| (it.offset, it.ty.kind) == (offset, ty.kind)) {
            Some(leaf) => {
                let path = Vec::from_iter(leaf.path.iter().map(|&it| self.word(it)));
                (self.access_chain(pointer, &path, leaf.ty), leaf.ty)
            }
            None => {
                let first = self.pointer_to(pointer, ty);
                (self.element(first, self.int(self.size_type(), index.into())), ty)
            }
        }
    }

    pub(crate) fn load_number(&self, ty: Type, pointer: Value, index: u32) -> Value {
        let (place, stored) = self.number_at(pointer, ty, index);
        self.load(stored, place, Access::aligned(ty.bits() / 8))
    }

    pub(crate) fn store_number(&self, pointer: Value, index: u32, value: Value) {
        let (place, stored) = self.number_at(pointer, value.ty, index);
        self.store(place, self.bitcast(value, stored), Access::aligned(value.ty.bits() / 8));
    }

    /// A pointer to the part of type `ty` that `path` leads to.
    pub(crate) fn access_chain(&self, base: Value, path: &[Value], ty: Type) -> Value {
        match base.ty.kind {
            Kind::Pointer(class) if !path.is_empty() => {
                self.op(Op::AccessChain, self.pointer_type(class, ty), &[&[base], path].concat())
            }
            _ => base,
        }
    }

    pub(crate) fn address(&self, pointer: Value) -> Value {
        self.op(Op::ConvertPtrToU, self.size_type(), &[pointer])
    }

    /// A generic byte pointer to the same place.
    pub(crate) fn generic(&self, pointer: Value) -> Value {
        let bytes = self.without_usm(self.byte_pointer(pointer));
        if pointer.ty.points_into(StorageClass::Generic) {
            return bytes;
        }
        let ty = self.pointer_type(StorageClass::Generic as u32, self.int_type(8));
        self.op(Op::PtrCastToGeneric, ty, &[bytes])
    }

    /// Casts a pointer into one of Intel's USM classes to a global one. Others are unchanged.
    pub(crate) fn without_usm(&self, pointer: Value) -> Value {
        use StorageClass::{CrossWorkgroup, DeviceOnlyALTERA, HostOnlyALTERA};
        if !(pointer.ty.points_into(DeviceOnlyALTERA) || pointer.ty.points_into(HostOnlyALTERA)) {
            return pointer;
        }
        let ty = self.pointer_type(CrossWorkgroup as u32, self.int_type(8));
        self.op(Op::PtrCastToCrossWorkgroupALTERA, ty, &[self.byte_pointer(pointer)])
    }

    /// Casts a generic pointer to `class`. The result is null if it points elsewhere.
    pub(crate) fn cast_if_in(&self, generic: Value, class: StorageClass, pointee: Type) -> Value {
        let (ty, generic) =
            (self.pointer_type(class as u32, pointee), self.pointer_to(generic, pointee));
        self.define(Op::GenericCastToPtrExplicit, ty, [generic.id, class as u32])
    }

    pub(crate) fn load(&self, ty: Type, pointer: Value, access: Access) -> Value {
        self.define(Op::Load, ty, [pointer.id].into_iter().chain(access.words()))
    }

    /// Returns the same value in a way that optimizers cannot see through.
    pub(crate) fn fence(&self, value: Value) -> Value {
        let access = Access { align: 1, flags: MemoryAccess::VOLATILE };
        let place = self.scratch(value.ty);
        self.store(place, value, access);
        self.load(value.ty, place, access)
    }

    pub(crate) fn store(&self, pointer: Value, value: Value, access: Access) {
        let operands = [pointer.id, value.id].into_iter().chain(access.words());
        self.emit(Op::Store, &operands.collect::<Words>());
    }
}
