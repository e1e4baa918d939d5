//! A call whose pointers point to other types than its function's do.
//!
//! LLVM's pointers have no pointee, so each translation unit infers its own, and linking brings
//! them together.

use spirv::Op;

use super::{Mending, Repair};
use crate::module::{Words, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "call-types",
    defect: "a call passes or gets a pointer to another type than its function declares",
    cure: "a bitcast changes the type",
    run,
};

fn run(mending: &mut Mending) {
    let module = mending.module;
    // Only physical pointers can be cast.
    if !mending.target.has_addresses() {
        return;
    }
    for call in module.find(Op::FunctionCall) {
        let declared = module.def(call.callee()).and_then(|it| module.def(it.function_type()));
        let Some((&result, parameters)) = declared.and_then(|it| it.operands().split_first())
        else {
            continue;
        };
        let (edits, mut words) = (&mut mending.edits, Words::from_slice(call.words));
        for (argument, &parameter) in words.iter_mut().skip(4).zip(parameters) {
            if module
                .def(*argument)
                .is_some_and(|def| module.differ_in_pointee(def.type_id(), parameter))
            {
                let cast = edits.fresh_id();
                edits.insert(call.at, &encode(Op::Bitcast, &[parameter, cast, *argument]));
                *argument = cast;
            }
        }
        if module.differ_in_pointee(call.type_id(), result) {
            (words[1], words[2]) = (result, edits.fresh_id());
            edits.insert_after(
                call.at,
                &encode(Op::Bitcast, &[call.type_id(), call.id(), words[2]]),
            );
        }
        if words[..] != *call.words {
            edits.replace(call, &words);
            mending.mended(
                call,
                format!("the call %{} has other pointer types than its function", call.id()),
            );
        }
    }
}
