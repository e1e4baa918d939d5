//! Marks the fences and atomic instructions that a producer refuses or mistranslates, or that no
//! runtime implements.
//!
//! The operation, orderings and scope go into the placeholder's name, and `rules/atomics.rs` lowers
//! the call. An instruction that an enabled extension translates stays, between marked fences.
//!
//! ```text
//! atomicrmw nand ptr %p, i32 %v seq_cst   =>   call @<ir.atomicrmw nand seq_cst>(%p, %v)
//! ```

use super::builtins;
use super::context::IrContext;
use super::detect::Atomic;
use super::pass::{Pass, Role};
use super::placeholder;
use super::quirks::Quirks;
use crate::diagnostic::Result;
use crate::llvm::{Cursor, Ir, Shape, Value, opcode};
use crate::marker::Facts;

const CURED: Quirks = Quirks::ATOMIC_ACCESSES
    .union(Quirks::ATOMIC_OPERATIONS)
    .union(Quirks::FLOAT_ATOMICS)
    .union(Quirks::NARROW_ATOMICS)
    .union(Quirks::ORDERINGS)
    .union(Quirks::POINTER_ATOMICS)
    .union(Quirks::PRIVATE_ATOMICS);

/// Runs before type legalization, which then needs to handle only calls.
pub(crate) const PASS: Pass = Pass::prepare("mark-atomics", |cx| cx.is_affected_by(CURED), run);

/// A retry that marks every atomic instruction.
pub(crate) const ALL: Pass = Pass {
    name: "mark-all-atomics",
    role: Role::Retry { loss: None },
    is_due: |cx| {
        (cx.survey.updates_atomically || cx.survey.all.contains(Quirks::ATOMIC_ACCESSES))
            && !cx.target.takes_intrinsics()
    },
    run: |ir, cx| {
        atomics(ir, cx).iter().for_each(|atomic| mark(ir, atomic));
        Ok(())
    },
};

/// The suffix of the name of the extension that translates this instruction.
fn extension(atomic: &Atomic) -> Option<&'static str> {
    match (atomic.instruction.atomic_operation(), atomic.ty.shape()) {
        (Some(operation), Shape::Float(bits)) => builtins::float_extension(&operation[1..], bits),
        (Some("fadd" | "fsub" | "fmin" | "fmax"), Shape::ForeignFloat(_)) => Some("_bfloat16"),
        (Some("fadd" | "fsub" | "fmin" | "fmax" | "xchg"), Shape::Vector(2 | 4))
            if atomic.ty.lane().shape() == Shape::Float(16) =>
        {
            Some("_shader_atomic_fp16_vector")
        }
        (_, Shape::Int(16)) if !atomic.quirks().contains(Quirks::ATOMIC_OPERATIONS) => {
            Some("_16bit_atomics")
        }
        _ => None,
    }
}

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    for atomic in atomics(ir, cx) {
        let lifted = cx.lifted_by(extension(&atomic));
        match cx.producer_has(atomic.quirks() - lifted) {
            Quirks::ORDERINGS if atomic.quirks().intersects(lifted) => {
                add_fences(ir, atomic.instruction)
            }
            quirks if !quirks.is_empty() => mark(ir, &atomic),
            _ => {}
        }
    }
    let code =
        cx.affected_functions(ir, Quirks::ORDERINGS).into_iter().flat_map(Value::instructions);
    for fence in Vec::from_iter(code.filter(|it| it.has_opcode(opcode::FENCE))) {
        write_fence(&ir.before(fence), fence, facts(fence.orderings(), fence.sync_scope()));
        ir.erase(fence);
    }
    Ok(())
}

/// The atomic instructions whose types a marker can carry.
fn atomics<'ir>(ir: &'ir Ir, cx: &IrContext) -> Vec<Atomic<'ir>> {
    let illegal = cx.illegal();
    let atomics = ir.functions().flat_map(Value::instructions).filter_map(Atomic::of);
    atomics.filter(|it| !illegal.as_value(it.ty)).collect()
}

/// The marker's metadata for an atomic instruction: its keywords in LLVM's syntax, then its scope.
pub(super) fn facts<'a>(
    keywords: impl IntoIterator<Item = &'a str>,
    scope: Option<String>,
) -> Facts {
    let scope = scope.map(|name| format!("syncscope.{name}"));
    Facts {
        metadata: keywords.into_iter().map(Into::into).chain(scope).collect(),
        ..Facts::default()
    }
}

/// Writes a marked fence for the instruction `origin`.
pub(super) fn write_fence(at: &Cursor, origin: Value, facts: Facts) {
    placeholder::call(at, origin, "ir.fence", facts, at.ir.void(), &[]);
}

/// Orders all memory around an atomic instruction that the producer is to translate.
fn add_fences(ir: &Ir, atomic: Value) {
    let (orderings, scope) = (atomic.orderings(), atomic.sync_scope());
    for (side, next) in [("release", Some(atomic)), ("acquire", atomic.next())] {
        let ordering = match orderings.contains(&"seq_cst") {
            true => Some("seq_cst"),
            false => orderings.iter().any(|&it| it == side || it == "acq_rel").then_some(side),
        };
        if let Some((ordering, next)) = ordering.zip(next) {
            write_fence(&ir.before(next), atomic, facts([ordering], scope.clone()));
        }
    }
}

fn mark(ir: &Ir, &Atomic { instruction, ty, .. }: &Atomic) {
    let keywords = instruction.atomic_operation().into_iter().chain(instruction.orderings());
    let facts = facts(keywords, instruction.sync_scope());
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
