//! Functions of halves: the same instruction runs on floats, and its results are rounded to halves.

use spirv::{Op, OpenclStd100Op as Cl};

use super::operation::{Floats, Operation};
use crate::builder::{Access, Builder, Format, Rounding, Value};
use crate::module::{Inst, Kind, Type};
use crate::passes::retype::{Reason, UNSUPPORTED};

const HALF: Format = Format::binary(16);
const FLOAT: Format = Format::binary(32);

/// The floats for these encodings of halves.
pub(super) fn widen(b: &Builder, x: Value) -> Value {
    let lanes = b.lanes(x).into_iter().map(|lane| {
        let bits = match b.constant(lane) {
            Some(bits) => b.word(half::f16::from_bits(bits as u16).to_f32().to_bits()),
            None => b.soft_float(HALF).convert(lane, FLOAT, Rounding::TiesToEven),
        };
        b.bitcast(bits, b.type_of(Kind::Float(32), 1))
    });
    b.join_lanes(b.type_of(Kind::Float(32), x.ty.lanes), lanes.collect())
}

/// The encodings of the halves that are nearest to these floats.
pub(super) fn narrow(b: &Builder, x: Value) -> Value {
    let round = |lane| b.soft_float(FLOAT).convert(lane, HALF, Rounding::TiesToEven);
    b.join_lanes(
        b.int_lanes(16, x.ty.lanes),
        b.lanes(b.bits_of(x)).into_iter().map(round).collect(),
    )
}

/// Writes `inst` for floats, and gives its result if it has one.
pub(super) fn compute(
    b: &Builder,
    operation: Operation,
    inst: Inst,
) -> Result<Option<Value>, Reason> {
    if matches!(operation, Operation::Core(op) if !takes_any_float(b, op)) {
        return Err(UNSUPPORTED);
    }
    let (mut operands, mut second_result) = (Vec::new(), None);
    b.module.for_each_use(inst, |id| {
        let Some(old) = b.value(id) else { return };
        if is_half(old.ty) {
            operands.push((id, widen(b, Floats::<16>::held(b, old)).id));
        } else if let Some(pointee) = b.module.pointee(old.ty).filter(|&it| is_half(it)) {
            let ty = widened(b, pointee);
            second_result = Some((old, ty));
            operands.push((id, b.scratch(ty).id));
        }
    });
    let words = b.module.with_uses(inst, |id| operands.iter().find(|it| it.0 == id).map(|it| it.1));
    let Some(ty) = inst.result_type().map(|it| b.ty(it)) else {
        b.write(&words);
        return Ok(None);
    };
    let members =
        (ty.kind == Kind::Struct).then(|| [0, 1].map(|it| widened(b, b.member_type(ty, it))));
    let wide_type = members.map_or_else(|| widened(b, ty), |it| b.pair_type(it));
    let wide = b.define(inst.op(), wide_type, words.iter().skip(3).copied());
    if let Some((pointer, ty)) = second_result {
        let value = b.load(ty, b.scratch(ty), Access::aligned(4));
        b.store(pointer, narrow(b, value), Access::aligned(2));
    }
    let narrowed = |x, ty| if is_half(ty) { narrow(b, x) } else { x };
    let result = match members {
        Some(_) => {
            b.compose(ty, [0, 1].map(|it| narrowed(b.extract(wide, it), b.member_type(ty, it))))
        }
        None => narrowed(wide, ty),
    };
    if operation == Operation::OpenCl(Cl::fract) {
        // The fraction must not be rounded up to 1.
        return Ok(Some(b.select(b.eq(result, HALF.one()), b.sub(result, 1), result)));
    }
    Ok(Some(result))
}

fn is_half(ty: Type) -> bool {
    ty.kind == Kind::Float(16)
}

fn widened(b: &Builder, ty: Type) -> Type {
    if is_half(ty) { b.type_of(Kind::Float(32), ty.lanes) } else { ty }
}

/// Whether a core instruction means the same for floats of each width.
fn takes_any_float(b: &Builder, op: Op) -> bool {
    use Op::*;
    matches!(op, FRem | FMod | GroupFAdd | GroupFMin | GroupFMax | GroupFMulKHR)
        || matches!(op, GroupNonUniformFAdd | GroupNonUniformFMul | GroupNonUniformAllEqual)
        || matches!(op, GroupNonUniformFMin | GroupNonUniformFMax)
        || (DPdx..=FwidthCoarse).contains(&op)
        // A shader's image has a type for its texels.
        || (matches!(op, ImageRead | ImageWrite | ImageSampleExplicitLod) && !b.target.is_shader())
}
