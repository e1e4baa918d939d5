//! Rules, each of which lowers the calls of one intrinsic or imported function.
//!
//! One table of rules drives marking, type checking, lowering, `spirv-mend rules` and the reference
//! page. Each family of rules has its own file.

mod amdgpu;
mod atomics;
mod call;
mod complex;
mod constrained;
mod fixed_point;
pub(crate) mod float;
mod hints;
mod hipstdpar;
mod instructions;
mod integer;
mod libm;
mod math;
pub(crate) mod memory;
mod missing;
pub(crate) mod opencl;
mod queries;
mod set;
mod signature;
mod soft_float;
mod strings;
mod table;
mod traps;
mod user;
mod vector;

use std::sync::Arc;

pub(crate) use call::Environment;
pub use call::{Call, Lowering};
pub(crate) use hipstdpar::rules as hipstdpar_rules;
pub(crate) use missing::foreign_target;
pub(crate) use missing::no_rule;
pub(crate) use set::RuleSet;
pub(crate) use signature::Signature;
pub(crate) use soft_float::is_operation as is_soft_float_operation;
pub(crate) use table::FAMILIES;
pub(crate) use table::built_in;

use crate::builder::{Builder, Value};
use crate::diagnostic::{Error, Result};
use crate::names::overload::Overload;
use crate::names::symbol;
use crate::target::Target;

bitflags::bitflags! {
    /// What a call does besides giving its result. With no flag, it may do anything.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Effects: u8 {
        /// Touches no memory.
        const CONST = 1;
        /// Reads memory, but writes none.
        const PURE = 1 << 1;
        /// Must stay under the same control flow.
        const CONVERGENT = 1 << 2;
        /// Ends the work-item.
        const NO_RETURN = 1 << 3;
        /// Rounds on its own, so it must not be fused with a neighbour.
        const UNFUSED = 1 << 4;
        /// Limits where alias scopes apply, so removing it must remove the scopes too.
        const BOUNDS_ALIAS_SCOPES = 1 << 5;
        /// Is a barrier to fast math, so removing it must clear its neighbours' fast-math flags.
        const BOUNDS_FAST_MATH = 1 << 6;
    }
}

impl Effects {
    /// Whether a call can be removed if its result is unused.
    pub(crate) fn allow_removal(self) -> bool {
        self.intersects(Self::CONST | Self::PURE) && !self.contains(Self::CONVERGENT)
    }
}

/// A lowering, or why this call has none.
type Outcome = std::result::Result<Lowering, String>;
type Lower = Arc<dyn Fn(&Builder, &Call) -> Outcome + Send + Sync>;

/// When calls are marked, rather than left for the producer to translate.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Marking {
    /// Some producer rejects it or gets it wrong.
    Always,
    /// Producers get it right, except where one of their quirks says otherwise.
    Native,
}

/// How far a rule works in shaders. A test checks this for each row.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum InShaders {
    Works,
    /// On floats and halves.
    NotOnDoubles,
    /// Only if the pointee types allow it.
    ByTypes,
    Never,
}

/// What becomes of one intrinsic or imported function.
#[derive(Clone)]
pub struct Rule {
    pub(crate) name: String,
    pub(crate) aliases: Vec<String>,
    pub(crate) signature: Signature,
    pub(crate) effects: Effects,
    pub(crate) marking: Marking,
    /// Overrides `marking` in shaders, where the backend supports a different set of calls.
    pub(crate) shader_marking: Option<Marking>,
    /// The suffix of the name of an extension that has an instruction for the call.
    extension: Option<&'static str>,
    pub(crate) in_shaders: InShaders,
    pub(crate) becomes: String,
    pub(crate) basis: &'static str,
    /// The import that the user's rule leaves in the module, which the gate then accepts.
    imports: Option<String>,
    /// The option that made the rule, if the user expects it to match a call.
    option: Option<&'static str>,
    /// For OpenCL C's mangled functions: which overloads of its names the row serves. Those names
    /// are patterns.
    serves: Option<fn(&Overload) -> bool>,
    lower: Lower,
}

impl Rule {
    /// A rule of your own for calls of `name`, with or without LLVM's type suffixes.
    ///
    /// Each call is checked against `signature`, such as `"I (I, const i32)"`, before `lower` sees
    /// it; `docs/library.md` has the notation. If `lower` fails, its text completes the sentence
    /// that starts with the name.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Usage`](crate::ErrorKind::Usage) if the signature does not parse.
    pub fn new(
        name: &str,
        signature: &str,
        lower: impl Fn(&Builder, &Call) -> Result<Lowering, String> + Send + Sync + 'static,
    ) -> Result<Self> {
        let signature = Signature::parse(signature)
            .ok_or_else(|| Error::usage(format!("`{signature}` is not a signature")))?;
        Ok(Self {
            name: name.into(),
            aliases: Vec::new(),
            signature,
            effects: Effects::empty(),
            marking: Marking::Always,
            shader_marking: None,
            extension: None,
            in_shaders: InShaders::Works,
            becomes: String::new(),
            basis: "the user asked for it by name",
            imports: None,
            option: None,
            serves: None,
            lower: Arc::new(lower),
        })
    }

    pub(crate) fn lower(&self, b: &Builder, call: &Call) -> Outcome {
        (self.lower)(b, call)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str)
    }

    /// The rule's name in reports. A row for several built-ins uses the name of the called one.
    pub(crate) fn name_for<'a>(&'a self, symbol: &'a str) -> &'a str {
        self.serves.and(symbol::unmangled(symbol)).unwrap_or(&self.name)
    }

    fn alias(mut self, alias: impl Into<String>) -> Self {
        self.aliases.push(alias.into());
        self
    }

    /// Adds the C function `name` and its `float` and `long double` forms as aliases.
    fn c_forms(self, name: &str) -> Self {
        let forms = ["", "f", "l"].map(|suffix| format!("{name}{suffix}"));
        forms
            .into_iter()
            .fold(self, |rule, form| if form == rule.name { rule } else { rule.alias(form) })
    }

    fn effects(self, effects: Effects) -> Self {
        Self { effects, ..self }
    }

    fn native(self) -> Self {
        Self { marking: Marking::Native, ..self }
    }

    fn marked_in_shaders(self, marking: Marking) -> Self {
        Self { shader_marking: Some(marking), ..self }
    }

    fn native_with(self, extension: &'static str) -> Self {
        Self { extension: Some(extension), ..self }
    }

    /// Whether the user enabled, by name, an extension that has an instruction for the call.
    pub(crate) fn has_enabled_extension(&self, target: &Target) -> bool {
        self.extension.is_some_and(|it| target.enables(it))
    }

    fn in_shaders(self, in_shaders: InShaders) -> Self {
        Self { in_shaders, ..self }
    }

    fn only_in_kernels(self) -> Self {
        self.in_shaders(InShaders::Never)
    }

    pub(crate) fn marking_for(&self, target: &Target) -> Marking {
        self.shader_marking.filter(|_| target.is_shader()).unwrap_or(self.marking)
    }

    /// Says what a call becomes, and what in which specification allows that.
    fn doc(self, becomes: impl Into<String>, basis: &'static str) -> Self {
        Self { becomes: becomes.into(), basis, ..self }
    }
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Rule({}: {})", self.name, self.signature)
    }
}

/// A row of the table.
fn rule(
    name: &str,
    signature: &str,
    lower: impl Fn(&Builder, &Call) -> Outcome + Send + Sync + 'static,
) -> Rule {
    Rule::new(name, signature, lower).expect("the table's signatures parse")
}

/// A row that computes a value from its arguments alone, and cannot fail.
fn computed(
    name: &str,
    signature: &str,
    compute: impl Fn(&Builder, &Call) -> Value + Send + Sync + 'static,
) -> Rule {
    rule(name, signature, move |b, call| Ok(Lowering::Value(compute(b, call))))
        .effects(Effects::CONST)
}

/// An operation on two values of one type, which reductions share with the plain intrinsics.
type Binary = fn(&Builder, Value, Value) -> Value;

/// A row for a [`Binary`] operation.
fn binary(name: &str, signature: &str, operation: Binary) -> Rule {
    computed(name, signature, move |b, call| operation(b, call.args[0], call.args[1]))
}
