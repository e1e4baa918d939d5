//! A decoration that is given twice.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

use super::{Mending, Repair};
use crate::module::IdSet;
use crate::module::grammar::{OperandKind, name_of};

pub(crate) const REPAIR: Repair = Repair {
    name: "repeated-decorations",
    defect: "an id has the same decoration twice",
    cure: "the repeat is removed, if it says the same or is one more true alignment",
    run,
};

fn run(mending: &mut Mending) {
    let module = mending.module;
    let mut first = FxHashMap::default();
    // Most ids have one decoration, which spares them the map.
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
            mending.edits.remove(inst);
            mending.mended(inst, format!("%{} is decorated with {name} twice", inst.target()));
        }
    }
}
