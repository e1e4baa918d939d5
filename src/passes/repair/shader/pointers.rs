//! Adapts a shader's code to pointers whose types have changed.

use rustc_hash::FxHashMap;
use spirv::Op;

use crate::builder::{Builder, Value};
use crate::module::{Id, Inst, Kind, Module, Site, Type, encode};

/// The storage class and the pointee of each pointer that no longer has its declared type.
pub(super) type Retyped = FxHashMap<Id, (u32, Id)>;

pub(super) fn class_and_pointee(
    module: &Module,
    retyped: &Retyped,
    pointer: Id,
) -> Option<(u32, Id)> {
    retyped.get(&pointer).copied().or_else(|| {
        let ty = module.type_of(pointer)?;
        let Kind::Pointer(class) = ty.kind else { return None };
        Some((class, module.pointee(ty)?.id))
    })
}

/// Finds the access chains and copies of pointers whose types are not what their operands give,
/// and adds them to `retyped`.
pub(super) fn infer<'m>(module: &'m Module, retyped: &mut Retyped) -> Vec<Inst<'m>> {
    let derived = module.find_any([Op::AccessChain, Op::InBoundsAccessChain, Op::CopyObject]);
    let mut is_wrong = |inst: Inst| {
        let (class, base) = class_and_pointee(module, retyped, inst.operand(0))?;
        let right = (class, module.indexed(base, inst.operands().get(1..)?)?);
        (class_and_pointee(module, retyped, inst.id())? != right)
            .then(|| retyped.insert(inst.id(), right))
    };
    derived.filter(|&inst| is_wrong(inst).is_some()).collect()
}

/// Gives instructions the types that [`infer`] found for them.
pub(super) fn retype(b: &Builder, retyped: &Retyped, insts: &[Inst]) {
    for &inst in insts {
        let (class, pointee) = retyped[&inst.id()];
        b.replace(inst, &inst.with_word(1, b.pointer_type(class, b.ty(pointee)).id));
    }
}

/// The loads, stores and copies whose object has another type than the memory, where `pointee`
/// gives the type of the memory.
pub(super) fn mismatched_accesses(
    module: &Module,
    pointee: impl Fn(Id) -> Option<Id>,
) -> impl Iterator<Item = Inst<'_>> {
    module.find_any([Op::Load, Op::Store, Op::CopyMemory]).filter(move |inst| {
        let object = match inst.op() {
            Op::Load => Some(inst.type_id()),
            Op::Store => module.def(inst.stored_value()).map(Inst::type_id),
            _ => pointee(inst.copy_source()),
        };
        object.zip(pointee(inst.pointer())).is_some_and(|(object, memory)| object != memory)
    })
}

/// Makes one of the [`mismatched_accesses`] copy logically, if the types allow it.
pub(super) fn convert_access(
    b: &Builder,
    site: Site,
    pointee: impl Fn(Id) -> Option<Id>,
) -> Option<()> {
    let inst = site.inst;
    let (memory, operands) = (b.ty(pointee(inst.pointer())?), inst.memory_operands());
    let load = |ty: Type, pointer: Id, operands: &[u32]| {
        b.define(Op::Load, ty, [pointer].iter().chain(operands).copied())
    };
    let store = |value: Value, operands: &[u32]| {
        let copy = b.copy_logically(value, memory);
        b.write(&encode(Op::Store, &[&[inst.pointer(), copy.id], operands].concat()));
        None
    };
    let object = match inst.op() {
        Op::Load => b.ty(inst.type_id()),
        Op::Store => b.value(inst.stored_value())?.ty,
        _ => b.ty(pointee(inst.copy_source())?),
    };
    // A copy's operands must suit both of its halves.
    let is_plain = || crate::builder::Access::parse(operands).is_some_and(|it| it.1.is_empty());
    if !b.match_logically(object, memory) || (inst.is(Op::CopyMemory) && !is_plain()) {
        return None;
    }
    let loaded = b.before(site, || match inst.op() {
        Op::Load => Some(b.copy_logically(load(memory, inst.pointer(), operands), object)),
        Op::Store => store(Value { id: inst.stored_value(), ty: object }, operands),
        _ => store(load(object, inst.copy_source(), operands), operands),
    });
    b.substitute(inst, loaded);
    Some(())
}
