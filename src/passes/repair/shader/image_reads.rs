//! Makes each read of a storage image give four components, as Vulkan requires.
//!
//! ```text
//! before                              after
//! %r = OpImageRead %float %i %at      %texel = OpImageRead %v4float %i %at
//!                                     %r = OpCompositeExtract %float %texel 0
//! ```

use spirv::Op;

use crate::builder::Builder;
use crate::module::{Inst, encode};
use crate::passes::repair::{Context, Repair};

pub(crate) const REPAIR: Repair = Repair {
    name: "image-reads",
    defect: "an OpImageRead gives fewer than four components",
    cure: "it reads four, of which the first are used",
    basis: "Vulkan 04780: the result is a vector of four components.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    let is_short =
        |read: &Inst| module.ty(read.type_id()).lanes < 4 && module.ty(read.type_id()).bits() > 1;
    let reads = || module.find(Op::ImageRead).filter(is_short);
    if reads().next().is_none() || !cx.is_for_vulkan() {
        return;
    }
    let b = Builder::new(module, cx.target);
    for site in module.sites(reads()) {
        let (read, ty) = (site.inst, b.ty(site.inst.type_id()));
        let four = b.ty(b.intern(Op::TypeVector, &[b.lane_type(ty).id, 4]));
        let texel =
            b.before(site, || b.define(Op::ImageRead, four, read.operands().iter().copied()));
        // The result keeps its id, and with it decorations such as RelaxedPrecision.
        let part = match ty.lanes {
            1 => encode(Op::CompositeExtract, &[ty.id, read.id(), texel.id, 0]),
            lanes => encode(
                Op::VectorShuffle,
                &[ty.id, read.id(), texel.id, texel.id, 0, 1, 2][..4 + lanes as usize],
            ),
        };
        b.replace(read, &part);
        cx.repaired(read, REPAIR.defect);
    }
    cx.rewritten = Some(b.finish());
}
