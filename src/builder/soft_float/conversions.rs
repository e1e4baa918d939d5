//! Conversions between formats, and from and to integers.

use super::{
    Format, Rounding, SoftFloat, Unpacked, leading_zeros, shift_left, shift_right, with_sticky,
};
use crate::builder::Value;
use crate::module::Type;

impl SoftFloat<'_, '_> {
    /// Converts `x` to the format `to`.
    pub(crate) fn convert(self, x: Value, to: Format, rounding: Rounding) -> Value {
        let (Self { b, format: from }, target) = (self, self.b.soft_float(to));
        if to.exponent_bits == from.exponent_bits && to.fraction_bits >= from.fraction_bits {
            return b.shl(b.zext(x, target.ty()), to.fraction_bits - from.fraction_bits);
        }
        let gains_range = to.exponent_bits > from.exponent_bits;
        let is_exact = gains_range && to.fraction_bits >= from.fraction_bits;
        let rounding = if is_exact { Rounding::TiesToEven } else { rounding };
        b.shared(&format!("convert {from:?} {to:?} {rounding:?}"), target.ty(), [x], |[x]| {
            let (x, ty) = (b.zext(x, self.work_type()), target.work_type());
            let size = self.abs(x);
            let sign = b.select(self.is_negative(x), b.int(ty, to.sign_bit()), 0);
            // Without more range, a subnormal number stays one.
            let number = if gains_range { self.unpack_normalized(size) } else { self.unpack(size) };
            let exponent = b.add(number.exponent, to.bias().wrapping_sub(from.bias()));
            let significand = target.resize(number.significand, from.width() - 2);
            let fraction = b.lshr(significand, to.guard_bits());
            let rounded = match is_exact {
                true => b.add(b.shl(b.zext(b.sub(exponent, 1), ty), to.fraction_bits), fraction),
                false => target.round(sign, Unpacked { exponent, significand }, rounding),
            };
            let result =
                if gains_range { self.constant_if(b.eq(size, 0), 0, rounded) } else { rounded };
            let result = self.constant_if(self.is_infinite(x), to.infinity(), result);
            b.zext(b.or(sign, target.nan_if(self.is_nan(x), fraction, result)), target.ty())
        })
    }

    /// Converts an integer of any width to this format.
    pub(crate) fn convert_integer(self, x: Value, is_signed: bool, rounding: Rounding) -> Value {
        let Self { b, format } = self;
        let wide = self.wide_enough_for(x.ty);
        let x = if is_signed { b.sext(x, wide) } else { b.zext(x, wide) };
        b.shared(
            &format!("from integer {format:?} {is_signed} {rounding:?}"),
            self.ty(),
            [x],
            |[x]| {
                let (ty, top) = (self.work_type(), wide.bits() - 1);
                let (sign, size) = if is_signed {
                    let is_negative = b.slt(x, 0);
                    let sign = b.select(is_negative, b.int(ty, format.sign_bit()), 0);
                    (sign, b.select(is_negative, b.neg(x), x))
                } else {
                    (b.null(ty), x)
                };
                let zeros = leading_zeros(b, b.or(size, 1));
                let number = Unpacked {
                    exponent: b
                        .smin(b.sub(b.word(format.bias() + top), zeros), 2 * format.bias() + 1),
                    significand: self.resize(shift_left(b, size, zeros), top),
                };
                let rounded = b.or(sign, self.pack(sign, number, rounding));
                b.zext(self.constant_if(b.eq(x, 0), 0, rounded), self.ty())
            },
        )
    }

    /// Converts `x` to an integer of type `ty`. The result saturates, and a NaN gives 0.
    pub(crate) fn to_integer(
        self,
        x: Value,
        ty: Type,
        is_signed: bool,
        rounding: Rounding,
    ) -> Value {
        let Self { b, format } = self;
        let x =
            if rounding == Rounding::TowardZero { x } else { self.round_to_integral(x, rounding) };
        let (wide, bits) = (self.wide_enough_for(ty), ty.bits());
        let result =
            b.shared(&format!("to integer {format:?} {bits} {is_signed}"), wide, [x], |[x]| {
                let (x, top) = (b.zext(x, self.work_type()), wide.bits() - 1);
                let number = self.unpack(self.abs(x));
                let power = b.sub(number.exponent, format.bias());
                let leading = b.shl(b.zext(number.significand, wide), top - (format.width() - 2));
                let size = shift_right(b, leading, b.and(b.sub(b.word(top), power), top));
                let fits = b.and(b.slt(power, bits - u32::from(is_signed)), self.is_finite(x));
                let (is_negative, is_zero) =
                    (self.is_negative(x), b.or(b.slt(power, 0), self.is_nan(x)));
                let (negative, largest) = match is_signed {
                    true => (b.select(fits, b.neg(size), ty.signed_min()), ty.signed_max()),
                    false => (b.null(wide), ty.unsigned_max()),
                };
                self.constant_if(
                    is_zero,
                    0,
                    b.select(is_negative, negative, b.select(fits, size, largest)),
                )
            });
        b.zext(result, ty)
    }

    /// A type that holds both the integers of `ty` and a significand.
    fn wide_enough_for(self, ty: Type) -> Type {
        self.b.int_type(ty.bits().next_power_of_two().max(self.format.width()))
    }

    /// A significand of this format, from an integer whose bit `unit` has the weight 1.
    fn resize(self, x: Value, unit: u32) -> Value {
        let (b, ty, own_unit) = (self.b, self.work_type(), self.format.width() - 2);
        match unit.checked_sub(own_unit) {
            Some(0) => x,
            Some(lost) => {
                with_sticky(b, b.zext(b.lshr(x, lost), ty), b.and(x, (1u128 << lost) - 1))
            }
            None => b.shl(b.zext(x, ty), own_unit - unit),
        }
    }
}
