//! The weak compare-exchange, which SPIR-V 1.4 removed.

use spirv::Op;

use super::{Pass, Repair, Stage};
use crate::module::{Version, encode};

pub(super) const REPAIR: Repair = Repair {
    name: "weak-exchange",
    defect: "OpAtomicCompareExchangeWeak is used in SPIR-V 1.4 or later",
    cure: "it becomes OpAtomicCompareExchange, which the specification gives the same semantics",
    stage: Stage::Declarations,
    run,
};

fn run(pass: &mut Pass) {
    let module = pass.module;
    for weak in module
        .find(Op::AtomicCompareExchangeWeak)
        .filter(|_| module.version() >= Version::new(1, 4))
    {
        pass.edits.replace(weak, &encode(Op::AtomicCompareExchange, weak.from(1)));
        pass.mended(weak, REPAIR.defect);
    }
}
