//! IEEE 754 arithmetic on integers, for any binary format.
//!
//! A number is a scalar integer that holds its encoding. An operation unpacks its operands into
//! an exponent and a significand, computes with a sticky bit for all that is shifted out, and rounds
//! once. Subnormals are kept, no flags are raised, and a NaN that is computed is quiet.
//!
//! Each long operation is a helper function, which is written when it is first used. Only division
//! and the square root have branches, so the lanes of a SIMD device stay together.

mod arithmetic;
mod conversions;
mod fused;
mod order;
mod rounding;

pub(crate) use rounding::Rounding;

use super::{Builder, Value};
use crate::module::Type;

/// The widths of the fields that follow the sign bit.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Format {
    pub(crate) exponent_bits: u32,
    pub(crate) fraction_bits: u32,
}

impl Format {
    /// The upper half of a float.
    pub(crate) const BFLOAT: Self = Self { exponent_bits: 8, fraction_bits: 7 };

    /// The interchange format of 16, 32, 64 or 128 bits.
    pub(crate) const fn binary(bits: u32) -> Self {
        let exponent_bits = match bits {
            16 => 5,
            32 => 8,
            64 => 11,
            _ => 15,
        };
        Self { exponent_bits, fraction_bits: bits - 1 - exponent_bits }
    }

    pub(crate) fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    /// The encoding of 1.
    pub(crate) fn one(self) -> u128 {
        u128::from(self.bias()) << self.fraction_bits
    }

    /// The encoding of the default NaN.
    pub(crate) fn nan(self) -> u128 {
        self.infinity() | self.smallest_normal() >> 1
    }

    fn bias(self) -> u32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    fn sign_bit(self) -> u128 {
        1 << (self.bits() - 1)
    }

    fn smallest_normal(self) -> u128 {
        1 << self.fraction_bits
    }

    fn infinity(self) -> u128 {
        self.sign_bit() - self.smallest_normal()
    }

    /// The width of the integers that operations compute in.
    fn width(self) -> u32 {
        self.bits().max(32)
    }

    /// How many bits an unpacked significand has below those that the format keeps.
    fn guard_bits(self) -> u32 {
        self.width() - 2 - self.fraction_bits
    }
}

/// Writes operations on the numbers of one format.
#[derive(Clone, Copy)]
pub(crate) struct SoftFloat<'b, 'm> {
    b: &'b Builder<'m>,
    format: Format,
}

/// The magnitude of a finite number.
#[derive(Clone, Copy)]
struct Unpacked {
    /// Biased, in a signed 32-bit integer.
    exponent: Value,
    /// The second highest bit has the weight 1. The highest is free for a carry.
    significand: Value,
}

impl<'m> Builder<'m> {
    pub(crate) fn soft_float(&self, format: Format) -> SoftFloat<'_, 'm> {
        SoftFloat { b: self, format }
    }
}

impl SoftFloat<'_, '_> {
    /// The type that holds an encoding.
    pub(crate) fn ty(self) -> Type {
        self.b.int_type(self.format.bits())
    }

    pub(crate) fn neg(self, x: Value) -> Value {
        self.b.xor(x, self.format.sign_bit())
    }

    pub(crate) fn abs(self, x: Value) -> Value {
        self.b.and(x, self.format.sign_bit() - 1)
    }

    pub(crate) fn copy_sign(self, x: Value, y: Value) -> Value {
        self.b.or(self.abs(x), self.sign(y))
    }

    fn sign(self, x: Value) -> Value {
        self.b.and(x, self.format.sign_bit())
    }

    /// The type that operations compute in.
    fn work_type(self) -> Type {
        self.b.int_type(self.format.width())
    }

    /// Calls the helper of this name, from encodings to an encoding. `body` has them in the
    /// [working type](Self::work_type).
    fn helper<const N: usize>(
        self,
        name: &str,
        args: [Value; N],
        body: impl FnOnce([Value; N]) -> Value,
    ) -> Value {
        let b = self.b;
        b.shared(&format!("{name} {:?}", self.format), self.ty(), args, |args| {
            b.zext(body(args.map(|it| b.zext(it, self.work_type()))), self.ty())
        })
    }

    /// Splits a magnitude. A subnormal number keeps its leading zeros, and has the exponent 1.
    fn unpack(self, magnitude: Value) -> Unpacked {
        let Self { b, format } = self;
        let field = b.umax(b.lshr(magnitude, format.fraction_bits), 1);
        let significand = b.sub(magnitude, b.shl(b.sub(field, 1), format.fraction_bits));
        Unpacked {
            exponent: b.zext(field, b.int_type(32)),
            significand: b.shl(significand, format.guard_bits()),
        }
    }

    /// Splits a magnitude. Unless it is zero, the significand is at least 1 and less than 2.
    fn unpack_normalized(self, magnitude: Value) -> Unpacked {
        let number = self.unpack(magnitude);
        number.shifted_left(self.b, self.b.sub(leading_zeros(self.b, number.significand), 1))
    }

    /// A quiet NaN with the payload of `magnitude` where `condition` holds, and `x` elsewhere.
    fn nan_if(self, condition: Value, magnitude: Value, x: Value) -> Value {
        self.b.select(condition, self.b.or(magnitude, self.format.nan()), x)
    }

    /// The encoding `bits` where `condition` holds, and `x` elsewhere.
    fn constant_if(self, condition: Value, bits: u128, x: Value) -> Value {
        self.b.select(condition, self.b.int(x.ty, bits), x)
    }
}

impl Unpacked {
    /// The same number with a larger significand.
    fn shifted_left(self, b: &Builder, count: Value) -> Self {
        Self {
            exponent: b.sub(self.exponent, count),
            significand: shift_left(b, self.significand, count),
        }
    }
}

/// The count is a 32-bit integer, as are those of the shifts below.
fn leading_zeros(b: &Builder, x: Value) -> Value {
    b.zext(b.opencl(spirv::OpenclStd100Op::clz, x.ty, &[x]), b.int_type(32))
}

fn shift_left(b: &Builder, x: Value, count: Value) -> Value {
    b.shl(x, b.zext(count, x.ty))
}

fn shift_right(b: &Builder, x: Value, count: Value) -> Value {
    b.lshr(x, b.zext(count, x.ty))
}

/// Shifts by any count, and sets the lowest bit if a set bit is lost.
fn shift_right_sticky(b: &Builder, x: Value, count: Value) -> Value {
    let count = b.zext(b.umin(count, x.ty.bits() - 1), x.ty);
    let kept = b.lshr(x, count);
    b.or(kept, b.zext(b.ne(b.shl(kept, count), x), x.ty))
}

/// Sets the lowest bit of `x` unless `rest` is zero.
fn with_sticky(b: &Builder, x: Value, rest: Value) -> Value {
    b.or(x, b.zext(b.ne(rest, 0), x.ty))
}
