//! What to do to a module, beyond lowering its markers and mending its defects.

pub(crate) mod dump;

use std::collections::BTreeSet;

use crate::diagnostic::Error;
use crate::module::{Module, Version};
use crate::names::symbol;
use crate::options::dump::Dump;
use crate::rules::{self, Rule, RuleSet};
use crate::spirv_val::Validator;
use crate::target::{Device, Profile, Relax, Support, Target};

/// A valid construct that some drivers refuse, to be replaced with plain instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Expand {
    /// OpCopyMemorySized
    CopyMemorySized,
    /// OpIAddCarry, OpISubBorrow, OpUMulExtended and OpSMulExtended
    ExtendedArithmetic,
    /// Integers of any width but 8, 16, 32 and 64, even if the module enables them
    IntegerWidths,
}

/// Something that a module can do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strip {
    /// Assume, expect, alias scopes, loop controls, optnone, and the no-wrap and fast-math extensions
    Hints,
    /// Every NonSemantic instruction set
    Nonsemantic,
    /// Names, sources, line information and debug records
    Debug,
    /// Functions, variables, types and imports that no kernel and no export needs
    Unused,
}

/// What a trap becomes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trap {
    /// A kernel prints a line that tells the host, and the work-item stops
    #[default]
    Report,
    /// The work-item stops, without a word
    Stop,
    /// OpUnreachable, which lets the runtime delete the check that leads to the trap
    Unreachable,
}

/// Which validator errors fail a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Gate {
    /// Any error.
    Strict,
    /// Only an error in a module that was valid before. Others are warnings.
    New,
}

/// The choices for [`fix`](crate::fix()). The default lowers every marker, makes every repair and
/// starts no process.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) rules: RuleSet,
    pub(crate) strip: Vec<Strip>,
    pub(crate) trap: Trap,
    pub(crate) only_kernels: Vec<String>,
    pub(crate) renamed_kernels: Vec<(String, String)>,
    pub(crate) drops_unsupported: bool,
    /// The demangled names of the kernels that an earlier attempt could not fit.
    pub(crate) dropped_kernels: BTreeSet<String>,
    /// Whether the module is one unit of a later link.
    pub(crate) is_for_linking: bool,
    pub(crate) skipped_repairs: Vec<&'static str>,
    pub(crate) profile: Profile,
    pub(crate) gate: Option<(Validator, Gate)>,
    pub(crate) dump: Dump,
}

impl Options {
    /// Adds a rule, which wins over the built-in ones and over those added before.
    #[must_use]
    pub fn rule(mut self, rule: Rule) -> Self {
        self.rules.add(rule);
        self
    }

    /// Forwards math calls to the `__hipstdpar_*` functions instead of lowering them.
    #[must_use]
    pub fn hipstdpar_math(self) -> Self {
        rules::hipstdpar_rules().fold(self, Self::rule)
    }

    /// Replaces a construct that some drivers refuse.
    #[must_use]
    pub fn expand(mut self, what: Expand) -> Self {
        self.profile.refused |= match what {
            Expand::CopyMemorySized => Support::SIZED_COPIES,
            Expand::ExtendedArithmetic => Support::EXTENDED_ARITHMETIC,
            Expand::IntegerWidths => Support::ANY_WIDTH,
        };
        self
    }

    /// Removes something that the module can do without.
    #[must_use]
    pub fn strip(mut self, what: Strip) -> Self {
        self.strip.push(what);
        self
    }

    /// Chooses what a trap becomes.
    #[must_use]
    pub fn trap(self, trap: Trap) -> Self {
        Self { trap, ..self }
    }

    /// Turns calls of the imports that match a pattern, mangled or not, into traps. In the pattern,
    /// `*` is any text.
    #[must_use]
    pub fn trap_on(mut self, pattern: &str) -> Self {
        self.rules.trap_on(pattern);
        self
    }

    /// Says that the consumer relaxes one of Vulkan's rules.
    #[must_use]
    pub fn relax(mut self, rule: Relax) -> Self {
        self.profile.relaxed.insert(rule);
        self
    }

    /// The validator, if there is one, set to the rules that `target` has for `module`.
    pub(crate) fn validator_for(&self, target: &Target, module: &Module) -> Option<Validator> {
        self.gate.as_ref().map(|(validator, _)| validator.judging_by(target.environment(module)))
    }

    /// Whether `--only-kernel` keeps the kernel that has this symbol.
    pub(crate) fn chooses_kernel(&self, name: &str) -> bool {
        self.only_kernels.is_empty()
            || self.only_kernels.iter().any(|it| symbol::matches_kernel(it, name))
    }

    pub(crate) fn makes_repair(&self, name: &str) -> bool {
        !self.skipped_repairs.contains(&name)
    }

    /// Keeps repairs from raising the module's version above this one.
    #[must_use]
    pub fn max_version(self, major: u8, minor: u8) -> Self {
        self.limit_version(Version::new(major, minor))
    }

    /// Brings the module down to this version, and fails if something in it has no older form.
    #[must_use]
    pub fn lower_version(self, major: u8, minor: u8) -> Self {
        self.demand_version(Version::new(major, minor))
    }

    pub(crate) fn demand_version(mut self, version: Version) -> Self {
        self.profile.require_version(version);
        self
    }

    /// Names something that the consumer lacks: a capability or an extension of SPIR-V, or an
    /// extension or a feature of OpenCL or Vulkan. A use that cannot be removed is an error.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Usage`](crate::ErrorKind::Usage) if the name is none of those.
    pub fn forbid(mut self, name: &str) -> Result<Self, Error> {
        self.profile.forbid(name).map(|()| self)
    }

    /// Fits the module to a device, and fails if something that it lacks cannot be removed.
    #[must_use]
    pub fn device(mut self, device: Device) -> Self {
        self.profile.set_device(device);
        self
    }

    /// Keeps only the entry points that match one of the patterns, in which `*` is any text.
    #[must_use]
    pub fn only_kernel(mut self, pattern: &str) -> Self {
        self.only_kernels.push(pattern.into());
        self
    }

    /// Gives an entry point another name.
    #[must_use]
    pub fn rename_kernel(mut self, old: &str, new: &str) -> Self {
        self.renamed_kernels.push((old.into(), new.into()));
        self
    }

    /// Removes each entry point that would make [`fix`](crate::fix()) fail, and warns of it.
    #[must_use]
    pub fn drop_unsupported(self) -> Self {
        Self { drops_unsupported: true, ..self }
    }

    pub(crate) fn limit_version(mut self, limit: Version) -> Self {
        self.profile.limit_version(limit);
        self
    }

    /// Runs spirv-val on the result.
    #[must_use]
    pub fn validate(mut self, validator: Validator, gate: Gate) -> Self {
        if let Some(name) = &validator.environment.name {
            self.profile.set_environment(name);
        }
        Self { gate: Some((validator, gate)), ..self }
    }
}
