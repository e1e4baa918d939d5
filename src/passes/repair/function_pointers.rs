//! A constant function pointer whose type is not that of its function.

use spirv::Op;

use super::{Mending, Repair};
use crate::module::encode;

pub(crate) const REPAIR: Repair = Repair {
    name: "function-pointers",
    defect: "a constant function pointer has another type than its function",
    cure: "it gets the function's type, and a bitcast gives its uses the old one",
    run,
};

fn run(mending: &mut Mending) {
    let module = mending.module;
    for constant in module.find(Op::ConstantFunctionPointerINTEL) {
        let function = constant.operand(0);
        if let Some(pointer) = module.def(constant.type_id()).filter(|it| it.is(Op::TypePointer))
            && let Some(right) = module.def(function).and_then(|it| module.def(it.function_type()))
            && right.id() != pointer.pointee()
            && right.at < constant.at
        {
            let (ty, id) = (mending.edits.fresh_id(), mending.edits.fresh_id());
            let code = [
                encode(Op::TypePointer, &[ty, pointer.storage_class(), right.id()]),
                encode(constant.op(), &[ty, id, function]),
                encode(Op::SpecConstantOp, &[pointer.id(), constant.id(), Op::Bitcast as u32, id]),
            ];
            mending.edits.replace(constant, &code.concat());
            mending
                .mended(constant, format!("%{} has another type than its function", constant.id()));
        }
    }
}
