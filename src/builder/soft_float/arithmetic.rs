//! Sums, products, quotients and square roots, rounded to nearest even.

use spirv::OpenclStd100Op as Cl;

use super::Rounding::TiesToEven;
use super::{SoftFloat, Unpacked, leading_zeros, shift_left, shift_right_sticky, with_sticky};
use crate::builder::Value;

impl SoftFloat<'_, '_> {
    pub(crate) fn add(self, x: Value, y: Value) -> Value {
        let Self { b, format } = self;
        self.helper("add", [x, y], |[x, y]| {
            let [x_size, y_size] = [x, y].map(|it| self.abs(it));
            let (larger, smaller) = (b.umax(x_size, y_size), b.umin(x_size, y_size));
            let sign = self.sign(b.select(b.ult(x_size, y_size), y, x));
            let subtracts = self.is_negative(b.xor(x, y));

            // Both terms are halved, so that the sum stays below 2.
            let [large, small] = [larger, smaller].map(|it| self.unpack(it));
            let distance = b.add(b.sub(large.exponent, small.exponent), 1);
            let term = shift_right_sticky(b, small.significand, distance);
            let sum = b.add(b.lshr(large.significand, 1), b.select(subtracts, b.neg(term), term));
            // The limit on the shift leaves a subnormal sum with the exponent 1.
            let shift = b.umin(b.sub(leading_zeros(b, sum), 1), large.exponent);
            let number = Unpacked { exponent: b.add(large.exponent, 1), significand: sum };
            let rounded = b.or(sign, self.pack(sign, number.shifted_left(b, shift), TiesToEven));

            let cancels = b.and(subtracts, b.eq(x_size, y_size));
            let is_finite = b.ult(larger, format.infinity());
            let exact = b.select(is_finite, self.sign(b.and(x, y)), b.or(sign, larger));
            let is_nan = b.or(b.ugt(larger, format.infinity()), b.and(cancels, b.not(is_finite)));
            let is_ordinary = b.and(is_finite, b.ne(sum, 0));
            b.select(is_ordinary, rounded, self.nan_if(is_nan, larger, exact))
        })
    }

    pub(crate) fn sub(self, x: Value, y: Value) -> Value {
        self.add(x, self.neg(y))
    }

    pub(crate) fn mul(self, x: Value, y: Value) -> Value {
        let Self { b, format } = self;
        self.helper("mul", [x, y], |[x, y]| {
            let (sign, sizes) = (self.sign(b.xor(x, y)), [x, y].map(|it| self.abs(it)));
            let (larger, smaller) = (b.umax(sizes[0], sizes[1]), b.umin(sizes[0], sizes[1]));
            // If the larger factor is subnormal too, the product rounds to zero in any case.
            let (x, y) = (self.unpack(larger), self.unpack_normalized(smaller));
            let [low, high] = self.product(b.shl(x.significand, 1), y.significand);
            let exponent = b.sub(b.add(x.exponent, y.exponent), format.bias() - 1);
            let rounded = self.round_above_half(sign, exponent, with_sticky(b, high, low));

            let (is_finite, is_zero) = (b.ult(larger, format.infinity()), b.eq(smaller, 0));
            let is_nan = b.or(b.ugt(larger, format.infinity()), is_zero);
            let finite = self.constant_if(is_zero, 0, rounded);
            b.or(sign, b.select(is_finite, finite, self.nan_if(is_nan, larger, larger)))
        })
    }

    /// Restoring division, one bit in each step.
    pub(crate) fn div(self, x: Value, y: Value) -> Value {
        let Self { b, format } = self;
        self.helper("div", [x, y], |[x, y]| {
            let (sign, [x_size, y_size]) = (self.sign(b.xor(x, y)), [x, y].map(|it| self.abs(it)));
            let [x, y] = [x_size, y_size].map(|it| self.unpack_normalized(it));
            let steps = format.fraction_bits + 4;
            let [quotient, rest, _] = b.while_loop(
                [b.null(sign.ty), x.significand, b.word(0)],
                |[.., step]| b.ult(step, steps),
                |[quotient, rest, step]| {
                    let fits = b.ule(y.significand, rest);
                    let rest = b.select(fits, b.sub(rest, y.significand), rest);
                    let quotient = b.or(b.shl(quotient, 1), b.zext(fits, rest.ty));
                    [quotient, b.shl(rest, 1), b.add(step, 1)]
                },
            );
            let significand = with_sticky(b, b.shl(quotient, format.width() - 1 - steps), rest);
            let exponent = b.add(b.sub(x.exponent, y.exponent), format.bias());
            let rounded = self.round_above_half(sign, exponent, significand);

            let (infinity, larger) = (format.infinity(), b.umax(x_size, y_size));
            let is_zero = b.or(b.eq(x_size, 0), b.eq(y_size, infinity));
            let is_infinite = b.or(b.eq(x_size, infinity), b.eq(y_size, 0));
            let is_nan = b.or(b.ugt(larger, infinity), b.and(is_zero, is_infinite));
            let size = self.constant_if(is_infinite, infinity, rounded);
            b.or(sign, self.nan_if(is_nan, larger, self.constant_if(is_zero, 0, size)))
        })
    }

    /// Finds one bit of the root in each step.
    pub(crate) fn sqrt(self, x: Value) -> Value {
        let Self { b, format } = self;
        self.helper("sqrt", [x], |[x]| {
            let number = self.unpack_normalized(self.abs(x));
            let power = b.sub(number.exponent, format.bias());
            // The loop's numbers have two more fraction bits than the format.
            let radicand = b.lshr(number.significand, format.guard_bits() - 2);
            let radicand = shift_left(b, radicand, b.and(power, 1));
            let [twice_root, rest, _] = b.while_loop(
                [b.null(x.ty), radicand, b.int(x.ty, format.smallest_normal() << 2)],
                |[.., bit]| b.ne(bit, 0),
                |[twice_root, rest, bit]| {
                    let trial = b.add(twice_root, bit);
                    let fits = b.ule(trial, rest);
                    let twice_root = b.select(fits, b.add(trial, bit), twice_root);
                    [twice_root, b.shl(b.select(fits, b.sub(rest, trial), rest), 1), b.lshr(bit, 1)]
                },
            );
            let root = Unpacked {
                exponent: b.add(b.ashr(power, 1), format.bias()),
                significand: with_sticky(b, b.shl(twice_root, format.guard_bits() - 3), rest),
            };
            let rounded = self.pack(b.null(x.ty), root, TiesToEven);

            // As an unsigned integer, each negative number is above infinity too.
            let result = self.nan_if(b.ugt(x, format.infinity()), x, rounded);
            b.select(b.or(self.is_zero(x), b.eq(x, format.infinity())), x, result)
        })
    }

    /// The low and the high half.
    pub(super) fn product(self, x: Value, y: Value) -> [Value; 2] {
        [self.b.mul(x, y), self.b.opencl(Cl::u_mul_hi, x.ty, &[x, y])]
    }

    /// Rounds a number whose significand is at least a half.
    fn round_above_half(self, sign: Value, exponent: Value, significand: Value) -> Value {
        let b = self.b;
        let is_below_one = b.ult(significand, 1u128 << (self.format.width() - 2));
        let number =
            Unpacked { exponent, significand }.shifted_left(b, b.zext(is_below_one, exponent.ty));
        self.round(sign, number, TiesToEven)
    }
}
