//! Lifetime markers on pointers that are untyped, or not in the Function storage class.

use spirv::{Op, StorageClass};

use super::{Mending, Repair};
use crate::module::{Inst, Site, Type};

pub(crate) const REPAIR: Repair = Repair {
    name: "lifetime",
    defect: "a lifetime marker takes an untyped pointer, or one outside the Function storage class",
    cure: "the function's lifetime markers, which are only hints, are removed",
    run,
};

fn run(mending: &mut Mending) {
    let module = mending.module;
    let markers = || module.find_any([Op::LifetimeStart, Op::LifetimeStop]);
    let is_wrong = |marker: Inst| {
        let is_allowed =
            |ty: Type| ty.points_into(StorageClass::Function) && module.pointee(ty).is_some();
        !module.type_of(marker.pointer()).is_none_or(is_allowed)
    };
    if !markers().any(is_wrong) {
        return;
    }
    let sites: Vec<Site> = module.sites(markers()).collect();
    for function in sites.chunk_by(|a, b| a.function == b.function) {
        // All of them go: a stop that outlived its start would end the object for good.
        if let Some(wrong) = function.iter().find(|site| is_wrong(site.inst)) {
            function.iter().for_each(|site| mending.edits.remove(site.inst));
            mending.mended(wrong.inst, REPAIR.defect);
        }
    }
}
