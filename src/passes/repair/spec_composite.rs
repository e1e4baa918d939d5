//! Turns a constant composite into a specialization constant if one of its members is one.
//!
//! Producers write cast addresses as `OpSpecConstantOp`, which a plain constant may not contain.
//! Constants follow their members, so one pass in order also handles nested composites.
//!
//! ```text
//! before                                       after
//! %s = OpConstantComposite %pair %cast %one    %s = OpSpecConstantComposite %pair %cast %one
//! ```

use spirv::Op;

use super::{Context, Repair};
use crate::module::{IdSet, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "spec-composite",
    defect: "an OpConstantComposite has a specialization constant as a member",
    cure: "it becomes an OpSpecConstantComposite",
    basis: "SPIR-V: only OpSpecConstantComposite takes specialization constants.",
    run,
};

fn run(cx: &mut Context) {
    use Op::*;
    let module = cx.module;
    let kinds =
        [SpecConstantTrue, SpecConstantFalse, SpecConstant, SpecConstantComposite, SpecConstantOp];
    let mut specialized = IdSet::of(module.bound(), module.find_any(kinds).map(|it| it.id()));
    if specialized.is_empty() {
        return;
    }
    for composite in module.find(ConstantComposite) {
        // A composite that is too long for one instruction goes on in the next ones.
        let rest = module.range(composite.at + 1..module.len());
        let rest = rest.take_while(|inst| inst.is(ConstantCompositeContinuedINTEL));
        if specialized.contains_any(composite.operands())
            || rest.clone().any(|it| specialized.contains_any(it.from(1)))
        {
            specialized.insert(composite.id());
            cx.edits.replace(composite, &encode(SpecConstantComposite, composite.from(1)));
            for part in rest {
                cx.edits.replace(part, &encode(SpecConstantCompositeContinuedINTEL, part.from(1)));
            }
            cx.repaired(
                composite,
                format!("%{} has a specialization constant as a member", composite.id()),
            );
        }
    }
}
