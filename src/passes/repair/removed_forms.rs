//! Rewrites the instructions that SPIR-V 1.6 no longer allows.
//!
//! ```text
//! before                            after
//! OpBranchConditional %c %end %end  OpBranch %end
//! ```

use spirv::Op;

use super::{Context, Repair};
use crate::builder::Builder;
use crate::module::{Version, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "removed-forms",
    defect: "SPIR-V 1.6 has OpLessOrGreater, or a conditional branch with the same label twice",
    cure: "they become OpFOrdNotEqual, and a branch or a switch with only a default",
    basis: "SPIR-V: version 1.6 removed both.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    if module.version() < Version::new(1, 6) {
        return;
    }
    let branches = module.find(Op::BranchConditional).filter(|it| it.word(2) == it.word(3));
    let branches = Vec::from_iter(branches);
    if branches.is_empty() && !module.has(Op::LessOrGreater) {
        return;
    }
    let b = Builder::new(module, cx.target);
    for inst in module.find(Op::LessOrGreater) {
        b.replace(inst, &encode(Op::FOrdNotEqual, inst.from(1)));
        cx.repaired(inst, "SPIR-V 1.6 has no OpLessOrGreater");
    }
    for inst in branches {
        // A construct may be left from within, so its header has to stay one.
        let is_header = module.inst(inst.at.saturating_sub(1)).is(Op::SelectionMerge);
        match is_header {
            true => b.replace(inst, &encode(Op::Switch, &[b.word(0).id, inst.word(2)])),
            false => b.replace(inst, &encode(Op::Branch, &[inst.word(2)])),
        }
        cx.repaired(inst, "a conditional branch has the same label twice");
    }
    cx.rewritten = Some(b.finish());
}
