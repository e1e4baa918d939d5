//! Inserts addresses into a constant initializer.
//!
//! The member that receives an address gets a pointer type. If it stayed an integer, Intel's runtime
//! would not see what it points to, and would miscompile the stores through it.

use spirv::{Decoration, Op};

use crate::builder::{Builder, Value};
use crate::module::{Id, Kind, Section, Type, Words};

/// A member of an initializer, and the value that it gets.
pub(super) struct Slot {
    /// The index in each aggregate around it, from the outside in.
    pub(super) path: Vec<u32>,
    /// A constant pointer or integer.
    pub(super) value: Value,
}

/// A copy of the constant `old` that has these slots filled. They are in the order of their paths.
pub(super) fn fill(b: &Builder, old: Value, slots: &[Slot]) -> Option<Value> {
    let pointers = Vec::from_iter(slots.iter().filter(|it| it.value.ty.is_pointer()));
    let ty = retype(b, old.ty, &pointers, 0)?;
    Some(Value { id: convert(b, old, ty, slots, 0)?, ty })
}

/// `ty` with the members at `pointers` changed to pointer types. `depth` indices of each path lead
/// to `ty` itself.
fn retype(b: &Builder, ty: Type, pointers: &[&Slot], depth: usize) -> Option<Type> {
    let (def, Some(first)) = (b.module.def(ty.id)?, pointers.first()) else { return Some(ty) };
    let member = |id, pointers: &[&Slot]| Some(retype(b, b.ty(id), pointers, depth + 1)?.id);
    Some(match ty.kind {
        _ if first.path.len() == depth => first.value.ty,
        Kind::Array => {
            b.ty(b.intern(Op::TypeArray, &[member(def.element_type(), pointers)?, def.operand(1)]))
        }
        Kind::Struct => {
            let members = (0..).zip(def.operands()).map(|(index, &id)| {
                member(
                    id,
                    &Vec::from_iter(
                        pointers.iter().copied().filter(|it| it.path.get(depth) == Some(&index)),
                    ),
                )
            });
            // An earlier declaration might be packed in another way.
            let id = b.declare_anew(Op::TypeStruct, &members.collect::<Option<Words>>()?);
            if let Some(packing) = b.module.decoration(ty.id, Decoration::CPacked) {
                b.append(Section::Annotations, &packing.with_target(id));
            }
            b.ty(id)
        }
        _ => ty,
    })
}

fn convert(b: &Builder, old: Value, ty: Type, slots: &[Slot], depth: usize) -> Option<Id> {
    if slots.is_empty() && old.ty == ty {
        return Some(old.id);
    }
    b.drop_if_unused(old.id);
    let def = b.module.def(old.id)?;
    match (slots, def.op()) {
        ([slot], _) if slot.path.len() == depth => Some(cast(b, as_constant(b, slot.value), ty)),
        ([], Op::ConstantNull | Op::Undef) => Some(b.null(ty).id),
        ([], Op::Constant) => {
            Some(if b.constant(old) == Some(0) { b.null(ty).id } else { cast(b, old, ty) })
        }
        (mut rest, Op::ConstantComposite) => {
            let members = (0..).zip(def.operands()).map(|(index, &member)| {
                let own = rest
                    .split_off(..rest.partition_point(|it| it.path.get(depth) == Some(&index)))?;
                convert(b, b.value(member)?, b.member_type(ty, index), own, depth + 1)
            });
            let members = members.collect::<Option<Words>>()?;
            let id = b.declare_anew(Op::SpecConstantComposite, &[&[ty.id], &members[..]].concat());
            rest.is_empty().then_some(id)
        }
        _ => None,
    }
}

/// A variable cannot be a member of a constant, but a cast of it can.
fn as_constant(b: &Builder, value: Value) -> Value {
    let Some(variable) = b.module.def(value.id).filter(|it| it.is_variable()) else { return value };
    let ty = b.pointer_type(variable.storage_class(), value.ty);
    Value { id: cast(b, value, ty), ty }
}

/// Casts a constant to a pointer or an integer type.
fn cast(b: &Builder, value: Value, ty: Type) -> Id {
    let by = |op, ty: Type| Value { id: b.constant_op(op, ty.id, &[value.id]), ty };
    match (value.ty.is_pointer(), ty.is_pointer()) {
        _ if value.ty == ty => value.id,
        _ if value.ty.kind == ty.kind => by(Op::Bitcast, ty).id,
        (true, _) => cast(b, by(Op::ConvertPtrToU, b.size_type()), ty),
        (false, true) => by(Op::ConvertUToPtr, ty).id,
        (false, false) => by(Op::UConvert, ty).id,
    }
}
