//! Splits a cast to or from a generic pointer that also changes the pointee type.
//!
//! These casts may only change the storage class, so a bitcast changes the pointee first.
//!
//! ```text
//! before                                          after
//! %g = OpPtrCastToGeneric %generic_uchar %ints    %bytes = OpBitcast %global_uchar %ints
//!                                                 %g = OpPtrCastToGeneric %generic_uchar %bytes
//! ```

use rustc_hash::FxHashMap;
use spirv::Op;

use super::{Context, Repair};
use crate::module::{Id, Inst, Module, Section, Words, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "pointer-casts",
    defect: "a cast to or from a generic pointer also changes the type that it points to, or whether it has one",
    cure: "a bitcast changes the type first",
    basis: "SPIR-V: both sides of such a cast point to the same type.",
    run,
};

const CASTS: [Op; 3] = [Op::PtrCastToGeneric, Op::GenericCastToPtr, Op::GenericCastToPtrExplicit];

fn run(cx: &mut Context) {
    let module = cx.module;
    let end = module.section_end(Section::Globals);
    let is_cast =
        |inst: &Inst| inst.at < end && CASTS.iter().any(|&op| op as u32 == inst.operation());
    let mut types = FxHashMap::<Words, Id>::default();
    // Constants come first, so each new type is declared before its uses.
    for cast in module.find(Op::SpecConstantOp).filter(is_cast).chain(module.find_any(CASTS)) {
        let is_constant = cast.is(Op::SpecConstantOp);
        let at = if is_constant { 4 } else { 3 };
        let Some(between) = intermediate_type(module, cast, cast.word(at)) else { continue };
        let edits = &mut cx.edits;
        let ty = *types.entry(between).or_insert_with_key(|between| {
            let mut declaration = between.clone();
            declaration[1] = edits.fresh_id();
            match is_constant {
                true => edits.insert(cast.at, &declaration),
                false => edits.append(Section::Globals, &declaration),
            }
            declaration[1]
        });
        let (retyped, source) = (edits.fresh_id(), cast.word(at));
        let bitcast = match is_constant {
            true => encode(Op::SpecConstantOp, &[ty, retyped, Op::Bitcast as u32, source]),
            false => encode(Op::Bitcast, &[ty, retyped, source]),
        };
        edits.insert(cast.at, &bitcast);
        edits.replace(cast, &cast.with_word(at, retyped));
        cx.repaired(cast, format!("the cast %{} changes the type that is pointed to", cast.id()));
    }
}

/// The declaration, without an id, of the result's type in the storage class of `source`. `None`
/// if that is the type of `source` already.
fn intermediate_type(module: &Module, cast: Inst, source: Id) -> Option<Words> {
    let pointer = |ty| module.def(ty).filter(|_| module.ty(ty).is_pointer());
    let (to, from) = (pointer(cast.type_id())?, pointer(module.type_of(source)?.id)?);
    (to.pointee() != from.pointee()).then(|| match to.op() {
        Op::TypePointer => encode(Op::TypePointer, &[0, from.storage_class(), to.pointee()]),
        untyped => encode(untyped, &[0, from.storage_class()]),
    })
}
