//! What the consumer of a module accepts. Marking, the builder, the passes and the gate all ask
//! this one value, and decide nothing of the kind for themselves.

#[cfg(feature = "cli")]
mod imports;

use spirv::Capability;

#[cfg(feature = "cli")]
pub(crate) use imports::OPENCL_RUNTIME;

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
    /// Whether integers of other widths than [`WIDTHS`] may stay, under an extension.
    pub(crate) takes_any_width: bool,
    takes_any_vector_length: bool,
    workarounds: Workarounds,
}

/// Starts the names of the math functions that HIP's stdpar headers define.
pub(crate) const HIPSTDPAR_PREFIX: &str = "__hipstdpar_";

const WIDTHS: [u32; 4] = [8, 16, 32, 64];
const VECTOR_LENGTHS: [u32; 5] = [2, 3, 4, 8, 16];

/// Each allows integers of more widths.
pub(crate) const ANY_WIDTH: [Capability; 2] =
    [Capability::ArbitraryPrecisionIntegersALTERA, Capability::Int4TypeINTEL];
const ANY_VECTOR_LENGTH: [Capability; 2] = [Capability::VectorAnyINTEL, Capability::LongVectorEXT];

impl Target {
    /// The widest integer that can be rewritten in terms of [`WIDTHS`].
    pub(crate) const WIDEST: u32 = 128;

    fn of_flavour(flavour: Flavour) -> Self {
        Self {
            flavour,
            address_bits: None,
            max_version: Version::new(1, 6),
            takes_any_width: false,
            takes_any_vector_length: false,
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
        Self {
            address_bits: module.address_bits(),
            takes_any_width: declares(&ANY_WIDTH),
            takes_any_vector_length: declares(&ANY_VECTOR_LENGTH),
            ..Self::of_flavour(match module.generator() {
                _ if !module.has_opencl_memory_model() => Flavour::Vulkan,
                (_, AMD_GENERATOR_VERSION) => Flavour::Amd,
                _ => Flavour::OpenCl,
            })
        }
    }

    /// What the target triple of some IR says of its consumer.
    #[cfg(feature = "cli")]
    pub(crate) fn of_triple(triple: &str) -> Self {
        let is_amd = triple.split('-').nth(1) == Some("amd");
        let target = Self::of_flavour(if is_amd { Flavour::Amd } else { Flavour::OpenCl });
        Self { max_version: Version::of_triple(triple).unwrap_or(target.max_version), ..target }
    }

    /// Whether this is one of the flavours that run OpenCL kernels, and so have `OpenCL.std`.
    pub(crate) fn is_opencl(&self) -> bool {
        self.flavour != Flavour::Vulkan
    }

    /// Whether each branch needs a merge instruction.
    pub(crate) fn is_structured(&self) -> bool {
        self.flavour == Flavour::Vulkan
    }

    /// Whether the consumer wants LLVM's intrinsics and instructions as they were.
    pub(crate) fn takes_intrinsics(&self) -> bool {
        self.flavour == Flavour::Amd
    }

    /// Whether integers of this width need no extension.
    pub(crate) fn has_width(&self, bits: u32) -> bool {
        WIDTHS.contains(&bits)
    }

    /// The width that holds an integer of `bits`: one that the target has, or a pair of its widest.
    pub(crate) fn width_for(&self, bits: u32) -> u32 {
        WIDTHS.into_iter().find(|&width| width >= bits).unwrap_or(bits.next_power_of_two())
    }

    pub(crate) fn has_vector_length(&self, lanes: u32) -> bool {
        self.takes_any_vector_length || VECTOR_LENGTHS.contains(&lanes)
    }

    pub(crate) fn needs(&self, workaround: Workarounds) -> bool {
        self.workarounds.contains(workaround)
    }
}
