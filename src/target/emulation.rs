//! Which of the features that a consumer lacks a pass emulates.
//!
//! The builder may declare such a feature although it is lacking. The pass for it then removes every
//! use, and `drop-forbidden` removes the declaration.

use spirv::{Capability, Op, StorageClass};

use super::features::{ARITHMETIC, Loss};
use super::{Feature, Target};
use crate::module::{Kind, Module};

/// The capability that lets a shader keep numbers of this many bits in a storage class.
pub(crate) fn storage_capability(class: StorageClass, bits: u32) -> Option<Capability> {
    use Capability::*;
    let [narrow, half] = match class {
        StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer => {
            [StorageBuffer8BitAccess, StorageBuffer16BitAccess]
        }
        StorageClass::Uniform => {
            [UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess]
        }
        StorageClass::PushConstant => [StoragePushConstant8, StoragePushConstant16],
        StorageClass::Workgroup => [
            WorkgroupMemoryExplicitLayout8BitAccessKHR,
            WorkgroupMemoryExplicitLayout16BitAccessKHR,
        ],
        _ => return None,
    };
    [(8, narrow), (16, half)].into_iter().find(|it| it.0 == bits).map(|it| it.1)
}

fn storage_capabilities(bits: u32) -> impl Iterator<Item = Capability> {
    use StorageClass::*;
    [StorageBuffer, Uniform, PushConstant, Workgroup]
        .into_iter()
        .filter_map(move |it| storage_capability(it, bits))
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
            _ => [8, 16].iter().any(|&bits| storage_capabilities(bits).any(|it| it == capability)),
        }
    }

    /// The same target, for which the integer widths that have to be replaced are odd ones.
    pub(crate) fn without_replaced_widths(&self, module: &Module) -> Self {
        let replaced =
            [8, 16, 64].into_iter().filter(|&bits| self.replaces(module, Kind::Int(bits)));
        Self { widths: replaced.fold(self.widths, |kept, bits| kept & !bits), ..self.clone() }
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
        let loses_storage =
            storage_capabilities(bits).any(|it| module.has_capability(it) && self.lacks(it));
        self.can_emulate(capability)
            && ((is_lacking && computes())
                || (loses_storage && (is_lacking || !module.has_capability(capability))))
    }
}
