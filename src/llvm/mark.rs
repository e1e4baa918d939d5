//! Swaps calls of intrinsics for calls of plain external functions, which every producer accepts.
//!
//! Renaming the intrinsic would not do: `immarg` and metadata operands are legal only on
//! intrinsics. So each call is rebuilt, and what is no value moves into the name.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::api::{Ir, Shape, Type, Value};
use super::survey::{TypeCache, is_for_amd};
use super::{bitcode, instructions};
use crate::marker::{Facts, PLACEHOLDER_PREFIX, name};
use crate::rules::{Marking, RuleSet, built_in};

/// How much to take away from the producer.
#[derive(Clone, Copy)]
pub(crate) enum Extent<'a> {
    /// The calls that some producer is known to reject or get wrong.
    Calls,
    /// Those, and the instructions on types that SPIR-V lacks.
    Needed,
    /// Each intrinsic that has a rule, and these besides.
    Everything(&'a [&'a str]),
}

/// What marking did.
pub(crate) struct Marked {
    pub(crate) is_changed: bool,
    /// The integer widths that the producer must carry although SPIR-V lacks them.
    pub(crate) odd_widths: BTreeSet<u32>,
}

pub(crate) fn mark(ir: &Ir, rules: &RuleSet, extent: Extent) -> Marked {
    let is_for_amd = is_for_amd(ir);
    let is_changed = !is_for_amd && answer_object_sizes(ir, rules);
    let mut marked = Marked { is_changed, odd_widths: BTreeSet::new() };
    if !is_for_amd && !matches!(extent, Extent::Calls) {
        instructions::prepare(ir, matches!(extent, Extent::Everything(_)), &mut marked);
    }
    marked.is_changed |= mark_calls(ir, rules, extent, is_for_amd);
    marked
}

/// How much of some bitcode the translator needs marked, from its declarations and types alone.
/// `None` if nothing. It passes arithmetic on booleans on as it is, so that needs no look.
pub(crate) fn extent_for_translator(bytes: &[u8], rules: &RuleSet) -> Option<Extent<'static>> {
    match bitcode::outline(bytes).filter(|outline| outline.oddities.is_empty()) {
        Some(outline) => {
            outline.declarations.iter().any(|name| is_needed(name, rules)).then_some(Extent::Calls)
        }
        None => Some(Extent::Needed),
    }
}

/// Whether calls of a declaration are marked at any type.
fn is_needed(name: &str, rules: &RuleSet) -> bool {
    if !name::is_intrinsic(name) {
        // The backend takes some C functions for OpenCL's, even where their arguments differ.
        return built_in(name).is_some();
    }
    // Producers trip on booleans, and runtimes lack the library for halves.
    let is_small = name.ends_with("i1") || (name.ends_with("f16") && !name.ends_with("bf16"));
    rules.get(name).is_some_and(|rule| rule.marking == Marking::Always || is_small)
}

fn mark_calls(ir: &Ir, rules: &RuleSet, extent: Extent, is_for_amd: bool) -> bool {
    let mut types = TypeCache::default();
    let mut is_wanted = |function: Value| {
        let name = function.name();
        let has_odd_type = |ty| !types.oddities(ty).is_empty();
        let is_intrinsic_with_rule = name::is_intrinsic(&name) && rules.get(&name).is_some();
        match extent {
            Extent::Everything(besides) if besides.contains(&name.as_str()) => true,
            _ if is_for_amd => name::is_intrinsic(&name) && rules.own(&name).is_some(),
            _ if function.has_body() => false,
            Extent::Everything(_) if is_intrinsic_with_rule => true,
            _ => {
                is_needed(&name, rules)
                    || (is_intrinsic_with_rule && function.object_type().is_some_and(has_odd_type))
            }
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
    }
    !wanted.is_empty()
}

/// The bitcode of the module, with no debug information but its lines.
pub(crate) fn with_only_line_tables(ir: &Ir) -> Vec<u8> {
    ir.run_passes(&[c"strip-nonlinetable-debuginfo"], |_| true);
    ir.to_bitcode()
}

/// Lets LLVM answer `llvm.objectsize`, while it still knows the objects.
fn answer_object_sizes(ir: &Ir, rules: &RuleSet) -> bool {
    let mut intrinsics = ir.all_functions().filter(|it| it.is_used()).map(Value::name);
    let asks = intrinsics.any(|name| name.starts_with("llvm.objectsize."));
    if !asks || ["llvm.objectsize", "llvm.is.constant"].iter().any(|it| rules.own(it).is_some()) {
        return false;
    }
    ir.run_passes(&[c"lower-constant-intrinsics"], |_| true);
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
    let placeholder =
        placeholder(ir, name, &Facts { location: old.location(), ..facts }, old.ty(), args);
    ir.replace(old, ir.call_before(old, placeholder, args));
    placeholder
}

pub(super) fn placeholder<'ir>(
    ir: &'ir Ir,
    name: &str,
    facts: &Facts,
    result: Type,
    args: &[Value],
) -> Value<'ir> {
    let symbol = format!("{PLACEHOLDER_PREFIX}{}", facts.join(name));
    // One name may be called with many types. Readers skip the unknown fact.
    let overloads = (2..).map(|number: u64| format!("{symbol};overload={number}"));
    let mut symbols = std::iter::once(symbol.clone()).chain(overloads);
    let found = symbols.find_map(|symbol| ir.declare(&symbol, result, args));
    found.expect("a module has fewer functions than there are numbers")
}
