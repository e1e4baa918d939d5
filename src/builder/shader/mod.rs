//! Translates a kernel's operations for a shader, to `GLSL.std.450` or a short sequence of
//! instructions.

mod elementary;
mod exact;
mod fma;
mod integers;

use spirv::{Op, OpenclStd100Op as Cl};

use super::{Builder, Value};
use crate::module::Type;

const NO_FORM: &str = "has no faithful form in a shader: GLSL.std.450 lacks the function";

/// Adapts a core instruction that a shader cannot use as it is. Shaders have signed integer types, and
/// some instructions require a certain signedness.
pub(super) fn core(b: &Builder, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    let like = |ty| move |&it: &Value| if it.ty.is_int() { b.bitcast(it, ty) } else { it };
    let write = |ty, operands: &[Value]| b.define(op, ty, operands.iter().map(|it| it.id));
    let unsigned = || b.type_of(ty.kind, ty.lanes);
    Some(match (op, operands) {
        _ if !ty.is_int() || ty.is_bool() => return None,
        (Op::UDiv | Op::UMod, [x, y]) => {
            b.bitcast(write(unsigned(), &[x, y].map(like(unsigned()))), ty)
        }
        (Op::ConvertFToU | Op::UConvert, _) if b.is_signed(ty) => {
            b.bitcast(write(unsigned(), operands), ty)
        }
        (Op::Select, [condition, yes, no]) => write(ty, &[*condition, like(ty)(yes), like(ty)(no)]),
        (Op::BitCount, &[x]) if x.ty.bits() != 32 => b.zext(integers::count_ones(b, x), ty),
        _ => return None,
    })
}

/// What an `OpenCL.std` instruction computes, or why a shader cannot.
pub(super) fn function(b: &Builder, op: Cl, args: &[Value]) -> Result<Value, &'static str> {
    match args.first() {
        Some(x) if x.ty.is_int() => integers::function(b, op, args).ok_or(NO_FORM),
        Some(&x) if op == Cl::fma && x.ty.is_float() && args.len() == 3 => {
            Ok(fma::fused(b, [x, args[1], args[2]]))
        }
        Some(x) if x.ty.is_float() => match exact::function(b, op, args) {
            Some(value) => Ok(value),
            None => match elementary::function(b, op, args).ok_or(NO_FORM)? {
                _ if x.ty.bits() == 64 => Err(
                    "has no faithful form for doubles in a shader: GLSL.std.450 has the function only for floats",
                ),
                value => Ok(value),
            },
        },
        _ => Err(NO_FORM),
    }
}
