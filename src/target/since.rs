//! The minor version of SPIR-V that introduced each opcode, enumerant and form that no extension
//! provides.

use rspirv::dr::Operand;
use spirv::{Capability, Decoration, ExecutionMode, ImageOperands, LoopControl, Op, StorageClass};

use super::needs::enumerants;
use super::{Feature, extensions, implied};
use crate::module::grammar::OperandKind;
use crate::module::{Field, Inst, Kind, Module, Version};

/// The lowest version that allows `inst`.
pub(crate) fn of_instruction(module: &Module, inst: Inst) -> Version {
    let has_hlsl = || module.extensions().any(|name| name == "SPV_GOOGLE_hlsl_functionality1");
    let opcode = if inst.is(Op::DecorateId) && has_hlsl() { 0 } else { of_opcode(inst.op()) };
    let operands = enumerants(module, inst);
    Version::new(
        1,
        operands.iter().map(of_enumerant).fold(opcode.max(of_form(module, inst)), u8::max),
    )
}

/// The lowest version that has a feature, and all that it implies.
pub(super) fn of_feature(feature: &Feature) -> Version {
    match feature {
        Feature::Extension(name) => extensions::required_version(name),
        Feature::Construct(_) => Version::new(1, 0),
        Feature::Capability(capability) => {
            let all = implied(*capability).into_iter().map(|it| of_enumerant(&it.into()));
            Version::new(1, all.max().unwrap_or(0))
        }
    }
}

/// For an older opcode with operands that it could not always have.
pub(crate) fn of_form(module: &Module, inst: Inst) -> u8 {
    let ty = || module.ty(inst.type_id());
    let operand_type = |index| module.type_of(inst.operand(index));
    let (minor, applies) = match inst.op() {
        Op::Select => (
            4,
            matches!(ty().kind, Kind::Struct | Kind::Array)
                || (ty().lanes > 1 && operand_type(0).is_some_and(|it| it.lanes == 1)),
        ),
        Op::CopyMemory | Op::CopyMemorySized => {
            let mut masks = 0;
            module.walk(inst, |field, _| {
                masks += u32::from(field == Field::Other(OperandKind::MemoryAccess))
            });
            (4, masks > 1)
        }
        Op::SpecConstantOp => {
            (4, inst.operation() == Op::UConvert as u32 && !module.has_opencl_memory_model())
        }
        Op::Decorate if inst.decorates(Decoration::NonWritable) => {
            let classes = [StorageClass::Function as u32, StorageClass::Private as u32];
            let variable = module.def(inst.target()).filter(|it| it.is_variable());
            (4, variable.is_some_and(|it| classes.contains(&it.storage_class())))
        }
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast => {
            (5, module.def(inst.operand(2)).is_some_and(|lane| !lane.op().is_constant()))
        }
        Op::Bitcast => {
            let sides = [Some(ty()), operand_type(0)];
            let is_extended =
                || module.extensions().any(|it| it.ends_with("_physical_storage_buffer"));
            let has_pointer = sides.iter().flatten().any(|it| it.is_pointer() && it.lanes == 1);
            (5, has_pointer && sides.iter().flatten().any(|it| it.lanes > 1) && !is_extended())
        }
        _ => (0, false),
    };
    if applies { minor } else { 0 }
}

/// For an opcode that needs no capability.
pub(crate) fn of_opcode(op: Op) -> u8 {
    match op {
        Op::SizeOf | Op::ModuleProcessed => 1,
        Op::ExecutionModeId | Op::DecorateId => 2,
        Op::CopyLogical | Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => 4,
        _ => 0,
    }
}

/// For an enumerant that no extension provides.
pub(crate) fn of_enumerant(operand: &Operand) -> u8 {
    use Capability::*;
    match *operand {
        Operand::Capability(SubgroupDispatch | NamedBarrier | PipeStorage) => 1,
        Operand::Capability(it) if (GroupNonUniform..=GroupNonUniformQuad).contains(&it) => 3,
        Operand::Capability(ShaderLayer | ShaderViewportIndex) => 5,
        Operand::Capability(UniformDecoration) => 6,
        Operand::Decoration(Decoration::MaxByteOffset) => 1,
        Operand::Decoration(Decoration::AlignmentId | Decoration::MaxByteOffsetId) => 2,
        Operand::Decoration(Decoration::UniformId) => 4,
        Operand::ImageOperands(ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND) => 4,
        Operand::ImageOperands(ImageOperands::NONTEMPORAL) => 6,
        Operand::ExecutionMode(ExecutionMode::Initializer | ExecutionMode::Finalizer) => 1,
        Operand::LoopControl(LoopControl::DEPENDENCY_INFINITE | LoopControl::DEPENDENCY_LENGTH) => {
            1
        }
        Operand::LoopControl(it)
            if (LoopControl::MIN_ITERATIONS.bits()..=LoopControl::PARTIAL_COUNT.bits())
                .contains(&it.bits()) =>
        {
            4
        }
        _ => 0,
    }
}
