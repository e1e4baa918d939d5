//! The fused multiply-add, which adds to the whole product in two words.

use super::Rounding::TiesToEven;
use super::{
    SoftFloat, Unpacked, leading_zeros, shift_left, shift_right, shift_right_sticky, with_sticky,
};
use crate::builder::{Builder, Value};

/// The low and the high word.
type Pair = [Value; 2];

impl SoftFloat<'_, '_> {
    /// `x * y + z`, rounded once to nearest even.
    pub(crate) fn fma(self, x: Value, y: Value, z: Value) -> Value {
        let Self { b, format } = self;
        self.helper("fma", [x, y, z], |[x, y, z]| {
            let (infinity, sign) = (format.infinity(), self.sign(b.xor(x, y)));
            let [x_size, y_size, z_size] = [x, y, z].map(|it| self.abs(it));
            let subtracts = b.ne(sign, self.sign(z));
            let rounded = self.finite_fma([x_size, y_size, z_size], sign, subtracts);

            let larger = b.umax(x_size, y_size);
            let largest = b.umax(larger, z_size);
            let (is_zero, is_infinite) = (b.eq(b.umin(x_size, y_size), 0), b.eq(larger, infinity));
            let is_z_infinite = b.eq(z_size, infinity);
            let is_invalid = b.and(is_infinite, b.or(is_zero, b.and(is_z_infinite, subtracts)));
            let only_z = b.select(b.eq(z_size, 0), b.and(z, sign), z);
            let result = b.select(b.or(is_zero, is_z_infinite), only_z, rounded);
            let result = b.select(is_infinite, b.or(sign, infinity), result);
            self.nan_if(b.or(b.ugt(largest, infinity), is_invalid), largest, result)
        })
    }

    /// The result for finite magnitudes, whose product has this sign bit and is not zero.
    fn finite_fma(self, sizes: [Value; 3], sign: Value, subtracts: Value) -> Value {
        let Self { b, format } = self;
        let [x, y, z] = sizes.map(|it| self.unpack_normalized(it));
        // In both terms, the third highest bit has the weight 1.
        let product = self.product(x.significand, y.significand);
        let addend = [b.null(sign.ty), b.lshr(z.significand, 1)];
        let exponent = b.sub(b.add(x.exponent, y.exponent), format.bias() - 1);
        let excess = b.select(b.eq(sizes[2], 0), b.word(0), b.sub(z.exponent, exponent));
        let z_leads = b.sgt(excess, 0);
        let exponent = b.select(z_leads, z.exponent, exponent);

        let distance = b.select(z_leads, excess, b.neg(excess));
        let trailing = align(b, select(b, z_leads, product, addend), distance);
        let sum = add(b, select(b, z_leads, addend, product), negate_if(b, subtracts, trailing));
        let is_negative = b.slt(sum[1], 0);
        let flips = b.xor(is_negative, b.and(z_leads, subtracts));
        let sign = b.select(flips, self.neg(sign), sign);

        let number = normalize(b, negate_if(b, is_negative, sum), b.add(exponent, 1));
        let rounded = b.or(sign, self.round(sign, number, TiesToEven));
        self.constant_if(b.eq(number.significand, 0), 0, rounded)
    }
}

fn select(b: &Builder, condition: Value, yes: Pair, no: Pair) -> Pair {
    [0, 1].map(|word| b.select(condition, yes[word], no[word]))
}

fn add(b: &Builder, x: Pair, y: Pair) -> Pair {
    let low = b.add(x[0], y[0]);
    [low, b.add(b.add(x[1], y[1]), b.zext(b.ult(low, x[0]), low.ty))]
}

fn negate_if(b: &Builder, condition: Value, [low, high]: Pair) -> Pair {
    let negated = [b.neg(low), b.add(b.not(high), b.zext(b.eq(low, 0), low.ty))];
    select(b, condition, negated, [low, high])
}

/// Shifts right by any count, with a sticky bit.
fn align(b: &Builder, [low, high]: Pair, count: Value) -> Pair {
    let top = low.ty.bits() - 1;
    let by_a_word = [with_sticky(b, high, low), b.null(low.ty)];
    let [low, high] = select(b, b.ugt(count, top), by_a_word, [low, high]);
    let count = b.and(b.umin(count, 2 * top + 1), top);
    let carried = shift_left(b, b.shl(high, 1), b.xor(count, top));
    [b.or(shift_right_sticky(b, low, count), carried), shift_right(b, high, count)]
}

/// Moves the leading bit to its place in one word. The rest becomes a sticky bit.
fn normalize(b: &Builder, [low, high]: Pair, exponent: Value) -> Unpacked {
    let top = low.ty.bits() - 1;
    // Only an exact difference is this small, and its lowest bit is clear.
    let is_small = b.eq(high, 0);
    let [low, high] = select(b, is_small, [b.null(low.ty), b.lshr(low, 1)], [low, high]);
    let exponent = b.select(is_small, b.sub(exponent, top), exponent);
    let count = b.sub(leading_zeros(b, high), 1);
    let carried = shift_right(b, b.lshr(low, 1), b.xor(count, top));
    let leading = b.or(shift_left(b, high, count), carried);
    Unpacked {
        exponent: b.sub(exponent, count),
        significand: with_sticky(b, leading, shift_left(b, low, count)),
    }
}
