//! Removes the `Linkage` capability from a shader that imports and exports nothing.
//!
//! Vulkan forbids the capability, which is left over once the last import has been lowered.
//!
//! ```text
//! before                  after
//! OpCapability Shader     OpCapability Shader
//! OpCapability Linkage
//! ```

use spirv::{Capability, Op};

use super::{Context, Repair};

pub(crate) const REPAIR: Repair = Repair {
    name: "shader-linkage",
    defect: "a shader declares `Linkage` and links nothing",
    cure: "the capability is removed",
    basis: "Vulkan does not have the capability.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    // Without an entry point, a module is a library.
    if !cx.target.is_shader() || !module.has(Op::EntryPoint) || module.linkages().next().is_some() {
        return;
    }
    for inst in
        module.find(Op::Capability).filter(|it| it.capability() == Capability::Linkage as u32)
    {
        cx.edits.remove(inst);
        cx.repaired(inst, REPAIR.defect);
    }
}
