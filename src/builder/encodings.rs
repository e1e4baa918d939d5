//! Floating-point operations that are done on the bits, and are therefore exact on any device.

use super::{Builder, Value};

impl Builder<'_> {
    pub(crate) fn clear_sign(&self, x: Value) -> Value {
        self.bitcast(self.and(self.bits_of(x), x.ty.signed_max()), x.ty)
    }

    pub(crate) fn copy_sign(&self, x: Value, y: Value) -> Value {
        let magnitude = self.and(self.bits_of(x), x.ty.signed_max());
        self.bitcast(self.or(magnitude, self.and(self.bits_of(y), x.ty.signed_min())), x.ty)
    }

    /// Neighbouring numbers of one sign have neighbouring encodings.
    pub(crate) fn next_after(&self, x: Value, y: Value) -> Value {
        let bits = self.bits_of(x);
        let grows = self.eq(self.flt(x, y), self.fgt(x, 0.0));
        let from_zero = self.or(self.and(self.bits_of(y), x.ty.signed_min()), 1);
        let neighbour = self.select(grows, self.add(bits, 1), self.sub(bits, 1));
        let next = self.select(self.feq(x, 0.0), from_zero, neighbour);
        let differ = self.or(self.flt(x, y), self.fgt(x, y));
        self.select(differ, self.bitcast(next, x.ty), self.select(self.is_nan(x), x, y))
    }

    /// A sum, and Knuth's term for its error, which is NaN if the sum is not finite.
    pub(crate) fn exact_sum(&self, x: Value, y: Value) -> [Value; 2] {
        let sum = self.fadd(x, y);
        let from_y = self.fsub(sum, x);
        [sum, self.fadd(self.fsub(x, self.fsub(sum, from_y)), self.fsub(y, from_y))]
    }

    /// A sum that is rounded to odd: if it is inexact, its last bit is set. Rounding it again gives
    /// the same as rounding the exact sum.
    pub(crate) fn sum_rounded_to_odd(&self, x: Value, y: Value) -> Value {
        let [sum, error] = self.exact_sum(x, y);
        let bits = self.bits_of(sum);
        let is_too_large = self.slt(self.xor(bits, self.bits_of(error)), 0);
        let odd = self.or(self.sub(bits, self.zext(is_too_large, bits.ty)), 1);
        let is_inexact = self.or(self.flt(error, 0.0), self.fgt(error, 0.0));
        self.select(is_inexact, self.bitcast(odd, sum.ty), sum)
    }
}
