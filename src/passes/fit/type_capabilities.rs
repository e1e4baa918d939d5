//! Removes the capabilities of types that a pass has removed, so that a shader asks no device for
//! them.

use spirv::{Capability, Op};

use crate::diagnostic::Result;
use crate::module::{Edits, Module};
use crate::target::Target;

/// The capabilities that a module's integer types needed before a pass.
pub(in crate::passes) struct TypeCapabilities(Vec<Capability>);

impl TypeCapabilities {
    pub(in crate::passes) fn of(module: &Module, target: &Target) -> Self {
        let types = module.find(Op::TypeInt);
        Self(types.filter_map(|it| target.capability_for_width(it.width())).collect())
    }

    /// Removes those that no type needs any more.
    pub(in crate::passes) fn drop_unused(
        mut self,
        module: &mut Module,
        target: &Target,
    ) -> Result<()> {
        let Self(needed) = Self::of(module, target);
        self.0.retain(|it| !needed.contains(it));
        let mut edits = Edits::new(module);
        for inst in module.find(Op::Capability) {
            if self.0.iter().any(|&it| it as u32 == inst.capability()) {
                edits.remove(inst);
            }
        }
        module.apply(edits)
    }
}
