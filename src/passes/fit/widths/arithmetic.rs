//! Computes each operation in the standard type that holds the value, after extending the operands
//! whose high bits would affect the result.

use spirv::{Op, OpenclStd100Op as Cl};

use super::number::{HighBits, Number, is_wide, spare_bits};
use super::wide;
use crate::builder::{Builder, Value};
use crate::module::Type;

/// A core opcode or an `OpenCL.std` instruction.
#[derive(Clone, Copy)]
pub(super) enum Operation {
    Core(Op),
    OpenCl(Cl),
}

/// The core opcodes that compute with integers.
pub(super) const ON_INTEGERS: [Op; 34] = {
    use Op::*;
    [
        IAdd,
        ISub,
        IMul,
        UDiv,
        UMod,
        SDiv,
        SRem,
        SMod,
        SNegate,
        Not,
        BitwiseAnd,
        BitwiseOr,
        BitwiseXor,
        ShiftLeftLogical,
        ShiftRightLogical,
        ShiftRightArithmetic,
        BitCount,
        IEqual,
        INotEqual,
        ULessThan,
        ULessThanEqual,
        UGreaterThan,
        UGreaterThanEqual,
        SLessThan,
        SLessThanEqual,
        SGreaterThan,
        SGreaterThanEqual,
        UConvert,
        SConvert,
        ConvertUToF,
        ConvertSToF,
        ConvertFToU,
        ConvertFToS,
        Bitcast,
    ]
};

/// The result, or `None` if the operation or its operands are not known.
pub(super) fn compute(
    b: &Builder,
    operation: Operation,
    ty: Type,
    operands: &[Value],
) -> Option<Value> {
    let has_wide = is_wide(b, ty) || operands.iter().any(|operand| is_wide(b, operand.ty));
    if ty.lanes == 1 || !has_wide {
        return match operation {
            Operation::Core(op) => logic(b, op, ty, operands).or_else(|| core(b, op, ty, operands)),
            Operation::OpenCl(op) => Some(opencl(b, op, ty, operands)?.write(b, ty)),
        };
    }
    let lanes = (0..ty.lanes).map(|lane| {
        let of_lane = |&it: &Value| if it.ty.lanes == 1 { it } else { b.extract(it, lane) };
        compute(b, operation, b.lane_type(ty), &operands.iter().map(of_lane).collect::<Vec<_>>())
    });
    Some(b.join_lanes(ty, lanes.collect::<Option<_>>()?))
}

/// Arithmetic on booleans, which is modulo two, as logical instructions.
fn logic(b: &Builder, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    use Op::*;
    if !ty.is_bool() || !operands.iter().all(|operand| operand.ty.is_bool()) {
        return None;
    }
    Some(match (op, operands) {
        (IAdd | ISub | BitwiseXor | INotEqual, &[x, y]) => b.xor(x, y),
        (IMul | BitwiseAnd, &[x, y]) => b.and(x, y),
        (BitwiseOr, &[x, y]) => b.or(x, y),
        (IEqual, &[x, y]) => b.eq(x, y),
        (Not, &[x]) => b.not(x),
        (SNegate, &[x]) => x,
        _ => return None,
    })
}

/// Reads an operand, if it is an integer.
fn read(b: &Builder, value: Value, high_bits: HighBits) -> Option<Number> {
    value.ty.is_int().then(|| Number::read(b, value, high_bits))
}

fn core(b: &Builder, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    use Op::*;
    let high_bits = match op {
        IAdd | ISub | IMul | SNegate | Not | BitwiseAnd | BitwiseOr | BitwiseXor
        | ShiftLeftLogical | Select => HighBits::Any,
        SDiv | SRem | SMod | ShiftRightArithmetic | SConvert | ConvertSToF | ConvertFToS => {
            HighBits::Sign
        }
        SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual => HighBits::Sign,
        _ => HighBits::Zero,
    };
    let number = |value| read(b, value, high_bits);
    let result = match (op, operands) {
        (Select, &[condition, yes, no]) => Number::select(b, condition, number(yes)?, number(no)?),
        (ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic, &[x, count]) => {
            let count = read(b, count, HighBits::Zero)?.resize(b, ty.bits(), HighBits::Zero);
            number(x)?.apply(b, op, count)
        }
        (_, &[x, y]) if (IEqual..=SLessThanEqual).contains(&op) => {
            return Some(number(x)?.compare(b, op, number(y)?));
        }
        (_, &[x, y]) => number(x)?.apply(b, op, number(y)?),
        (SNegate | Not, &[x]) => {
            let x = number(x)?;
            x.like(b, if op == Not { u128::MAX } else { 0 }).apply(b, ISub, x)
        }
        (BitCount, &[x]) => count_bits(b, Cl::popcount, number(x)?).resize(b, ty.bits(), high_bits),
        (UConvert | SConvert, &[x]) => number(x)?.resize(b, ty.bits(), high_bits),
        (ConvertUToF | ConvertSToF, &[x]) if ty.is_float() => {
            return Some(match number(x)? {
                Number::Narrow(x) => b.op(op, ty, &[x]),
                Number::Wide(x) => wide::to_float(b, x, ty, op == ConvertSToF),
            });
        }
        (ConvertFToU | ConvertFToS, &[x]) if x.ty.is_float() => match ty.bits() + spare_bits(b, ty)
        {
            _ if is_wide(b, ty) => Number::Wide(wide::from_float(b, x)),
            bits => Number::Narrow(b.op(op, b.int_lanes(bits, ty.lanes), &[x])),
        },
        (ConvertPtrToU, &[pointer]) => {
            Number::Narrow(b.address(pointer)).resize(b, ty.bits(), high_bits)
        }
        (ConvertUToPtr, &[x]) => {
            return Some(b.op(
                op,
                ty,
                &[number(x)?.resize(b, b.size_type().bits(), high_bits).low()],
            ));
        }
        _ => return None,
    };
    Some(result.write(b, ty))
}

fn count_bits(b: &Builder, op: Cl, x: Number) -> Number {
    match x {
        Number::Narrow(x) => Number::Narrow(b.opencl(op, x.ty, &[x])),
        Number::Wide(x) => Number::Wide(wide::count_bits(b, op, x)),
    }
}

fn opencl(b: &Builder, op: Cl, ty: Type, operands: &[Value]) -> Option<Number> {
    use Cl::*;
    let is_signed = matches!(op, s_mul_hi | s_min | s_max | s_abs | s_add_sat | s_sub_sat);
    let high_bits = if is_signed { HighBits::Sign } else { HighBits::Zero };
    let numbers: Vec<Number> =
        operands.iter().map(|&it| read(b, it, high_bits)).collect::<Option<_>>()?;
    let x = *numbers.first()?;
    let spare = x.like(b, spare_bits(b, ty).into());
    let less =
        |x: Number, y| x.compare(b, if is_signed { Op::SLessThan } else { Op::ULessThan }, y);
    // Shifted into the top bits, a value overflows the wider type when it would overflow its own.
    let raised = |x: Number| x.apply(b, Op::ShiftLeftLogical, spare);
    Some(match (op, &numbers[1..]) {
        (popcount, []) => count_bits(b, op, x),
        (clz, []) => count_bits(b, op, x).apply(b, Op::ISub, spare),
        (ctz, []) => count_bits(b, op, x.apply(b, Op::BitwiseOr, x.like(b, !ty.unsigned_max()))),
        (u_abs, []) => x,
        (s_abs, []) => {
            Number::select(b, less(x, x.like(b, 0)), x.like(b, 0).apply(b, Op::ISub, x), x)
        }
        (u_min | s_min, &[y]) => Number::select(b, less(x, y), x, y),
        (u_max | s_max, &[y]) => Number::select(b, less(x, y), y, x),
        (u_mul_hi | s_mul_hi, &[y]) => match (raised(x), y) {
            (Number::Wide(x), Number::Wide(y)) => {
                Number::Wide(wide::multiply_high(b, x, y, is_signed))
            }
            (x, y) => Number::Narrow(b.opencl(op, x.low().ty, &[x.low(), y.low()])),
        },
        (u_add_sat | s_add_sat | u_sub_sat | s_sub_sat, &[y]) if !is_wide(b, ty) => {
            let clamped = b.opencl(op, x.low().ty, &[raised(x).low(), raised(y).low()]);
            Number::Narrow(b.lshr(clamped, spare.low()))
        }
        _ => return None,
    })
}
