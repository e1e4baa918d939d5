//! Replaces the weak compare-exchange, which SPIR-V 1.4 removed, with the strong one.
//!
//! The specification gives both the same semantics.
//!
//! ```text
//! before                                     after
//! OpAtomicCompareExchangeWeak %int %p ...    OpAtomicCompareExchange %int %p ...
//! ```

use spirv::Op;

use super::{Context, Repair};
use crate::module::{Version, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "weak-exchange",
    defect: "OpAtomicCompareExchangeWeak is used in SPIR-V 1.4 or later",
    cure: "it becomes OpAtomicCompareExchange, which the specification gives the same semantics",
    basis: "SPIR-V: the instruction is missing after version 1.3.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    for weak in module
        .find(Op::AtomicCompareExchangeWeak)
        .filter(|_| module.version() >= Version::new(1, 4))
    {
        cx.edits.replace(weak, &encode(Op::AtomicCompareExchange, weak.from(1)));
        cx.repaired(weak, REPAIR.defect);
    }
}
