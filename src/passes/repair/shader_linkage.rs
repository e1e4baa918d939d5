//! `Linkage`, which Vulkan forbids, in a shader whose last import is gone.

use spirv::{Capability, Op};

use super::{Mending, Repair};

pub(crate) const REPAIR: Repair = Repair {
    name: "shader-linkage",
    defect: "a shader declares `Linkage` and links nothing",
    cure: "the capability is removed",
    run,
};

fn run(mending: &mut Mending) {
    let module = mending.module;
    // Without an entry point, a module is a library.
    if !mending.target.is_shader()
        || !module.has(Op::EntryPoint)
        || module.linkages().next().is_some()
    {
        return;
    }
    for inst in
        module.find(Op::Capability).filter(|it| it.capability() == Capability::Linkage as u32)
    {
        mending.edits.remove(inst);
        mending.mended(inst, REPAIR.defect);
    }
}
