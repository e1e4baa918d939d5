//! Arithmetic, comparisons and conversions, named as in LLVM.

use spirv::Op;

use super::{Builder, Value};
use crate::module::{Kind, Type};
use crate::target::{Support, Workarounds};

/// A value, or a number that takes the type of the other operand.
pub(crate) trait Operand {
    fn like(self, b: &Builder, ty: Type) -> Value;
}

impl Operand for Value {
    fn like(self, _: &Builder, _: Type) -> Value {
        self
    }
}

impl Operand for f64 {
    fn like(self, b: &Builder, ty: Type) -> Value {
        b.float(ty, self)
    }
}

macro_rules! integer_operands {
    ($($integer:ty)*) => {$(
        impl Operand for $integer {
            fn like(self, b: &Builder, ty: Type) -> Value {
                b.int(ty, self as u128)
            }
        }
    )*};
}

integer_operands!(i32 u32 u64 u128);

/// Defines binary operations. After `or` comes the opcode for booleans.
macro_rules! binary {
    ($result:ident: $($name:ident = $op:ident $(or $logical:ident)?,)*) => {
        impl Builder<'_> {$(
            pub(crate) fn $name(&self, x: Value, y: impl Operand) -> Value {
                let op = Op::$op;
                $(let op = if x.ty.is_bool() { Op::$logical } else { op };)?
                self.op(op, self.$result(x.ty), &[x, y.like(self, x.ty)])
            }
        )*}
    };
}

binary! { same_type:
    add = IAdd, sub = ISub, mul = IMul, udiv = UDiv, urem = UMod,
    shl = ShiftLeftLogical, lshr = ShiftRightLogical, ashr = ShiftRightArithmetic,
    and = BitwiseAnd or LogicalAnd, or = BitwiseOr or LogicalOr, xor = BitwiseXor or LogicalNotEqual,
    fadd = FAdd, fsub = FSub, fmul = FMul, fdiv = FDiv,
}

binary! { bool_type:
    eq = IEqual or LogicalEqual, ne = INotEqual or LogicalNotEqual,
    ult = ULessThan, ule = ULessThanEqual, ugt = UGreaterThan,
    slt = SLessThan, sgt = SGreaterThan,
    feq = FOrdEqual, flt = FOrdLessThan, fgt = FOrdGreaterThan, fge = FOrdGreaterThanEqual,
}

impl Builder<'_> {
    fn same_type(&self, ty: Type) -> Type {
        ty
    }

    pub(crate) fn not(&self, x: Value) -> Value {
        self.op(if x.ty.is_bool() { Op::LogicalNot } else { Op::Not }, x.ty, &[x])
    }

    pub(crate) fn neg(&self, x: Value) -> Value {
        self.sub(self.null(x.ty), x)
    }

    /// `OpIsNan` may need a library in a kernel, and a comparison may be folded in a shader.
    pub(crate) fn is_nan(&self, x: Value) -> Value {
        match self.target.supports(Support::IEEE_ARITHMETIC) {
            true => self.op(Op::FUnordNotEqual, self.bool_type(x.ty), &[x, x]),
            false => self.op(Op::IsNan, self.bool_type(x.ty), &[x]),
        }
    }

    pub(crate) fn is_inf(&self, x: Value) -> Value {
        match self.target.supports(Support::IEEE_ARITHMETIC) {
            true => self.or(self.feq(x, f64::INFINITY), self.feq(x, f64::NEG_INFINITY)),
            false => self.op(Op::IsInf, self.bool_type(x.ty), &[x]),
        }
    }

    /// `yes` in each lane where `condition` holds, and `no` in the others.
    pub(crate) fn select(&self, condition: Value, yes: Value, no: impl Operand) -> Value {
        self.op(Op::Select, yes.ty, &[condition, yes, no.like(self, yes.ty)])
    }

    pub(crate) fn smin(&self, x: Value, y: impl Operand + Copy) -> Value {
        self.select(self.slt(x, y), x, y)
    }

    pub(crate) fn smax(&self, x: Value, y: impl Operand + Copy) -> Value {
        self.select(self.sgt(x, y), x, y)
    }

    pub(crate) fn umin(&self, x: Value, y: impl Operand + Copy) -> Value {
        self.select(self.ult(x, y), x, y)
    }

    pub(crate) fn umax(&self, x: Value, y: impl Operand + Copy) -> Value {
        self.select(self.ugt(x, y), x, y)
    }

    /// Zero-extends or truncates an integer.
    pub(crate) fn zext(&self, x: Value, ty: Type) -> Value {
        self.resize(x, ty, Op::UConvert, 1)
    }

    /// Sign-extends or truncates an integer.
    pub(crate) fn sext(&self, x: Value, ty: Type) -> Value {
        self.resize(x, ty, Op::SConvert, u128::MAX)
    }

    fn resize(&self, x: Value, ty: Type, op: Op, truth: u128) -> Value {
        match (x.ty.kind, ty.kind) {
            (from, to) if from == to => self.bitcast(x, ty),
            (Kind::Bool, _) => self.select(x, self.int(ty, truth), 0),
            (_, Kind::Bool) => self.ne(self.and(x, 1), 0),
            _ => self.op(op, ty, &[x]),
        }
    }

    /// Extends or rounds a floating-point number.
    pub(crate) fn fconvert(&self, x: Value, ty: Type) -> Value {
        if x.ty.kind == ty.kind { x } else { self.convert(Op::FConvert, x, ty) }
    }

    /// A conversion from or to floating point.
    pub(crate) fn convert(&self, op: Op, x: Value, ty: Type) -> Value {
        self.convert_with(op, x, ty, |_| {})
    }

    /// [`convert`](Self::convert), which passes each instruction that it writes to `decorate`.
    pub(crate) fn convert_with(
        &self,
        op: Op,
        x: Value,
        ty: Type,
        decorate: impl Fn(Value),
    ) -> Value {
        let convert = |x, ty| {
            let result = self.op(op, ty, &[x]);
            decorate(result);
            result
        };
        let has_halves = [x.ty.kind, ty.kind].contains(&Kind::Float(16));
        if !(has_halves && self.target.needs(Workarounds::HALF_CONVERSIONS_BY_LANE)) {
            return convert(x, ty);
        }
        let lanes = self.lanes(x).into_iter().map(|lane| convert(lane, self.lane_type(ty)));
        self.join_lanes(ty, lanes.collect())
    }

    pub(crate) fn bitcast(&self, x: Value, ty: Type) -> Value {
        if x.ty.id == ty.id { x } else { self.op(Op::Bitcast, ty, &[x]) }
    }

    /// The encoding of a floating-point number.
    pub(crate) fn bits_of(&self, x: Value) -> Value {
        self.bitcast(x, self.int_lanes(x.ty.bits(), x.ty.lanes))
    }

    /// Converts `x` to `ty`, if both SPIR-V types stand for the same LLVM type.
    pub(crate) fn coerce(&self, x: Value, ty: Type) -> Option<Value> {
        let alike = (x.ty.kind, x.ty.lanes) == (ty.kind, ty.lanes);
        match ty.kind {
            _ if x.ty.id == ty.id => Some(x),
            Kind::Int(_) | Kind::Pointer(_) if alike => Some(self.bitcast(x, ty)),
            // Repeated declarations of one type.
            Kind::Void | Kind::Bool | Kind::Float(_) if alike => Some(x),
            _ => None,
        }
    }
}
