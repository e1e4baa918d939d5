//! Rules for LLVM's atomic instructions. The operation, orderings and scope arrive as metadata
//! strings.

use spirv::{MemorySemantics, Op, Scope};

use super::float::{maximum, maximum_number, minimum, minimum_number};
use super::{Binary, Call, InShaders, Lowering, Outcome, Rule, rule};
use crate::builder::{Builder, Order, Update, Value};

const ON_INTEGERS: [(&str, Option<Op>, Binary); 14] = [
    ("add", Some(Op::AtomicIAdd), |b, old, x| b.add(old, x)),
    ("sub", Some(Op::AtomicISub), |b, old, x| b.sub(old, x)),
    ("and", Some(Op::AtomicAnd), |b, old, x| b.and(old, x)),
    ("or", Some(Op::AtomicOr), |b, old, x| b.or(old, x)),
    ("xor", Some(Op::AtomicXor), |b, old, x| b.xor(old, x)),
    ("max", Some(Op::AtomicSMax), |b, old, x| b.smax(old, x)),
    ("min", Some(Op::AtomicSMin), |b, old, x| b.smin(old, x)),
    ("umax", Some(Op::AtomicUMax), |b, old, x| b.umax(old, x)),
    ("umin", Some(Op::AtomicUMin), |b, old, x| b.umin(old, x)),
    ("nand", None, |b, old, x| b.not(b.and(old, x))),
    ("uinc_wrap", None, |b, old, x| b.select(b.ult(old, x), b.add(old, 1), 0)),
    ("udec_wrap", None, |b, old, x| b.umin(b.sub(old, 1), x)),
    ("usub_cond", None, |b, old, x| b.select(b.ult(old, x), old, b.sub(old, x))),
    ("usub_sat", None, |b, old, x| b.sub(old, b.umin(old, x))),
];

const ON_FLOATS: [(&str, Option<Op>, Binary); 8] = [
    ("fadd", Some(Op::AtomicFAddEXT), |b, old, x| b.fadd(old, x)),
    ("fsub", Some(Op::AtomicFAddEXT), |b, old, x| b.fsub(old, x)),
    ("fmax", Some(Op::AtomicFMaxEXT), maximum_number),
    ("fmin", Some(Op::AtomicFMinEXT), minimum_number),
    ("fmaximum", None, maximum),
    ("fminimum", None, minimum),
    ("fmaximumnum", None, maximum_number),
    ("fminimumnum", None, minimum_number),
];

pub(super) const BECOMES: &str =
    "the atomic instruction, or a loop of compare-exchanges on the word";

pub(super) fn rules() -> Vec<Rule> {
    let rows = [
        rule("ir.atomicrmw", "T (ptr, T)", |b, call| {
            let operation = call.metadata("").unwrap_or_default();
            modify(b, operation, call.take(), order(call, 1)?)
        }),
        rule("ir.cmpxchg", "T (ptr, T, T)", |b, call| {
            let [pointer, expected, new] = call.take();
            let update = Update::CompareExchange { expected, new, failure: order(call, 1)? };
            Ok(Lowering::Value(b.atomic(pointer, call.result_type, order(call, 0)?, update)))
        }),
        rule("ir.load.atomic", "T (ptr)", |b, call| {
            Ok(Lowering::Value(b.atomic(
                call.args[0],
                call.result_type,
                order(call, 0)?,
                Update::Load,
            )))
        }),
        rule("ir.store.atomic", "void (T, ptr)", |b, call| {
            let [new, pointer] = call.take();
            b.atomic(pointer, new.ty, order(call, 0)?, Update::Store(new));
            Ok(Lowering::Erase)
        }),
    ];
    let fence = rule("ir.fence", "void ()", |b, call| {
        b.memory_barrier(order(call, 0)?);
        Ok(Lowering::Erase)
    })
    .doc("`OpMemoryBarrier` for local and global memory", "LangRef: orders all memory");
    let rows = rows.map(|row| {
        row.in_shaders(InShaders::ByTypes).doc(BECOMES, "LangRef: the instruction of that name")
    });
    rows.into_iter().chain([fence]).collect()
}

/// Applies an operation of `atomicrmw`, and gives the old value.
pub(super) fn modify(
    b: &Builder,
    operation: &str,
    [pointer, x]: [Value; 2],
    order: Order,
) -> Outcome {
    if operation == "xchg" {
        return Ok(Lowering::Value(b.atomic(pointer, x.ty, order, Update::Exchange(x))));
    }
    let known = if x.ty.is_float() { &ON_FLOATS[..] } else { &ON_INTEGERS };
    let (_, native, apply) = known
        .iter()
        .find(|(name, ..)| *name == operation && x.ty.bits() > 0)
        .ok_or_else(|| format!("has no operation `{operation}` on {}", x.ty))?;
    let native = native.filter(|&op| !x.ty.is_float() || b.float_atomic(op, x.ty).is_some());
    let operand = || if operation == "fsub" { b.op(Op::FNegate, x.ty, &[x]) } else { x };
    let native = native.map(|op| (op, operand()));
    let update = Update::Modify { compute: &|old| apply(b, old, x), native };
    Ok(Lowering::Value(b.atomic(pointer, x.ty, order, update)))
}

/// The ordering in the metadata string of this index, with the call's scope.
fn order(call: &Call, index: usize) -> Result<Order, String> {
    let ordering = match call.callee.facts.metadata.get(index).map(String::as_str) {
        Some("unordered" | "monotonic") => MemorySemantics::RELAXED,
        Some("acquire") => MemorySemantics::ACQUIRE,
        Some("release") => MemorySemantics::RELEASE,
        Some("acq_rel") => MemorySemantics::ACQUIRE_RELEASE,
        Some("seq_cst") => MemorySemantics::SEQUENTIALLY_CONSISTENT,
        _ => {
            return Err(format!(
                "needs an ordering such as `acquire` as metadata string {}",
                index + 1
            ));
        }
    };
    // The widest scope is a safe substitute for any other.
    let scope = match call.metadata("syncscope.") {
        Some("singlethread" | "work_item") => Scope::Invocation,
        Some("subgroup" | "sub_group") => Scope::Subgroup,
        Some("workgroup") => Scope::Workgroup,
        Some("device") => Scope::Device,
        _ => Scope::CrossDevice,
    };
    Ok(Order { scope, ordering })
}
