//! Marks calls of intrinsics, C functions and OpenCL C built-ins that producers get wrong.
//!
//! Renaming the callee is not enough, because `immarg` and metadata operands are legal only on
//! intrinsics. So each call is rebuilt, and its metadata operands and alignments are encoded in the
//! placeholder's name.
//!
//! ```text
//! call i32 @llvm.fshl.i32(%a, %b, %n)   =>   call i32 @<llvm.fshl.i32>(%a, %b, %n)
//! ```

use rustc_hash::FxHashSet;

use super::context::IrContext;
use super::pass::{Pass, Role};
use super::quirks::Quirks;
use super::survey::Declaration;
use super::{builtins, data_layout, placeholder};
use crate::diagnostic::Result;
use crate::llvm::{Ir, Shape, Value, opcode};
use crate::marker::Facts;
use crate::names::symbol;
use crate::rules::{Marking, built_in};
use crate::target::Workarounds;

/// The calls that some producer is known to reject or get wrong.
pub(crate) const NEEDED: Pass = Pass {
    name: "mark-calls",
    role: Role::Mark,
    is_due: |cx| cx.survey.declarations.iter().any(|it| is_needed(it, cx)),
    run: |ir, cx| mark_each(ir, cx, is_needed),
};

/// A retry that also marks every other call that has a rule.
pub(crate) const ALL: Pass = Pass {
    name: "mark-all-calls",
    role: Role::Retry { loss: None },
    is_due: |cx| cx.survey.declarations.iter().any(|it| is_left_to_producer(it, cx)),
    run: |ir, cx| mark_each(ir, cx, is_left_to_producer),
};

/// A placeholder cannot carry a shader's long vector, which only the backend's own operations split.
fn is_needed(declaration: &Declaration, cx: &IrContext) -> bool {
    is_unreliable(declaration, cx) && !has_long_shader_vector(declaration, cx)
}

pub(super) fn has_long_shader_vector(declaration: &Declaration, cx: &IrContext) -> bool {
    cx.target.is_shader() && declaration.quirks.contains(Quirks::ODD_VECTORS)
}

/// Whether the calls of a function should not be left to the producer.
pub(super) fn is_unreliable(declaration: &Declaration, cx: &IrContext) -> bool {
    let Declaration { name, quirks, is_on_halves, .. } = declaration;
    let rules = &cx.options.rules;
    match symbol::is_intrinsic(name) {
        is_intrinsic if cx.target.takes_intrinsics() => is_intrinsic && rules.own(name).is_some(),
        // The backend takes some C functions for OpenCL's, even where their arguments differ.
        false => built_in(name).is_some_and(|rule| {
            let quirks = *quirks - cx.lifted_by(builtins::extension(name));
            rule.marking == Marking::Always || cx.producer_has(quirks) != Quirks::empty()
        }),
        true => rules.get(name).is_some_and(|rule| {
            if rule.has_enabled_extension(&cx.target) {
                return quirks.intersects(cx.type_quirks());
            }
            rule.marking_for(&cx.target) == Marking::Always
                || (*is_on_halves && cx.target.needs(Workarounds::HALF_MATH_IN_FLOATS))
                || cx.producer_has(*quirks) != Quirks::empty()
        }),
    }
}

fn is_left_to_producer(declaration: &Declaration, cx: &IrContext) -> bool {
    let name = &declaration.name;
    !cx.target.takes_intrinsics()
        && if symbol::is_intrinsic(name) { cx.options.rules.get(name) } else { built_in(name) }
            .is_some()
        && !is_needed(declaration, cx)
}

fn mark_each(ir: &Ir, cx: &IrContext, picks: fn(&Declaration, &IrContext) -> bool) -> Result<()> {
    let picked = cx.survey.declarations.iter().filter(|it| picks(it, cx));
    mark(ir, cx, &picked.map(|it| it.name.as_str()).collect());
    Ok(())
}

/// Marks the calls of the declarations that have these names.
fn mark(ir: &Ir, cx: &IrContext, names: &FxHashSet<&str>) {
    let is_named =
        |function: &Value| !function.has_body() && names.contains(function.name().as_str());
    let declarations: Vec<Value> = ir.functions().filter(is_named).collect();
    let keys: FxHashSet<Value> = declarations.iter().copied().collect();
    let mut layouts = Some(|| data_layout::stated_layouts(ir));
    for call in
        ir.functions().flat_map(Value::instructions).filter(|it| it.has_opcode(opcode::CALL))
    {
        if let Some(callee) = call.callee().filter(|it| keys.contains(it)) {
            let (mut facts, args) = facts_of(call);
            if cx.target.is_shader() && is_copy_or_fill(&callee.name()) {
                // Layouts apply to the whole module, so only the first marker carries them.
                facts.layouts = layouts.take().map(|find| find()).unwrap_or_default();
            }
            placeholder::replace(ir, call, &callee.name(), facts, &args);
        }
    }
    declarations.into_iter().for_each(|declaration| ir.erase_unused(declaration));
}

fn is_copy_or_fill(name: &str) -> bool {
    ["mem", "bzero", "bcopy"].iter().any(|it| name.trim_start_matches("llvm.").starts_with(it))
}

/// Separates a call's metadata operands and alignments from its value arguments.
pub(super) fn facts_of(call: Value<'_>) -> (Facts, Vec<Value<'_>>) {
    let (mut facts, mut args) =
        (call.callee().map(|it| placeholder::read(it).1).unwrap_or_default(), Vec::new());
    for (index, operand) in call.arguments().into_iter().enumerate() {
        if operand.ty().shape() == Shape::Metadata {
            facts.metadata.extend(operand.metadata_string());
            continue;
        }
        let align = call.alignment_of(index).filter(|&align| align > 1);
        facts.alignments.extend(align.map(|align| (args.len(), align)));
        args.push(operand);
    }
    (facts, args)
}
