//! Classification and comparisons. They are short, so they are written in place.

use spirv::Op;

use super::{Format, Rounding, SoftFloat};
use crate::builder::Value;

impl SoftFloat<'_, '_> {
    pub(crate) fn is_nan(self, x: Value) -> Value {
        self.b.ugt(self.abs(x), self.format.infinity())
    }

    pub(crate) fn is_infinite(self, x: Value) -> Value {
        self.b.eq(self.abs(x), self.format.infinity())
    }

    pub(crate) fn is_finite(self, x: Value) -> Value {
        self.b.ult(self.abs(x), self.format.infinity())
    }

    pub(crate) fn is_normal(self, x: Value) -> Value {
        let (b, smallest) = (self.b, self.format.smallest_normal());
        b.ult(b.sub(self.abs(x), smallest), self.format.infinity() - smallest)
    }

    pub(crate) fn is_zero(self, x: Value) -> Value {
        self.b.eq(self.abs(x), 0)
    }

    /// Whether the sign bit is set.
    pub(crate) fn is_negative(self, x: Value) -> Value {
        self.b.ne(self.sign(x), 0)
    }

    /// Whether `x` is in one of the classes that `mask` lists, as LLVM's `is.fpclass` numbers them.
    pub(crate) fn is_in_classes(self, x: Value, mask: u32) -> Value {
        let Self { b, format } = self;
        let size = self.abs(x);
        let count = |bounds: &[u128]| {
            let passed = bounds.iter().map(|&bound| b.zext(b.ugt(size, bound - 1), b.int_type(32)));
            passed.fold(b.word(0), |sum, it| b.add(sum, it))
        };
        // The classes of numbers go outward from the two zeros, which are 5 and 6.
        let distance = count(&[1, format.smallest_normal(), format.infinity()]);
        let of_number =
            b.select(self.is_negative(x), b.sub(b.word(5), distance), b.add(distance, 6));
        let class = b.select(self.is_nan(x), count(&[format.nan()]), of_number);
        b.ne(b.and(b.lshr(b.word(mask), class), 1), 0)
    }

    /// C's `nexttoward`, where `y` has the format `wide`.
    pub(crate) fn next_toward(self, x: Value, y: Value, wide: Format) -> Value {
        let (Self { b, format }, other) = (self, self.b.soft_float(wide));
        let from = other.rank(self.convert(x, wide, Rounding::TiesToEven));
        let infinity = b.int(x.ty, format.infinity());
        let limit = b.select(b.slt(from, other.rank(y)), infinity, self.neg(infinity));
        let stays = b.or(b.eq(from, other.rank(y)), other.is_nan(y));
        self.next_after(x, b.select(stays, other.convert(y, format, Rounding::TiesToEven), limit))
    }

    /// What the opcode `predicate` gives. `None` if it is no comparison of floating-point numbers.
    pub(crate) fn compare(self, predicate: Op, x: Value, y: Value) -> Option<Value> {
        use Op::*;
        let b = self.b;
        let (relation, holds_if_unordered) = match predicate {
            Unordered => return Some(self.are_unordered(x, y)),
            Ordered => return Some(b.not(self.are_unordered(x, y))),
            FOrdEqual => (IEqual, false),
            FOrdNotEqual | LessOrGreater => (INotEqual, false),
            FOrdLessThan => (SLessThan, false),
            FOrdLessThanEqual => (SLessThanEqual, false),
            FOrdGreaterThan => (SGreaterThan, false),
            FOrdGreaterThanEqual => (SGreaterThanEqual, false),
            FUnordEqual => (IEqual, true),
            FUnordNotEqual => (INotEqual, true),
            FUnordLessThan => (SLessThan, true),
            FUnordLessThanEqual => (SLessThanEqual, true),
            FUnordGreaterThan => (SGreaterThan, true),
            FUnordGreaterThanEqual => (SGreaterThanEqual, true),
            _ => return None,
        };
        let holds = b.op(relation, b.bool_type(x.ty), &[self.rank(x), self.rank(y)]);
        let unordered = self.are_unordered(x, y);
        Some(if holds_if_unordered {
            b.or(holds, unordered)
        } else {
            b.and(holds, b.not(unordered))
        })
    }

    /// C's `fmin`: a NaN loses against a number.
    pub(crate) fn min(self, x: Value, y: Value) -> Value {
        self.second_if(self.b.slt(self.rank(y), self.rank(x)), x, y)
    }

    /// C's `fmax`.
    pub(crate) fn max(self, x: Value, y: Value) -> Value {
        self.second_if(self.b.slt(self.rank(x), self.rank(y)), x, y)
    }

    /// C's `nextafter`.
    pub(crate) fn next_after(self, x: Value, y: Value) -> Value {
        let (b, [from, to]) = (self.b, [x, y].map(|it| self.rank(it)));
        let grows = b.ne(b.slt(from, to), self.is_negative(x));
        let neighbour = b.select(grows, b.add(x, 1), b.sub(x, 1));
        let next = b.select(self.is_zero(x), b.or(self.sign(y), 1), neighbour);
        let result = b.select(b.eq(from, to), y, next);
        self.constant_if(self.are_unordered(x, y), self.format.nan(), result)
    }

    fn second_if(self, is_better: Value, x: Value, y: Value) -> Value {
        let b = self.b;
        b.select(b.or(self.is_nan(x), b.and(is_better, b.not(self.is_nan(y)))), y, x)
    }

    fn are_unordered(self, x: Value, y: Value) -> Value {
        self.b.or(self.is_nan(x), self.is_nan(y))
    }

    /// A signed integer that is ordered as the number is. Both zeros give 0.
    fn rank(self, x: Value) -> Value {
        self.b.select(self.is_negative(x), self.b.neg(self.abs(x)), x)
    }
}
