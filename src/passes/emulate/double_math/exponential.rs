//! Exponentials, logarithms, powers and hyperbolic functions.
//!
//! The series are Taylor's, with enough terms for 60 bits. The second half of a constant is the
//! true value minus the first, from mpmath.

use std::f64::consts::{LN_2, LN_10, LOG2_E, LOG10_E, SQRT_2};

use super::DOUBLE;
use super::basic::{INF, Math, NAN, Pair, factorial, two_to};
use super::exact::{ldexp, pack, unpack};
use crate::builder::Value;

pub(super) const LN_OF_2: [f64; 2] = [LN_2, 2.3190468138462996e-17];
pub(super) const LN_OF_10: [f64; 2] = [LN_10, -2.1707562233822494e-16];
pub(super) const TO_BASE_2: [f64; 2] = [LOG2_E, 2.0355273740931033e-17];
pub(super) const TO_BASE_10: [f64; 2] = [LOG10_E, 1.098319650216765e-17];

/// `e^x` is `2^k e^r`, with `|r|` at most half of `ln 2`.
pub(super) fn exp_of_pair(b: &Math, x: Pair) -> Value {
    b.shared("exp_of_pair", b.double, x, |[x, low]| {
        let in_range = || {
            let k = b.rint(b.fmul(x, LOG2_E));
            let parts = [b.fma(k, -LN_OF_2[0], x), b.fma(k, -LN_OF_2[1], low)];
            let rest = b.add(b.fixed(parts[0]), b.fixed(parts[1]));
            ldexp(b, b.unfixed(b.fixed_series(rest, 16, factorial)), b.as_long(k))
        };
        b.either(b.is_below(x, 750.0), in_range, || {
            b.unless([(b.is_above(x, INF), NAN), (b.has_sign(x), 0.0)], b.real(INF))
        })
    })
}

pub(super) fn exp(b: &Math, x: Value) -> Value {
    exp_of_pair(b, [x, b.real(0.0)])
}

pub(super) fn expm1(b: &Math, x: Value) -> Value {
    let near_zero = || b.fmul(x, b.series(x, 18, |i| factorial(i + 1)));
    b.either(b.is_below(x, 0.7), near_zero, || b.fsub(exp(b, x), 1.0))
}

/// Writes `|x|` as `2^k (1 + f)`, with `1 + f` within a factor of `√2` of 1. The logarithm of that
/// is `2 atanh s`, for `s = f / (2 + f)`. Gives `k`, `f`, `s`, and `atanh(s) / s` in fixed point.
fn reduce(b: &Math, x: Value) -> [Value; 4] {
    let [significand, exponent] = unpack(b, x);
    let halves = b.zext(b.ugt(significand, (SQRT_2 * two_to(52)) as u64), b.long);
    let f = b.fsub(pack(b, significand, b.neg(halves)), 1.0);
    let s = b.fdiv(f, b.fadd(f, 2.0));
    let square = b.shl(b.fixed(b.clear_sign(s)), 1);
    let ratio = b.fixed_series(b.lshr(b.mul_high(square, square), 1), 12, |i| 2 * i + 1);
    [b.as_double(b.add(exponent, halves)), f, s, ratio]
}

/// Gives `inside`, or the logarithm of an `x` that is not positive and finite.
fn in_domain(b: &Math, x: Value, inside: Value) -> Value {
    let cases = [(b.has_size(x, 0.0), -INF), (b.has_sign(x), NAN)];
    b.unless(cases, b.select(b.is_below(x, INF), inside, x))
}

pub(super) fn log(b: &Math, x: Value) -> Value {
    b.shared("logarithm", b.double, [x], |[x]| {
        let [k, f, s, ratio] = reduce(b, x);
        // Since `2s = f - sf`, the exact `f` can be the leading term.
        let excess = b.as_double(b.sub(ratio, 1u64 << 63));
        let near_one = b.fma(s, b.fma(excess, two_to(-62), b.negate(f)), f);
        in_domain(b, x, b.fma(k, LN_OF_2[0], b.fma(k, LN_OF_2[1], near_one)))
    })
}

/// The logarithm of `|x|` to about 61 bits, as a power needs it.
pub(super) fn log_as_pair(b: &Math, x: Value) -> Pair {
    b.shared_pair("log_as_pair", DOUBLE, [x], |[x]| {
        const LOW_BITS: u64 = 0x7ff;
        let [k, f, s, ratio] = reduce(b, x);
        let ratio_low = b.fmul(b.as_double(b.and(ratio, LOW_BITS)), two_to(-63));
        let twice = b.fadd(s, s);
        let [high, low] = b.product([b.unfixed(b.and(ratio, !LOW_BITS)), ratio_low], twice);
        // What the division lost, times the derivative.
        let lost = b.fdiv(b.fma(b.negate(s), f, b.fsub(f, twice)), b.fadd(s, 1.0));
        let [high, low] = b.sum(b.times(k, LN_OF_2), [high, b.fadd(low, lost)]);
        [in_domain(b, b.clear_sign(x), high), low]
    })
}

/// The natural logarithm times a constant.
pub(super) fn scaled_log(b: &Math, x: Value, factor: [f64; 2]) -> Value {
    let [high, low] = log_as_pair(b, x);
    in_domain(b, x, b.fma(high, factor[0], b.fma(high, factor[1], b.fmul(low, factor[0]))))
}

pub(super) fn log1p(b: &Math, x: Value) -> Value {
    let sum = b.fadd(x, 1.0);
    let (rough, lost) = (log(b, sum), b.fdiv(b.fsub(x, b.fsub(sum, 1.0)), sum));
    let result = b.select(b.is_ordinary(sum), b.fadd(rough, lost), rough);
    b.select(b.is_below(x, two_to(-54)), x, result)
}

/// `|x|^y`, which is NaN where the product of `y` and the logarithm is.
fn power_of_size(b: &Math, x: Value, y: Value) -> Value {
    exp_of_pair(b, b.product(log_as_pair(b, x), y))
}

pub(super) fn powr(b: &Math, x: Value, y: Value) -> Value {
    b.unless([(b.flt(x, 0.0), NAN)], power_of_size(b, x, y))
}

pub(super) fn pow(b: &Math, x: Value, y: Value) -> Value {
    let is_whole = b.eq(b.bits_of(b.trunc(y)), b.bits_of(y));
    let small = b.select(b.and(is_whole, b.is_below(y, two_to(53))), y, 0.0);
    let is_unit = b.and(b.has_size(x, 1.0), b.or(b.not(b.has_sign(x)), b.has_size(y, INF)));
    let has_no_root = b.and(b.and(b.has_sign(x), b.is_ordinary(x)), b.not(is_whole));
    let is_negative = b.and(b.has_sign(x), b.is_odd(b.as_long(small)));
    let power = b.negate_if(is_negative, power_of_size(b, x, y));
    b.unless([(b.or(is_unit, b.has_size(y, 0.0)), 1.0), (has_no_root, NAN)], power)
}

pub(super) fn pown(b: &Math, x: Value, n: Value) -> Value {
    let size = power_of_size(b, x, b.as_double(n));
    b.unless([(b.eq(n, 0), 1.0)], b.negate_if(b.and(b.has_sign(x), b.is_odd(n)), size))
}

pub(super) fn rootn(b: &Math, x: Value, n: Value) -> Value {
    let ([high, low], divisor) = (log_as_pair(b, x), b.as_double(n));
    let quotient = b.fdiv(high, divisor);
    let rest = b.fadd(b.fma(b.negate(quotient), divisor, high), low);
    let size = exp_of_pair(b, [quotient, b.fdiv(rest, divisor)]);
    let has_none = b.or(b.eq(n, 0), b.and(b.flt(x, 0.0), b.not(b.is_odd(n))));
    b.unless([(has_none, NAN)], b.negate_if(b.and(b.has_sign(x), b.is_odd(n)), size))
}

/// From here on, the hyperbolic tangent rounds to 1.
const SATURATED: f64 = 22.0;

/// Half of `e^|x|`, which may be finite where the whole is not. Subtracting 0.5 is exact, and the
/// rest of `ln 2` is small enough for the low part.
fn half_exp(b: &Math, x: Value) -> Value {
    exp_of_pair(b, [b.fsub(b.clear_sign(x), 0.5), b.real(0.5 - LN_OF_2[0] - LN_OF_2[1])])
}

pub(super) fn sinh(b: &Math, x: Value) -> Value {
    let near_zero = || b.fmul(x, b.series(b.fmul(x, x), 10, |i| factorial(2 * i + 1)));
    b.either(b.is_below(x, 1.0), near_zero, || {
        let half = half_exp(b, x);
        b.copy_sign(b.fsub(half, b.fdiv(b.real(0.25), half)), x)
    })
}

pub(super) fn cosh(b: &Math, x: Value) -> Value {
    let near_zero = || b.series(b.fmul(x, x), 11, |i| factorial(2 * i));
    b.either(b.is_below(x, 1.0), near_zero, || {
        let half = half_exp(b, x);
        b.fadd(half, b.fdiv(b.real(0.25), half))
    })
}

pub(super) fn tanh(b: &Math, x: Value) -> Value {
    let size = b.clear_sign(x);
    let t = expm1(b, b.fadd(size, size));
    b.copy_sign(b.unless([(b.fgt(size, SATURATED), 1.0)], b.fdiv(t, b.fadd(t, 2.0))), x)
}

/// `log1p(excess)`, or `log(2 size)` where the square in `excess` might overflow.
fn area(b: &Math, size: Value, excess: Value) -> Value {
    let is_large = b.is_above(size, two_to(60));
    b.fadd(log1p(b, b.select(is_large, size, excess)), b.select(is_large, b.real(LN_2), 0.0))
}

pub(super) fn asinh(b: &Math, x: Value) -> Value {
    let size = b.clear_sign(x);
    let ratio = b.fdiv(size, b.fadd(b.sqrt(b.fma(x, x, 1.0)), 1.0));
    b.copy_sign(area(b, size, b.fma(size, ratio, size)), x)
}

pub(super) fn acosh(b: &Math, x: Value) -> Value {
    let excess = b.fadd(b.fsub(x, 1.0), b.sqrt(b.fma(x, x, -1.0)));
    b.unless([(b.flt(x, 1.0), NAN)], area(b, x, excess))
}

pub(super) fn atanh(b: &Math, x: Value) -> Value {
    let size = b.clear_sign(x);
    let twice = log1p(b, b.fdiv(b.fadd(size, size), b.fsub(b.real(1.0), size)));
    b.unless([(b.is_above(x, 1.0), NAN)], b.copy_sign(b.fmul(twice, 0.5), x))
}
