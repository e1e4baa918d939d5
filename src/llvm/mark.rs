//! Swaps calls of intrinsics for calls of plain external functions, which every producer accepts.
//!
//! Renaming the intrinsic would not do: `immarg` and metadata operands are legal only on
//! intrinsics. So each call is rebuilt, and what is no value moves into the name.

use rustc_hash::FxHashSet;

use super::api::{Ir, Shape, Value};
use super::survey::TypeCache;
use crate::marker::{Facts, PLACEHOLDER_PREFIX, name};
use crate::rules::{Marking, RuleSet};

/// How much to take away from the producer.
#[derive(Clone, Copy)]
pub(crate) enum Extent<'a> {
    /// What some producer is known to reject or get wrong.
    Needed,
    /// Each intrinsic that has a rule, and these besides.
    Everything(&'a [&'a str]),
}

/// Returns whether the module changed.
pub(crate) fn mark(ir: &Ir, rules: &RuleSet, extent: Extent) -> bool {
    // AMD's runtime turns SPIR-V back into LLVM IR, and wants its intrinsics as they were.
    let is_for_amd = ir.triple().contains("-amd-");
    let mut changed = !is_for_amd && answer_object_sizes(ir, rules);
    let mut types = TypeCache::default();
    let mut is_wanted = |function: Value| {
        let name = function.name();
        let rule = match name::is_intrinsic(&name) {
            true if is_for_amd => rules.own(&name),
            true => rules.get(&name),
            false => None,
        };
        match (rule, extent) {
            (Some(rule), Extent::Needed) => {
                let is_unusual = |ty| types.oddity(ty).is_some() || name.ends_with("i1");
                rule.marking == Marking::Always || function.object_type().is_some_and(is_unusual)
            }
            (None, Extent::Everything(besides)) => besides.contains(&name.as_str()),
            (rule, _) => rule.is_some(),
        }
    };
    let intrinsics: Vec<Value> = ir.all_functions().filter(|&it| is_wanted(it)).collect();
    let wanted: FxHashSet<usize> = intrinsics.iter().map(|it| it.key()).collect();
    if !wanted.is_empty() {
        let all = ir.all_functions().flat_map(Value::instructions);
        let calls = all.filter_map(|call| {
            Some((call, call.callee().filter(|it| wanted.contains(&it.key()))?))
        });
        for (call, intrinsic) in calls.collect::<Vec<_>>() {
            replace_call(ir, call, intrinsic);
        }
        intrinsics.into_iter().for_each(|intrinsic| ir.erase_unused(intrinsic));
        changed = true;
    }
    changed
}

/// Lets LLVM answer `llvm.objectsize`, while it still knows the objects.
fn answer_object_sizes(ir: &Ir, rules: &RuleSet) -> bool {
    let mut intrinsics = ir.all_functions().filter(|it| it.is_used()).map(Value::name);
    let asks = intrinsics.any(|name| name.starts_with("llvm.objectsize."));
    if !asks || ["llvm.objectsize", "llvm.is.constant"].iter().any(|it| rules.own(it).is_some()) {
        return false;
    }
    // The pass skips `optnone` functions without a word. It adds and removes no definitions.
    let skipped: Vec<Value> = ir.all_functions().filter(|it| it.has_attribute("optnone")).collect();
    skipped.iter().for_each(|function| function.set_attribute("optnone", false));
    ir.run_passes(c"function(lower-constant-intrinsics)");
    skipped.iter().for_each(|function| function.set_attribute("optnone", true));
    true
}

fn replace_call(ir: &Ir, call: Value, intrinsic: Value) {
    let (mut facts, mut args) = (Facts::default(), Vec::new());
    for (index, operand) in call.operands().enumerate() {
        if operand.ty().shape() == Shape::Metadata {
            facts.metadata.extend(operand.metadata_string());
            continue;
        }
        let align = call.argument_alignment(index).and_then(|align| u32::try_from(align).ok());
        facts.alignments.extend(align.filter(|&align| align > 1).map(|align| (args.len(), align)));
        args.push(operand);
    }
    let placeholder = replace(ir, call, &intrinsic.name(), facts, &args);
    if intrinsic.has_attribute("nounwind") {
        placeholder.set_attribute("nounwind", true);
    }
}

/// Puts a call of a placeholder in the place of `old`, and returns the placeholder.
pub(super) fn replace<'ir>(
    ir: &'ir Ir,
    old: Value,
    name: &str,
    facts: Facts,
    args: &[Value],
) -> Value<'ir> {
    let symbol =
        format!("{PLACEHOLDER_PREFIX}{}", Facts { location: old.location(), ..facts }.join(name));
    // A variadic intrinsic has one name for many types. Readers skip the unknown fact.
    let overloads = (2..).map(|number: u64| format!("{symbol};overload={number}"));
    let mut symbols = std::iter::once(symbol.clone()).chain(overloads);
    let placeholder = symbols.find_map(|symbol| ir.declare(&symbol, old.ty(), args));
    let placeholder = placeholder.expect("a module has fewer functions than there are numbers");
    ir.replace_with_call(old, placeholder, args);
    placeholder
}
