//! A copy of no bytes, which LLVM allows and SPIR-V does not.

use spirv::Op;

use super::{Pass, Repair, Stage};

pub(super) const REPAIR: Repair = Repair {
    name: "empty-copy",
    defect: "an OpCopyMemorySized has a constant size of 0",
    cure: "it is removed",
    stage: Stage::Layout,
    run,
};

fn run(pass: &mut Pass) {
    let module = pass.module;
    for copy in
        module.find(Op::CopyMemorySized).filter(|it| module.constant(it.copy_size()) == Some(0))
    {
        pass.edits.remove(copy);
        pass.mended(copy, REPAIR.defect);
    }
}
