//! Removes repeated decorations, which spirv-val refuses.
//!
//! A repeat is removed if it is identical to the first, or if both are alignments, since each of
//! those is true. `FuncParamAttr` and `UserSemantic` may be repeated.
//!
//! ```text
//! before                       after
//! OpDecorate %p Alignment 4    OpDecorate %p Alignment 4
//! OpDecorate %p Alignment 8
//! ```

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

use super::{Context, Repair};
use crate::module::IdSet;
use crate::module::grammar::{OperandKind, name_of};

pub(crate) const REPAIR: Repair = Repair {
    name: "repeated-decorations",
    defect: "an id has the same decoration twice",
    cure: "the repeat is removed, if it says the same or is one more true alignment",
    basis: "SPIR-V: most decorations may be applied to an id only once.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    let mut first = FxHashMap::default();
    // This runs on every module, and most ids have one decoration. Filtering those out is cheaper
    // than building the index of decorations.
    let (all, mut once) =
        (|| module.find_any([Op::Decorate, Op::MemberDecorate]), IdSet::new(module.bound()));
    let several =
        IdSet::of(module.bound(), all().map(|inst| inst.target()).filter(|&id| !once.insert(id)));
    for inst in all().filter(|inst| several.contains(inst.target())) {
        let (member, number) =
            (inst.is(Op::MemberDecorate).then(|| inst.member()), inst.decoration());
        if number == Decoration::FuncParamAttr as u32 || number == Decoration::UserSemantic as u32 {
            continue;
        }
        let earlier = module.inst(*first.entry((inst.target(), member, number)).or_insert(inst.at));
        if earlier.at != inst.at
            && (earlier.words == inst.words || inst.decorates(Decoration::Alignment))
        {
            let name = name_of(OperandKind::Decoration, number);
            cx.edits.remove(inst);
            cx.repaired(inst, format!("%{} is decorated with {name} twice", inst.target()));
        }
    }
}
