//! Types that a module may declare, and that a pass replaces if the consumer lacks them.

use spirv::{Capability, Op};

use super::features::Feature;
use super::support::Support;
use super::{INT4_EXTENSION, Target};
use crate::diagnostic::Result;
use crate::module::{Edits, Inst, Module, Section, encode, string_words};

/// A family of such types, and all that declares it.
pub(crate) struct Replaceable {
    /// What the target supports if the types stay.
    pub(crate) support: Support,
    capabilities: &'static [Capability],
    extensions: &'static [&'static str],
    /// An `OpSourceExtension` with this text asks for the types to be replaced: the producer was
    /// allowed to declare them only to get the module through.
    request: &'static str,
}

impl Replaceable {
    pub(crate) const ODD_WIDTHS: Self = Self {
        support: Support::ANY_WIDTH,
        capabilities: &[Capability::ArbitraryPrecisionIntegersALTERA, Capability::Int4TypeINTEL],
        extensions: &[
            "SPV_ALTERA_arbitrary_precision_integers",
            "SPV_INTEL_arbitrary_precision_integers",
            INT4_EXTENSION,
        ],
        request: "spirv-mend.integer-widths",
    };

    pub(super) const ALL: [Self; 1] = [Self::ODD_WIDTHS];

    pub(crate) fn is_declared(&self, module: &Module) -> bool {
        self.capabilities.iter().any(|&it| module.has_capability(it))
    }

    /// Marks a module so that a later `fix` replaces the types, although it declares them.
    pub(crate) fn request(&self, module: &mut Module) -> Result<()> {
        let mut edits = Edits::new(module);
        edits.append(Section::Strings, &encode(Op::SourceExtension, &string_words(self.request)));
        module.apply(edits)
    }

    pub(crate) fn is_requested(&self, module: &Module) -> bool {
        module.find(Op::SourceExtension).any(|it| it.string(1) == self.request)
    }

    /// Whether the module declares the types, and neither it nor a forbidden feature takes them away.
    pub(super) fn is_kept(&self, module: &Module, target: &Target) -> bool {
        let is_own =
            |it: &Feature| matches!(it, Feature::Capability(it) if self.capabilities.contains(it));
        self.declarations(module, target).any(|it| it.is(Op::Capability))
            && !self.is_requested(module)
            && !target.removes_used_feature(module, is_own)
    }

    /// The capabilities, extensions and requests that have no purpose once the types are replaced.
    pub(crate) fn declarations<'m>(
        &self,
        module: &'m Module,
        target: &Target,
    ) -> impl Iterator<Item = Inst<'m>> {
        let all = module.find_any([Op::Capability, Op::Extension, Op::SourceExtension]);
        let keeps_int4 = target.has_width(4);
        all.filter(move |inst| match inst.op() {
            Op::Capability if inst.capability() == Capability::Int4TypeINTEL as u32 => !keeps_int4,
            Op::Extension if inst.string(1) == INT4_EXTENSION => !keeps_int4,
            Op::Capability => self.capabilities.iter().any(|&it| it as u32 == inst.capability()),
            Op::Extension => self.extensions.contains(&inst.string(1).as_str()),
            _ => inst.string(1) == self.request,
        })
    }
}
