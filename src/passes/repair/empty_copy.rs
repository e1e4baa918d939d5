//! Removes copies whose size is the constant 0, which LLVM allows and SPIR-V does not.
//!
//! ```text
//! before                               after
//! OpCopyMemorySized %to %from %zero    (nothing)
//! ```

use spirv::Op;

use super::{Context, Repair};

pub(crate) const REPAIR: Repair = Repair {
    name: "empty-copy",
    defect: "an OpCopyMemorySized has a constant size of 0",
    cure: "it is removed",
    basis: "SPIR-V: the size may not be a constant 0. Such a copy does nothing.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    for copy in
        module.find(Op::CopyMemorySized).filter(|it| module.constant(it.copy_size()) == Some(0))
    {
        cx.edits.remove(copy);
        cx.repaired(copy, REPAIR.defect);
    }
}
