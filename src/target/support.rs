//! What each kind of consumer can do, beyond the capabilities that a module declares.

use super::triple::vulkan_environment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flavour {
    OpenCl,
    /// OpenCL's SPIR-V, which AMD's runtime turns back into LLVM IR.
    Amd,
    /// A Shader module.
    Vulkan,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    pub(crate) struct Support: u16 {
        /// The `OpenCL.std` instructions, and OpenCL C's built-ins.
        const OPENCL_STD = 1;
        /// `OpenCL.std`'s `printf`.
        const PRINTF = 1 << 1;
        /// Floating-point arithmetic follows IEEE 754 unless an instruction allows less.
        const IEEE_ARITHMETIC = 1 << 2;
        /// Sequential consistency, and every scope from the invocation to all devices.
        const OPENCL_MEMORY_MODEL = 1 << 3;
        /// No integer type is signed, and every instruction takes every width.
        const SIGNLESS_INTEGERS = 1 << 4;
        /// A branch needs no merge instruction.
        const UNSTRUCTURED_CONTROL_FLOW = 1 << 5;
        /// LLVM's intrinsics and instructions need no lowering.
        const LLVM_INTRINSICS = 1 << 6;
        /// `OpCopyMemorySized`.
        const SIZED_COPIES = 1 << 7;
        /// `OpIAddCarry`, `OpISubBorrow`, `OpUMulExtended` and `OpSMulExtended`.
        const EXTENDED_ARITHMETIC = 1 << 8;
        /// Integers of any width, under an extension.
        const ANY_WIDTH = 1 << 9;
        /// Vectors of 8 and 16 lanes.
        const LONG_VECTORS = 1 << 10;
        /// Vectors of any length, under an extension.
        const ANY_VECTOR_LENGTH = 1 << 11;
        /// `OpAbortKHR`.
        const ABORT = 1 << 12;
    }

    /// Workarounds for the bugs of particular runtimes.
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Workarounds: u8 {
        /// There is no math library for halves.
        const HALF_MATH_IN_FLOATS = 1;
        /// Halves are converted only one at a time.
        const HALF_CONVERSIONS_BY_LANE = 1 << 1;
        /// Some zeros of `sinpi` and `cospi` have the wrong sign.
        const SIGNED_ZEROS_BY_HAND = 1 << 2;
        /// Atomics on generic pointers link only if the program is built with `-cl-std`.
        const ATOMICS_IN_NAMED_SPACES = 1 << 3;
        /// A caller misses its callee's write to local memory, if the address came from an integer.
        const FENCED_LOCAL_CASTS = 1 << 4;
    }
}

impl Workarounds {
    pub(super) const POCL: Self = Self::HALF_MATH_IN_FLOATS
        .union(Self::HALF_CONVERSIONS_BY_LANE)
        .union(Self::SIGNED_ZEROS_BY_HAND);
    pub(super) const INTEL_CPU: Self =
        Self::ATOMICS_IN_NAMED_SPACES.union(Self::FENCED_LOCAL_CASTS);
}

impl Flavour {
    pub(super) fn of_triple(triple: &str) -> Self {
        match triple.split('-').nth(1) {
            _ if vulkan_environment(triple).is_some() => Self::Vulkan,
            Some("amd") => Self::Amd,
            _ => Self::OpenCl,
        }
    }

    /// What every consumer of this flavour can do.
    pub(super) fn support(self) -> Support {
        let kernels = Support::OPENCL_STD
            | Support::IEEE_ARITHMETIC
            | Support::OPENCL_MEMORY_MODEL
            | Support::SIGNLESS_INTEGERS
            | Support::UNSTRUCTURED_CONTROL_FLOW
            | Support::SIZED_COPIES
            | Support::LONG_VECTORS;
        Support::EXTENDED_ARITHMETIC
            | match self {
                Self::OpenCl => kernels | Support::PRINTF,
                Self::Amd => kernels | Support::LLVM_INTRINSICS,
                Self::Vulkan => Support::empty(),
            }
    }

    /// Unless its device is known, a module needs those of every runtime of its flavour.
    pub(super) fn workarounds(self) -> Workarounds {
        match self {
            Self::OpenCl | Self::Amd => Workarounds::POCL | Workarounds::INTEL_CPU,
            Self::Vulkan => Workarounds::empty(),
        }
    }
}
