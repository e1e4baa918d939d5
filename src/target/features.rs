//! Capabilities and extensions, and the instructions that use one.

use std::fmt;

use rspirv::dr::Operand;
use rustc_hash::FxHashSet;
use spirv::{Capability, Decoration, GroupOperation, Op, StorageClass};

use super::needs::{Need, is_in_core, is_wide_atomic};
use super::{Construct, capabilities_of, extensions, implied};
use crate::diagnostic::{Error, Result};
use crate::module::{Inst, Kind, Module};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Feature {
    Capability(Capability),
    Extension(String),
    Construct(Construct),
}

impl Feature {
    pub(crate) fn named(name: &str) -> Result<Self> {
        if let Some(extension) = name.strip_prefix("extension:") {
            return Ok(Self::Extension(extension.into()));
        }
        match name.parse() {
            Ok(capability) => Ok(Self::Capability(capability)),
            Err(()) if extensions::is_known(name) => Ok(Self::Extension(name.into())),
            Err(()) if name.starts_with("SPV_") => Err(Error::usage(format!(
                "`{name}` is no known extension; if it is spelt right, write `extension:{name}`"
            ))),
            Err(()) => Err(Error::usage(format!(
                "`{name}` is no capability, such as Float64, no extension, such as SPV_KHR_expect_assume, \
                 and nothing of OpenCL or Vulkan that allows one, such as cl_khr_fp64 or shaderInt8"
            ))),
        }
    }

    /// What an `OpCapability` or an `OpExtension` declares.
    pub(crate) fn declared_by(inst: Inst) -> Option<Self> {
        match inst.op() {
            Op::Capability => Capability::from_u32(inst.capability()).map(Self::Capability),
            Op::Extension => Some(Self::Extension(inst.string(1))),
            _ => None,
        }
    }

    pub(crate) fn name(&self) -> String {
        match self {
            Self::Capability(capability) => format!("{capability:?}"),
            Self::Extension(name) => name.clone(),
            Self::Construct(construct) => construct.name().into(),
        }
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Capability(_) => "capability",
            Self::Extension(_) => "extension",
            Self::Construct(_) => "construct",
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Construct(construct) => f.write_str(construct.noun()),
            _ => write!(f, "the {} {}", self.kind(), self.name()),
        }
    }
}

/// The effect of removing one feature from a module.
pub(crate) struct Loss<'m> {
    module: &'m Module,
    /// The feature, and those of the module that depend on it.
    pub(crate) lost: Vec<Feature>,
    /// The other capabilities, with those that are only implied.
    kept: FxHashSet<Capability>,
}

impl<'m> Loss<'m> {
    /// `None` if the module neither declares nor uses the feature.
    pub(crate) fn of(module: &'m Module, feature: &Feature) -> Option<Self> {
        let all: FxHashSet<Capability> = capabilities_of(module).collect();
        let mut loss = Self { module, lost: vec![feature.clone()], kept: FxHashSet::default() };
        let is_declared = match feature {
            Feature::Capability(capability) => all.contains(capability),
            Feature::Extension(name) => module.extensions().any(|it| it == *name),
            Feature::Construct(it) => return (!it.uses(module).is_empty()).then_some(loss),
        };
        let falls = |base: Capability| {
            Feature::Capability(base) == *feature
                || loss.lacks_extension(&Need::of_enumerant(&Operand::Capability(base)))
        };
        let (lost, kept): (Vec<_>, Vec<_>) =
            all.iter().partition(|&&it| implied(it).into_iter().any(falls));
        loss.kept.extend(kept);
        loss.lost.extend(lost.into_iter().map(Feature::Capability));
        // Producers compute with types that they declare only for storage, as under Float16Buffer.
        let is_for_arithmetic = ARITHMETIC.iter().any(|&(capability, kind)| {
            let mut types = module.find_any([Op::TypeInt, Op::TypeFloat]);
            *feature == Feature::Capability(capability)
                && types.any(|it| module.ty(it.id()).kind == kind)
        });
        (is_declared || (is_for_arithmetic && !loss.uses().is_empty())).then_some(loss)
    }

    pub(crate) fn declarations(&self) -> impl Iterator<Item = Inst<'m>> {
        let all = self.module.find_any([Op::Capability, Op::Extension]);
        all.filter(|&inst| Feature::declared_by(inst).is_some_and(|it| self.lost.contains(&it)))
    }

    /// The instructions that need a lost feature.
    pub(crate) fn uses(&self) -> Vec<Inst<'m>> {
        if let Feature::Construct(construct) = self.lost[0] {
            return construct.uses(self.module);
        }
        let lacks = |inst: Inst, need: &Need| {
            // Which of its capabilities a built-in needs depends on the stage.
            let has_another = !inst.decorates(Decoration::BuiltIn)
                && need.capabilities.iter().any(|it| self.kept.contains(it));
            let lacks_capability = need.capabilities.iter().any(|it| self.loses(*it));
            (lacks_capability && !has_another) || self.lacks_extension(need)
        };
        let tests = Vec::from_iter(self.capabilities().filter_map(use_beyond_grammar));
        let uses = self.module.insts().filter(|&inst| {
            Feature::declared_by(inst).is_none()
                && (Need::all_of(self.module, inst).iter().any(|need| lacks(inst, need))
                    || self.lacks_type(inst)
                    || self.is_only_in_extension(inst)
                    || tests.iter().any(|test| test(self.module, inst)))
        });
        uses.collect()
    }

    /// Whether [`uses`](Self::uses) finds every use, so that an empty list proves the feature unused.
    pub(crate) fn shows_every_use(&self) -> bool {
        let module = self.module;
        let is_shown = |feature: &Feature| match feature {
            Feature::Capability(Capability::Linkage) => module.has(Op::EntryPoint),
            // What an image needs depends on the operands of its type, and on how it is accessed.
            Feature::Capability(_)
                if ["Image", "Sampled", "Attachment"]
                    .iter()
                    .any(|it| feature.name().contains(it)) =>
            {
                !module.has(Op::TypeImage)
            }
            Feature::Capability(it) => is_always_shown(*it),
            Feature::Construct(_) => true,
            Feature::Extension(name) if is_in_core(name, module.version()) => true,
            Feature::Extension(name) => {
                (extensions::is_in_grammar(name) && !PERMISSIVE_EXTENSIONS.contains(&name.as_str()))
                    || name == "SPV_KHR_non_semantic_info"
            }
        };
        // An unknown capability may depend on a lost one, and so may its enumerants.
        let mut declared = module.find(Op::Capability);
        let is_known =
            !module.has_unknown_ops() && declared.all(|it| Feature::declared_by(it).is_some());
        is_known && self.lost.iter().all(is_shown)
    }

    fn capabilities(&self) -> impl Iterator<Item = Capability> {
        self.lost
            .iter()
            .filter_map(|it| if let Feature::Capability(it) = it { Some(*it) } else { None })
    }

    fn loses(&self, capability: Capability) -> bool {
        self.lost.contains(&Feature::Capability(capability))
    }

    fn lacks_extension(&self, need: &Need) -> bool {
        let Feature::Extension(lost) = &self.lost[0] else { return false };
        let remains = |name: &&str| {
            is_in_core(name, self.module.version())
                || (name != lost && self.module.extensions().any(|it| it == *name))
        };
        need.extensions.contains(&lost.as_str()) && !need.extensions.iter().any(remains)
    }

    /// Whether `inst` imports the extension as an instruction set, or stayed out of the core when
    /// the rest of the extension went in.
    fn is_only_in_extension(&self, inst: Inst) -> bool {
        let extension = match inst.op() {
            Op::ExtInstImport => inst.string(2),
            Op::IsHelperInvocationEXT => "SPV_EXT_demote_to_helper_invocation".into(),
            _ => return false,
        };
        self.lost[0] == Feature::Extension(extension)
    }

    /// Whether `inst` declares a type that is lost, or computes with one that may only be stored.
    fn lacks_type(&self, inst: Inst) -> bool {
        let module = self.module;
        let any_of = Need::of_type(module, inst).capabilities;
        if let Some((&general, storage)) = any_of.split_first() {
            return storage.iter().any(|&it| self.loses(it) && is_stored_under(module, inst, it))
                || (any_of.iter().any(|&it| self.loses(it))
                    && !self.kept.contains(&general)
                    && !storage.iter().any(|it| self.kept.contains(it)));
        }
        let only_moves = !module.has_opencl_memory_model()
            && matches!(
                inst.op(),
                Op::Load | Op::Store | Op::CopyObject | Op::UConvert | Op::SConvert | Op::FConvert
            );
        let mut computes = false;
        let mut look_at = |id| {
            let kind = module.type_of(id).map(|ty| ty.kind);
            computes |= ARITHMETIC.iter().any(|it| Some(it.1) == kind && self.loses(it.0));
        };
        if !only_moves && inst.annotated().is_none() {
            look_at(inst.id());
            module.for_each_use(inst, look_at);
        }
        computes
    }
}

/// The capabilities for computing with the types that others allow in storage.
pub(super) const ARITHMETIC: [(Capability, Kind); 3] = [
    (Capability::Int8, Kind::Int(8)),
    (Capability::Int16, Kind::Int(16)),
    (Capability::Float16, Kind::Float(16)),
];

/// Whether `inst` declares a narrow number that lies in the memory which this capability is for.
fn is_stored_under(module: &Module, inst: Inst, capability: Capability) -> bool {
    use Capability::*;
    use StorageClass::*;
    let (bits, classes): (u32, &[StorageClass]) = match capability {
        StorageBuffer8BitAccess => (8, &[StorageBuffer, PhysicalStorageBuffer, Uniform]),
        StorageBuffer16BitAccess => (16, &[StorageBuffer, PhysicalStorageBuffer, Uniform]),
        UniformAndStorageBuffer8BitAccess => (8, &[Uniform]),
        UniformAndStorageBuffer16BitAccess => (16, &[Uniform]),
        StoragePushConstant8 => (8, &[PushConstant]),
        StoragePushConstant16 => (16, &[PushConstant]),
        WorkgroupMemoryExplicitLayout8BitAccessKHR => (8, &[Workgroup]),
        WorkgroupMemoryExplicitLayout16BitAccessKHR => (16, &[Workgroup]),
        StorageInputOutput16 => (16, &[Input, Output]),
        _ => return false,
    };
    let is_held =
        || module.with_members(module.pointees(|it| classes.contains(&it))).contains(inst.id());
    inst.width() == bits && (module.has(Op::TypeUntypedPointerKHR) || is_held())
}

/// These extensions also relax validation rules for instructions that need no extension.
const PERMISSIVE_EXTENSIONS: [&str; 3] =
    ["SPV_AMD_shader_ballot", "SPV_EXT_physical_storage_buffer", "SPV_KHR_physical_storage_buffer"];

/// Whether each use of a capability is an opcode, an enumerant or a type that asks for it. Many
/// others also relax rules, or allow values of constants, so one that is not listed is never dropped.
fn is_always_shown(capability: Capability) -> bool {
    use Capability::*;
    const SHOWN: &[&[Capability]] = &[
        &[Int8, Int16, Int64, Float16, Float16Buffer, Float64, Vector16, Matrix],
        &[
            StorageBuffer8BitAccess,
            StoragePushConstant8,
            WorkgroupMemoryExplicitLayout8BitAccessKHR,
        ],
        &[WorkgroupMemoryExplicitLayout16BitAccessKHR],
        &[StorageBuffer16BitAccess, StoragePushConstant16, StorageInputOutput16],
        &[GenericPointer, Groups, DeviceEnqueue, LiteralSampler, Pipes, PipeStorage],
        &[NamedBarrier, SubgroupDispatch, UniformDecoration],
        &[Geometry, Tessellation, MultiViewport, MultiView, DeviceGroup, DrawParameters],
        &[ShaderLayer, ShaderViewportIndex, ShaderViewportIndexLayerEXT, StencilExportEXT],
        &[DerivativeControl, MinLod, SampleRateShading, SparseResidency, TransformFeedback],
        &[DemoteToHelperInvocation, ShaderClockKHR, ShaderNonUniform],
        &[GroupNonUniform, GroupNonUniformVote, GroupNonUniformBallot, GroupNonUniformQuad],
        &[GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformClustered],
        &[GroupNonUniformRotateKHR, GroupUniformArithmeticKHR, SubgroupBallotKHR, SubgroupVoteKHR],
        &[DenormPreserve, DenormFlushToZero, SignedZeroInfNanPreserve],
        &[RoundingModeRTE, RoundingModeRTZ, BitInstructions, DotProduct, FMAKHR],
        &[ExpectAssumeKHR, OptNoneEXT, ArithmeticFenceEXT, MemoryAccessAliasingINTEL],
        &[UnstructuredLoopControlsINTEL, FPGALoopControlsALTERA, CacheControlsINTEL],
        &[
            UntypedPointersKHR,
            FunctionPointersINTEL,
            VariableLengthArrayINTEL,
            CooperativeMatrixKHR,
        ],
        &[LongCompositesINTEL, FPFastMathModeINTEL, RayQueryKHR],
        &[SubgroupShuffleINTEL, SubgroupBufferBlockIOINTEL, SplitBarrierINTEL, AsmINTEL],
    ];
    SHOWN.iter().any(|row| row.contains(&capability)) || use_beyond_grammar(capability).is_some()
}

/// A test for the uses of a capability that depend on types or operands, which the grammar ignores.
fn use_beyond_grammar(capability: Capability) -> Option<fn(&Module, Inst) -> bool> {
    use Capability::*;
    fn is_float_atomic<const BITS: u32, const ADDS: bool>(module: &Module, inst: Inst) -> bool {
        let ops: &[Op] =
            if ADDS { &[Op::AtomicFAddEXT] } else { &[Op::AtomicFMinEXT, Op::AtomicFMaxEXT] };
        ops.contains(&inst.op()) && module.ty(inst.type_id()).bits() == BITS
    }
    fn is_integer_dot<const IS_PACKED: bool>(module: &Module, inst: Inst) -> bool {
        (Op::SDot..=Op::SUDotAccSat).contains(&inst.op())
            && module.type_of(inst.operand(0)).is_some_and(|it| (it.lanes == 1) == IS_PACKED)
    }
    fn has_width<const BITS: u32>(_: &Module, inst: Inst) -> bool {
        inst.width() == BITS
    }
    Some(match capability {
        Int64Atomics => is_wide_atomic,
        AtomicFloat16AddEXT => is_float_atomic::<16, true>,
        AtomicFloat32AddEXT => is_float_atomic::<32, true>,
        AtomicFloat64AddEXT => is_float_atomic::<64, true>,
        AtomicFloat16MinMaxEXT => is_float_atomic::<16, false>,
        AtomicFloat32MinMaxEXT => is_float_atomic::<32, false>,
        AtomicFloat64MinMaxEXT => is_float_atomic::<64, false>,
        DotProductInputAll | DotProductInput4x8Bit => is_integer_dot::<false>,
        DotProductInput4x8BitPacked => is_integer_dot::<true>,
        Int4TypeINTEL => has_width::<4>,
        UniformAndStorageBuffer8BitAccess => {
            |module, inst| is_stored_under(module, inst, UniformAndStorageBuffer8BitAccess)
        }
        UniformAndStorageBuffer16BitAccess => {
            |module, inst| is_stored_under(module, inst, UniformAndStorageBuffer16BitAccess)
        }
        ArbitraryPrecisionIntegersALTERA => {
            |_, inst| inst.is(Op::TypeInt) && !matches!(inst.width(), 8 | 16 | 32 | 64)
        }
        VectorAnyINTEL | LongVectorEXT => {
            |_, inst| inst.is(Op::TypeVector) && !matches!(inst.lanes(), 2..=4)
        }
        GroupNonUniformArithmetic => |_, inst| {
            (Op::GroupNonUniformIAdd..=Op::GroupNonUniformLogicalXor).contains(&inst.op())
                && inst.operand(1) <= GroupOperation::ExclusiveScan as u32
        },
        _ => return None,
    })
}
