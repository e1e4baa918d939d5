//! Integer intrinsics, at any width.
//!
//! They use no extended-arithmetic opcode, which the runtimes cannot link, and no `OpBitReverse`,
//! which needs a graphics capability.

use spirv::{Op, OpenclStd100Op as Cl};

use super::{Binary, Call, Effects, Lowering, Marking, Outcome, Rule, binary, computed, rule};
use crate::builder::{Builder, Value};

/// An operation that gives its wrapped result, and whether that differs from the true one.
type Checked = fn(&Builder, Value, Value) -> [Value; 2];

pub(super) fn rules() -> Vec<Rule> {
    const DEFINED: &str = "LangRef: computes what the intrinsic is defined as";
    const PAIR: &str = "I (I, I)";
    let overflow = |name: &str, checked: Checked, becomes: &str| {
        let lower = move |b: &Builder, call: &Call| {
            b.compose(call.result_type, checked(b, call.args[0], call.args[1]))
        };
        computed(&format!("llvm.{name}.with.overflow"), "{I, mask} (I, I)", lower)
            .doc(becomes, DEFINED)
    };
    let saturating = |name: &str, operation: Binary| {
        binary(&format!("llvm.{name}.sat"), PAIR, operation)
            .doc("the wrapped result, or the limit on overflow", DEFINED)
    };
    let extreme = |name: &str, operation: Binary| {
        binary(name, PAIR, operation).native().doc("a comparison and a select", DEFINED)
    };
    let counting = |name: &str, op: Cl| {
        computed(name, "I (I, const i1)", move |b, call| {
            b.opencl(op, call.result_type, &call.args[..1])
        })
        .native()
        .doc(format!("OpenCL.std `{op:?}`"), "OpenCL.std: gives the width for 0")
    };
    vec![
        overflow("uadd", uadd, "an addition and a comparison"),
        overflow("sadd", sadd, "an addition and a test of the signs"),
        overflow("usub", usub, "a subtraction and a comparison"),
        overflow("ssub", ssub, "a subtraction and a test of the signs"),
        overflow("umul", umul, "a multiplication and `u_mul_hi`"),
        overflow("smul", smul, "a multiplication and `s_mul_hi`"),
        saturating("uadd", |b, x, y| clamp_to(b, uadd(b, x, y), b.int(x.ty, u128::MAX))),
        saturating("usub", |b, x, y| clamp_to(b, usub(b, x, y), b.null(x.ty))),
        saturating("ushl", |b, x, y| clamp_to(b, ushl(b, x, y), b.int(x.ty, u128::MAX))),
        saturating("sadd", |b, x, y| clamp_to(b, sadd(b, x, y), limit_beyond(b, x))),
        saturating("ssub", |b, x, y| clamp_to(b, ssub(b, x, y), limit_beyond(b, x))),
        saturating("sshl", |b, x, y| clamp_to(b, sshl(b, x, y), limit_beyond(b, x))),
        computed("llvm.bitreverse", "I (I)", |b, call| reverse(b, call.args[0], 1))
            .native_with("_bit_instructions")
            .marked_in_shaders(Marking::Native)
            .doc("swaps of ever wider groups of bits", DEFINED),
        rule("llvm.bswap", "I (I)", swap_bytes)
            .effects(Effects::CONST)
            .doc("swaps of ever wider groups of bytes", DEFINED),
        computed("llvm.fshl", "I (I, I, I)", funnel_left).doc("shifts and an or", DEFINED),
        computed("llvm.fshr", "I (I, I, I)", funnel_right).doc("shifts and an or", DEFINED),
        counting("llvm.ctlz", Cl::clz),
        counting("llvm.cttz", Cl::ctz),
        computed("llvm.ctpop", "I (I)", |b, call| b.op(Op::BitCount, call.result_type, call.args))
            .native()
            .doc("`OpBitCount`", DEFINED),
        computed("llvm.abs", "I (I, const i1)", abs)
            .native()
            .doc("a negation and a select", DEFINED),
        computed("abs", "I (I)", abs)
            .alias("labs")
            .alias("llabs")
            .alias("imaxabs")
            .doc("a negation and a select", "C17 7.22.6.1"),
        extreme("llvm.smin", |b, x, y| b.smin(x, y)),
        extreme("llvm.smax", |b, x, y| b.smax(x, y)),
        extreme("llvm.umin", |b, x, y| b.umin(x, y)),
        extreme("llvm.umax", |b, x, y| b.umax(x, y)),
        computed("llvm.scmp", "J (I, I)", |b, call| order(b, call, |b, x, y| b.slt(x, y)))
            .doc("two comparisons", DEFINED),
        computed("llvm.ucmp", "J (I, I)", |b, call| order(b, call, |b, x, y| b.ult(x, y)))
            .doc("two comparisons", DEFINED),
        binary("llvm.clmul", PAIR, carryless_multiply)
            .doc("a shared function with a loop", DEFINED),
    ]
}

fn uadd(b: &Builder, x: Value, y: Value) -> [Value; 2] {
    let sum = b.add(x, y);
    [sum, b.ult(sum, x)]
}

fn usub(b: &Builder, x: Value, y: Value) -> [Value; 2] {
    [b.sub(x, y), b.ult(x, y)]
}

/// Overflows if the sum's sign differs from that of both operands.
fn sadd(b: &Builder, x: Value, y: Value) -> [Value; 2] {
    let sum = b.add(x, y);
    [sum, b.slt(b.and(b.xor(sum, x), b.xor(sum, y)), 0)]
}

/// Overflows if the signs of both `y` and the difference differ from that of `x`.
fn ssub(b: &Builder, x: Value, y: Value) -> [Value; 2] {
    let difference = b.sub(x, y);
    [difference, b.slt(b.and(b.xor(x, y), b.xor(x, difference)), 0)]
}

fn umul(b: &Builder, x: Value, y: Value) -> [Value; 2] {
    [b.mul(x, y), b.ne(b.opencl(Cl::u_mul_hi, x.ty, &[x, y]), 0)]
}

/// Overflows unless the high half only repeats the sign of the low half.
fn smul(b: &Builder, x: Value, y: Value) -> [Value; 2] {
    let (low, high) = (b.mul(x, y), b.opencl(Cl::s_mul_hi, x.ty, &[x, y]));
    [low, b.ne(high, b.ashr(low, x.ty.bits() - 1))]
}

fn ushl(b: &Builder, x: Value, count: Value) -> [Value; 2] {
    let shifted = b.shl(x, count);
    [shifted, b.ne(b.lshr(shifted, count), x)]
}

fn sshl(b: &Builder, x: Value, count: Value) -> [Value; 2] {
    let shifted = b.shl(x, count);
    [shifted, b.ne(b.ashr(shifted, count), x)]
}

fn clamp_to(b: &Builder, [wrapped, overflowed]: [Value; 2], limit: Value) -> Value {
    b.select(overflowed, limit, wrapped)
}

/// The signed minimum if `x` is negative, else the maximum: the only limit that can be exceeded.
fn limit_beyond(b: &Builder, x: Value) -> Value {
    b.select(b.slt(x, 0), b.int(x.ty, x.ty.signed_min()), x.ty.signed_max())
}

/// Reverses the order of the groups of `group` bits.
pub(super) fn reverse(b: &Builder, x: Value, group: u32) -> Value {
    let bits = x.ty.bits();
    let whole = b.int_lanes(bits.next_power_of_two().max(8), x.ty.lanes);
    let mut value = b.zext(x, whole);
    for width in (group.ilog2()..whole.bits().ilog2()).map(|log| 1u32 << log) {
        // 0x55..., 0x33..., 0x0f...: the low group of each pair.
        let low = u128::MAX / ((1 << width) + 1);
        value = b.or(b.shl(b.and(value, low), width), b.and(b.lshr(value, width), low));
    }
    let spare = whole.bits() - bits;
    b.zext(if spare == 0 { value } else { b.lshr(value, spare) }, x.ty)
}

fn swap_bytes(b: &Builder, call: &Call) -> Outcome {
    match call.result_type.bits() % 16 {
        0 => Ok(Lowering::Value(reverse(b, call.args[0], 8))),
        _ => Err(format!("expected an even number of bytes, found {}", call.result_type)),
    }
}

/// A funnel shift's count, and the complementary count minus one, so that neither equals the width.
fn funnel_counts(b: &Builder, count: Value) -> [Value; 2] {
    let bits = count.ty.bits();
    let count = if bits.is_power_of_two() { b.and(count, bits - 1) } else { b.urem(count, bits) };
    [count, b.sub(b.int(count.ty, (bits - 1).into()), count)]
}

fn funnel_left(b: &Builder, call: &Call) -> Value {
    let [high, low, count] = call.take();
    if high.ty.is_bool() {
        return high;
    }
    let [count, opposite] = funnel_counts(b, count);
    b.or(b.shl(high, count), b.lshr(b.lshr(low, 1), opposite))
}

fn funnel_right(b: &Builder, call: &Call) -> Value {
    let [high, low, count] = call.take();
    if low.ty.is_bool() {
        return low;
    }
    let [count, opposite] = funnel_counts(b, count);
    b.or(b.lshr(low, count), b.shl(b.shl(high, 1), opposite))
}

fn abs(b: &Builder, call: &Call) -> Value {
    let [x] = call.take();
    b.select(b.slt(x, 0), b.neg(x), x)
}

fn order(b: &Builder, call: &Call, less: Binary) -> Value {
    let [x, y] = call.take();
    b.sub(b.zext(less(b, y, x), call.result_type), b.zext(less(b, x, y), call.result_type))
}

fn carryless_multiply(b: &Builder, x: Value, y: Value) -> Value {
    if x.ty.is_bool() {
        return b.and(x, y);
    }
    b.shared("clmul", x.ty, [x, y], |[x, y]| {
        let [_, product, ..] = b.while_loop(
            [b.null(b.int_type(32)), b.null(x.ty), x, y],
            |[bit, ..]| b.ult(bit, x.ty.bits()),
            |[bit, product, x, y]| {
                let term = b.and(x, b.neg(b.and(y, 1)));
                [b.add(bit, 1), b.xor(product, term), b.shl(x, 1), b.lshr(y, 1)]
            },
        );
        product
    })
}
