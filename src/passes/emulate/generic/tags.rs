//! The form of an address in a carrier.
//!
//! The top two of its 64 bits are 01 for local memory and 10 for private memory. A global address
//! stays as the host knows it, with 00 or 11 there. Null is 0 in a carrier, whereas in local and
//! private memory 0 may be a valid address and null another number.

use spirv::{MemorySemantics, Op, Scope, StorageClass};

use crate::builder::{Builder, Order, Value};
use crate::module::Type;
use crate::target::Workarounds;

pub(super) const ADDRESS_BITS: u32 = 64;
const SHIFT: u32 = ADDRESS_BITS - 2;

fn tag(class: StorageClass) -> u64 {
    match class {
        StorageClass::Workgroup => 1,
        StorageClass::Function => 2,
        _ => 0,
    }
}

/// The pointer type of `class` that has the pointee of `generic`.
pub(super) fn named_type(b: &Builder, generic: Type, class: StorageClass) -> Type {
    b.module.pointee(generic).map_or(generic, |pointee| b.pointer_type(class as u32, pointee))
}

/// The carrier of type `ty` for a pointer into `class`.
pub(super) fn add(
    b: &Builder,
    pointer: Value,
    class: StorageClass,
    ty: Type,
    may_be_null: bool,
) -> Value {
    let address = b.address(pointer);
    let mut tagged = b.add(address, tag(class) << SHIFT);
    if may_be_null {
        tagged = b.select(b.ne(address, b.address(b.null(pointer.ty))), tagged, 0);
    }
    b.op(Op::ConvertUToPtr, ty, &[tagged])
}

/// Whether a carrier points into `class`. Null counts as global.
pub(super) fn test(b: &Builder, carrier: Value, class: StorageClass) -> Value {
    let top = b.lshr(b.address(carrier), SHIFT);
    match tag(class) {
        0 => b.or(b.eq(top, 0), b.eq(top, 3)),
        tag => b.eq(top, tag),
    }
}

/// The pointer in a carrier that points into `class`.
pub(super) fn remove(b: &Builder, carrier: Value, class: StorageClass) -> Value {
    if tag(class) == 0 {
        return carrier;
    }
    let address = b.sub(b.address(carrier), tag(class) << SHIFT);
    b.op(Op::ConvertUToPtr, named_type(b, carrier.ty, class), &[address])
}

/// The pointer of type `ty` in a carrier if `condition` holds, or else null.
pub(super) fn remove_if(
    b: &Builder,
    condition: Value,
    carrier: Value,
    class: StorageClass,
    ty: Type,
) -> Value {
    let address = b.sub(b.address(carrier), tag(class) << SHIFT);
    announce_write(b, class);
    b.op(Op::ConvertUToPtr, ty, &[b.select(condition, address, b.address(b.null(ty)))])
}

/// Tells the driver's optimizer that this function may write through an untagged pointer.
///
/// The fence orders nothing. With one that does, rusticl loses the accesses around it.
pub(super) fn announce_write(b: &Builder, class: StorageClass) {
    if class == StorageClass::Workgroup && b.target.needs(Workarounds::FENCED_LOCAL_CASTS) {
        b.memory_barrier(Order { scope: Scope::Workgroup, ordering: MemorySemantics::RELAXED });
    }
}
