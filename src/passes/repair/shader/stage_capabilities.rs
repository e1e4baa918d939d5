//! Removes capabilities that a shader does not need, and that make it invalid.
//!
//! `ShaderLayer` and `ShaderViewportIndex` need SPIR-V 1.5, and only let the vertex and tessellation
//! stages write their built-ins. The capabilities of OpenCL's kernels are never allowed in Vulkan.
//!
//! ```text
//! before                          after
//! OpCapability Geometry           OpCapability Geometry
//! OpCapability ShaderLayer
//! ```

use spirv::{BuiltIn, Capability, Decoration, ExecutionModel, Op};

use crate::module::{Module, Version};
use crate::passes::repair::{Context, Repair};
use crate::target::{Feature, Loss};

pub(crate) const REPAIR: Repair = Repair {
    name: "needless-capabilities",
    defect: "a shader declares a capability that it does not need, and that its version or Vulkan lacks",
    cure: "the capability is removed, and the version stays",
    basis: "Vulkan: Layer and ViewportIndex need capabilities of their own only in the vertex and tessellation stages. Kernel and Addresses are not among its capabilities.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    if !cx.target.is_shader() || !module.has(Op::EntryPoint) {
        return;
    }
    let is_too_old = module.version() < Version::new(1, 5);
    for inst in module.find(Op::Capability) {
        let Some(capability) = Capability::from_u32(inst.capability()) else { continue };
        let is_needless = match capability {
            Capability::ShaderLayer => is_too_old && !is_written_early(module, BuiltIn::Layer),
            Capability::ShaderViewportIndex => {
                is_too_old && !is_written_early(module, BuiltIn::ViewportIndex)
            }
            _ if cx.target.allows(capability) || !cx.is_for_vulkan() => false,
            _ => Loss::of(module, &Feature::Capability(capability))
                .is_some_and(|it| it.uses().is_empty()),
        };
        if is_needless {
            cx.edits.remove(inst);
            cx.repaired(
                inst,
                format!("the capability {capability:?} is not needed, and not allowed"),
            );
        }
    }
}

/// Whether a stage before the geometry shader may write the built-in, with no other capability
/// that allows it.
fn is_written_early(module: &Module, built_in: BuiltIn) -> bool {
    use ExecutionModel::{TessellationEvaluation, Vertex};
    let mut decorations = module.find_any([Op::Decorate, Op::MemberDecorate]);
    module.entry_points().any(|it| matches!(it.model(), Some(Vertex | TessellationEvaluation)))
        && !module.has_capability(Capability::ShaderViewportIndexLayerEXT)
        && decorations.any(|it| {
            [it.decoration(), it.decoration_value()]
                == [Decoration::BuiltIn as u32, built_in as u32]
        })
}
