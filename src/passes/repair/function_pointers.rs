//! Gives a constant function pointer the type of its function.
//!
//! A producer may declare the constant with another pointee type. It is declared again with the
//! right type, and its old id becomes a cast, so that its uses need no change.
//!
//! ```text
//! before: %p = OpConstantFunctionPointerINTEL %ptr_uchar %f
//! after:  %q = OpConstantFunctionPointerINTEL %ptr_fn %f
//!         %p = OpSpecConstantOp %ptr_uchar Bitcast %q
//! ```

use spirv::Op;

use super::{Context, Repair};
use crate::module::encode;

pub(crate) const REPAIR: Repair = Repair {
    name: "function-pointers",
    defect: "a constant function pointer has another type than its function",
    cure: "it gets the function's type, and a bitcast gives its uses the old one",
    basis: "SPV_INTEL_function_pointers: the constant points to the type of its function.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    for constant in module.find(Op::ConstantFunctionPointerINTEL) {
        let function = constant.operand(0);
        if let Some(pointer) = module.def(constant.type_id()).filter(|it| it.is(Op::TypePointer))
            && let Some(right) = module.def(function).and_then(|it| module.def(it.function_type()))
            && right.id() != pointer.pointee()
            && right.at < constant.at
        {
            let (ty, id) = (cx.edits.fresh_id(), cx.edits.fresh_id());
            let code = [
                encode(Op::TypePointer, &[ty, pointer.storage_class(), right.id()]),
                encode(constant.op(), &[ty, id, function]),
                encode(Op::SpecConstantOp, &[pointer.id(), constant.id(), Op::Bitcast as u32, id]),
            ];
            cx.edits.replace(constant, &code.concat());
            cx.repaired(constant, format!("%{} has another type than its function", constant.id()));
        }
    }
}
