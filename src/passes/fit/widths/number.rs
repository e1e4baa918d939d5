//! An integer of any width, held in standard ones.

use spirv::Op;

use super::wide;
use crate::builder::{Builder, Value};
use crate::module::{Kind, Type};
use crate::passes::retype::{join_pair, split_pair};

/// What an operation needs the bits above a value's width to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HighBits {
    Any,
    Zero,
    Sign,
}

#[derive(Clone, Copy)]
pub(super) enum Number {
    /// A scalar or a vector of 8, 16, 32 or 64 bits.
    Narrow(Value),
    Wide(wide::Wide),
}

/// Whether an integer is held in two halves.
pub(super) fn is_wide(b: &Builder, ty: Type) -> bool {
    matches!(ty.kind, Kind::Int(bits) if bits > b.target.word_bits())
}

/// How many bits a type leaves unused in the standard type or pair that holds it.
pub(super) fn spare_bits(b: &Builder, ty: Type) -> u32 {
    b.target.width_for(ty.bits()) - ty.bits()
}

impl Number {
    /// Reads a value of the old module: a narrow scalar or vector, or a wide scalar.
    pub(super) fn read(b: &Builder, value: Value, high_bits: HighBits) -> Self {
        let spare = spare_bits(b, value.ty);
        if is_wide(b, value.ty) {
            let [low, high] = split_pair(b, value, wide::half_type(b));
            return Self::Wide([low, extend(b, high, spare, high_bits)]);
        }
        let storage = b.int_lanes(b.target.width_for(value.ty.bits()), value.ty.lanes);
        Self::Narrow(match (value.ty.kind, high_bits) {
            (Kind::Bool, HighBits::Sign) => b.sext(value, storage),
            (Kind::Bool, _) => b.zext(value, storage),
            _ if spare == 0 => value,
            // The old type is redefined as `storage`, so the value has that type too.
            _ => extend(b, Value { ty: storage, ..value }, spare, high_bits),
        })
    }

    /// Converts to a value of the old type `ty`. The number must have the form that holds `ty`.
    pub(super) fn write(self, b: &Builder, ty: Type) -> Value {
        match self {
            Self::Narrow(value) if ty.is_bool() => b.zext(value, ty),
            Self::Narrow(value) => b.coerce(value, ty).unwrap_or(value),
            Self::Wide(halves) => join_pair(b, ty, halves),
        }
    }

    /// Extends or truncates to the form that holds an integer of `bits`.
    pub(super) fn resize(self, b: &Builder, bits: u32, high_bits: HighBits) -> Self {
        let narrow = |value: Value, bits| match (high_bits, b.int_lanes(bits, value.ty.lanes)) {
            (HighBits::Sign, ty) => b.sext(value, ty),
            (_, ty) => b.zext(value, ty),
        };
        let word = b.target.word_bits();
        match (self, b.target.width_for(bits)) {
            (Self::Wide(_), bits) if bits > word => self,
            (Self::Narrow(value), bits) if bits > word => {
                let low = narrow(value, word);
                Self::Wide([
                    low,
                    if high_bits == HighBits::Sign {
                        b.ashr(low, word - 1)
                    } else {
                        b.null(low.ty)
                    },
                ])
            }
            (Self::Narrow(value) | Self::Wide([value, _]), bits) => {
                Self::Narrow(narrow(value, bits))
            }
        }
    }

    /// The number itself if it is narrow; else its low half.
    pub(super) fn low(self) -> Value {
        let (Self::Narrow(value) | Self::Wide([value, _])) = self;
        value
    }

    /// The constant with these bits, in the same form as this number.
    pub(super) fn like(self, b: &Builder, bits: u128) -> Self {
        match self {
            Self::Narrow(value) => Self::Narrow(b.int(value.ty, bits)),
            Self::Wide(_) => Self::Wide(wide::constant(b, bits)),
        }
    }

    /// A binary operation whose result has the same form as its operands.
    pub(super) fn apply(self, b: &Builder, op: Op, other: Self) -> Self {
        match (self, other) {
            (Self::Wide(x), Self::Wide(y)) => Self::Wide(wide::binary(b, op, x, y)),
            _ => Self::Narrow(b.op(op, self.low().ty, &[self.low(), other.low()])),
        }
    }

    pub(super) fn compare(self, b: &Builder, op: Op, other: Self) -> Value {
        match (self, other) {
            (Self::Wide(x), Self::Wide(y)) => wide::compare(b, op, x, y),
            _ => b.op(op, b.bool_type(self.low().ty), &[self.low(), other.low()]),
        }
    }

    pub(super) fn select(b: &Builder, condition: Value, yes: Self, no: Self) -> Self {
        match (yes, no) {
            (Self::Wide(yes), Self::Wide(no)) => Self::Wide(wide::select(b, condition, yes, no)),
            _ => Self::Narrow(b.select(condition, yes.low(), no.low())),
        }
    }
}

fn extend(b: &Builder, value: Value, spare: u32, high_bits: HighBits) -> Value {
    match high_bits {
        _ if spare == 0 => value,
        HighBits::Any => value,
        HighBits::Zero => b.and(value, value.ty.unsigned_max() >> spare),
        HighBits::Sign => b.ashr(b.shl(value, spare), spare),
    }
}
