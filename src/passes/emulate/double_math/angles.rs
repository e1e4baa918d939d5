//! Trigonometric functions and their inverses. The series are Taylor's, and the constants are from
//! mpmath.

use std::f64::consts::{FRAC_1_PI, PI};

use spirv::OpenclStd100Op as Cl;

use super::basic::{INF, Math, NAN, factorial, two_to};
use super::exact::unpack;
use crate::builder::Value;

/// π minus the nearest double.
const PI_LOW: f64 = 1.2246467991473532e-16;
/// `2^64 π / 4`.
const QUARTER_PI: u64 = 0xc90f_daa2_2168_c235;
/// The bits of `2 / π`, from 64 places before the point.
const TWO_OVER_PI: [u64; 20] = [
    0,
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_6bab,
];

/// An angle of at most `π / 4` either way, and the number of right angles to add to it.
type Reduced = [Value; 2];

/// Payne and Hanek's reduction of `|x|`. The bits of `2 / π` before a window of 192 only add whole
/// turns. On integers, this is cheaper than a single step of a reduction on software floats.
pub(super) fn radians(b: &Math, x: Value) -> Reduced {
    let reduce = |x| {
        let [significand, exponent] = unpack(b, x);
        let first_bit = b.add(exponent, 10);
        let (index, offset) = (b.zext(b.lshr(first_bit, 6), b.int_type(32)), b.and(first_bit, 63));
        let mut words = [0, 1, 2, 3].map(|i| b.whole(TWO_OVER_PI[i]));
        for (start, window) in (0u32..).zip(TWO_OVER_PI.windows(4)).skip(1) {
            let is_here = b.eq(index, start);
            words = std::array::from_fn(|i| b.select(is_here, b.whole(window[i]), words[i]));
        }
        let funnel = |high, low, n| b.or(b.shl(high, n), b.lshr(b.lshr(low, 1), b.xor(n, 63)));
        let window = [0, 1, 2].map(|i| funnel(words[i], words[i + 1], offset));
        let part =
            |i: usize| [b.mul(significand, window[i]), b.mul_high(significand, window[i + 1])];
        let [high, low] = [part(0), part(1)];
        let sum = b.add(low[0], low[1]);
        let high = b.add(b.add(high[0], high[1]), b.zext(b.ult(sum, low[0]), b.long));
        // Two bits count right angles, and the rest is a signed fraction of one.
        let fraction = [funnel(high, sum, b.whole(2)), b.shl(sum, 2)];
        let sign = b.ashr(fraction[0], 63);
        let size = fraction.map(|it| b.xor(it, sign));
        // No double is so near to a multiple of a right angle that the high word is zero.
        let zeros = b.opencl(Cl::clz, b.long, &[size[0]]);
        let angle = b.unfixed(b.mul_high(funnel(size[0], size[1], zeros), QUARTER_PI));
        let angle = b.negate_if(b.ne(sign, 0), b.shift_exponent(angle, b.neg(zeros)));
        [angle, b.sub(b.lshr(high, 62), sign)]
    };
    b.shared_pair("radians_reduced", b.long.kind, [x], |[x]| {
        b.if_else(b.is_below(x, PI / 4.0), || [b.clear_sign(x), b.whole(0)], || reduce(x))
    })
}

/// The reduction of `π |x|`. Every large double is even.
pub(super) fn half_turns(b: &Math, x: Value) -> Reduced {
    let size = b.select(b.is_below(x, two_to(53)), b.clear_sign(x), 0.0);
    let count = b.rint(b.fadd(size, size));
    let rest = b.fma(count, -0.5, size);
    [b.fma(rest, PI, b.fmul(rest, PI_LOW)), b.as_long(count)]
}

/// The sine of a reduced angle. A zero is positive.
fn sine(b: &Math, reduced: Reduced) -> Value {
    b.shared("sine", b.double, reduced, |[angle, count]| {
        let size = b.shl(b.fixed(b.clear_sign(angle)), 1);
        let square = b.neg(b.lshr(b.mul_high(size, size), 1));
        let value = b.either(
            b.is_odd(count),
            || b.unfixed(b.fixed_series(square, 10, |i| factorial(2 * i))),
            || b.fmul(angle, b.unfixed(b.fixed_series(square, 9, |i| factorial(2 * i + 1)))),
        );
        b.negate_if(b.and(b.ne(b.and(count, 2), 0), b.is_above(value, 0.0)), value)
    })
}

pub(super) fn sin(b: &Math, x: Value, reduced: Reduced) -> Value {
    b.select(b.is_below(x, INF), b.negate_if(b.has_sign(x), sine(b, reduced)), NAN)
}

pub(super) fn cos(b: &Math, x: Value, [angle, count]: Reduced) -> Value {
    b.select(b.is_below(x, INF), sine(b, [angle, b.add(count, 1)]), NAN)
}

pub(super) fn sincos(b: &Math, x: Value) -> [Value; 2] {
    let reduced = radians(b, x);
    [sin(b, x, reduced), cos(b, x, reduced)]
}

pub(super) fn tan(b: &Math, x: Value, reduced: Reduced) -> Value {
    b.fdiv(sin(b, x, reduced), cos(b, x, reduced))
}

/// The angle of the point `(x, |y|)`, as a small angle and a number of eighths of a turn.
fn direction(b: &Math, y: Value, x: Value) -> [Value; 2] {
    b.shared_pair("direction", b.double.kind, [y, x], |[y, x]| {
        let [rise, run] = [y, x].map(|it| b.magnitude(it));
        let [small, large] =
            [b.umin(rise, run), b.umax(rise, run)].map(|it| b.bitcast(it, b.double));
        let limits = [(b.has_size(small, 0.0), 0.0), (b.is_above(small, f64::MAX), 1.0)];
        let slope = b.unless(limits, b.fdiv(small, large));
        let [slope, eighths] = b.if_else(
            b.is_below(slope, 0.5),
            || [slope, b.whole(0)],
            || [b.fdiv(b.fsub(slope, 1.0), b.fadd(slope, 1.0)), b.whole(1)],
        );
        let angle = b.fmul(slope, b.series(b.negate(b.fmul(slope, slope)), 28, |i| 2 * i + 1));
        let mirror = |holds, whole: i32, [angle, eighths]: [Value; 2]| {
            [b.negate_if(holds, angle), b.select(holds, b.sub(b.whole(whole), eighths), eighths)]
        };
        let [angle, eighths] =
            mirror(b.has_sign(x), 4, mirror(b.ugt(rise, run), 2, [angle, eighths]));
        [b.unless([(b.is_above(large, INF), NAN)], angle), b.as_double(eighths)]
    })
}

pub(super) fn atan2(b: &Math, y: Value, x: Value) -> Value {
    let [angle, eighths] = direction(b, y, x);
    b.copy_sign(b.fma(eighths, PI / 4.0, b.fma(eighths, PI_LOW / 4.0, angle)), y)
}

pub(super) fn atan2pi(b: &Math, y: Value, x: Value) -> Value {
    let [angle, eighths] = direction(b, y, x);
    b.copy_sign(b.fma(angle, FRAC_1_PI, b.fmul(eighths, 0.25)), y)
}

/// The other leg of a right triangle whose hypotenuse is 1.
pub(super) fn other_leg(b: &Math, x: Value) -> Value {
    b.sqrt(b.fma(b.negate(x), x, 1.0))
}
