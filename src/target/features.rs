//! Capabilities and extensions, and the instructions that use one.

use std::fmt;
use std::sync::LazyLock;

use rspirv::dr::Operand;
use rspirv::grammar::INSTRUCTION_TABLE;
use rustc_hash::FxHashSet;
use spirv::{Capability, GroupOperation, Op};

use super::needs::{Need, is_in_core, is_wide_atomic};
use super::{capabilities_of, implied};
use crate::diagnostic::{Error, Result};
use crate::module::{Inst, Kind, Module, grammar};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Feature {
    Capability(Capability),
    Extension(String),
}

impl Feature {
    pub(crate) fn named(name: &str) -> Result<Self> {
        match name.parse() {
            Ok(capability) => Ok(Self::Capability(capability)),
            Err(()) if name.starts_with("SPV_") => Ok(Self::Extension(name.into())),
            Err(()) => Err(Error::usage(format!(
                "`{name}` is no capability, such as Float64, and no extension, such as SPV_KHR_expect_assume"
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
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if matches!(self, Self::Capability(_)) { "capability" } else { "extension" };
        write!(f, "the {noun} {}", self.name())
    }
}

/// What a module would lose with one feature.
pub(crate) struct Loss<'m> {
    module: &'m Module,
    /// The feature, and those of the module that depend on it.
    pub(crate) lost: Vec<Feature>,
    /// The other capabilities, with those that are only implied.
    kept: FxHashSet<Capability>,
}

impl<'m> Loss<'m> {
    /// `None` if the module does not have the feature.
    pub(crate) fn of(module: &'m Module, feature: &Feature) -> Option<Self> {
        let all: FxHashSet<Capability> = capabilities_of(module).collect();
        let mut loss = Self { module, lost: vec![feature.clone()], kept: FxHashSet::default() };
        let is_declared = match feature {
            Feature::Capability(capability) => all.contains(capability),
            Feature::Extension(name) => module.extensions().any(|it| it == *name),
        };
        let falls = |base: Capability| {
            Feature::Capability(base) == *feature
                || loss.lacks_extension(&Need::of_enumerant(&Operand::Capability(base)))
        };
        let (lost, kept): (Vec<_>, Vec<_>) =
            all.iter().partition(|&&it| implied(it).into_iter().any(falls));
        loss.kept.extend(kept);
        loss.lost.extend(lost.into_iter().map(Feature::Capability));
        is_declared.then_some(loss)
    }

    pub(crate) fn declarations(&self) -> impl Iterator<Item = Inst<'m>> {
        let all = self.module.find_any([Op::Capability, Op::Extension]);
        all.filter(|&inst| Feature::declared_by(inst).is_some_and(|it| self.lost.contains(&it)))
    }

    /// The instructions that cannot do without what is lost.
    pub(crate) fn uses(&self) -> Vec<Inst<'m>> {
        let lacks = |need: &Need| {
            let lacks_capability = need.capabilities.iter().any(|it| self.loses(*it))
                && !need.capabilities.iter().any(|it| self.kept.contains(it));
            lacks_capability || self.lacks_extension(need)
        };
        let tests = Vec::from_iter(self.capabilities().filter_map(use_beyond_grammar));
        let uses = self.module.insts().filter(|&inst| {
            Feature::declared_by(inst).is_none()
                && (Need::all_of(self.module, inst).iter().any(lacks)
                    || self.lacks_type(inst)
                    || self.is_set_of_extension(inst)
                    || tests.iter().any(|test| test(self.module, inst)))
        });
        uses.collect()
    }

    /// Whether [`uses`](Self::uses) finds every use, so that none means that nothing is lost.
    pub(crate) fn shows_every_use(&self) -> bool {
        use Capability::*;
        let module = self.module;
        let is_shown = |feature: &Feature| match feature {
            // These also lift rules for instructions that need nothing.
            Feature::Capability(
                VariablePointers | VariablePointersStorageBuffer | FloatControls2,
            ) => false,
            Feature::Capability(Linkage) => module.has(Op::EntryPoint),
            // What an image needs depends on the operands of its type, and on how it is accessed.
            Feature::Capability(_)
                if ["Image", "Sampled", "Attachment"]
                    .iter()
                    .any(|it| feature.name().contains(it)) =>
            {
                !module.has(Op::TypeImage)
            }
            Feature::Capability(it) => {
                NAMED_BY_GRAMMAR.contains(feature)
                    || use_beyond_grammar(*it).is_some()
                    || is_for_numbers(*it)
            }
            Feature::Extension(name) => {
                NAMED_BY_GRAMMAR.contains(feature) || name == "SPV_KHR_non_semantic_info"
            }
        };
        !module.has_unknown_ops() && self.lost.iter().all(is_shown)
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

    /// Some extensions are an instruction set of their own name.
    fn is_set_of_extension(&self, inst: Inst) -> bool {
        inst.is(Op::ExtInstImport) && self.lost[0] == Feature::Extension(inst.string(2))
    }

    /// Whether `inst` declares a type that is lost, or computes with one that may only be stored.
    fn lacks_type(&self, inst: Inst) -> bool {
        let module = self.module;
        let any_of = Need::of_type(module, inst).capabilities;
        if let Some((&general, storage)) = any_of.split_first() {
            return storage.iter().any(|&it| self.loses(it) && it != Capability::Float16Buffer)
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
            computes |= match module.type_of(id).map(|ty| ty.kind) {
                Some(Kind::Int(8)) => self.loses(Capability::Int8),
                Some(Kind::Int(16)) => self.loses(Capability::Int16),
                Some(Kind::Float(16)) => self.loses(Capability::Float16),
                _ => false,
            }
        };
        if !only_moves && inst.annotated().is_none() {
            look_at(inst.id());
            module.for_each_use(inst, look_at);
        }
        computes
    }
}

/// The features that some opcode or enumerant needs.
static NAMED_BY_GRAMMAR: LazyLock<FxHashSet<Feature>> = LazyLock::new(|| {
    let needs = INSTRUCTION_TABLE.iter().map(|entry| Need::of_opcode(entry.opcode));
    let needs = needs.chain(grammar::all_enumerants().map(|it| Need::of_enumerant(&it)));
    let features = needs.flat_map(|Need { capabilities, extensions }| {
        let extensions = extensions.into_iter().map(|name| Feature::Extension(name.into()));
        capabilities.into_iter().map(Feature::Capability).chain(extensions)
    });
    features.collect()
});

/// Whether only the types in [`Need::of_type`] need the capability.
fn is_for_numbers(capability: Capability) -> bool {
    use Capability::*;
    matches!(capability, Int8 | Int16 | Int64 | Float16 | Float16Buffer | Float64 | Vector16)
        || matches!(capability, StorageBuffer8BitAccess | StoragePushConstant8)
        || matches!(
            capability,
            StorageBuffer16BitAccess | StoragePushConstant16 | StorageInputOutput16
        )
}

/// A test for the uses of a capability that depend on types or operands, which the grammar ignores.
fn use_beyond_grammar(capability: Capability) -> Option<fn(&Module, Inst) -> bool> {
    use Capability::*;
    fn is_float_atomic<const BITS: u32, const ADDS: bool>(module: &Module, inst: Inst) -> bool {
        let ops: &[Op] =
            if ADDS { &[Op::AtomicFAddEXT] } else { &[Op::AtomicFMinEXT, Op::AtomicFMaxEXT] };
        ops.contains(&inst.op()) && module.ty(inst.type_id()).bits() == BITS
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
        Int4TypeINTEL => has_width::<4>,
        UniformAndStorageBuffer8BitAccess => has_width::<8>,
        UniformAndStorageBuffer16BitAccess => has_width::<16>,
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
