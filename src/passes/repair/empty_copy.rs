//! A copy of no bytes, which LLVM allows and SPIR-V does not.

use spirv::Op;

use super::{Mending, Repair};

pub(crate) const REPAIR: Repair = Repair {
    name: "empty-copy",
    defect: "an OpCopyMemorySized has a constant size of 0",
    cure: "it is removed",
    run,
};

fn run(mending: &mut Mending) {
    let module = mending.module;
    for copy in
        module.find(Op::CopyMemorySized).filter(|it| module.constant(it.copy_size()) == Some(0))
    {
        mending.edits.remove(copy);
        mending.mended(copy, REPAIR.defect);
    }
}
