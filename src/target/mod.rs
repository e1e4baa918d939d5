//! What the consumer of a module accepts. Marking, the builder, the passes and the judge all ask
//! one [`Target`], and decide nothing of the kind for themselves.

mod construct;
pub(crate) mod device;
pub(crate) mod emulation;
mod environment;
pub(crate) mod extensions;
mod features;
mod imports;
pub(crate) mod needs;
mod policy;
mod profile;
mod relax;
mod replaceable;
pub(crate) mod since;
mod support;
mod triple;

use rspirv::dr::Operand;
use spirv::{Capability, Op};

pub(crate) use construct::Construct;
pub use device::Device;
pub(crate) use environment::Environment;
pub(crate) use features::{Feature, Loss};
pub(crate) use imports::OPENCL_RUNTIME;
pub(crate) use profile::Profile;
pub use relax::Relax;
pub(crate) use replaceable::Replaceable;
pub(crate) use support::{Flavour, Support, Workarounds};
pub(crate) use triple::vulkan_environment;

use crate::module::grammar::abort;
use crate::module::{Kind, Module, Version};

/// A [`Profile`], completed by what a module or a triple shows of its consumer.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    profile: Profile,
    pub(crate) flavour: Flavour,
    /// The width of an address, if pointers are physical.
    pub(crate) address_bits: Option<u32>,
    /// The integer widths, which are powers of two, joined by bitwise or. A shader has only those
    /// that it declares, since a device may lack any but 32.
    widths: u32,
    is_for_opengl: bool,
    support: Support,
    workarounds: Workarounds,
}

/// Starts the names of the math functions that HIP's stdpar headers define.
pub(crate) const HIPSTDPAR_PREFIX: &str = "__hipstdpar_";

const WIDTHS: [(u32, Capability); 3] =
    [(8, Capability::Int8), (16, Capability::Int16), (64, Capability::Int64)];
const ALL_WIDTHS: u32 = 8 | 16 | 32 | 64;

const INT4_EXTENSION: &str = "SPV_INTEL_int4";

const ANY_VECTOR_LENGTH: [Capability; 2] = [Capability::VectorAnyINTEL, Capability::LongVectorEXT];

impl Target {
    /// The widest integer that can be rewritten in terms of the standard ones.
    pub(crate) const WIDEST: u32 = 128;

    fn of_flavour(flavour: Flavour, profile: Profile) -> Self {
        let mut support = flavour.support();
        support.set(Support::ABORT, profile.enables(abort::EXTENSION));
        Self {
            flavour,
            address_bits: None,
            is_for_opengl: false,
            widths: ALL_WIDTHS | named_widths(&profile),
            support: support - profile.refused,
            workarounds: profile
                .device
                .as_ref()
                .and_then(|it| it.workarounds)
                .unwrap_or(flavour.workarounds()),
            profile,
        }
    }

    /// The target for IR that has this triple.
    pub(crate) fn of_triple(triple: &str, profile: Profile) -> Self {
        Self::of_flavour(Flavour::of_triple(triple), profile)
    }

    /// The target for a module. The consumer has what the module declares, unless `profile`
    /// excludes it.
    pub(crate) fn new(module: &Module, profile: &Profile) -> Self {
        const AMD_GENERATOR_VERSION: u16 = u16::MAX;
        let declares = |any: &[Capability]| any.iter().any(|&it| module.has_capability(it));
        let is_shader = !module.has_opencl_memory_model();
        let has_width = |&(bits, capability): &(u32, Capability)| {
            let mut types = module.find(Op::TypeInt);
            !is_shader || declares(&[capability]) || types.any(|it| it.width().min(64) == bits)
        };
        let flavour = profile.flavour.unwrap_or(match module.generator() {
            _ if is_shader => Flavour::Vulkan,
            (_, AMD_GENERATOR_VERSION) => Flavour::Amd,
            _ => Flavour::OpenCl,
        });
        let given = 32 | named_widths(profile);
        let mut target = Self {
            widths: WIDTHS.into_iter().filter(has_width).fold(given, |all, (bits, _)| all | bits),
            address_bits: module.address_bits(),
            is_for_opengl: is_shader && environment::is_for_opengl(module),
            ..Self::of_flavour(flavour, profile.clone())
        };
        // An emulated float is held in the integer of its width.
        for bits in [16, 64] {
            if target.replaces(module, Kind::Float(bits)) {
                target.widths |= bits;
            }
        }
        let kept = Replaceable::ALL.map(|it| (it.support, it.is_kept(module, &target)));
        let declared = [
            (Support::ANY_VECTOR_LENGTH, declares(&ANY_VECTOR_LENGTH)),
            (
                Support::LONG_VECTORS,
                declares(&[Capability::Vector16]) && !target.is_for_vulkan(module),
            ),
            (
                Support::SIZED_COPIES,
                declares(&[Capability::Addresses, Capability::UntypedPointersKHR]),
            ),
            (Support::ABORT, module.extensions().any(|it| it == abort::EXTENSION)),
        ];
        target.support.extend(
            declared.into_iter().chain(kept).filter(|it| it.1).map(|it| it.0 - profile.refused),
        );
        if !target.has_addresses() || target.lacks(Capability::Int8) {
            target.support.remove(Support::PRINTF);
        }
        target
    }

    pub(crate) fn profile(&self) -> &Profile {
        &self.profile
    }

    pub(crate) fn supports(&self, support: Support) -> bool {
        self.support.contains(support)
    }

    /// Whether the extension whose name ends like this is enabled by name.
    pub(crate) fn enables(&self, extension: &str) -> bool {
        self.profile.enables(extension)
    }

    /// Whether the consumer is said to lack a capability, or one that it implies.
    pub(crate) fn lacks(&self, capability: Capability) -> bool {
        self.has_limits()
            && implied(capability)
                .into_iter()
                .any(|it| self.profile.lacks(&Feature::Capability(it)))
    }

    /// No rewrite may raise the module's version above this.
    pub(crate) fn max_version(&self) -> Version {
        self.profile.max_version.unwrap_or(Version::new(1, 6))
    }

    /// The version that a newer module has to be brought down to.
    pub(crate) fn required_version(&self) -> Option<Version> {
        self.profile.required_version
    }

    /// For the rules of SPIR-V that differ between shaders and kernels. What a consumer can do is
    /// a question for [`supports`](Self::supports).
    pub(crate) fn is_shader(&self) -> bool {
        self.flavour == Flavour::Vulkan
    }

    /// Whether each branch needs a merge instruction.
    pub(crate) fn is_structured(&self) -> bool {
        !self.supports(Support::UNSTRUCTURED_CONTROL_FLOW)
    }

    /// Whether the consumer wants LLVM's intrinsics and instructions as they were.
    pub(crate) fn takes_intrinsics(&self) -> bool {
        self.supports(Support::LLVM_INTRINSICS)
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
        self.supports(Support::ANY_VECTOR_LENGTH)
            || matches!(lanes, 2..=4)
            || (self.supports(Support::LONG_VECTORS) && matches!(lanes, 8 | 16))
    }

    /// Whether a module for this target may declare a capability. Each flavour has its own.
    pub(crate) fn allows(&self, capability: Capability) -> bool {
        use Capability::*;
        let foreign: &[Capability] =
            if self.is_shader() { &[Kernel, Addresses] } else { &[Shader] };
        !implied(capability).iter().any(|it| foreign.contains(it))
    }

    pub(crate) fn needs(&self, workaround: Workarounds) -> bool {
        self.workarounds.contains(workaround)
    }
}

/// The integer widths that an extension adds, if it is enabled by name.
fn named_widths(profile: &Profile) -> u32 {
    if profile.enables(INT4_EXTENSION) { 4 } else { 0 }
}

/// The known capabilities of a module, with those that they imply. Some come more than once.
pub(crate) fn capabilities_of(module: &Module) -> impl Iterator<Item = Capability> {
    let declared =
        module.find(Op::Capability).filter_map(|it| Capability::from_u32(it.capability()));
    declared.flat_map(implied)
}

/// `capability`, and all that it implies.
pub(crate) fn implied(capability: Capability) -> Vec<Capability> {
    let mut all = vec![capability];
    let mut next = 0;
    while let Some(&capability) = all.get(next) {
        all.extend(Operand::Capability(capability).required_capabilities());
        next += 1;
    }
    all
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
