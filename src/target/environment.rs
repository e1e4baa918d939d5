//! Chooses the rules by which a module is validated.
//!
//! The user's choice comes first, and then the device's. Without either, a kernel, an OpenGL shader and a unit for linking
//! are held to SPIR-V's own rules, and any other shader to those of the most lenient Vulkan device.

use std::collections::BTreeSet;

use spirv::{BuiltIn, Capability, Decoration, Dim, ExecutionMode, ExecutionModel};
use spirv::{ImageOperands, Op, StorageClass};

use super::{Relax, Target};
use crate::module::grammar::OperandKind;
use crate::module::{Field, Inst, Module};

/// A shader does not say which Vulkan it is for. This one takes every version of SPIR-V.
const ANY_VULKAN: &str = "vulkan1.3";

#[derive(Clone, Debug, Default)]
pub(crate) struct Environment {
    /// As spirv-val names it. `None` stands for the rules of SPIR-V alone.
    pub(crate) name: Option<String>,
    pub(crate) relaxed: BTreeSet<Relax>,
}

impl Environment {
    /// The arguments that have spirv-val judge by these rules.
    pub(crate) fn arguments(&self) -> Vec<&str> {
        let name = self.name.iter().flat_map(|name| ["--target-env", name]);
        name.chain(self.relaxed.iter().map(|it| it.flag())).collect()
    }
}

impl Target {
    /// The rules for `module` as it is now. Lowering its last import makes a shader Vulkan's.
    pub(crate) fn environment(&self, module: &Module) -> Environment {
        let mut relaxed = self.profile.relaxed.clone();
        let is_chosen = self.profile.environment.is_some() || self.profile.device.is_some();
        if !is_chosen && self.is_for_vulkan(module) {
            relaxed.extend([Relax::ScalarBlockLayout, Relax::WorkgroupScalarBlockLayout]);
            // Validators from before 2025 do not know this flag, so it is passed only where needed.
            relaxed
                .extend(has_computed_offsets(module).then_some(Relax::AllowOffsetTextureOperand));
        }
        Environment { name: self.environment_name(module).map(Into::into), relaxed }
    }

    /// Whether Vulkan's rules apply to `module`.
    pub(crate) fn is_for_vulkan(&self, module: &Module) -> bool {
        self.is_shader() && self.environment_name(module).is_some_and(|it| it.starts_with("vulkan"))
    }

    fn environment_name(&self, module: &Module) -> Option<&str> {
        let has_linkage = module.has_capability(Capability::Linkage);
        let of_device = self.profile.device.as_ref().and_then(|it| it.environment.as_deref());
        match (&self.profile.environment, &self.profile.environment_of_triple) {
            (Some(chosen), _) => Some(chosen),
            // Vulkan has no linkage, so its rules apply only after the link.
            _ if has_linkage && !module.has(Op::EntryPoint) => None,
            // A module that is too new for the device has an error of its own for that.
            _ if of_device.is_some()
                && self.is_shader()
                && module.version() <= self.max_version() =>
            {
                of_device
            }
            (None, Some(of_triple)) => Some(of_triple),
            _ if !self.is_shader() || self.is_for_opengl => None,
            _ if has_linkage && module.linkages().next().is_some() => None,
            _ => Some(ANY_VULKAN),
        }
    }
}

/// Whether a shader uses something that only OpenGL has, and nothing that only Vulkan has. One that
/// uses neither is valid for both, if for either.
pub(super) fn is_for_opengl(module: &Module) -> bool {
    let ops = [Op::Variable, Op::Decorate, Op::ExecutionMode, Op::TypeImage, Op::ModuleProcessed];
    module.find_any(ops).any(|inst| is_only_in_opengl(module, inst))
        && !module.find_any(ops).any(is_only_in_vulkan)
        && !module.has(Op::TypeSampler)
}

fn is_only_in_opengl(module: &Module, inst: Inst) -> bool {
    let is_vertex_shader =
        || module.entry_points().any(|it| it.model() == Some(ExecutionModel::Vertex));
    let is_uniform = |variable: Inst| {
        variable.is_variable() && variable.storage_class() == StorageClass::UniformConstant as u32
    };
    match inst.op() {
        // OpenGL's default block holds plain uniforms, which are found by their locations.
        Op::Variable if is_uniform(inst) => {
            let pointee = module.pointee(module.ty(inst.type_id())).map_or(0, |it| it.id);
            module.without_arrays(pointee).0.is_some_and(|ty| {
                (Op::TypeBool..=Op::TypeMatrix).contains(&ty.op()) || ty.is(Op::TypeStruct)
            })
        }
        Op::Decorate if inst.decorates(Decoration::Location) => {
            module.def(inst.target()).is_some_and(is_uniform)
        }
        Op::Variable => inst.storage_class() == StorageClass::AtomicCounter as u32,
        Op::Decorate => {
            is_built_in(inst, BuiltIn::VertexId)
                || (is_built_in(inst, BuiltIn::InstanceId) && is_vertex_shader())
        }
        Op::ExecutionMode => matches!(
            ExecutionMode::from_u32(inst.mode()),
            Some(ExecutionMode::OriginLowerLeft | ExecutionMode::PixelCenterInteger)
        ),
        Op::TypeImage => inst.dimension() == Dim::DimRect as u32,
        // glslang records its client with the debug information.
        _ => inst.string(1).starts_with("client opengl"),
    }
}

fn is_only_in_vulkan(inst: Inst) -> bool {
    match inst.op() {
        Op::Variable => inst.storage_class() == StorageClass::PushConstant as u32,
        Op::Decorate => {
            (inst.decorates(Decoration::DescriptorSet) && inst.decoration_value() != 0)
                || is_built_in(inst, BuiltIn::VertexIndex)
                || is_built_in(inst, BuiltIn::InstanceIndex)
        }
        Op::TypeImage => inst.dimension() == Dim::DimSubpassData as u32,
        Op::ModuleProcessed => inst.string(1).starts_with("client vulkan"),
        _ => false,
    }
}

fn is_built_in(decoration: Inst, which: BuiltIn) -> bool {
    decoration.decorates(Decoration::BuiltIn) && decoration.decoration_value() == which as u32
}

/// Whether an image instruction that is no gather has the operand `Offset`.
fn has_computed_offsets(module: &Module) -> bool {
    let samples = |op: &Op| {
        (Op::ImageSampleImplicitLod..=Op::ImageFetch).contains(op)
            || (Op::ImageSparseSampleImplicitLod..=Op::ImageSparseFetch).contains(op)
    };
    let mut masks = 0;
    for inst in module.ops().filter(samples).flat_map(|op| module.find(op)) {
        module.walk(inst, |field, at| {
            if field == Field::Other(OperandKind::ImageOperands) {
                masks |= inst.word(at.start);
            }
        });
    }
    masks & ImageOperands::OFFSET.bits() != 0
}
