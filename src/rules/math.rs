//! Calls of `OpenCL.std`, with what the target needs around them.

use spirv::{Op, OpenclStd100Op as Cl};

use crate::builder::{Builder, Value};
use crate::module::Kind;
use crate::target::Workarounds;

/// An `OpenCL.std` function whose result has the type of its first argument.
pub(super) fn math(b: &Builder, op: Cl, args: &[Value]) -> Value {
    let result = match args[0].ty.kind {
        Kind::Float(16) if b.target.needs(Workarounds::HALF_MATH_IN_FLOATS) => {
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

/// Halves as floats; any other value as it is.
pub(super) fn widen(b: &Builder, x: Value) -> Value {
    match x.ty.kind {
        Kind::Float(16) => b.fconvert(x, b.type_of(Kind::Float(32), x.ty.lanes)),
        _ => x,
    }
}

/// Floats hold each half exactly.
fn on_halves(b: &Builder, op: Cl, args: &[Value]) -> Value {
    // A conversion would quiet a signalling NaN.
    let magnitude = |x: Value| b.and(b.bits_of(x), x.ty.signed_max());
    match (op, args) {
        (Cl::nextafter, &[x, y]) => return next_after(b, x, y),
        (Cl::fabs, &[x]) => return b.bitcast(magnitude(x), x.ty),
        (Cl::copysign, &[x, y]) => {
            return b.bitcast(b.or(magnitude(x), b.and(b.bits_of(y), x.ty.signed_min())), x.ty);
        }
        _ => {}
    }
    let wide: Vec<Value> = args.iter().map(|&arg| widen(b, arg)).collect();
    let result = match (op, &wide[..]) {
        // The product of two halves is exact as a float.
        (Cl::fma, &[x, y, z]) => sum_rounded_to_odd(b, b.fmul(x, y), z),
        _ => b.opencl(op, wide[0].ty, &wide),
    };
    b.fconvert(result, args[0].ty)
}

/// A sum that rounds to a half as the exact one would: if it is inexact, its last bit is set.
fn sum_rounded_to_odd(b: &Builder, x: Value, y: Value) -> Value {
    let sum = b.fadd(x, y);
    // Knuth's error term, which is NaN if the sum is not finite.
    let from_y = b.fsub(sum, x);
    let error = b.fadd(b.fsub(x, b.fsub(sum, from_y)), b.fsub(y, from_y));
    let bits = b.bits_of(sum);
    let is_too_large = b.slt(b.xor(bits, b.bits_of(error)), 0);
    let odd = b.or(b.sub(bits, b.zext(is_too_large, bits.ty)), 1);
    b.select(b.or(b.flt(error, 0.0), b.fgt(error, 0.0)), b.bitcast(odd, sum.ty), sum)
}

/// Neighbouring numbers of one sign have neighbouring encodings.
fn next_after(b: &Builder, x: Value, y: Value) -> Value {
    let bits = b.bits_of(x);
    let grows = b.eq(b.flt(x, y), b.fgt(x, 0.0));
    let from_zero = b.or(b.and(b.bits_of(y), x.ty.signed_min()), 1);
    let next = b.select(b.feq(x, 0.0), from_zero, b.select(grows, b.add(bits, 1), b.sub(bits, 1)));
    let differ = b.or(b.flt(x, y), b.fgt(x, y));
    b.select(differ, b.bitcast(next, x.ty), b.select(b.is_nan(x), x, y))
}
