//! What to do to a module, beyond lowering its markers and mending its defects.

pub(crate) mod dump;

use crate::diagnostic::Error;
use crate::module::{Module, Version};
use crate::options::dump::Dump;
use crate::rules::{self, Rule, RuleSet};
use crate::spirv_val::Validator;
use crate::target::{Feature, Profile, Relax, Support, Target};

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

    /// Names a capability or an extension that the consumer lacks. It is dropped if only hints, odd
    /// widths or nothing at all use it; any other use is an error.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Usage`](crate::ErrorKind::Usage) if the name is neither.
    pub fn forbid(mut self, name: &str) -> Result<Self, Error> {
        self.profile.forbid(Feature::named(name)?);
        Ok(self)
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
