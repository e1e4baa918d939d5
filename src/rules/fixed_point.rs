//! Fixed-point arithmetic. The LangRef leaves the rounding open; like LLVM's own expansion, this
//! rounds down. No step needs a wider type than the operands have.

use spirv::OpenclStd100Op as Cl;

use super::{Effects, Lowering, Rule, rule};
use crate::builder::{Builder, Value};

/// Returns the wrapped result and the saturated result.
type Operation = fn(&Builder, Value, Value, u32) -> [Value; 2];

pub(super) fn rules() -> Vec<Rule> {
    const PRODUCT: &str = "the middle bits of a multiplication and its high half";
    const QUOTIENT: &str = "a division, and a loop with a step for each bit of the scale";
    let rows: [(_, Operation, _); 4] = [
        ("umul", umul, PRODUCT),
        ("smul", smul, PRODUCT),
        ("udiv", udiv, QUOTIENT),
        ("sdiv", sdiv, QUOTIENT),
    ];
    let forms = rows.into_iter().flat_map(|(name, operation, becomes)| {
        [false, true].map(|saturates| {
            row(name, operation, saturates).doc(becomes, "LangRef: the rounding is unspecified")
        })
    });
    forms.collect()
}

fn row(name: &str, operation: Operation, saturates: bool) -> Rule {
    let name = format!("llvm.{name}.fix{}", if saturates { ".sat" } else { "" });
    let row = rule(&name, "I (I, I, const i32)", move |b, call| {
        let ([x, y], scale) = (call.take(), call.immediate(b, 2));
        if x.ty.is_bool() || scale > x.ty.bits().into() {
            return Err(format!("has no form for {} with a scale of {scale}", x.ty));
        }
        Ok(Lowering::Value(operation(b, x, y, scale as u32)[usize::from(saturates)]))
    });
    row.effects(Effects::CONST)
}

/// The product of `x` and `y` without its lowest `scale` bits, given its high half.
fn scaled_product(b: &Builder, x: Value, y: Value, high: Value, scale: u32) -> Value {
    match x.ty.bits() - scale {
        0 => high,
        _ if scale == 0 => b.mul(x, y),
        rest => b.or(b.shl(high, rest), b.lshr(b.mul(x, y), scale)),
    }
}

fn umul(b: &Builder, x: Value, y: Value, scale: u32) -> [Value; 2] {
    let high = b.opencl(Cl::u_mul_hi, x.ty, &[x, y]);
    let product = scaled_product(b, x, y, high, scale);
    let fits = b.ule(high, x.ty.unsigned_max().unbounded_shr(x.ty.bits() - scale));
    [product, b.select(fits, product, u128::MAX)]
}

/// The product fits if the bits above it only repeat its sign.
fn smul(b: &Builder, x: Value, y: Value, scale: u32) -> [Value; 2] {
    let (high, top) = (b.opencl(Cl::s_mul_hi, x.ty, &[x, y]), x.ty.bits() - 1);
    let product = scaled_product(b, x, y, high, scale);
    let fits = b.eq(b.ashr(high, scale.min(top)), b.ashr(product, top));
    [product, b.select(fits, product, b.xor(b.ashr(high, top), x.ty.signed_max()))]
}

/// The quotient of unsigned numbers, which is all ones if it does not fit, and the remainder.
fn long_division(b: &Builder, x: Value, y: Value, scale: u32) -> [Value; 2] {
    let [_, quotient, rest] = b.while_loop(
        [b.null(b.int_type(32)), b.udiv(x, y), b.urem(x, y)],
        |[step, ..]| b.ult(step, scale),
        |[step, quotient, rest]| {
            let doubled = b.shl(rest, 1);
            let bit = b.or(b.slt(rest, 0), b.ule(y, doubled));
            let longer = b.or(b.shl(quotient, 1), b.zext(bit, x.ty));
            let overflow = b.ashr(quotient, x.ty.bits() - 1);
            [b.add(step, 1), b.or(longer, overflow), b.select(bit, b.sub(doubled, y), doubled)]
        },
    );
    [quotient, rest]
}

fn udiv(b: &Builder, x: Value, y: Value, scale: u32) -> [Value; 2] {
    [long_division(b, x, y, scale)[0]; 2]
}

fn sdiv(b: &Builder, x: Value, y: Value, scale: u32) -> [Value; 2] {
    let magnitude = |it| b.select(b.slt(it, 0), b.neg(it), it);
    let [quotient, rest] = long_division(b, magnitude(x), magnitude(y), scale);
    let positive = b.umin(quotient, x.ty.signed_max());
    // `not` is one less than the negation, so it rounds down.
    let is_exact = b.and(b.eq(rest, 0), b.eq(positive, quotient));
    let negative = b.select(is_exact, b.neg(positive), b.not(positive));
    [b.select(b.slt(b.xor(x, y), 0), negative, positive); 2]
}
