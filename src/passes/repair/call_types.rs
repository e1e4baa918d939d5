//! Casts the pointer arguments and results of a call to the types that the callee declares.
//!
//! LLVM's pointers are opaque, so each translation unit infers its own pointee types, and they may
//! disagree after linking. Each pointer that differs only in its pointee gets a bitcast.
//!
//! ```text
//! before                                     after
//! OpFunctionCall %void %takes_bytes %ints    %bytes = OpBitcast %ptr_uchar %ints
//!                                            OpFunctionCall %void %takes_bytes %bytes
//! ```

use spirv::Op;

use super::{Context, Repair};
use crate::module::{Words, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "call-types",
    defect: "a call passes or gets a pointer to another type than its function declares",
    cure: "a bitcast changes the type",
    basis: "SPIR-V: an argument has the type of its parameter.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    // Only physical pointers can be cast.
    if !cx.target.has_addresses() {
        return;
    }
    for call in module.find(Op::FunctionCall) {
        let declared = module.def(call.callee()).and_then(|it| module.def(it.function_type()));
        let Some((&result, parameters)) = declared.and_then(|it| it.operands().split_first())
        else {
            continue;
        };
        let (edits, mut words) = (&mut cx.edits, Words::from_slice(call.words));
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
            cx.repaired(
                call,
                format!("the call %{} has other pointer types than its function", call.id()),
            );
        }
    }
}
