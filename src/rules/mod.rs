//! The rule table. It drives marking, type-checking, lowering, `spirv-mend rules` and the
//! reference page. Each family of intrinsics has a file with its rows and their lowerings.

mod amdgpu;
mod atomics;
mod call;
mod complex;
mod constrained;
mod fixed_point;
mod float;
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
mod signature;
mod strings;
mod traps;
mod user;
mod vector;

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

pub(crate) use call::Environment;
pub use call::{Call, Lowering};
pub(crate) use hipstdpar::rules as hipstdpar_rules;
#[cfg(feature = "cli")]
pub(crate) use missing::foreign_target;
pub(crate) use missing::no_rule;
pub(crate) use signature::Signature;

use crate::builder::{Builder, Value};
use crate::diagnostic::{Error, Result};
use crate::overload::Overload;
use crate::symbol;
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
        /// Limits what the module's alias scopes promise, so they go with it.
        const BOUNDS_ALIAS_SCOPES = 1 << 5;
        /// Limits the fast math of its neighbours, so they lose it.
        const BOUNDS_FAST_MATH = 1 << 6;
    }
}

impl Effects {
    /// Whether a call may go if nothing uses its result.
    pub(crate) fn allow_removal(self) -> bool {
        self.intersects(Self::CONST | Self::PURE) && !self.contains(Self::CONVERGENT)
    }
}

/// A lowering, or why this call has none.
type Outcome = std::result::Result<Lowering, String>;
type Lower = Arc<dyn Fn(&Builder, &Call) -> Outcome + Send + Sync>;

/// Whether the marking step takes an intrinsic away from the producer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Marking {
    /// Some producer rejects it or gets it wrong.
    Always,
    /// Producers get it right, except where one of their quirks says otherwise.
    Native,
}

/// What a rule can do in a shader. A test holds each row to it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum InShaders {
    Works,
    /// On floats and halves.
    NotOnDoubles,
    /// Where the types that its pointers point to allow it.
    ByTypes,
    Never,
}

/// What becomes of one intrinsic or imported function.
#[derive(Clone)]
#[cfg_attr(
    not(feature = "cli"),
    expect(dead_code, reason = "only the command line marks and explains")
)]
pub struct Rule {
    pub(crate) name: String,
    pub(crate) aliases: Vec<String>,
    pub(crate) signature: Signature,
    pub(crate) effects: Effects,
    pub(crate) marking: Marking,
    /// For a shader, whose backend translates other calls than that of a kernel.
    pub(crate) shader_marking: Option<Marking>,
    pub(crate) in_shaders: InShaders,
    pub(crate) becomes: String,
    pub(crate) basis: &'static str,
    /// The import that the user's rule leaves in the module, which the gate then accepts.
    imports: Option<String>,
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
            in_shaders: InShaders::Works,
            becomes: String::new(),
            basis: "the user asked for it by name",
            imports: None,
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

    /// What a report calls the row. That of a family has the name of the function that it served.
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

    fn in_shaders(self, in_shaders: InShaders) -> Self {
        Self { in_shaders, ..self }
    }

    fn only_in_kernels(self) -> Self {
        self.in_shaders(InShaders::Never)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn marking_for(&self, target: &Target) -> Marking {
        self.shader_marking.filter(|_| !target.is_opencl()).unwrap_or(self.marking)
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

pub(crate) struct Family {
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line shows it"))]
    pub(crate) title: &'static str,
    pub(crate) rules: Vec<Rule>,
}

pub(crate) static FAMILIES: LazyLock<Vec<Family>> = LazyLock::new(|| {
    let (float, libm) = (float::rules(), libm::rules());
    let constrained = constrained::rules(float.iter().chain(&libm));
    let families = [
        ("Queries", queries::rules()),
        ("Hints", hints::rules()),
        ("Memory", memory::rules()),
        ("Integer", integer::rules()),
        ("Fixed point", fixed_point::rules()),
        ("Float", float),
        ("Constrained floating point", constrained),
        ("Vector", vector::rules()),
        ("C math", libm),
        ("Complex arithmetic", complex::rules()),
        ("Strings", strings::rules()),
        ("OpenCL C", opencl::rules()),
        ("Traps", traps::rules()),
        ("AMD GPU", amdgpu::rules()),
        ("Instructions", instructions::rules()),
        ("Atomic instructions", atomics::rules()),
    ];
    families.into_iter().map(|(title, rules)| Family { title, rules }).collect()
});

fn rows() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| &family.rules)
}

static BY_NAME: LazyLock<FxHashMap<String, &'static Rule>> = LazyLock::new(|| {
    let plain = rows().filter(|rule| rule.serves.is_none());
    plain.flat_map(|rule| rule.names().map(move |name| (symbol::key(name), rule))).collect()
});

static OVERLOADED: LazyLock<Vec<&'static Rule>> =
    LazyLock::new(|| rows().filter(|rule| rule.serves.is_some()).collect());

/// The table's row for any spelling of a name.
pub(crate) fn built_in(symbol: &str) -> Option<&'static Rule> {
    let Some(overload) = Overload::parse(symbol) else {
        return symbol::keys(symbol).find_map(|key| BY_NAME.get(&key).copied());
    };
    OVERLOADED.iter().copied().find(|rule| {
        rule.names().any(|pattern| symbol::matches(pattern, overload.name))
            && rule.serves.is_some_and(|serves| serves(&overload))
    })
}

/// The table, under the rules that the user added.
#[derive(Clone, Debug, Default)]
pub(crate) struct RuleSet {
    /// Later ones win.
    own: Vec<Rule>,
    /// The patterns of the imports that are traps, unless they have a rule of their own.
    traps: Vec<String>,
}

impl RuleSet {
    pub(crate) fn add(&mut self, rule: Rule) {
        self.own.push(rule);
    }

    pub(crate) fn own(&self, symbol: &str) -> Option<&Rule> {
        let named = |key| self.own.iter().rfind(|rule| symbol::key(&rule.name) == key);
        let trap =
            || self.traps.iter().any(|it| traps::is_handler(it, symbol)).then(|| &*traps::HANDLER);
        symbol::keys(symbol).find_map(named).or_else(trap)
    }

    pub(crate) fn trap_on(&mut self, pattern: &str) {
        self.traps.push(pattern.into());
    }

    #[cfg(feature = "cli")]
    pub(crate) fn traps_on(&self, symbol: &str) -> bool {
        self.own(symbol).is_some_and(|rule| std::ptr::eq(rule, &*traps::HANDLER))
    }

    /// Whether the user asked for calls of `symbol` to stay in the module.
    pub(crate) fn imports(&self, symbol: &str) -> bool {
        let mut imports = self.own.iter().filter_map(|rule| rule.imports.as_deref());
        imports.any(|import| symbol::keys(symbol).any(|key| key == symbol::key(import)))
    }

    /// Whether calls of the import `name` count as markers.
    pub(crate) fn claims(&self, name: &str, target: &Target) -> bool {
        let is_intrinsic = symbol::is_intrinsic(name);
        match self.get(name) {
            _ if self.own(name).is_some() => true,
            // Such a target's own intrinsics are checked, and then kept.
            Some(_) if is_intrinsic && target.takes_intrinsics() => {
                name.starts_with("llvm.amdgcn.")
            }
            Some(rule) => rule.serves.is_none() || !target.takes_intrinsics(),
            None => is_intrinsic && !target.takes_intrinsics(),
        }
    }

    pub(crate) fn get(&self, symbol: &str) -> Option<&Rule> {
        self.own(symbol).or_else(|| built_in(symbol))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_documented_and_owns_its_names() {
        for rule in rows() {
            assert!(!rule.becomes.is_empty(), "{rule:?} does not say what it becomes");
            for name in rule.names().filter(|_| rule.serves.is_none()) {
                assert!(built_in(name).is_some_and(|row| std::ptr::eq(row, rule)), "{name}");
            }
        }
    }
}
