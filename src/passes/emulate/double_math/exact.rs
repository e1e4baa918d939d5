//! The functions whose results are exact, or rounded once.

use spirv::Op;

use super::basic::{INF, Math, NAN, two_to};
use crate::builder::Value;

const FRACTION: u64 = (1 << 52) - 1;

/// The significand of an ordinary number, with bit 52 set, and the exponent of that bit.
pub(super) fn unpack(b: &Math, x: Value) -> [Value; 2] {
    let size = b.magnitude(x);
    let [bits, bias] = b.if_else(
        b.ule(size, FRACTION),
        || [b.bits_of(b.as_double(size)), b.whole(1023 + 1074)],
        || [size, b.whole(1023)],
    );
    [b.or(b.and(bits, FRACTION), FRACTION + 1), b.sub(b.lshr(bits, 52), bias)]
}

/// The inverse of [`unpack`] for a normal number. The leading bit carries into the exponent.
pub(super) fn pack(b: &Math, significand: Value, exponent: Value) -> Value {
    b.bitcast(b.add(significand, b.shl(b.add(exponent, 1022), 52)), b.double)
}

pub(super) fn ldexp(b: &Math, x: Value, n: Value) -> Value {
    b.shared("scale", b.double, [x, n], |[x, n]| {
        let [significand, exponent] = unpack(b, x);
        let exponent = b.add(exponent, b.smax(b.smin(n, 4096), -4096));
        let size = b.either(
            b.slt(exponent, -1022),
            // The product rounds to a subnormal number.
            || b.fmul(pack(b, significand, b.add(b.smax(exponent, -1080), 64)), two_to(-64)),
            || b.unless([(b.sgt(exponent, 1023), INF)], pack(b, significand, exponent)),
        );
        b.select(b.is_ordinary(x), b.copy_sign(size, x), x)
    })
}

pub(super) fn frexp(b: &Math, x: Value) -> [Value; 2] {
    let ([significand, exponent], is_ordinary) = (unpack(b, x), b.is_ordinary(x));
    let fraction = b.copy_sign(pack(b, significand, b.whole(-1)), x);
    [b.select(is_ordinary, fraction, x), b.select(is_ordinary, b.add(exponent, 1), 0)]
}

pub(super) fn ilogb(b: &Math, x: Value) -> Value {
    let limit = b.select(b.has_size(x, 0.0), b.whole(i32::MIN), i32::MAX);
    b.select(b.is_ordinary(x), unpack(b, x)[1], limit)
}

pub(super) fn logb(b: &Math, x: Value) -> Value {
    let limit = b.unless([(b.has_size(x, 0.0), -INF)], b.clear_sign(x));
    b.select(b.is_ordinary(x), b.as_double(unpack(b, x)[1]), limit)
}

pub(super) fn modf(b: &Math, x: Value) -> [Value; 2] {
    let whole = b.trunc(x);
    [b.copy_sign(b.unless([(b.has_size(x, INF), 0.0)], b.fsub(x, whole)), x), whole]
}

pub(super) fn fract(b: &Math, x: Value) -> [Value; 2] {
    let whole = b.floor(x);
    let rest = b.fsub(x, whole);
    let rest = b.unless([(b.has_size(rest, 1.0), 1f64.next_down())], rest);
    let is_limit = b.or(b.has_size(x, 0.0), b.has_size(x, INF));
    [b.select(is_limit, b.copy_sign(b.real(0.0), x), rest), whole]
}

pub(super) fn fdim(b: &Math, x: Value, y: Value) -> Value {
    b.unless([(b.fge(y, x), 0.0)], b.fsub(x, y))
}

pub(super) fn sign(b: &Math, x: Value) -> Value {
    let unit = b.select(b.has_size(x, 0.0), x, b.copy_sign(b.real(1.0), x));
    b.unless([(b.is_above(x, INF), 0.0)], unit)
}

/// The operand of the larger or the smaller magnitude. NaN loses, and the sign breaks a tie.
pub(super) fn by_magnitude(b: &Math, x: Value, y: Value, wants_larger: bool) -> Value {
    let key = |it| b.or(b.shl(b.bits_of(it), 1), b.zext(b.not(b.has_sign(it)), b.long));
    let wins = if wants_larger { b.ugt(key(x), key(y)) } else { b.ult(key(x), key(y)) };
    b.select(b.or(b.is_above(y, INF), b.and(wins, b.not(b.is_above(x, INF)))), x, y)
}

/// `|x|` modulo `|y|`, and the low bits of the quotient, by long division of the significands.
fn divide(b: &Math, x: Value, y: Value) -> [Value; 2] {
    let is_defined =
        b.and(b.is_below(x, INF), b.and(b.is_above(y, 0.0), b.not(b.is_above(y, INF))));
    let division = || {
        let [[dividend, high], [divisor, low]] = [x, y].map(|it| unpack(b, it));
        let [twice_rest, quotient, _] = b.while_loop(
            [dividend, b.whole(0), b.sub(high, low)],
            |[.., steps]| b.sgt(steps, -1),
            |[rest, quotient, steps]| {
                let fits = b.ule(divisor, rest);
                let rest = b.select(fits, b.sub(rest, divisor), rest);
                [b.shl(rest, 1), b.or(b.shl(quotient, 1), b.zext(fits, b.long)), b.sub(steps, 1)]
            },
        );
        [ldexp(b, b.as_double(twice_rest), b.sub(low, 53)), quotient]
    };
    b.if_else(b.and(is_defined, b.ule(b.magnitude(y), b.magnitude(x))), division, || {
        [b.select(is_defined, b.clear_sign(x), NAN), b.whole(0)]
    })
}

pub(super) fn fmod(b: &Math, x: Value, y: Value) -> Value {
    b.copy_sign(divide(b, x, y)[0], x)
}

/// The remainder that has the sign of the divisor.
pub(super) fn modulo(b: &Math, x: Value, y: Value) -> Value {
    let rest = fmod(b, x, y);
    let wraps = b.and(b.ne(b.has_sign(x), b.has_sign(y)), b.is_above(rest, 0.0));
    b.copy_sign(b.select(wraps, b.fadd(rest, y), rest), y)
}

pub(super) fn remquo(b: &Math, x: Value, y: Value) -> [Value; 2] {
    let [rest, quotient] = divide(b, x, y);
    let other = b.fsub(rest, b.clear_sign(y));
    // An odd quotient wins a tie.
    let goes_up = b.ugt(b.add(b.magnitude(rest), b.and(quotient, 1)), b.magnitude(other));
    let quotient = b.and(b.add(quotient, b.zext(goes_up, b.long)), 0x7f);
    [
        b.negate_if(b.has_sign(x), b.select(goes_up, other, rest)),
        b.select(b.ne(b.has_sign(x), b.has_sign(y)), b.neg(quotient), quotient),
    ]
}

pub(super) fn nan(b: &Math, code: Value) -> Value {
    b.op(Op::Bitcast, b.double, &[b.or(b.and(code, FRACTION), 0x7ff8u64 << 48)])
}
