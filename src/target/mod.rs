//! What the consumer of a module accepts. Marking, the builder, the passes and the gate all ask
//! this one value, and decide nothing of the kind for themselves.

pub(crate) mod extensions;
mod features;
mod imports;
pub(crate) mod needs;
mod policy;
pub(crate) mod since;

use rspirv::dr::Operand;
use spirv::{Capability, Op};

pub(crate) use imports::OPENCL_RUNTIME;

pub(crate) use features::Feature;
pub(crate) use policy::Policy;

use crate::module::grammar::abort;
use crate::module::{Module, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flavour {
    OpenCl,
    /// OpenCL's SPIR-V, which AMD's runtime turns back into LLVM IR.
    Amd,
    /// A Shader module.
    Vulkan,
}

bitflags::bitflags! {
    /// Ways around the faults of one runtime. A module does not say where it will run, so a target
    /// has those of every runtime of its flavour.
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Workarounds: u8 {
        /// PoCL has no math library for halves.
        const HALF_MATH_IN_FLOATS = 1;
        /// PoCL converts halves only one at a time.
        const HALF_CONVERSIONS_BY_LANE = 1 << 1;
        /// PoCL gives some zeros of `sinpi` and `cospi` the wrong sign.
        const SIGNED_ZEROS_BY_HAND = 1 << 2;
        /// Intel's CPU runtime links atomics on generic pointers only if it is given `-cl-std`.
        const ATOMICS_IN_NAMED_SPACES = 1 << 3;
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub(crate) flavour: Flavour,
    /// The width of an address, if pointers are physical.
    pub(crate) address_bits: Option<u32>,
    /// No rewrite may raise the module's version above this.
    pub(crate) max_version: Version,
    /// The widths of integers, each of which is one bit of this number. A shader has those that it
    /// came with, since a device may lack any but 32.
    widths: u32,
    /// Whether integers of other widths may stay, under an extension.
    pub(crate) takes_any_width: bool,
    /// Whether new code may use `OpUMulExtended` and its kin.
    pub(crate) takes_extended_arithmetic: bool,
    /// Whether `SPV_KHR_abort` is enabled.
    pub(crate) has_abort: bool,
    takes_any_vector_length: bool,
    has_long_vectors: bool,
    workarounds: Workarounds,
}

/// Starts the names of the math functions that HIP's stdpar headers define.
pub(crate) const HIPSTDPAR_PREFIX: &str = "__hipstdpar_";

const WIDTHS: [(u32, Capability); 3] =
    [(8, Capability::Int8), (16, Capability::Int16), (64, Capability::Int64)];
const ALL_WIDTHS: u32 = 8 | 16 | 32 | 64;

/// Each allows integers of more widths.
pub(crate) const ANY_WIDTH: [Capability; 2] =
    [Capability::ArbitraryPrecisionIntegersALTERA, Capability::Int4TypeINTEL];
const ANY_VECTOR_LENGTH: [Capability; 2] = [Capability::VectorAnyINTEL, Capability::LongVectorEXT];

impl Target {
    /// The widest integer that can be rewritten in terms of the standard ones.
    pub(crate) const WIDEST: u32 = 128;

    fn of_flavour(flavour: Flavour) -> Self {
        Self {
            flavour,
            address_bits: None,
            max_version: Version::new(1, 6),
            widths: ALL_WIDTHS,
            takes_any_width: false,
            has_abort: false,
            takes_extended_arithmetic: true,
            takes_any_vector_length: false,
            has_long_vectors: flavour != Flavour::Vulkan,
            workarounds: match flavour {
                Flavour::OpenCl | Flavour::Amd => Workarounds::all(),
                Flavour::Vulkan => Workarounds::empty(),
            },
        }
    }

    /// What a module says of its consumer.
    pub(crate) fn of_module(module: &Module) -> Self {
        const AMD_GENERATOR_VERSION: u16 = u16::MAX;
        let declares = |any: &[Capability]| any.iter().any(|&it| module.has_capability(it));
        let is_shader = !module.has_opencl_memory_model();
        let has_width = |&(bits, capability): &(u32, Capability)| {
            let mut types = module.find(Op::TypeInt);
            !is_shader || declares(&[capability]) || types.any(|it| it.width().min(64) == bits)
        };
        Self {
            widths: WIDTHS.into_iter().filter(has_width).fold(32, |all, (bits, _)| all | bits),
            address_bits: module.address_bits(),
            takes_any_width: declares(&ANY_WIDTH),
            has_abort: module.extensions().any(|it| it == abort::EXTENSION),
            takes_any_vector_length: declares(&ANY_VECTOR_LENGTH),
            has_long_vectors: !is_shader || declares(&[Capability::Vector16]),
            ..Self::of_flavour(match module.generator() {
                _ if is_shader => Flavour::Vulkan,
                (_, AMD_GENERATOR_VERSION) => Flavour::Amd,
                _ => Flavour::OpenCl,
            })
        }
    }

    /// What the target triple of some IR says of its consumer.
    #[cfg(feature = "cli")]
    pub(crate) fn of_triple(triple: &str) -> Self {
        let target = Self::of_flavour(match triple.split('-').nth(1) {
            _ if vulkan_environment(triple).is_some() => Flavour::Vulkan,
            Some("amd") => Flavour::Amd,
            _ => Flavour::OpenCl,
        });
        Self { max_version: Version::of_triple(triple).unwrap_or(target.max_version), ..target }
    }

    /// Whether this is one of the flavours that run OpenCL kernels, and so have `OpenCL.std`.
    pub(crate) fn is_opencl(&self) -> bool {
        self.flavour != Flavour::Vulkan
    }

    /// Whether a module can print through `OpenCL.std`. AMD's runtime has its own way.
    pub(crate) fn has_printf(&self) -> bool {
        self.flavour == Flavour::OpenCl && self.has_addresses()
    }

    /// Whether each branch needs a merge instruction.
    pub(crate) fn is_structured(&self) -> bool {
        self.flavour == Flavour::Vulkan
    }

    /// Whether the consumer wants LLVM's intrinsics and instructions as they were.
    pub(crate) fn takes_intrinsics(&self) -> bool {
        self.flavour == Flavour::Amd
    }

    /// Whether a pointer is an address, which can be moved by bytes and cast to another type.
    pub(crate) fn has_addresses(&self) -> bool {
        self.address_bits.is_some()
    }

    /// Whether integers of this width need no extension, and in a shader no new capability.
    pub(crate) fn has_width(&self, bits: u32) -> bool {
        bits.is_power_of_two() && self.widths & bits != 0
    }

    /// The widest integer that the target has.
    pub(crate) fn word_bits(&self) -> u32 {
        1 << self.widths.ilog2()
    }

    /// The width that holds an integer of `bits`: one that the target has, or a pair of its widest.
    pub(crate) fn width_for(&self, bits: u32) -> u32 {
        let mut widths = [8, 16, 32, 64].into_iter().filter(|&it| self.has_width(it));
        widths.find(|&width| width >= bits).unwrap_or(bits.next_power_of_two())
    }

    /// The capability that integers of this width need, if the target has them.
    pub(crate) fn capability_for_width(&self, bits: u32) -> Option<Capability> {
        WIDTHS.iter().find(|it| it.0 == bits && self.has_width(bits)).map(|it| it.1)
    }

    pub(crate) fn has_vector_length(&self, lanes: u32) -> bool {
        self.takes_any_vector_length
            || matches!(lanes, 2..=4)
            || (self.has_long_vectors && matches!(lanes, 8 | 16))
    }

    /// Whether a module for this target may declare a capability. Each flavour has its own.
    pub(crate) fn allows(&self, capability: Capability) -> bool {
        use Capability::*;
        let foreign: &[Capability] =
            if self.is_opencl() { &[Shader] } else { &[Kernel, Addresses] };
        !implied(capability).iter().any(|it| foreign.contains(it))
    }

    pub(crate) fn needs(&self, workaround: Workarounds) -> bool {
        self.workarounds.contains(workaround)
    }
}

/// The known capabilities of a module, with those that they imply. Some come more than once.
pub(crate) fn capabilities_of(module: &Module) -> impl Iterator<Item = Capability> {
    let declared =
        module.find(Op::Capability).filter_map(|it| Capability::from_u32(it.capability()));
    declared.flat_map(implied)
}

/// `capability`, and all that declaring it declares.
pub(crate) fn implied(capability: Capability) -> Vec<Capability> {
    let mut all = vec![capability];
    let mut next = 0;
    while let Some(&capability) = all.get(next) {
        all.extend(Operand::Capability(capability).required_capabilities());
        next += 1;
    }
    all
}

/// spirv-val's name for the version of Vulkan in a triple such as `spirv1.5-unknown-vulkan1.2-compute`.
#[cfg(feature = "cli")]
pub(crate) fn vulkan_environment(triple: &str) -> Option<&str> {
    let system = triple.split('-').find(|part| part.starts_with("vulkan"))?;
    Some(if system == "vulkan" { "vulkan1.3" } else { system })
}

/// The offset and the size in bytes of each access that covers this many bits, and no further byte.
pub(crate) fn covering_accesses(bits: u32) -> impl Iterator<Item = (u32, u32)> {
    let (size, mut offset) = (bits.div_ceil(8), 0);
    std::iter::from_fn(move || {
        let bytes = 1 << (size - offset).min(8).checked_ilog2()?;
        offset += bytes;
        Some((offset - bytes, bytes))
    })
}
