//! The instructions that only shaders have, on integers of a replaced width.

use spirv::{GlslStd450Op as Glsl, Op, OpenclStd100Op as Cl, StorageClass};

use super::arithmetic::{Operation, compute};
use super::bits;
use super::number::{HighBits, Number, is_wide, spare_bits};
use crate::builder::{Builder, Value};
use crate::module::{ExtSet, Inst, Type, Words};

/// The result, or `None` if this is no such instruction.
pub(super) fn evaluate(b: &Builder, inst: Inst) -> Option<Value> {
    use Op::*;
    let ty = b.ty(inst.type_id());
    let is_address = |ty: Type| ty.points_into(StorageClass::PhysicalStorageBuffer);
    match inst.op() {
        ExtInst if b.module.set_of(inst) == Some(ExtSet::Glsl) => {
            glsl(b, Glsl::from_u32(inst.number())?, ty, &b.values(inst.arguments())?)
        }
        // An address converts from and to a vector of two words.
        Bitcast | ConvertUToPtr | ConvertPtrToU => {
            let (x, halves) = (b.value(inst.operand(0))?, || b.int_lanes(32, 2));
            match (is_address(x.ty), is_address(ty)) {
                (true, _) if ty.bits() * ty.lanes == 64 => {
                    Some(bits::cast(b, b.bitcast(x, halves()), ty))
                }
                (_, true) if x.ty.bits() * x.ty.lanes == 64 => {
                    Some(b.bitcast(bits::cast(b, x, halves()), ty))
                }
                _ => None,
            }
        }
        SDot | UDot | SUDot => dot(b, inst, ty),
        op if (GroupNonUniformAllEqual..=GroupNonUniformQuadSwap).contains(&op)
            || op == GroupNonUniformRotateKHR =>
        {
            across_subgroup(b, inst, ty)
        }
        _ => None,
    }
}

/// An operation whose result is read again as a value of the old type.
fn step(b: &Builder, operation: Operation, ty: Type, operands: &[Value]) -> Option<Value> {
    Some(Value { ty, ..compute(b, operation, ty, operands)? })
}

fn glsl(b: &Builder, op: Glsl, ty: Type, args: &[Value]) -> Option<Value> {
    let function = |op, operands: &[Value]| step(b, Operation::OpenCl(op), ty, operands);
    let core = |op, ty, operands: &[Value]| step(b, Operation::Core(op), ty, operands);
    match (op, args) {
        (Glsl::SAbs, [_]) => function(Cl::s_abs, args),
        (Glsl::SMin, [_, _]) => function(Cl::s_min, args),
        (Glsl::SMax, [_, _]) => function(Cl::s_max, args),
        (Glsl::UMin, [_, _]) => function(Cl::u_min, args),
        (Glsl::UMax, [_, _]) => function(Cl::u_max, args),
        (Glsl::SClamp, &[x, low, high]) => {
            function(Cl::s_min, &[function(Cl::s_max, &[x, low])?, high])
        }
        (Glsl::UClamp, &[x, low, high]) => {
            function(Cl::u_min, &[function(Cl::u_max, &[x, low])?, high])
        }
        (Glsl::SSign | Glsl::FindILsb, &[x]) => {
            let (words, test) = (b.int_lanes(32, ty.lanes), b.bool_type(ty));
            let compare = |op| {
                core(op, test, &[x, Value { id: b.intern(Op::ConstantNull, &[x.ty.id]), ..x }])
            };
            let result = match op {
                Glsl::SSign => b.sub(
                    b.zext(compare(Op::SGreaterThan)?, words),
                    b.zext(compare(Op::SLessThan)?, words),
                ),
                _ => b.select(
                    compare(Op::INotEqual)?,
                    core(Op::UConvert, words, &[function(Cl::ctz, args)?])?,
                    u32::MAX,
                ),
            };
            core(Op::SConvert, ty, &[result])
        }
        (Glsl::Ldexp, &[x, exponent]) if !is_wide(b, exponent.ty) => {
            let exponent = Number::read(b, exponent, HighBits::Sign).low();
            Some(b.define(
                Op::ExtInst,
                ty,
                [b.ext_inst_import("GLSL.std.450"), op as u32, x.id, exponent.id],
            ))
        }
        _ => None,
    }
}

fn dot(b: &Builder, inst: Inst, ty: Type) -> Option<Value> {
    let [x, y] = [0, 1].map(|index| b.value(inst.operand(index)).filter(|it| it.ty.lanes > 1));
    let core = |op, operands: &[Value]| step(b, Operation::Core(op), ty, operands);
    let extend =
        |lane, is_signed| core(if is_signed { Op::SConvert } else { Op::UConvert }, &[lane]);
    let mut products = b.lanes(x?).into_iter().zip(b.lanes(y?)).map(|(x, y)| {
        core(Op::IMul, &[extend(x, !inst.is(Op::UDot))?, extend(y, inst.is(Op::SDot))?])
    });
    let first = products.next()??;
    products.try_fold(first, |sum, product| core(Op::IAdd, &[sum, product?]))
}

/// A subgroup's moves and bitwise operations work on each half of a pair. A narrow number is moved
/// to the top of its word, where it compares and overflows as it would in its own type.
fn across_subgroup(b: &Builder, inst: Inst, ty: Type) -> Option<Value> {
    use Op::*;
    let is_arithmetic = (GroupNonUniformIAdd..=GroupNonUniformLogicalXor).contains(&inst.op());
    let at = 1 + usize::from(is_arithmetic);
    let x = b.value(inst.operand(at)).filter(|it| it.ty.is_int())?;
    let with = |operand: Value| {
        let mut operands = Words::from_slice(inst.operands());
        operands[at] = operand.id;
        b.define(inst.op(), if ty.is_bool() { ty } else { operand.ty }, operands)
    };
    let is_bitwise = (GroupNonUniformBitwiseAnd..=GroupNonUniformBitwiseXor).contains(&inst.op());
    let of_scalar = |x: Value| match Number::read(b, x, HighBits::Zero) {
        Number::Wide(_) if is_arithmetic && !is_bitwise => None,
        Number::Wide(halves) if ty.is_bool() => Some(b.and(with(halves[0]), with(halves[1]))),
        Number::Wide(halves) => Some(Number::Wide(halves.map(with)).write(b, x.ty)),
        Number::Narrow(word)
            if (GroupNonUniformSMin..=GroupNonUniformUMax).contains(&inst.op()) =>
        {
            let spare = spare_bits(b, x.ty);
            Some(b.lshr(with(b.shl(word, spare)), spare))
        }
        Number::Narrow(word) => Some(with(word)),
    };
    if x.ty.lanes == 1 || !is_wide(b, x.ty) {
        return of_scalar(x).map(|it| b.coerce(it, ty).unwrap_or(it));
    }
    let lanes = b.lanes(x).into_iter().map(of_scalar).collect::<Option<Vec<_>>>()?;
    if ty.is_bool() {
        lanes.into_iter().reduce(|all, lane| b.and(all, lane))
    } else {
        Some(b.join_lanes(ty, lanes))
    }
}
