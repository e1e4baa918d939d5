//! Looks through a module for what SPIR-V lacks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::api::{Ir, Shape, Type, Value, opcode};
use crate::diagnostic::{Diagnostic, Location};
use crate::marker::name;
use crate::module::CallGraph;
use crate::rules::RuleSet;

/// Something that a producer may refuse. Of two, the greater is the harder to carry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Cause {
    /// An integer of this many bits.
    Width(u32),
    /// A vector of this many lanes.
    Vector(u32),
    Fp128,
    DynamicAlloca,
    /// An intrinsic that has no rule.
    Intrinsic(String),
}

/// A cause, and where it is.
pub(crate) struct Finding {
    pub(crate) cause: Cause,
    location: Option<Location>,
    function: String,
    kernels: Vec<String>,
}

impl Finding {
    pub(crate) fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at(self.location.clone()).inside(Some(&self.function), self.kernels.clone())
    }
}

/// What keeps a type itself, apart from its parts, out of SPIR-V.
pub(super) fn oddity(shape: Shape) -> Option<Cause> {
    match shape {
        Shape::Int(1 | 8 | 16 | 32 | 64) | Shape::Vector(2..=4 | 8 | 16) => None,
        Shape::Int(bits) => Some(Cause::Width(bits)),
        Shape::Vector(lanes) => Some(Cause::Vector(lanes)),
        Shape::Fp128 => Some(Cause::Fp128),
        Shape::Metadata | Shape::Other => None,
    }
}

/// What SPIR-V lacks in each type seen so far.
#[derive(Default)]
pub(super) struct TypeCache(FxHashMap<usize, Vec<Cause>>);

impl TypeCache {
    pub(super) fn oddities(&mut self, ty: Type) -> &[Cause] {
        self.0.entry(ty.key()).or_insert_with(|| {
            let (mut seen, mut pending, mut found) = (FxHashSet::default(), vec![ty], Vec::new());
            while let Some(part) = pending.pop() {
                found.extend(oddity(part.shape()));
                pending.extend(part.parts().into_iter().filter(|part| seen.insert(part.key())));
            }
            found
        })
    }

    /// What SPIR-V lacks in the types that an instruction or a global has to do with.
    pub(super) fn of_value(&mut self, value: Value) -> Vec<Cause> {
        let mut found = Vec::new();
        types_of(value).for_each(|ty| found.extend_from_slice(self.oddities(ty)));
        found
    }
}

fn types_of(value: Value<'_>) -> impl Iterator<Item = Type<'_>> {
    let operands = value.opcode().map(|_| value.operands().map(Value::ty));
    [value.ty()].into_iter().chain(value.object_type()).chain(operands.into_iter().flatten())
}

/// Each call of an intrinsic without a rule, and in each function the first use of anything else
/// that SPIR-V lacks.
pub(crate) fn findings(ir: &Ir, rules: &RuleSet) -> Vec<Finding> {
    let calls = ir.all_functions().flat_map(|function| {
        function.instructions().filter_map(move |call| Some((function.key(), call.callee()?.key())))
    });
    let calls = CallGraph::new(calls);
    let kernels: Vec<Value> = ir.all_functions().filter(|it| it.is_kernel()).collect();
    let mut types = TypeCache::default();
    let (is_for_amd, mut findings) = (is_for_amd(ir), Vec::new());
    for function in ir.all_functions() {
        let mut found: Vec<(Cause, Option<Location>)> = Vec::new();
        for instruction in function.instructions() {
            let intrinsic = instruction
                .callee()
                .map(Value::name)
                .filter(|it| !is_for_amd && lacks_rule(it, rules));
            let is_dynamic = instruction.opcode() == Some(opcode::ALLOCA)
                && !instruction.operands().all(Value::is_constant_int);
            let cause =
                intrinsic.map(Cause::Intrinsic).or(is_dynamic.then_some(Cause::DynamicAlloca));
            let Some(cause) = cause.or_else(|| types.of_value(instruction).into_iter().max())
            else {
                continue;
            };
            let location = instruction.location();
            let is_each_reported = matches!(cause, Cause::Intrinsic(_) | Cause::DynamicAlloca);
            match found.iter_mut().rfind(|(known, _)| *known == cause) {
                Some((_, known)) if known.is_none() => *known = location,
                Some((_, known)) if !is_each_reported || *known == location => {}
                _ => found.push((cause, location)),
            }
        }
        if !found.is_empty() {
            let reaching = calls.reaching([function.key()]);
            let kernels: Vec<String> = kernels
                .iter()
                .filter(|it| reaching.contains(&it.key()))
                .map(|it| it.name())
                .collect();
            findings.extend(found.into_iter().map(|(cause, location)| Finding {
                cause,
                location,
                function: function.name(),
                kernels: kernels.clone(),
            }));
        }
    }
    findings
}

/// AMD's runtime turns SPIR-V back into LLVM IR, and wants that as it was.
pub(super) fn is_for_amd(ir: &Ir) -> bool {
    ir.triple().contains("-amd-")
}

fn lacks_rule(name: &str, rules: &RuleSet) -> bool {
    // These are the producers' own business. The stack ones come with a dynamic `alloca`.
    const ACCEPTED: [&str; 4] = ["llvm.dbg.", "llvm.spv.", "llvm.stacksave", "llvm.stackrestore"];
    name::is_intrinsic(name)
        && rules.get(name).is_none()
        && !ACCEPTED.iter().any(|it| name.starts_with(it))
}
