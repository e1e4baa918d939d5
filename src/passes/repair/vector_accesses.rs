//! Casts the pointer of a `vload` or a `vstore` to the type of the elements.
//!
//! The address of an array is also that of its first element, so with opaque pointers a producer
//! may pass the array itself.
//!
//! ```text
//! before                                   after
//! %v = OpExtInst ... vloadn %i %array 2    %first = OpBitcast %ptr_int %array
//!                                          %v = OpExtInst ... vloadn %i %first 2
//! ```

use rustc_hash::FxHashMap;
use spirv::{Op, OpenclStd100Op as Cl};

use super::{Context, Repair};
use crate::module::{ExtSet, Id, Inst, Module, Section, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "vector-accesses",
    defect: "a `vload` or a `vstore` has a pointer to another type than its elements",
    cure: "a bitcast changes the type",
    basis: "OpenCL.std: the pointer points to the type of the elements.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    let mut pointer_types = FxHashMap::default();
    for inst in module.find(Op::ExtInst) {
        let Some((place, element)) = access(module, inst) else { continue };
        let pointer = inst.word(place);
        let ty = module.def(pointer).and_then(|it| module.def(it.type_id()));
        let Some(ty) = ty.filter(|it| it.is(Op::TypePointer) && it.pointee() != element) else {
            continue;
        };
        let wanted = [ty.word(2), element];
        let needed = *pointer_types.entry(wanted).or_insert_with(|| {
            let known = module.find(Op::TypePointer).find(|it| *it.from(2) == wanted);
            known.map(Inst::id).unwrap_or_else(|| {
                let id = cx.edits.fresh_id();
                cx.edits
                    .append(Section::Globals, &encode(Op::TypePointer, &[id, wanted[0], element]));
                id
            })
        });
        let cast = cx.edits.fresh_id();
        cx.edits.insert(inst.at, &encode(Op::Bitcast, &[needed, cast, pointer]));
        cx.edits.replace(inst, &inst.with_word(place, cast));
        cx.repaired(inst, format!("%{pointer} is used as a pointer to another type"));
    }
}

/// The word that holds the pointer of a vector access, and the type that it must point to.
fn access(module: &Module, inst: Inst) -> Option<(usize, Id)> {
    use Cl::*;
    (module.ext_set(inst.word(3)) == ExtSet::OpenCl).then_some(())?;
    let component = |ty| module.def(ty).filter(|it| it.is(Op::TypeVector)).map(|it| it.word(2));
    let half = || module.find(Op::TypeFloat).find(|it| *it.from(2) == [16]).map(Inst::id);
    match Cl::from_u32(inst.word(4))? {
        vloadn => Some((6, component(inst.type_id())?)),
        vstoren => Some((7, component(module.def(inst.word(5))?.type_id())?)),
        vload_half | vload_halfn | vloada_halfn => Some((6, half()?)),
        vstore_half | vstore_half_r | vstore_halfn | vstore_halfn_r => Some((7, half()?)),
        vstorea_halfn | vstorea_halfn_r => Some((7, half()?)),
        _ => None,
    }
}
