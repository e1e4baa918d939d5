//! Casts pointers that are compared, selected, stored or returned with the wrong pointee type.
//!
//! LLVM's pointers are opaque, so a producer infers each pointee type, and may contradict itself.
//! Such an operand gets a bitcast; that of a phi goes at the end of the parent block.
//!
//! ```text
//! before                                    after
//! %r = OpSelect %ptr_int %c %ints %bytes    %cast = OpBitcast %ptr_int %bytes
//!                                           %r = OpSelect %ptr_int %c %ints %cast
//! ```

use std::ops::Range;

use spirv::Op;

use super::{Context, Repair};
use crate::module::{Id, Inst, Module, Site, Words, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "pointer-operands",
    defect: "a comparison, a select, a phi, a store or a return has a pointer to another type than it needs",
    cure: "a bitcast changes the type",
    basis: "SPIR-V: the operands of these instructions have matching types.",
    run,
};

fn run(cx: &mut Context) {
    use Op::*;
    let module = cx.module;
    // Only physical pointers can be cast.
    if !cx.target.has_addresses() {
        return;
    }
    let users = module.find_any([PtrEqual, PtrNotEqual, Select, Phi, Store, ReturnValue]);
    for site @ Site { inst, .. } in module.sites(users) {
        let is_pointer = |ty| {
            module.def(ty).is_some_and(|it| it.is(TypePointer) || it.is(TypeUntypedPointerKHR))
        };
        let Some((needed, places)) = required_type(module, site).filter(|it| is_pointer(it.0))
        else {
            continue;
        };
        let mut words = Words::from_slice(inst.words);
        for place in places {
            let operand = inst.word(place);
            if module
                .def(operand)
                .is_some_and(|def| module.differ_in_pointee(def.type_id(), needed))
            {
                words[place] = cx.edits.fresh_id();
                let from = module.block(inst.word(place + 1)).filter(|_| inst.is(Phi));
                let at = from.map_or(inst.at, |block| block.body_end());
                cx.edits.insert(at, &encode(Bitcast, &[needed, words[place], operand]));
                cx.repaired(inst, format!("%{operand} is used as a pointer to another type"));
            }
        }
        if words[..] != *inst.words {
            cx.edits.replace(inst, &words);
        }
    }
}

/// The type that an instruction requires of its operands, and the words that hold those operands.
fn required_type(module: &Module, Site { inst, function, .. }: Site) -> Option<(Id, Range<usize>)> {
    let type_of = |id| module.def(id).map(Inst::type_id);
    Some(match inst.op() {
        Op::Select => (inst.type_id(), 4..6),
        Op::Phi => (inst.type_id(), 3..inst.words.len()),
        Op::Store => (module.def(type_of(inst.pointer())?)?.pointee(), 2..3),
        Op::ReturnValue => (type_of(function)?, 1..2),
        _ => (type_of(inst.operand(0))?, 4..5),
    })
}
