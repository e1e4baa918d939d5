//! The operations whose results IEEE 754 defines, written lane by lane on encodings.

use spirv::{Decoration, FPRoundingMode, GlslStd450Op as G, Op, OpenclStd100Op as Cl};

use super::operation::Floats;
use super::operation::Operation::{self, Core, Glsl, OpenCl};
use super::through_floats::{narrow, widen};
use crate::builder::{Builder, Format, Rounding, Value};
use crate::module::{Inst, Kind, Type};

/// The result of `inst`. `None` if it is no such operation, or has other operands than it should.
pub(super) fn compute<const BITS: u32>(
    b: &Builder,
    operation: Operation,
    inst: Inst,
) -> Option<Value> {
    let ty = b.ty(inst.result_type()?);
    let args = b.values(if inst.is(Op::ExtInst) { inst.arguments() } else { inst.operands() })?;
    let (result, held) = (Floats::<BITS>::held_in(b, ty), |x| Floats::<BITS>::held(b, x));
    let is_replaced = |ty: Type| ty.kind == Kind::Float(BITS);
    match (operation, &args[..]) {
        (Core(Op::Bitcast) | Glsl(G::PackDouble2x32 | G::UnpackDouble2x32), &[x]) => {
            Some(b.bitcast(held(x), result))
        }
        (Core(Op::ArithmeticFenceEXT), &[x]) => Some(x),
        (OpenCl(Cl::nan), _) => Some(b.int(result, Format::binary(BITS).nan())),
        (Core(op @ (Op::FConvert | Op::ConvertFToS | Op::ConvertFToU)), &[x])
        | (Core(op @ (Op::ConvertSToF | Op::ConvertUToF)), &[x]) => {
            let mode = b.module.decoration(inst.id(), Decoration::FPRoundingMode);
            let mode = mode.and_then(|it| FPRoundingMode::from_u32(it.decoration_value()));
            convert::<BITS>(b, op, x, ty, mode.map(Rounding::from))
        }
        _ if !args.iter().all(|it| is_replaced(it.ty)) => None,
        (Core(Op::Dot), &[x, y]) => dot(b, &b.lanes(held(x)), &b.lanes(held(y))),
        _ if args.iter().any(|it| ![1, ty.lanes].contains(&it.ty.lanes)) => None,
        _ => {
            let args = Vec::from_iter(args.iter().map(|&it| held(it)));
            let lanes = (0..ty.lanes).map(|lane| {
                let pick = |&x: &Value| if x.ty.lanes == 1 { x } else { b.extract(x, lane) };
                scalar(b, Format::binary(BITS), operation, &Vec::from_iter(args.iter().map(pick)))
            });
            Some(b.join_lanes(result, lanes.collect::<Option<_>>()?))
        }
    }
}

/// The encoding of a float of any width, be it replaced or not.
pub(super) fn encoding<const BITS: u32>(b: &Builder, x: Value) -> Value {
    b.bits_of(Floats::<BITS>::held(b, x))
}

/// A conversion to `ty`. It always saturates, since a result out of range is otherwise undefined.
fn convert<const BITS: u32>(
    b: &Builder,
    op: Op,
    x: Value,
    ty: Type,
    rounding: Option<Rounding>,
) -> Option<Value> {
    let is_signed = matches!(op, Op::ConvertFToS | Op::ConvertSToF);
    let [from, to] = [x.ty, ty].map(|it| Format::binary(it.bits().max(16)));
    let result = Floats::<BITS>::held_in(b, ty);
    let to_float = rounding.unwrap_or(Rounding::TiesToEven);
    let each = |x, ty, convert: &dyn Fn(Value) -> Value| {
        b.join_lanes(ty, b.lanes(x).into_iter().map(convert).collect())
    };
    let encodings = b.int_lanes(ty.bits().max(1), ty.lanes);
    let converted = match (x.ty.kind, ty.kind) {
        _ if x.ty.lanes != ty.lanes => return None,
        (Kind::Float(_), Kind::Float(_)) => each(encoding::<BITS>(b, x), encodings, &|x| {
            b.soft_float(from).convert(x, to, to_float)
        }),
        (Kind::Bool | Kind::Int(1..=128), Kind::Float(_)) => {
            each(x, encodings, &|x| b.soft_float(to).convert_integer(x, is_signed, to_float))
        }
        (Kind::Float(_), Kind::Bool | Kind::Int(1..=128)) => {
            each(encoding::<BITS>(b, x), encodings, &|x| {
                let rounding = rounding.unwrap_or(Rounding::TowardZero);
                b.soft_float(from).to_integer(x, b.lane_type(encodings), is_signed, rounding)
            })
        }
        _ => return None,
    };
    Some(b.bitcast(converted, result))
}

/// One lane of an operation whose operands are all numbers of `format`.
fn scalar(b: &Builder, format: Format, operation: Operation, args: &[Value]) -> Option<Value> {
    let soft = b.soft_float(format);
    let is_half = format.bits() == 16;
    Some(match (operation, args) {
        (Core(op @ (Op::FAdd | Op::FSub | Op::FMul | Op::FDiv)), &[x, y]) => {
            arithmetic(b, op, x, y)
        }
        (Core(Op::VectorTimesScalar), &[x, y]) => arithmetic(b, Op::FMul, x, y),
        (OpenCl(Cl::fma | Cl::mad) | Glsl(G::Fma) | Core(Op::FmaKHR), &[x, y, z]) if is_half => {
            // The product is exact in a float.
            let [x, y, z] = [x, y, z].map(|it| widen(b, it));
            narrow(b, b.sum_rounded_to_odd(b.fmul(x, y), z))
        }
        (OpenCl(Cl::fma | Cl::mad) | Glsl(G::Fma) | Core(Op::FmaKHR), &[x, y, z]) => {
            soft.fma(x, y, z)
        }
        (OpenCl(Cl::sqrt) | Glsl(G::Sqrt), &[x]) if !is_half => soft.sqrt(x),

        (Core(Op::FNegate), &[x]) => soft.neg(x),
        (OpenCl(Cl::fabs) | Glsl(G::FAbs), &[x]) => soft.abs(x),
        (OpenCl(Cl::copysign), &[x, y]) => soft.copy_sign(x, y),
        (OpenCl(Cl::nextafter), &[x, y]) => soft.next_after(x, y),
        (Glsl(G::FSign), &[x]) => {
            b.select(soft.is_zero(x), x, soft.copy_sign(b.int(x.ty, format.one()), x))
        }

        (OpenCl(Cl::fmin | Cl::fmin_common) | Glsl(G::FMin | G::NMin), &[x, y]) => soft.min(x, y),
        (OpenCl(Cl::fmax | Cl::fmax_common) | Glsl(G::FMax | G::NMax), &[x, y]) => soft.max(x, y),
        (OpenCl(Cl::fclamp) | Glsl(G::FClamp | G::NClamp), &[x, low, high]) => {
            soft.min(soft.max(x, low), high)
        }

        (OpenCl(Cl::floor) | Glsl(G::Floor), &[x]) => soft.round_to_integral(x, Rounding::Down),
        (OpenCl(Cl::ceil) | Glsl(G::Ceil), &[x]) => soft.round_to_integral(x, Rounding::Up),
        (OpenCl(Cl::trunc) | Glsl(G::Trunc), &[x]) => {
            soft.round_to_integral(x, Rounding::TowardZero)
        }
        (OpenCl(Cl::round), &[x]) => soft.round_to_integral(x, Rounding::TiesToAway),
        (OpenCl(Cl::rint) | Glsl(G::Round | G::RoundEven), &[x]) => {
            soft.round_to_integral(x, Rounding::TiesToEven)
        }
        (Glsl(G::Fract), &[x]) => {
            arithmetic(b, Op::FSub, x, soft.round_to_integral(x, Rounding::Down))
        }

        (Core(Op::IsNan), &[x]) => soft.is_nan(x),
        (Core(Op::IsInf), &[x]) => soft.is_infinite(x),
        (Core(Op::IsFinite), &[x]) => soft.is_finite(x),
        (Core(Op::IsNormal), &[x]) => soft.is_normal(x),
        (Core(Op::SignBitSet), &[x]) => soft.is_negative(x),
        (Core(predicate), &[x, y]) => soft.compare(predicate, x, y)?,
        _ => return None,
    })
}

/// `OpFAdd`, `OpFSub`, `OpFMul` or `OpFDiv`. A float has more than twice the digits of a half, so
/// rounding to a float first does not change the result.
pub(super) fn arithmetic(b: &Builder, op: Op, x: Value, y: Value) -> Value {
    let soft = b.soft_float(Format::binary(x.ty.bits()));
    match op {
        _ if x.ty.bits() == 16 => {
            let [x, y] = [x, y].map(|it| widen(b, it));
            narrow(b, b.op(op, x.ty, &[x, y]))
        }
        Op::FAdd => soft.add(x, y),
        Op::FSub => soft.sub(x, y),
        Op::FMul => soft.mul(x, y),
        _ => soft.div(x, y),
    }
}

/// The sum of the products, from the first on.
pub(super) fn dot(b: &Builder, x: &[Value], y: &[Value]) -> Option<Value> {
    let products = x.iter().zip(y).map(|(&x, &y)| arithmetic(b, Op::FMul, x, y));
    products.reduce(|sum, product| arithmetic(b, Op::FAdd, sum, product))
}
