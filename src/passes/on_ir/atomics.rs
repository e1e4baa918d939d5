//! Marks the atomic instructions that a producer refuses or gets wrong, or that no runtime links.

use super::builtins;
use super::causes::Atomic;
use super::context::IrContext;
use super::placeholder;
use crate::diagnostic::Result;
use crate::llvm::{Ir, Shape, Value, opcode};
use crate::marker::Facts;
use crate::passes::pass::{Pass, Stage, Work};
use crate::quirks::Quirks;

const CURED: Quirks = Quirks::ATOMIC_ACCESSES
    .union(Quirks::ATOMIC_OPERATIONS)
    .union(Quirks::FLOAT_ATOMICS)
    .union(Quirks::NARROW_ATOMICS)
    .union(Quirks::POINTER_ATOMICS)
    .union(Quirks::PRIVATE_ATOMICS);

/// It comes before the passes that change types, which then meet only calls.
pub(crate) const PASS: Pass = Pass::prepare(
    "mark-atomics",
    |cx| cx.meets(CURED),
    |ir, cx| {
        mark_each(ir, cx, |atomic| {
            !cx.producer_has(atomic.quirks() - cx.lifted_by(extension(atomic))).is_empty()
        })
    },
);

/// Also those that are left to the producer at first.
pub(crate) const ALL: Pass = Pass {
    name: "mark-all-atomics",
    stage: Stage::Retry { loss: None },
    work: Work::OnIr {
        is_due: |cx| {
            (cx.survey.updates_atomically || cx.survey.all.contains(Quirks::ATOMIC_ACCESSES))
                && !cx.target.takes_intrinsics()
        },
        run: |ir, cx| mark_each(ir, cx, |_| true),
    },
};

/// The extension that has an instruction for it, by how its name ends.
fn extension(atomic: &Atomic) -> Option<&'static str> {
    match (atomic.instruction.atomic_operation(), atomic.ty.shape()) {
        (Some(operation), Shape::Float(bits)) => builtins::float_extension(&operation[1..], bits),
        (_, Shape::Int(16)) => Some("_16bit_atomics"),
        _ => None,
    }
}

fn mark_each(ir: &Ir, cx: &IrContext, picks: impl Fn(&Atomic) -> bool) -> Result<()> {
    let unfit = cx.unfit();
    let atomics = ir.functions().flat_map(Value::instructions).filter_map(Atomic::of);
    let picked = Vec::from_iter(atomics.filter(|it| !unfit.as_value(it.ty) && picks(it)));
    picked.iter().for_each(|atomic| mark(ir, atomic));
    Ok(())
}

fn mark(ir: &Ir, &Atomic { instruction, ty, .. }: &Atomic) {
    let words = instruction.atomic_operation().into_iter().chain(instruction.orderings());
    let scope = instruction.sync_scope().map(|name| format!("syncscope.{name}"));
    let facts =
        Facts { metadata: words.map(Into::into).chain(scope).collect(), ..Facts::default() };
    let args = &instruction.arguments();
    let name = match instruction.opcode() {
        Some(opcode::LOAD) => "ir.load.atomic",
        Some(opcode::STORE) => "ir.store.atomic",
        Some(opcode::ATOMIC_RMW) => "ir.atomicrmw",
        _ => {
            let at = ir.before(instruction);
            let old = placeholder::call(&at, instruction, "ir.cmpxchg", facts, ty, args);
            let members = [old, at.equals(old, args[1])];
            return ir.replace(instruction, at.pack(instruction.ty(), &members));
        }
    };
    placeholder::replace(ir, instruction, name, facts, args);
}
