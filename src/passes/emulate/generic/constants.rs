//! Moves the constants that cast a local or private address into the functions that use them.
//!
//! Inference then treats them like any other cast. A constant cast of a global address stays, since
//! it needs no tag.

use std::collections::BTreeMap;

use spirv::{Op, StorageClass};

use super::refuse;
use crate::diagnostic::Result;
use crate::module::{Edits, Function, Id, IdSet, Inst, Module, Section, Type, Words, encode};

/// Whether this is a constant cast to or from a generic pointer.
pub(super) fn is_cast(inst: Inst) -> bool {
    [Op::PtrCastToGeneric, Op::GenericCastToPtr].iter().any(|&op| inst.operation() == op as u32)
}

pub(super) fn move_into_code(module: &mut Module) -> Result<()> {
    let is_global = |ty: Type| {
        ty.points_into(StorageClass::Generic) || ty.points_into(StorageClass::CrossWorkgroup)
    };
    let needs_tag = |cast: Inst| {
        !is_global(module.ty(cast.type_id()))
            || !module.type_of(cast.word(4)).is_some_and(is_global)
    };
    let (mut moved, mut faults) = (IdSet::new(module.bound()), Vec::new());
    let mut edits = Edits::new(module);
    let globals = module.section_end(Section::Annotations)..module.section_end(Section::Globals);
    for inst in module.range(globals) {
        let mut moves = is_cast(inst) && needs_tag(inst);
        module.for_each_use(inst, |id| moves |= moved.contains(id));
        if moves && as_code(inst).is_some() {
            moved.insert(inst.id());
            edits.remove(inst);
        } else if moves {
            let cause = "a declaration holds one that is cast from or to memory that is not global";
            faults.push((inst, cause.into()));
        }
    }
    refuse(module, faults)?;
    if moved.is_empty() {
        return Ok(());
    }
    for function in module.functions() {
        compute_in(module, &function, &moved, &mut edits);
    }
    module.apply(edits)
}

/// The opcode and the operands of the instruction that computes a constant.
fn as_code(constant: Inst<'_>) -> Option<(Op, &[u32])> {
    match constant.op() {
        Op::SpecConstantOp => Some((Op::from_u32(constant.operation())?, constant.from(4))),
        Op::ConstantComposite | Op::SpecConstantComposite => {
            Some((Op::CompositeConstruct, constant.operands()))
        }
        _ => None,
    }
}

/// Computes the `moved` constants that `function` needs, right after its variables.
fn compute_in(module: &Module, function: &Function, moved: &IdSet, edits: &mut Edits) {
    let Some(entry) = function.blocks().next() else { return };
    let users = Vec::from_iter(function.insts().filter(|it| moved.contains_any(it.from(1))));
    // By position, so that each comes after its operands.
    let (mut copies, mut pending) = (BTreeMap::<usize, Id>::new(), users.clone());
    while let Some(user) = pending.pop() {
        module.for_each_use(user, |id| {
            if let Some(def) = module.def(id).filter(|_| moved.contains(id)) {
                copies.entry(def.at).or_insert_with(|| {
                    pending.push(def);
                    edits.fresh_id()
                });
            }
        });
    }
    let copy_of = |id| copies.get(&module.def(id)?.at).copied();
    let start = entry.insts().rfind(|it| it.is_variable()).map_or(entry.range.start, |it| it.at);
    for (&at, &id) in &copies {
        let constant = module.with_uses(module.inst(at), copy_of);
        if let Some((op, operands)) = Inst::split(&constant).next().and_then(as_code) {
            edits.insert_after(start, &encode(op, &[&[constant[1], id], operands].concat()));
        }
    }
    for user in users {
        let mut words: Words = module.with_uses(user, copy_of);
        if let Some(initializer) = copy_of(user.initializer()) {
            words = encode(Op::Variable, &[user.type_id(), user.id(), user.storage_class()]);
            edits.insert_after(start, &encode(Op::Store, &[user.id(), initializer]));
        }
        // A debug record among the variables would come before the value.
        match user.at < start && module.is_debug(user) {
            true => edits.remove(user),
            false => edits.replace(user, &words),
        }
    }
}
