//! A pointer that is compared, chosen, stored or returned as a pointer to another type.
//!
//! LLVM's pointers have no pointee, so a producer infers one for each, and may contradict itself.

use std::ops::Range;

use spirv::Op;

use super::{Mending, Repair};
use crate::module::{Id, Inst, Module, Site, Words, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "pointer-operands",
    defect: "a comparison, a select, a phi, a store or a return has a pointer to another type than it needs",
    cure: "a bitcast changes the type",
    run,
};

fn run(mending: &mut Mending) {
    use Op::*;
    let module = mending.module;
    // Only physical pointers can be cast.
    if !mending.target.has_addresses() {
        return;
    }
    let users = module.find_any([PtrEqual, PtrNotEqual, Select, Phi, Store, ReturnValue]);
    for site @ Site { inst, .. } in module.sites(users) {
        let is_pointer = |ty| {
            module.def(ty).is_some_and(|it| it.is(TypePointer) || it.is(TypeUntypedPointerKHR))
        };
        let Some((needed, places)) = needs(module, site).filter(|it| is_pointer(it.0)) else {
            continue;
        };
        let mut words = Words::from_slice(inst.words);
        for place in places {
            let operand = inst.word(place);
            if module
                .def(operand)
                .is_some_and(|def| module.differ_in_pointee(def.type_id(), needed))
            {
                words[place] = mending.edits.fresh_id();
                let from = module.block(inst.word(place + 1)).filter(|_| inst.is(Phi));
                let at = from.map_or(inst.at, |block| block.body_end());
                mending.edits.insert(at, &encode(Bitcast, &[needed, words[place], operand]));
                mending.mended(inst, format!("%{operand} is used as a pointer to another type"));
            }
        }
        if words[..] != *inst.words {
            mending.edits.replace(inst, &words);
        }
    }
}

/// The type that some words of an instruction must have.
fn needs(module: &Module, Site { inst, function, .. }: Site) -> Option<(Id, Range<usize>)> {
    let type_of = |id| module.def(id).map(Inst::type_id);
    Some(match inst.op() {
        Op::Select => (inst.type_id(), 4..6),
        Op::Phi => (inst.type_id(), 3..inst.words.len()),
        Op::Store => (module.def(type_of(inst.pointer())?)?.pointee(), 2..3),
        Op::ReturnValue => (type_of(function)?, 1..2),
        _ => (type_of(inst.operand(0))?, 4..5),
    })
}
