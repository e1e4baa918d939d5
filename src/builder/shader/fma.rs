//! A multiply-add that rounds once. GLSL's `Fma` may round twice.
//!
//! This is Boldo and Melquiond's emulation: Dekker's product gives `x * y` as an exact pair, and
//! the small terms are added with rounding to odd. That holds only while no term overflows or
//! underflows, so it works on the significands, and the result is scaled back.

use spirv::GlslStd450Op as Glsl;

use super::exact::{exponent_range, is_finite, is_ordinary, magnitude, scale, split};
use crate::builder::{Builder, Value};
use crate::module::Kind;

pub(super) fn fused(b: &Builder, [x, y, z]: [Value; 3]) -> Value {
    if x.ty.bits() != 16 {
        return b.shared("fma", x.ty, [x, y, z], |args| scaled(b, args));
    }
    // A float holds the product of two halves exactly.
    let [wide_x, y, z] = [x, y, z].map(|it| b.fconvert(it, b.type_of(Kind::Float(32), x.ty.lanes)));
    b.fconvert(b.sum_rounded_to_odd(b.fmul(wide_x, y), z), x.ty)
}

fn scaled(b: &Builder, [x, y, z]: [Value; 3]) -> Value {
    let precision = x.ty.fraction_bits() as i32 + 1;
    let power_of_two = |exponent: Value| {
        // Beyond this range of exponents, the smaller term affects the result only by its sign.
        let exponent = b.smin(b.smax(exponent, -3 * precision), 3 * precision);
        b.glsl(Glsl::Ldexp, &[b.float(x.ty, 1.0), exponent])
    };
    let [[x_part, x_exponent], [y_part, y_exponent], [z_part, z_exponent]] =
        [x, y, z].map(|it| split(b, it));
    let exponent = b.add(x_exponent, y_exponent);
    let lead = b.sub(z_exponent, exponent);

    let [product, lost] = exact_product(b, x_part, y_part);
    let [sum, error] = b.exact_sum(product, b.fmul(z_part, power_of_two(lead)));
    let correction = b.sum_rounded_to_odd(error, lost);
    let rounded = b.fadd(sum, correction);

    // A subnormal result has fewer bits. Adding the smallest normal number rounds to those.
    let smallest = power_of_two(b.neg(b.add(exponent, exponent_range(x))));
    let bias = b.copy_sign(smallest, rounded);
    let [biased, rest] = b.exact_sum(bias, sum);
    let coarse = b.fsub(b.fadd(biased, b.sum_rounded_to_odd(rest, correction)), bias);
    let is_subnormal = b.flt(magnitude(b, rounded), smallest);
    let result = scale(b, b.select(is_subnormal, b.copy_sign(coarse, rounded), rounded), exponent);

    let hides_product = b.and(is_ordinary(b, z), b.sgt(lead, precision + 2));
    let result = b.select(b.or(hides_product, b.not(is_finite(b, z))), z, result);
    // A product with a zero, an infinity or a NaN is exact.
    b.select(b.and(is_ordinary(b, x), is_ordinary(b, y)), result, b.fadd(b.fmul(x, y), z))
}

/// The rounded product, and its rounding error.
fn exact_product(b: &Builder, x: Value, y: Value) -> [Value; 2] {
    let low_bits = x.ty.fraction_bits() / 2 + 1;
    let [[x_high, x_low], [y_high, y_low]] = [x, y].map(|it| {
        let rounded = b.and(b.add(b.bits_of(it), 1u128 << (low_bits - 1)), u128::MAX << low_bits);
        let high = b.bitcast(rounded, it.ty);
        [high, b.fsub(it, high)]
    });
    let product = b.fmul(x, y);
    let terms = [(x_high, y_low), (x_low, y_high), (x_low, y_low)];
    let start = b.fsub(b.fmul(x_high, y_high), product);
    [product, terms.into_iter().fold(start, |sum, (x, y)| b.fadd(sum, b.fmul(x, y)))]
}
