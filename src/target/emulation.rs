//! Which of the features that a consumer lacks a pass emulates.
//!
//! The builder may declare such a feature although it is lacking. The pass for it then removes every
//! use, and `drop-forbidden` removes the declaration.

use spirv::{Capability, Op};

use super::features::{ARITHMETIC, Loss};
use super::{Feature, Target};
use crate::module::{Kind, Module};

/// The capabilities that let a shader's buffers hold numbers of this many bits. Its inputs and
/// outputs count too.
pub(crate) fn storage_capabilities(bits: u32) -> &'static [Capability] {
    use Capability::*;
    match bits {
        8 => &[
            StorageBuffer8BitAccess,
            UniformAndStorageBuffer8BitAccess,
            StoragePushConstant8,
            WorkgroupMemoryExplicitLayout8BitAccessKHR,
        ],
        16 => &[
            StorageBuffer16BitAccess,
            UniformAndStorageBuffer16BitAccess,
            StoragePushConstant16,
            WorkgroupMemoryExplicitLayout16BitAccessKHR,
            StorageInputOutput16,
        ],
        _ => &[],
    }
}

impl Target {
    /// Whether a pass takes the place of this capability, if the consumer lacks it.
    pub(crate) fn can_emulate(&self, capability: Capability) -> bool {
        use Capability::*;
        match capability {
            Float16 | Float64 => true,
            UntypedPointersKHR | GroupUniformArithmeticKHR => !self.is_shader(),
            SubgroupShuffleINTEL | SubgroupBufferBlockIOINTEL => !self.is_shader(),
            AtomicFloat16AddEXT | AtomicFloat32AddEXT | AtomicFloat64AddEXT => true,
            AtomicFloat16MinMaxEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => true,
            Int8 | Int16 | Int64 => self.is_shader(),
            GenericPointer => !self.is_shader(),
            _ => [8, 16].iter().any(|&bits| storage_capabilities(bits).contains(&capability)),
        }
    }

    /// Whether the numbers of this kind in `module` have to be held in another type.
    ///
    /// A module that only loads, stores and converts a narrow type needs no capability for arithmetic,
    /// so it keeps the type as long as the consumer has that storage.
    pub(crate) fn replaces(&self, module: &Module, kind: Kind) -> bool {
        let mut types = module.find_any([Op::TypeInt, Op::TypeFloat]);
        if !self.has_limits() || !types.any(|it| module.ty(it.id()).kind == kind) {
            return false;
        }
        let (capability, bits) = match (kind, ARITHMETIC.iter().find(|it| it.1 == kind)) {
            (Kind::Int(bits) | Kind::Float(bits), Some(&(capability, _))) => (capability, bits),
            (Kind::Float(64), _) => return self.lacks(Capability::Float64),
            (Kind::Int(64), _) => return self.is_shader() && self.lacks(Capability::Int64),
            _ => return false,
        };
        let computes = || {
            let loss = Loss::of(module, &Feature::Capability(capability));
            loss.is_some_and(|it| !it.uses().is_empty())
        };
        let is_lacking = self.lacks(capability);
        let loses_storage = storage_capabilities(bits)
            .iter()
            .any(|&it| module.has_capability(it) && self.lacks(it));
        self.can_emulate(capability)
            && ((is_lacking && computes())
                || (loses_storage && (is_lacking || !module.has_capability(capability))))
    }
}
