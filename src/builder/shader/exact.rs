//! The floating-point functions that a shader has for doubles too. Most of them are exact.

use spirv::{GlslStd450Op as Glsl, Op, OpenclStd100Op as Cl};

use crate::builder::{Builder, Value};

pub(super) fn function(b: &Builder, op: Cl, args: &[Value]) -> Option<Value> {
    use Cl::*;
    Some(match (op, args) {
        (fabs, &[x]) => magnitude(b, x),
        (floor, &[x]) => b.glsl(Glsl::Floor, &[x]),
        (ceil, &[x]) => b.glsl(Glsl::Ceil, &[x]),
        (trunc, &[x]) => b.glsl(Glsl::Trunc, &[x]),
        (rint, &[x]) => b.glsl(Glsl::RoundEven, &[x]),
        (round, &[x]) => round_away(b, x),
        (copysign, &[x, y]) => b.copy_sign(x, y),
        (nextafter, &[x, y]) => b.next_after(x, y),
        (fmax, &[x, y]) => b.select(b.or(b.flt(x, y), b.is_nan(x)), y, x),
        (fmin, &[x, y]) => b.select(b.or(b.fgt(x, y), b.is_nan(x)), y, x),
        (fdim, &[x, y]) => {
            let difference = unless(b, b.fge(y, x), 0.0, b.fsub(x, y));
            unless(b, b.or(b.is_nan(x), b.is_nan(y)), f64::NAN, difference)
        }
        (sqrt, &[x]) => square_root(b, x),
        (rsqrt, &[x]) => {
            let inside = unless(b, b.feq(x, f64::INFINITY), 0.0, b.glsl(Glsl::InverseSqrt, &[x]));
            let pole = b.copy_sign(b.float(x.ty, f64::INFINITY), x);
            b.select(b.feq(x, 0.0), pole, b.select(b.fgt(x, 0.0), inside, f64::NAN))
        }
        (hypot, &[x, y]) => hypotenuse(b, x, y),
        (ldexp, &[x, exponent]) => scale(b, x, exponent),
        (frexp, &[x, slot]) => store_second(b, split(b, x), slot),
        (ilogb, &[x]) => {
            let exponent = b.sub(split(b, x)[1], 1);
            let limit = b.select(b.feq(x, 0.0), b.int(exponent.ty, 1 << 31), i32::MAX);
            b.select(is_ordinary(b, x), exponent, limit)
        }
        (logb, &[x]) => {
            let exponent = b.op(Op::ConvertSToF, x.ty, &[b.sub(split(b, x)[1], 1)]);
            b.select(
                is_ordinary(b, x),
                exponent,
                unless(b, b.feq(x, 0.0), f64::NEG_INFINITY, magnitude(b, x)),
            )
        }
        (fmod, &[x, y]) => divide(b, x, y, false)[0],
        (remainder, &[x, y]) => divide(b, x, y, true)[0],
        (remquo, &[x, y, slot]) => store_second(b, divide(b, x, y, true), slot),
        (pown, &[x, power]) => {
            let lanes = b.lanes(x).into_iter().zip(b.lanes(power));
            b.join_lanes(x.ty, lanes.map(|(x, power)| integer_power(b, x, power)).collect())
        }
        _ => return None,
    })
}

/// `number` where `condition` holds, and `x` elsewhere.
pub(super) fn unless(b: &Builder, condition: Value, number: f64, x: Value) -> Value {
    b.select(condition, b.float(x.ty, number), x)
}

pub(super) fn magnitude(b: &Builder, x: Value) -> Value {
    b.glsl(Glsl::FAbs, &[x])
}

pub(super) fn is_finite(b: &Builder, x: Value) -> Value {
    b.not(b.or(b.is_nan(x), b.is_inf(x)))
}

/// Whether `x` is finite and not zero.
pub(super) fn is_ordinary(b: &Builder, x: Value) -> Value {
    b.and(is_finite(b, x), b.not(b.feq(x, 0.0)))
}

fn store_second(b: &Builder, [first, second]: [Value; 2], slot: Value) -> Value {
    b.emit(Op::Store, &[slot.id, second.id]);
    first
}

/// GLSL's `Round` may round a tie in either direction.
fn round_away(b: &Builder, x: Value) -> Value {
    let whole = b.glsl(Glsl::Trunc, &[x]);
    let away = b.select(b.flt(x, 0.0), b.fsub(whole, 1.0), b.fadd(whole, 1.0));
    b.select(b.fge(magnitude(b, b.fsub(x, whole)), 0.5), away, whole)
}

fn square_root(b: &Builder, x: Value) -> Value {
    unless(b, b.flt(x, 0.0), f64::NAN, b.select(is_ordinary(b, x), b.glsl(Glsl::Sqrt, &[x]), x))
}

fn hypotenuse(b: &Builder, x: Value, y: Value) -> Value {
    let [x, y] = [x, y].map(|it| magnitude(b, it));
    let [_, exponent] = split(b, b.select(b.flt(x, y), y, x));
    let [xx, yy] = [x, y].map(|it| scale(b, it, b.neg(exponent))).map(|it| b.fmul(it, it));
    let length = scale(b, square_root(b, b.fadd(xx, yy)), exponent);
    unless(b, b.or(b.is_inf(x), b.is_inf(y)), f64::INFINITY, length)
}

/// The exponent of the smallest normal number, without its sign.
pub(super) fn exponent_range(x: Value) -> i32 {
    (1 << (x.ty.bits() - x.ty.fraction_bits() - 2)) - 2
}

/// GLSL's `Ldexp` is undefined beyond the normal numbers, so this multiplies by three powers of two.
pub(super) fn scale(b: &Builder, x: Value, exponent: Value) -> Value {
    let limit = 3 * exponent_range(x);
    let exponent = b.smax(b.smin(exponent, limit), -limit);
    let part = |of: Value, parts| b.op(Op::SDiv, of.ty, &[of, b.int(of.ty, parts)]);
    let first = part(exponent, 3);
    let rest = b.sub(exponent, first);
    let second = part(rest, 2);
    let factor = |exponent| b.glsl(Glsl::Ldexp, &[b.float(x.ty, 1.0), exponent]);
    [first, second, b.sub(rest, second)].into_iter().fold(x, |x, it| b.fmul(x, factor(it)))
}

/// `frexp`. GLSL's is undefined for infinities and NaN, and drivers get subnormals wrong.
pub(super) fn split(b: &Builder, x: Value) -> [Value; 2] {
    let (integer, shift) = (b.int_lanes(32, x.ty.lanes), x.ty.fraction_bits());
    let is_subnormal = b.flt(magnitude(b, x), 2f64.powi(-exponent_range(x)));
    let normal = b.select(is_subnormal, b.fmul(x, 2f64.powi(shift as i32)), x);
    let number = Glsl::FrexpStruct as u32;
    let parts =
        b.extended("GLSL.std.450", number, b.pair_type([x.ty, integer]), [normal.id].into_iter());
    let exponent =
        b.sub(b.extract(parts, 1), b.select(is_subnormal, b.int(integer, shift.into()), 0));
    let is_ordinary = is_ordinary(b, x);
    [b.select(is_ordinary, b.extract(parts, 0), x), b.select(is_ordinary, exponent, 0)]
}

/// The exact remainder, and the low bits of the quotient, which is rounded to nearest or to zero.
/// `OpFRem` is only as good as a division.
fn divide(b: &Builder, x: Value, y: Value, to_nearest: bool) -> [Value; 2] {
    let is_defined = b.and(is_finite(b, x), b.not(b.or(b.is_nan(y), b.feq(y, 0.0))));
    let [dividend, divisor] = [x, y].map(|it| b.select(is_defined, magnitude(b, it), 1.0));
    let lanes = b.lanes(dividend).into_iter().zip(b.lanes(divisor));
    let lanes = Vec::from_iter(lanes.map(|(x, y)| long_division(b, x, y)));
    let member =
        |index, ty| b.join_lanes(ty, lanes.iter().map(|&it| b.extract(it, index)).collect());
    let (mut rest, mut quotient) = (member(0, x.ty), member(1, b.int_lanes(32, x.ty.lanes)));
    if to_nearest {
        let (other, is_odd) = (b.fsub(divisor, rest), b.ne(b.and(quotient, 1), 0));
        let goes_up = b.or(b.fgt(rest, other), b.and(b.feq(rest, other), is_odd));
        rest = b.select(goes_up, b.fsub(rest, divisor), rest);
        quotient = b.and(b.add(quotient, b.zext(goes_up, quotient.ty)), 0x7f);
    }
    let rest = b.bitcast(b.xor(b.bits_of(rest), b.and(b.bits_of(x), x.ty.signed_min())), x.ty);
    let is_negative = b.ne(b.flt(x, 0.0), b.flt(y, 0.0));
    [b.select(is_defined, rest, f64::NAN), b.select(is_negative, b.neg(quotient), quotient)]
}

/// Each subtraction is exact, since its operands are within a factor of two.
fn long_division(b: &Builder, x: Value, y: Value) -> Value {
    let ty = b.pair_type([x.ty, b.int_type(32)]);
    b.shared("long_division", ty, [x, y], |[x, y]| {
        // The count ends the loops on a device that flushes a subnormal divisor only in sums.
        let [multiple, steps] = b.while_loop(
            [y, b.word(1)],
            |[it, steps]| b.and(b.fge(b.fsub(x, it), it), b.slt(steps, 3 * exponent_range(x))),
            |[it, steps]| [b.fadd(it, it), b.add(steps, 1)],
        );
        let [rest, quotient, ..] = b.while_loop(
            [x, b.word(0), multiple, steps],
            |[.., steps]| b.ne(steps, 0),
            |[rest, quotient, multiple, steps]| {
                let fits = b.fge(rest, multiple);
                let quotient = b.or(b.shl(quotient, 1), b.zext(fits, quotient.ty));
                [
                    b.select(fits, b.fsub(rest, multiple), rest),
                    quotient,
                    b.fmul(multiple, 0.5),
                    b.sub(steps, 1),
                ]
            },
        );
        b.compose(ty, [rest, quotient])
    })
}

fn integer_power(b: &Builder, x: Value, power: Value) -> Value {
    b.shared("integer_power", x.ty, [x, power], |[x, power]| {
        let (one, is_negative) = (b.float(x.ty, 1.0), b.slt(power, 0));
        let [product, ..] = b.while_loop(
            [one, x, b.select(is_negative, b.neg(power), power)],
            |[.., rest]| b.ne(rest, 0),
            |[product, square, rest]| {
                let product = b.select(b.eq(b.and(rest, 1), 0), product, b.fmul(product, square));
                [product, b.fmul(square, square), b.lshr(rest, 1)]
            },
        );
        b.select(is_negative, b.fdiv(one, product), product)
    })
}
