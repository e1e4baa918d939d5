//! Moves the operands of a decoration by id in front of what is decorated.
//!
//! Each operand moves with the declarations that it needs. Nothing moves if it needs the target.
//!
//! ```text
//! OpDecorateId %buffer CounterBuffer %counter
//! %buffer = OpVariable ...       =>   %counter = OpVariable ...
//! %counter = OpVariable ...           %buffer = OpVariable ...
//! ```

use spirv::Op;

use super::{Context, Repair};
use crate::module::{Id, IdSet, Inst, Module, Section};

pub(crate) const REPAIR: Repair = Repair {
    name: "decoration-operands",
    defect: "an operand of OpDecorateId is declared after the target",
    cure: "its declaration moves in front of the target",
    basis: "SPIR-V: the extra operands of OpDecorateId appear earlier than its target.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    if !module.has(Op::DecorateId) {
        return;
    }
    let (end, mut moved) = (module.section_end(Section::Globals), IdSet::new(module.bound()));
    let with_target =
        |it: Inst<'_>| Some((module.def(it.target()).filter(|def| def.at < end)?.at, it.at));
    let mut decorations = Vec::from_iter(module.find(Op::DecorateId).filter_map(with_target));
    decorations.sort_unstable();
    for (target, decoration) in decorations {
        let (target, decoration) = (module.inst(target), module.inst(decoration));
        let late = needed_from(module, decoration.from(3), target.at, &moved);
        if late.is_empty() || late[0] == target.at || late[late.len() - 1] >= end {
            continue;
        }
        for inst in late.into_iter().map(|at| module.inst(at)) {
            moved.insert(inst.id());
            cx.edits.remove(inst);
            cx.edits.insert(target.at, inst.words);
        }
        cx.repaired(decoration, REPAIR.defect);
    }
}

/// The positions from `start` on, in order, that define `ids` or what those need.
fn needed_from(module: &Module, ids: &[Id], start: usize, moved: &IdSet) -> Vec<usize> {
    let (mut found, mut pending) = (std::collections::BTreeSet::new(), ids.to_vec());
    while let Some(id) = pending.pop() {
        if let Some(def) = module.def(id).filter(|it| it.at >= start && !moved.contains(id))
            && found.insert(def.at)
        {
            module.for_each_use(def, |used| pending.push(used));
        }
    }
    found.into_iter().collect()
}
