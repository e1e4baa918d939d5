//! The weak compare-exchange, which SPIR-V 1.4 removed.

use spirv::Op;

use super::{Mending, Repair};
use crate::module::{Version, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "weak-exchange",
    defect: "OpAtomicCompareExchangeWeak is used in SPIR-V 1.4 or later",
    cure: "it becomes OpAtomicCompareExchange, which the specification gives the same semantics",
    run,
};

fn run(mending: &mut Mending) {
    let module = mending.module;
    for weak in module
        .find(Op::AtomicCompareExchangeWeak)
        .filter(|_| module.version() >= Version::new(1, 4))
    {
        mending.edits.replace(weak, &encode(Op::AtomicCompareExchange, weak.from(1)));
        mending.mended(weak, REPAIR.defect);
    }
}
