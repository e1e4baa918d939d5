//! Arithmetic on pairs of the widest integers that the target has.

use spirv::{Op, OpenclStd100Op as Cl};

use crate::builder::{Builder, Value};
use crate::module::{Kind, Type};

/// The low and the high half.
pub(super) type Wide = [Value; 2];

pub(super) fn half_type(b: &Builder) -> Type {
    b.int_type(b.target.word_bits())
}

/// The index of the highest bit of a half.
fn top(b: &Builder) -> u32 {
    b.target.word_bits() - 1
}

pub(super) fn constant(b: &Builder, bits: u128) -> Wide {
    [bits, bits >> b.target.word_bits()].map(|half| b.int(half_type(b), half))
}

pub(super) fn select(b: &Builder, condition: Value, yes: Wide, no: Wide) -> Wide {
    [0, 1].map(|half| b.select(condition, yes[half], no[half]))
}

pub(super) fn binary(b: &Builder, op: Op, x: Wide, y: Wide) -> Wide {
    match op {
        Op::IAdd => add(b, x, y),
        Op::ISub => subtract(b, x, y),
        Op::IMul => {
            let [low, carry] = product(b, x[0], y[0]);
            [low, b.add(carry, b.add(b.mul(x[0], y[1]), b.mul(x[1], y[0])))]
        }
        Op::UDiv => divide(b, x, y)[0],
        Op::UMod => divide(b, x, y)[1],
        Op::SDiv | Op::SRem | Op::SMod => divide_signed(b, op, x, y),
        Op::ShiftLeftLogical => shift_left(b, x, y[0]),
        Op::ShiftRightLogical | Op::ShiftRightArithmetic => shift_right(b, op, x, y[0]),
        _ => [0, 1].map(|half| b.op(op, x[half].ty, &[x[half], y[half]])),
    }
}

/// The high halves decide, unless they are equal. The low halves have no sign.
pub(super) fn compare(b: &Builder, op: Op, x: Wide, y: Wide) -> Value {
    let unsigned = match op {
        Op::SLessThan => Op::ULessThan,
        Op::SLessThanEqual => Op::ULessThanEqual,
        Op::SGreaterThan => Op::UGreaterThan,
        Op::SGreaterThanEqual => Op::UGreaterThanEqual,
        op => op,
    };
    let half = |op, half: usize| b.op(op, b.int_type(1), &[x[half], y[half]]);
    b.select(b.eq(x[1], y[1]), half(unsigned, 0), half(op, 1))
}

fn add(b: &Builder, x: Wide, y: Wide) -> Wide {
    let low = b.add(x[0], y[0]);
    [low, b.add(b.add(x[1], y[1]), b.zext(b.ult(low, x[0]), low.ty))]
}

fn subtract(b: &Builder, x: Wide, y: Wide) -> Wide {
    [b.sub(x[0], y[0]), b.sub(b.sub(x[1], y[1]), b.zext(b.ult(x[0], y[0]), x[0].ty))]
}

fn negate_if(b: &Builder, condition: Value, x: Wide) -> Wide {
    select(b, condition, subtract(b, constant(b, 0), x), x)
}

fn is_negative(b: &Builder, x: Wide) -> Value {
    b.slt(x[1], 0)
}

fn product(b: &Builder, x: Value, y: Value) -> Wide {
    [b.mul(x, y), b.opencl(Cl::u_mul_hi, x.ty, &[x, y])]
}

/// The high half of the product.
pub(super) fn multiply_high(b: &Builder, x: Wide, y: Wide, is_signed: bool) -> Wide {
    let widen = |half: Value| [half, b.null(half.ty)];
    // Neither sum can overflow: a product of two halves leaves room for two more halves.
    let first = add(b, product(b, x[1], y[0]), widen(product(b, x[0], y[0])[1]));
    let second = add(b, product(b, x[0], y[1]), widen(first[0]));
    let high = add(b, add(b, product(b, x[1], y[1]), widen(first[1])), widen(second[1]));
    // Read as unsigned, a negative factor is 2^width too large, which adds the other factor here.
    let excess = |factor, other| select(b, is_negative(b, factor), other, constant(b, 0));
    if is_signed { subtract(b, subtract(b, high, excess(x, y)), excess(y, x)) } else { high }
}

/// The count within a half, its complement less one, and whether the shift crosses the halves.
/// Shifting by the complement and then by one keeps every count below the width.
fn counts(b: &Builder, count: Value) -> [Value; 3] {
    let within = b.and(count, top(b));
    [within, b.xor(within, top(b)), b.ne(b.and(count, count.ty.bits()), 0)]
}

fn shift_left(b: &Builder, [low, high]: Wide, count: Value) -> Wide {
    let [within, rest, crosses] = counts(b, count);
    let (moved, carried) = (b.shl(low, within), b.lshr(b.lshr(low, rest), 1));
    select(b, crosses, [b.null(low.ty), moved], [moved, b.or(b.shl(high, within), carried)])
}

fn shift_right(b: &Builder, op: Op, [low, high]: Wide, count: Value) -> Wide {
    let [within, rest, crosses] = counts(b, count);
    let (moved, carried) = (b.op(op, high.ty, &[high, within]), b.shl(b.shl(high, rest), 1));
    let fill = if op == Op::ShiftRightArithmetic { b.ashr(high, top(b)) } else { b.null(high.ty) };
    select(b, crosses, [moved, fill], [b.or(b.lshr(low, within), carried), moved])
}

/// The quotient and the remainder, by long division in a shared function.
fn divide(b: &Builder, x: Wide, y: Wide) -> [Wide; 2] {
    let both = b.int_lanes(b.target.word_bits(), 4);
    let result = b.shared("divide_wide", both, [x[0], x[1], y[0], y[1]], |[x0, x1, y0, y1]| {
        let (zero, divisor) = (b.null(x0.ty), [y0, y1]);
        let double = |[low, high]: Wide, bit: Value| {
            [b.or(b.shl(low, 1), bit), b.or(b.shl(high, 1), b.lshr(low, top(b)))]
        };
        // `q` starts as the dividend. Each step shifts one of its bits out, and a quotient bit in.
        let step = |[q0, q1, r0, r1, count]: [Value; 5]| {
            let remainder = double([r0, r1], b.lshr(q1, top(b)));
            let fits = compare(b, Op::UGreaterThanEqual, remainder, divisor);
            let [r0, r1] = select(b, fits, subtract(b, remainder, divisor), remainder);
            let [q0, q1] = double([q0, q1], b.zext(fits, zero.ty));
            [q0, q1, r0, r1, b.add(count, 1)]
        };
        let long = || {
            let [q0, q1, r0, r1, _] = b.while_loop(
                [x0, x1, zero, zero, zero],
                |[.., count]| b.ult(count, 2 * count.ty.bits()),
                step,
            );
            [q0, q1, r0, r1]
        };
        let short = || [b.udiv(x0, y0), zero, b.urem(x0, y0), zero];
        b.compose(both, b.if_else(b.eq(b.or(x1, y1), 0), short, long))
    });
    [0, 2].map(|first| [first, first + 1].map(|lane| b.extract(result, lane)))
}

fn divide_signed(b: &Builder, op: Op, x: Wide, y: Wide) -> Wide {
    let (x_sign, y_sign) = (is_negative(b, x), is_negative(b, y));
    let [quotient, remainder] = divide(b, negate_if(b, x_sign, x), negate_if(b, y_sign, y));
    if op == Op::SDiv {
        return negate_if(b, b.xor(x_sign, y_sign), quotient);
    }
    let remainder = negate_if(b, x_sign, remainder);
    if op == Op::SRem {
        return remainder;
    }
    // OpSMod has the sign of the divisor.
    let is_nonzero = b.ne(b.or(remainder[0], remainder[1]), 0);
    select(b, b.and(is_nonzero, b.xor(x_sign, y_sign)), add(b, remainder, y), remainder)
}

/// `clz`, `ctz` or `popcount`.
pub(super) fn count_bits(b: &Builder, op: Cl, x: Wide) -> Wide {
    let [first, second] = if op == Cl::clz { [x[1], x[0]] } else { x };
    let [a, c] = [first, second].map(|half| b.opencl(op, half.ty, &[half]));
    let count =
        if op == Cl::popcount { b.add(a, c) } else { b.select(b.eq(first, 0), b.add(a, c), a) };
    [count, b.null(count.ty)]
}

pub(super) fn to_float(b: &Builder, x: Wide, ty: Type, is_signed: bool) -> Value {
    if ty.fraction_bits() >= b.target.word_bits() {
        // Each half is exact, so only the sum rounds.
        let high = b.op(if is_signed { Op::ConvertSToF } else { Op::ConvertUToF }, ty, &[x[1]]);
        let high = b.fmul(high, 2f64.powi(b.target.word_bits() as i32));
        return b.fadd(high, b.op(Op::ConvertUToF, ty, &[x[0]]));
    }
    let sign = is_signed.then(|| is_negative(b, x));
    let x = sign.map_or(x, |sign| negate_if(b, sign, x));
    // Convert the leading bits that fit in a signed half: SwiftShader rounds an unsigned one twice.
    // With a sticky bit for all that was shifted out, they round as the whole number does.
    let most = b.int(x[0].ty, (b.target.word_bits() + 1).into());
    let excess = b.sub(most, b.umin(count_bits(b, Cl::clz, x)[0], most));
    let leading = shift_right(b, Op::ShiftRightLogical, x, excess);
    let is_inexact = compare(b, Op::INotEqual, shift_left(b, leading, excess), x);
    let convert = |half: Value| b.op(Op::ConvertSToF, ty, &[half]);
    let rounded = convert(b.or(leading[0], b.zext(is_inexact, excess.ty)));
    let power = |exponent: Value| convert(b.shl(b.int(excess.ty, 1), exponent));
    let part = b.lshr(excess, 1);
    let magnitude = b.fmul(b.fmul(rounded, power(part)), power(b.sub(excess, part)));
    sign.map_or(magnitude, |sign| b.select(sign, b.op(Op::FNegate, ty, &[magnitude]), magnitude))
}

/// Converts a float to a pair. Each step is exact: the high half has no more significant bits than `x`.
pub(super) fn from_float(b: &Builder, x: Value) -> Wide {
    let half_range = 2f64.powi(b.target.word_bits() as i32);
    let x = b.fconvert(x, b.type_of(Kind::Float(x.ty.bits().max(32)), 1));
    let (magnitude, half) = (b.opencl(Cl::fabs, x.ty, &[x]), half_type(b));
    let high = b.op(Op::ConvertFToU, half, &[b.fmul(magnitude, 1.0 / half_range)]);
    let rest = b.fsub(magnitude, b.fmul(b.op(Op::ConvertUToF, x.ty, &[high]), half_range));
    negate_if(b, b.flt(x, 0.0), [b.op(Op::ConvertFToU, half, &[rest]), high])
}
