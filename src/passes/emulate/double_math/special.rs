//! The error function and the gamma function.

use std::f64::consts::{FRAC_1_PI, FRAC_2_SQRT_PI};

use super::angles::{half_turns, sin};
use super::basic::{INF, Math, NAN, Pair, factorial, two_to};
use super::exponential::{exp_of_pair, log_as_pair};
use crate::builder::Value;

/// `ln(2π) / 2` as a pair, from mpmath.
const LN_OF_ROOT_TAU: [f64; 2] = [0.9189385332046728, -3.8782941580672414e-17];

/// The coefficients of Stirling's series: the Bernoulli number `B(2n)` over `2n (2n - 1)`.
const STIRLING: [f64; 8] = [
    1.0 / 12.0,
    -1.0 / 360.0,
    1.0 / 1260.0,
    -1.0 / 1680.0,
    1.0 / 1188.0,
    -691.0 / 360_360.0,
    1.0 / 156.0,
    -3617.0 / 122_400.0,
];

/// Taylor's series, for `|x| < 1`.
fn erf_near_zero(b: &Math, x: Value) -> Value {
    let series = b.series(b.negate(b.fmul(x, x)), 19, |i| factorial(i) * (2 * i + 1));
    b.fmul(x, b.fmul(series, FRAC_2_SQRT_PI))
}

/// `erfc |x|` for `|x| >= 1`, by the even part of Laplace's continued fraction. After `n` steps its
/// error is about `exp(-4 |x| √n)`.
fn tail(b: &Math, x: Value) -> Value {
    const UNDERFLOWS: f64 = 28.0;
    let size = b.select(b.is_below(x, UNDERFLOWS), b.clear_sign(x), UNDERFLOWS);
    let square = b.fmul(size, size);
    let steps = b.add(b.as_long(b.fdiv(b.real(110.0), square)), 8);
    // Every level is doubled, so that its coefficients are integers.
    let level = |n| b.fma(square, 2.0, b.as_double(b.add(b.shl(n, 2), 1)));
    let [fraction, _] = b.while_loop(
        [level(steps), steps],
        |[_, n]| b.sgt(n, 0),
        |[below, n]| {
            let (twice, next) = (b.shl(n, 1), b.sub(n, 1));
            let numerator = b.as_double(b.mul(twice, b.sub(twice, 1)));
            [b.fsub(level(next), b.fdiv(numerator, below)), next]
        },
    );
    let bell = exp_of_pair(b, [b.negate(square), b.fma(b.negate(size), size, square)]);
    let tail = b.fmul(bell, b.fdiv(b.fmul(size, FRAC_2_SQRT_PI), fraction));
    b.unless([(b.is_above(x, INF), NAN)], tail)
}

pub(super) fn erf(b: &Math, x: Value) -> Value {
    let far = || b.copy_sign(b.fsub(b.real(1.0), tail(b, x)), x);
    b.either(b.is_below(x, 1.0), || erf_near_zero(b, x), far)
}

pub(super) fn erfc(b: &Math, x: Value) -> Value {
    let far = || {
        let tail = tail(b, x);
        b.select(b.has_sign(x), b.fsub(b.real(2.0), tail), tail)
    };
    b.either(b.is_below(x, 1.0), || b.fsub(b.real(1.0), erf_near_zero(b, x)), far)
}

/// `ln Γ(w)` for `w >= 10`.
fn stirling(b: &Math, [w, w_low]: Pair) -> Pair {
    let ([log, log_low], inverse) = (log_as_pair(b, w), b.fdiv(b.real(1.0), w));
    let square = b.fmul(inverse, inverse);
    let [rest @ .., last] = STIRLING;
    let series = rest.into_iter().rfold(b.real(last), |sum, it| b.fma(sum, square, it));
    // `(w - 1/2) (ln w - 1)` overflows only if the result does.
    let main = b.product([b.fsub(log, 1.0), log_low], b.fsub(w, 0.5));
    let small = b.fma(series, inverse, b.fma(w_low, b.fma(inverse, -0.5, log), LN_OF_ROOT_TAU[1]));
    b.sum(main, [b.real(LN_OF_ROOT_TAU[0] - 0.5), small])
}

/// `ln |Γ(x)|`, and a number with the sign of `Γ(x)` that is zero at a pole. The recurrence raises
/// `|x|` to where Stirling's series holds, and the reflection formula serves a negative `x`.
fn log_gamma(b: &Math, x: Value) -> (Pair, Value) {
    let (size, is_negative) = (b.clear_sign(x), b.has_sign(x));
    let [product, _, steps] = b.while_loop(
        [b.real(1.0), size, b.real(0.0)],
        |[_, w, _]| b.is_below(w, 10.0),
        |[product, w, steps]| {
            let steps = b.fadd(steps, 1.0);
            [b.fmul(product, w), b.fadd(size, steps), steps]
        },
    );
    let sine = b.either(is_negative, || sin(b, x, half_turns(b, x)), || b.real(1.0));
    let reflected = b.fmul(b.fmul(sine, FRAC_1_PI), b.fdiv(size, product));
    // Near zero, `Γ(x)` is `1 / x`.
    let is_tiny = b.is_below(x, two_to(-60));
    let divisor = b.select(is_tiny, x, b.select(is_negative, reflected, product));
    let raised = stirling(b, b.exact_sum(size, steps));
    let raised = raised.map(|it| b.unless([(is_tiny, 0.0)], b.negate_if(is_negative, it)));
    (b.sum(raised, log_as_pair(b, divisor).map(|it| b.negate(it))), divisor)
}

pub(super) fn tgamma(b: &Math, x: Value) -> Value {
    let (log, sign) = log_gamma(b, x);
    let is_pole = b.and(b.has_size(sign, 0.0), b.is_above(x, 0.0));
    let cases = [(is_pole, NAN), (b.feq(x, INF), INF)];
    b.unless(cases, b.copy_sign(exp_of_pair(b, log), sign))
}

pub(super) fn lgamma_r(b: &Math, x: Value) -> [Value; 2] {
    let ([high, low], sign) = log_gamma(b, x);
    let is_pole = b.has_size(sign, 0.0);
    let is_infinite = b.or(is_pole, b.or(b.has_size(x, INF), b.has_size(high, INF)));
    let is_root = b.or(b.feq(x, 1.0), b.feq(x, 2.0));
    let unit = b.select(b.has_sign(sign), b.whole(-1), 1);
    [
        b.unless([(is_infinite, INF), (is_root, 0.0)], b.fadd(high, low)),
        b.select(is_pole, b.whole(0), unit),
    ]
}
