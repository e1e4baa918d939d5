//! Marks ordinary instructions that producers refuse or mistranslate for some types.
//!
//! This covers `freeze`, arithmetic on `i1`, and odd widths. Odd widths remain at this point only
//! if the user enabled their extension: producers can then declare and copy them, but do not
//! reliably compute with them. `rules/instructions.rs` lowers the calls.
//!
//! ```text
//! %s = add i1 %a, %b   =>   %s = call i1 @<ir.add>(i1 %a, i1 %b)
//! ```

use rustc_hash::FxHashMap;

use super::context::IrContext;
use super::detect;
use super::pass::{Pass, Role};
use super::placeholder;
use super::quirks::Quirks;
use super::types::{Types, is_odd};
use crate::diagnostic::Result;
use crate::llvm::{Ir, Value, opcode};
use crate::marker::Facts;
use crate::target::Target;

const CURED: Quirks = Quirks::ODD_WIDTHS.union(Quirks::BOOLEAN_ARITHMETIC).union(Quirks::FREEZE);

pub(crate) const PASS: Pass = Pass {
    name: "mark-instructions",
    role: Role::Mark,
    is_due: |cx| cx.is_affected_by(CURED),
    run,
};

/// A retry for instructions that are mistranslated only in some contexts. The result is then always
/// invalid, so the failure cannot go unnoticed.
pub(crate) const FRAGILE: Pass = Pass {
    name: "mark-fragile-instructions",
    role: Role::Retry { loss: None },
    is_due: |cx| {
        let quirks = Quirks::MEMBER_INDICES | Quirks::NARROWED_EXTENSION;
        !cx.target.takes_intrinsics() && !cx.producer_has(quirks).is_empty()
    },
    run: mark_fragile,
};

pub(crate) const LEADING_POINTERS: Pass = Pass {
    name: "hide-variable-address",
    role: Role::Mark,
    is_due: |cx| cx.is_affected_by(Quirks::LEADING_POINTERS),
    run: hide_variable_addresses,
};

fn hide_variable_addresses(ir: &Ir, cx: &IrContext) -> Result<()> {
    let code = cx
        .affected_functions(ir, Quirks::LEADING_POINTERS)
        .into_iter()
        .flat_map(Value::instructions);
    for load in code.filter(|&it| detect::loads_leading_pointer(it)) {
        let variable = load.operand(0);
        let hidden = placeholder::call(
            &ir.before(load),
            load,
            "ir.freeze",
            Facts::default(),
            variable.ty(),
            &[variable],
        );
        ir.set_operand(load, 0, hidden);
    }
    Ok(())
}

fn mark_fragile(ir: &Ir, _: &IrContext) -> Result<()> {
    for instruction in Vec::from_iter(ir.functions().flat_map(Value::instructions)) {
        let name = match instruction.opcode() {
            Some(opcode::EXTRACT_VALUE) => "ir.extractvalue",
            Some(opcode::INSERT_VALUE) => "ir.insertvalue",
            Some(opcode::TRUNC) => "ir.trunc",
            _ => continue,
        };
        let path = instruction.indices().into_iter().map(|index| ir.int(32).number(index));
        let args = Vec::from_iter(instruction.operands().chain(path));
        placeholder::replace(ir, instruction, name, Facts::default(), &args);
    }
    Ok(())
}

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let (types, cured) = (Types::new(&cx.target), cx.producer_has(CURED));
    for function in cx.affected_functions(ir, CURED) {
        mark_constants(ir, function, &cx.target);
        for instruction in function.instructions() {
            extend_boolean_indices(ir, instruction);
            let by_type: Quirks = Types::around(instruction).map(|ty| types.quirks(ty)).collect();
            if (by_type | detect::of_instruction(instruction, &types)).intersects(cured)
                && let Some((name, facts)) = marking_of(instruction)
            {
                placeholder::replace(ir, instruction, &name, facts, &instruction.arguments());
            }
        }
    }
    Ok(())
}

fn extend_boolean_indices(ir: &Ir, instruction: Value) {
    let extension =
        if instruction.has_opcode(opcode::GET_ELEMENT_PTR) { opcode::SEXT } else { opcode::ZEXT };
    for number in detect::boolean_indices(instruction) {
        let index = ir.before(instruction).cast(extension, instruction.operand(number), ir.int(32));
        ir.set_operand(instruction, number, index);
    }
}

/// The name and the facts of the marker for an integer instruction. `None` if a type is too wide to
/// lower; the instruction then stays and is reported.
pub(super) fn marking_of(instruction: Value) -> Option<(String, Facts)> {
    let name = opcode::name(instruction.opcode()?)?;
    let metadata = Vec::from_iter(instruction.predicate().map(Into::into));
    Types::around(instruction)
        .all(|ty| ty.width() <= Some(Target::WIDEST))
        .then(|| (format!("ir.{name}"), Facts { metadata, ..Facts::default() }))
}

/// Replaces each odd-width constant of more than 32 bits with a call in the entry block.
fn mark_constants(ir: &Ir, function: Value, target: &Target) {
    let start = ir.at_start(function);
    let takes_any_value =
        |it: &Value| !matches!(it.opcode(), Some(opcode::ALLOCA | opcode::SWITCH));
    let mut calls = FxHashMap::default();
    for user in function.instructions().filter(takes_any_value) {
        for (index, operand) in user.operands().enumerate() {
            let ty = operand.ty();
            if is_odd(target, ty)
                && ty.width().is_some_and(|bits| (33..=Target::WIDEST).contains(&bits))
                && let Some(number) = operand.decimal()
            {
                let call = *calls.entry(operand.key()).or_insert_with(|| {
                    let facts = Facts { metadata: vec![number], ..Facts::default() };
                    start.call(placeholder::declare(ir, "ir.constant", &facts, ty, &[]), &[])
                });
                ir.set_operand(user, index, call);
            }
        }
    }
}
