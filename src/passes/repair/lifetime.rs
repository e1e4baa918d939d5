//! Removes lifetime markers whose pointers are untyped or outside the Function storage class.
//!
//! The markers are only hints. If one is invalid, all those of its function are removed.
//!
//! ```text
//! before                        after
//! OpLifetimeStart %generic 0    (nothing)
//! OpLifetimeStop %local 0
//! ```

use spirv::{Op, StorageClass};

use super::{Context, Repair};
use crate::module::{Inst, Site, Type};

pub(crate) const REPAIR: Repair = Repair {
    name: "lifetime",
    defect: "a lifetime marker takes an untyped pointer, or one outside the Function storage class, or is in a Vulkan shader",
    cure: "the function's lifetime markers, which are only hints, are removed",
    basis: "SPIR-V: these instructions need Kernel, and a typed pointer to Function memory.",
    run,
};

fn run(cx: &mut Context) {
    let (module, target) = (cx.module, cx.target);
    let markers = || module.find_any([Op::LifetimeStart, Op::LifetimeStop]);
    let is_wrong = |marker: Inst| {
        let is_allowed =
            |ty: Type| ty.points_into(StorageClass::Function) && module.pointee(ty).is_some();
        target.is_for_vulkan(module) || !module.type_of(marker.pointer()).is_none_or(is_allowed)
    };
    if !markers().any(is_wrong) {
        return;
    }
    let sites: Vec<Site> = module.sites(markers()).collect();
    for function in sites.chunk_by(|a, b| a.function == b.function) {
        // Remove them all: a stop whose start was removed would leave the object dead.
        if let Some(wrong) = function.iter().find(|site| is_wrong(site.inst)) {
            function.iter().for_each(|site| cx.edits.remove(site.inst));
            cx.repaired(wrong.inst, REPAIR.defect);
        }
    }
}
