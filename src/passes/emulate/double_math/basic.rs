//! What the functions are made of: basic operations, tests on the bits, pairs and series.

use std::ops::Deref;

use spirv::{GlslStd450Op as Glsl, Op, OpenclStd100Op as Cl};

use super::DOUBLE;
use crate::builder::{Builder, Operand, Value};
use crate::module::{Kind, Type};
use crate::target::Support;

pub(super) const INF: f64 = f64::INFINITY;
pub(super) const NAN: f64 = f64::NAN;
pub(super) const SIGN: u64 = 1 << 63;

/// A number as the sum of a double and a much smaller one.
pub(super) type Pair = [Value; 2];

/// A builder for scalar doubles. Every integer is a `long`.
pub(super) struct Math<'a, 'm> {
    builder: &'a Builder<'m>,
    pub(super) double: Type,
    pub(super) long: Type,
}

impl<'m> Deref for Math<'_, 'm> {
    type Target = Builder<'m>;

    fn deref(&self) -> &Builder<'m> {
        self.builder
    }
}

pub(super) const fn two_to(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

pub(super) fn factorial(n: u128) -> u128 {
    (1..=n).product()
}

impl<'a, 'm> Math<'a, 'm> {
    pub(super) fn new(builder: &'a Builder<'m>) -> Self {
        Self { builder, double: builder.type_of(DOUBLE, 1), long: builder.int_type(64) }
    }

    pub(super) fn real(&self, x: impl Operand) -> Value {
        x.like(self, self.double)
    }

    pub(super) fn whole(&self, n: impl Operand) -> Value {
        n.like(self, self.long)
    }

    /// A shared helper that gives a double and a second result of the given kind.
    pub(super) fn shared_pair<const N: usize>(
        &self,
        name: &'static str,
        second: Kind,
        args: [Value; N],
        body: impl FnOnce([Value; N]) -> [Value; 2],
    ) -> [Value; 2] {
        let ty = self.pair_type([self.double, self.type_of(second, 1)]);
        let both = self.shared(name, ty, args, |args| self.compose(ty, body(args)));
        [0, 1].map(|index| self.extract(both, index))
    }

    /// An operation that software floats do exactly, so a shader needs no code around it.
    fn native(&self, opencl: Cl, glsl: Glsl, args: &[Value]) -> Value {
        match self.target.supports(Support::OPENCL_STD) {
            true => self.opencl(opencl, self.double, args),
            false => self.glsl(glsl, args),
        }
    }

    pub(super) fn fma(&self, x: Value, y: impl Operand, z: impl Operand) -> Value {
        self.native(Cl::fma, Glsl::Fma, &[x, self.real(y), self.real(z)])
    }

    pub(super) fn sqrt(&self, x: Value) -> Value {
        self.native(Cl::sqrt, Glsl::Sqrt, &[x])
    }

    pub(super) fn rint(&self, x: Value) -> Value {
        self.native(Cl::rint, Glsl::RoundEven, &[x])
    }

    pub(super) fn trunc(&self, x: Value) -> Value {
        self.native(Cl::trunc, Glsl::Trunc, &[x])
    }

    pub(super) fn floor(&self, x: Value) -> Value {
        self.native(Cl::floor, Glsl::Floor, &[x])
    }

    pub(super) fn negate(&self, x: Value) -> Value {
        self.op(Op::FNegate, self.double, &[x])
    }

    pub(super) fn negate_if(&self, condition: Value, x: Value) -> Value {
        self.select(condition, self.negate(x), x)
    }

    pub(super) fn as_double(&self, n: Value) -> Value {
        self.op(Op::ConvertSToF, self.double, &[n])
    }

    pub(super) fn as_long(&self, x: Value) -> Value {
        self.op(Op::ConvertFToS, self.long, &[x])
    }

    /// The encoding without its sign, which orders magnitudes and puts NaN last.
    pub(super) fn magnitude(&self, x: Value) -> Value {
        self.and(self.bits_of(x), !SIGN)
    }

    pub(super) fn is_below(&self, x: Value, size: f64) -> Value {
        self.ult(self.magnitude(x), size.to_bits())
    }

    /// Whether the magnitude of `x` is above `size`, or `x` is NaN.
    pub(super) fn is_above(&self, x: Value, size: f64) -> Value {
        self.ugt(self.magnitude(x), size.to_bits())
    }

    pub(super) fn has_size(&self, x: Value, size: f64) -> Value {
        self.eq(self.magnitude(x), size.to_bits())
    }

    pub(super) fn has_sign(&self, x: Value) -> Value {
        self.slt(self.bits_of(x), 0)
    }

    /// Whether `x` is finite and not zero.
    pub(super) fn is_ordinary(&self, x: Value) -> Value {
        self.ult(self.sub(self.magnitude(x), 1), f64::MAX.to_bits())
    }

    pub(super) fn is_odd(&self, n: Value) -> Value {
        self.ne(self.and(n, 1), 0)
    }

    /// The number of the first case that holds, or else `x`.
    pub(super) fn unless<const N: usize>(&self, cases: [(Value, f64); N], x: Value) -> Value {
        cases.into_iter().rfold(x, |x, (holds, number)| self.select(holds, self.real(number), x))
    }

    /// Computes only one of two values.
    pub(super) fn either(
        &self,
        condition: Value,
        then: impl FnOnce() -> Value,
        otherwise: impl FnOnce() -> Value,
    ) -> Value {
        self.if_else(condition, || [then()], || [otherwise()])[0]
    }

    pub(super) fn product(&self, [x, x_low]: Pair, y: impl Operand + Copy) -> Pair {
        let high = self.fmul(x, y);
        [high, self.fma(x_low, y, self.fma(x, y, self.negate(high)))]
    }

    /// `x` times a constant that is given as a pair.
    pub(super) fn times(&self, x: Value, [high, low]: [f64; 2]) -> Pair {
        self.product([self.real(high), self.real(low)], x)
    }

    pub(super) fn sum(&self, [x, x_low]: Pair, [y, y_low]: Pair) -> Pair {
        let [high, error] = self.exact_sum(x, y);
        [high, self.fadd(error, self.fadd(x_low, y_low))]
    }

    pub(super) fn mul_high(&self, x: Value, y: impl Operand) -> Value {
        self.opencl(Cl::u_mul_hi, self.long, &[x, self.whole(y)])
    }

    /// Adds `n` to the exponent field, which must hold the sum.
    pub(super) fn shift_exponent(&self, x: Value, n: impl Operand) -> Value {
        self.bitcast(self.add(self.bits_of(x), self.shl(self.whole(n), 52)), self.double)
    }

    /// A number between -1 and 1 in fixed point, with 63 bits of fraction.
    pub(super) fn fixed(&self, x: Value) -> Value {
        self.as_long(self.shift_exponent(x, 63))
    }

    /// The double nearest to an unsigned fixed-point number that is not zero.
    pub(super) fn unfixed(&self, x: Value) -> Value {
        self.shift_exponent(self.op(Op::ConvertUToF, self.double, &[x]), -63)
    }

    /// The sum of `x^i / divisor(i)` by Horner's rule, in fixed point. Each partial sum must lie
    /// between 0 and 2.
    pub(super) fn fixed_series(&self, x: Value, terms: u128, divisor: fn(u128) -> u128) -> Value {
        let sign = self.ashr(x, 63);
        let signed = |it| self.sub(self.xor(it, sign), sign);
        let size = self.shl(signed(x), 1);
        let coefficient = |i| self.whole(((1 << 63) + divisor(i) / 2) / divisor(i));
        (0..terms - 1).rfold(coefficient(terms - 1), |sum, i| {
            self.add(coefficient(i), signed(self.mul_high(sum, size)))
        })
    }

    /// The same from and to a double.
    pub(super) fn series(&self, x: Value, terms: u128, divisor: fn(u128) -> u128) -> Value {
        self.unfixed(self.fixed_series(self.fixed(x), terms, divisor))
    }
}
