//! Rounding to a format, and to an integral value.

use spirv::FPRoundingMode;

use super::{SoftFloat, Unpacked, shift_right, shift_right_sticky};
use crate::builder::Value;

/// The rounding directions of IEEE 754.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Rounding {
    TiesToEven,
    TiesToAway,
    TowardZero,
    Up,
    Down,
}

impl From<FPRoundingMode> for Rounding {
    fn from(mode: FPRoundingMode) -> Self {
        match mode {
            FPRoundingMode::RTE => Self::TiesToEven,
            FPRoundingMode::RTZ => Self::TowardZero,
            FPRoundingMode::RTP => Self::Up,
            FPRoundingMode::RTN => Self::Down,
        }
    }
}

impl SoftFloat<'_, '_> {
    /// `floor`, `ceil`, `trunc`, `rint` or `round`.
    pub(crate) fn round_to_integral(self, x: Value, rounding: Rounding) -> Value {
        let Self { b, format } = self;
        self.helper(&format!("integral {rounding:?}"), [x], |[x]| {
            let (sign, magnitude) = (self.sign(x), self.abs(x));
            let power = b.sub(self.unpack(magnitude).exponent, format.bias());
            let fraction = b.int(x.ty, format.smallest_normal() - 1);
            let dropped = shift_right(b, fraction, b.umin(power, format.fraction_bits));
            let is_odd = b.ne(b.and(magnitude, b.add(dropped, 1)), 0);
            let increment = self.increment(rounding, sign, dropped, b.zext(is_odd, x.ty));
            let large = b.and(b.add(magnitude, b.and(increment, dropped)), b.not(dropped));

            // A magnitude below 1 becomes 1 if it is above this limit, and else 0.
            let half = format.one() - format.smallest_normal();
            let limit = match rounding {
                Rounding::TiesToEven => b.int(x.ty, half),
                Rounding::TiesToAway => b.int(x.ty, half - 1),
                _ => b.select(self.truncates(rounding, sign), b.int(x.ty, format.one()), 0),
            };
            let small = b.select(b.ugt(magnitude, limit), b.int(x.ty, format.one()), 0);
            let rounded = b.select(b.slt(power, 0), small, large);
            b.or(sign, self.nan_if(self.is_nan(x), magnitude, rounded))
        })
    }

    /// Whether magnitudes with this sign bit are always rounded down.
    fn truncates(self, rounding: Rounding, sign: Value) -> Value {
        let b = self.b;
        match rounding {
            Rounding::Up => b.ne(sign, 0),
            Rounding::Down => b.eq(sign, 0),
            _ => b.int(b.int_type(1), (rounding == Rounding::TowardZero).into()),
        }
    }

    /// What to add to a magnitude before the bits of the mask `dropped` are cut off.
    fn increment(self, rounding: Rounding, sign: Value, dropped: Value, last_kept: Value) -> Value {
        let b = self.b;
        match rounding {
            Rounding::TiesToEven => b.add(b.lshr(dropped, 1), last_kept),
            Rounding::TiesToAway => b.add(b.lshr(dropped, 1), 1),
            _ => b.select(self.truncates(rounding, sign), b.null(dropped.ty), dropped),
        }
    }

    /// The encoded magnitude of a normalized number with any exponent.
    pub(super) fn round(self, sign: Value, number: Unpacked, rounding: Rounding) -> Value {
        let b = self.b;
        let exponent = b.smax(number.exponent, 1);
        let significand =
            shift_right_sticky(b, number.significand, b.sub(exponent, number.exponent));
        let exponent = b.smin(exponent, 2 * self.format.bias() + 1);
        self.pack(sign, Unpacked { exponent, significand }, rounding)
    }

    /// The same for a number whose exponent fits its field. With the exponent 1 it may be subnormal.
    pub(super) fn pack(self, sign: Value, number: Unpacked, rounding: Rounding) -> Value {
        let (Self { b, format }, Unpacked { exponent, significand }) = (self, number);
        let (ty, guard_bits) = (significand.ty, format.guard_bits());
        let last_kept = b.and(b.lshr(significand, guard_bits), 1);
        let increment = self.increment(rounding, sign, b.int(ty, (1 << guard_bits) - 1), last_kept);
        let rounded = b.lshr(b.add(significand, increment), guard_bits);
        // The leading bit adds one to the exponent's field, and a carry out of it adds another.
        let field = b.shl(b.zext(b.sub(exponent, 1), ty), format.fraction_bits);
        let infinity = b.int(ty, format.infinity());
        let largest = match rounding {
            Rounding::TiesToEven | Rounding::TiesToAway => infinity,
            _ => self.constant_if(self.truncates(rounding, sign), format.infinity() - 1, infinity),
        };
        b.umin(b.add(field, rounded), largest)
    }
}
