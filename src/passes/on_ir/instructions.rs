//! Marks plain instructions, on the types at which producers refuse them or get them wrong.
//!
//! Given their extension, producers can declare an integer of any width and pass it around. But
//! they cannot be trusted to compute with one, so they are left nothing to compute.

use rustc_hash::FxHashMap;

use super::context::IrContext;
use super::placeholder;
use super::survey::{Types, is_odd};
use crate::diagnostic::Result;
use crate::llvm::{Ir, Value, opcode};
use crate::marker::Facts;
use crate::passes::pass::{Pass, Stage, Work};
use crate::quirks::Quirks;
use crate::target::Target;

const CURED: Quirks = Quirks::ODD_WIDTHS.union(Quirks::BOOLEAN_ARITHMETIC).union(Quirks::FREEZE);

pub(crate) const PASS: Pass = Pass {
    name: "mark-instructions",
    stage: Stage::Mark,
    work: Work::OnIr { is_due: |cx| cx.meets(CURED), run },
};

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let (mut types, cured) = (Types::new(cx.target), cx.producer_has(CURED));
    for function in ir.functions().filter(|&it| cx.meets_in(it, CURED)) {
        mark_constants(ir, function, &cx.target);
        for instruction in function.instructions() {
            // One that is too wide to be replaced stays as it is, for the error.
            if let Some(name) = instruction.opcode().and_then(opcode::name)
                && types.quirks_of(instruction).intersects(cured)
                && Types::around(instruction).all(|ty| ty.width() <= Some(Target::WIDEST))
            {
                let metadata = Vec::from_iter(instruction.predicate().map(Into::into));
                let (facts, args) = (
                    Facts { metadata, ..Facts::default() },
                    Vec::from_iter(instruction.operands()),
                );
                placeholder::replace(ir, instruction, &format!("ir.{name}"), facts, &args);
            }
        }
    }
    Ok(())
}

/// Puts a call in the entry block for each constant that takes more than one word.
fn mark_constants(ir: &Ir, function: Value, target: &Target) {
    let Some(start) = function.instructions().find(|it| it.opcode() != Some(opcode::ALLOCA)) else {
        return;
    };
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
                    ir.call_before(
                        start,
                        placeholder::declare(ir, "ir.constant", &facts, ty, &[]),
                        &[],
                    )
                });
                ir.set_operand(user, index, call);
            }
        }
    }
}
