//! Emits `OpenCL.std` math functions, with the workarounds that the target needs.

use spirv::{Op, OpenclStd100Op as Cl};

use crate::builder::{Builder, Value};
use crate::module::Kind;
use crate::target::{Support, Workarounds};

/// An `OpenCL.std` function whose result has the type of its first argument.
pub(super) fn math(b: &Builder, op: Cl, args: &[Value]) -> Value {
    let result = match args[0].ty.kind {
        Kind::Float(16)
            if b.target.needs(Workarounds::HALF_MATH_IN_FLOATS)
                || !b.target.supports(Support::OPENCL_STD) =>
        {
            on_halves(b, op, args)
        }
        _ => b.opencl(op, args[0].ty, args),
    };
    let zero = match op {
        _ if !b.target.needs(Workarounds::SIGNED_ZEROS_BY_HAND) => return result,
        Cl::cospi => b.null(result.ty),
        Cl::sinpi => b.bitcast(b.and(b.bits_of(args[0]), result.ty.signed_min()), result.ty),
        _ => return result,
    };
    b.select(b.feq(result, 0.0), zero, result)
}

/// Like [`math`], for a function that also stores a 32-bit integer through its last argument.
pub(super) fn math_with_integer(b: &Builder, op: Cl, args: &[Value]) -> [Value; 2] {
    let integer = b.int_lanes(32, args[0].ty.lanes);
    let slot = b.scratch(integer);
    [math(b, op, &[args, &[slot]].concat()), b.op(Op::Load, integer, &[slot])]
}

/// Converts halves to floats, and returns any other value unchanged.
pub(super) fn widen(b: &Builder, x: Value) -> Value {
    match x.ty.kind {
        Kind::Float(16) => b.fconvert(x, b.type_of(Kind::Float(32), x.ty.lanes)),
        _ => x,
    }
}

/// Computes a function of halves in floats, which represent every half exactly.
fn on_halves(b: &Builder, op: Cl, args: &[Value]) -> Value {
    // A conversion would quiet a signalling NaN.
    match (op, args) {
        (Cl::nextafter, &[x, y]) => return b.next_after(x, y),
        (Cl::fabs, &[x]) => return b.clear_sign(x),
        (Cl::copysign, &[x, y]) => return b.copy_sign(x, y),
        _ => {}
    }
    let wide: Vec<Value> = args.iter().map(|&arg| widen(b, arg)).collect();
    let result = match (op, &wide[..]) {
        // The product of two halves is exact as a float.
        (Cl::fma, &[x, y, z]) => b.sum_rounded_to_odd(b.fmul(x, y), z),
        _ => b.opencl(op, wide[0].ty, &wide),
    };
    b.fconvert(result, args[0].ty)
}
