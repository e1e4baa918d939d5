//! Math on halves. PoCL has no library for them, so it is done on floats, which hold each exactly.

use spirv::OpenclStd100Op as Cl;

use crate::module::{Builder, Kind, Value};

/// Halves as floats; any other value as it is.
pub(super) fn widen(b: &Builder, x: Value) -> Value {
    match x.ty.kind {
        Kind::Float(16) => b.fconvert(x, b.type_of(Kind::Float(32), x.ty.lanes)),
        _ => x,
    }
}

pub(super) fn math(b: &Builder, op: Cl, args: &[Value]) -> Value {
    if let (Cl::nextafter, &[x, y]) = (op, args) {
        return next_after(b, x, y);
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
