//! The helpers that clang calls for `_Complex` arithmetic.
//!
//! Annex G of the C standard counts a complex number with one infinite part as infinite, whatever
//! the other part is. The plain formulas turn such operands into NaN, so they are recomputed with
//! each infinite operand reduced to its direction.

use spirv::OpenclStd100Op as Cl;

use super::float::{scale, split_exponent};
use super::math::math;
use super::{Call, Effects, Lowering, Outcome, Rule, rule};
use crate::builder::{Builder, Value};

/// The real and the imaginary part.
type Complex = [Value; 2];

pub(super) fn rules() -> Vec<Rule> {
    const BASIS: &str = "C17 G.5.1: infinite operands give infinite or zero results";
    const SHARED: &str = "a shared function";
    // The result comes back through a pointer or by value, as the target's convention has it.
    const PARTS: &str = "void (ptr, S, S, S, S) | {S, S} (S, S, S, S)";
    vec![
        rule("__mulsc3", PARTS, |b, call| operate(b, call, "complex_multiply", multiply))
            .alias("__muldc3")
            .alias("__mulhc3")
            .doc(SHARED, BASIS),
        rule("__divsc3", PARTS, |b, call| operate(b, call, "complex_divide", divide))
            .alias("__divdc3")
            .alias("__divhc3")
            .doc(SHARED, BASIS),
        rule("cabs", "S (ptr) | S (S, S)", magnitude)
            .c_forms("cabs")
            .effects(Effects::PURE)
            .doc("OpenCL.std `hypot`", "C17 G.6: `cabs` is `hypot` of the parts"),
    ]
}

fn operate(
    b: &Builder,
    call: &Call,
    name: &'static str,
    operation: fn(&Builder, Complex, Complex) -> Complex,
) -> Outcome {
    let by_pointer = call.result_type.is_void();
    let parts: [Value; 4] = std::array::from_fn(|index| call.args[index + usize::from(by_pointer)]);
    let pair = b.type_of(parts[0].ty.kind, 2);
    let result = b.lanes(b.shared(name, pair, parts, |[xr, xi, yr, yi]| {
        b.compose(pair, operation(b, [xr, xi], [yr, yi]))
    }));
    if !by_pointer {
        return Ok(Lowering::Value(b.compose(call.result_type, result)));
    }
    for (index, part) in (0..).zip(result) {
        b.store_number(call.args[0], index, part);
    }
    Ok(Lowering::Erase)
}

fn magnitude(b: &Builder, call: &Call) -> Outcome {
    let load = |index| b.load_number(call.result_type, call.args[0], index);
    let parts = if call.args.len() == 2 { call.take() } else { [0, 1].map(load) };
    Ok(Lowering::Value(math(b, Cl::hypot, &parts)))
}

fn product(b: &Builder, [xr, xi]: Complex, [yr, yi]: Complex) -> Complex {
    [b.fsub(b.fmul(xr, yr), b.fmul(xi, yi)), b.fadd(b.fmul(xr, yi), b.fmul(xi, yr))]
}

/// `x` times the conjugate of `y`: the numerator of their quotient.
fn conjugate_product(b: &Builder, [xr, xi]: Complex, [yr, yi]: Complex) -> Complex {
    [b.fadd(b.fmul(xr, yr), b.fmul(xi, yi)), b.fsub(b.fmul(xi, yr), b.fmul(xr, yi))]
}

fn is_infinite(b: &Builder, [re, im]: Complex) -> Value {
    b.or(b.is_inf(re), b.is_inf(im))
}

fn is_finite(b: &Builder, z: Complex) -> Value {
    b.not(b.or(is_infinite(b, z), b.or(b.is_nan(z[0]), b.is_nan(z[1]))))
}

fn is_all_nan(b: &Builder, [re, im]: Complex) -> Value {
    b.and(b.is_nan(re), b.is_nan(im))
}

fn choose(b: &Builder, condition: Value, yes: Complex, no: Complex) -> Complex {
    [0, 1].map(|part| b.select(condition, yes[part], no[part]))
}

/// The direction of an infinite number: each part is 1 if infinite and 0 if not, with its sign.
fn direction(b: &Builder, z: Complex) -> Complex {
    z.map(|part| {
        math(b, Cl::copysign, &[b.select(b.is_inf(part), b.float(part.ty, 1.0), 0.0), part])
    })
}

fn multiply(b: &Builder, x: Complex, y: Complex) -> Complex {
    let plain = product(b, x, y);
    let recover = || {
        let without_nan = |z: Complex| {
            z.map(|it| b.select(b.is_nan(it), math(b, Cl::copysign, &[b.null(it.ty), it]), it))
        };
        let [x_tame, y_tame] =
            [x, y].map(|z| choose(b, is_infinite(b, z), direction(b, z), without_nan(z)));
        let overflowed = y.map(|factor| is_infinite(b, x.map(|part| b.fmul(part, factor))));
        let infinite = b.or(is_infinite(b, x), is_infinite(b, y));
        let infinite = b.or(infinite, b.or(overflowed[0], overflowed[1]));
        choose(b, infinite, product(b, x_tame, y_tame).map(|it| b.fmul(it, f64::INFINITY)), plain)
    };
    b.if_else(is_all_nan(b, plain), recover, || plain)
}

fn divide(b: &Builder, x: Complex, y: Complex) -> Complex {
    let ([xr, xi], [yr, yi]) = (x.map(|it| Unbounded::of(b, it)), y.map(|it| Unbounded::of(b, it)));
    let norm = yr.times(b, yr).plus(b, yi.times(b, yi));
    let minus_xr = Unbounded { fraction: b.fmul(xr.fraction, -1.0), ..xr };
    let numerator =
        [xr.times(b, yr).plus(b, xi.times(b, yi)), xi.times(b, yr).plus(b, minus_xr.times(b, yi))];
    let plain = numerator
        .map(|it| scale(b, b.fdiv(it.fraction, norm.fraction), b.sub(it.exponent, norm.exponent)));
    let recover = || {
        let pole = math(b, Cl::copysign, &[b.float(y[0].ty, f64::INFINITY), y[0]]);
        let by_zero = x.map(|part| b.fmul(pole, part));
        let infinite = conjugate_product(b, direction(b, x), y).map(|it| b.fmul(it, f64::INFINITY));
        // The sum of two halves stays finite.
        let halved = x.map(|part| b.fmul(part, 0.5));
        let zero = conjugate_product(b, halved, direction(b, y)).map(|it| b.fmul(it, 0.0));
        let result = choose(b, b.and(is_infinite(b, y), is_finite(b, x)), zero, plain);
        let result = choose(b, b.and(is_infinite(b, x), is_finite(b, y)), infinite, result);
        choose(b, b.feq(norm.fraction, 0.0), by_zero, result)
    };
    b.if_else(is_all_nan(b, plain), recover, || plain)
}

/// A number with a separate exponent, so that products neither overflow nor underflow.
#[derive(Clone, Copy)]
struct Unbounded {
    fraction: Value,
    exponent: Value,
}

impl Unbounded {
    fn of(b: &Builder, x: Value) -> Self {
        // So low that a zero never decides the exponent of a sum.
        const OF_ZERO: i32 = -(1 << 16);
        let [fraction, exponent] = split_exponent(b, x);
        let exponent = b.select(b.flt(math(b, Cl::fabs, &[x]), f64::INFINITY), exponent, 0);
        let of_zero = b.int(exponent.ty, OF_ZERO as u128);
        Self { fraction, exponent: b.select(b.feq(x, 0.0), of_zero, exponent) }
    }

    fn times(self, b: &Builder, other: Self) -> Self {
        Self {
            fraction: b.fmul(self.fraction, other.fraction),
            exponent: b.add(self.exponent, other.exponent),
        }
    }

    fn plus(self, b: &Builder, other: Self) -> Self {
        let exponent = b.smax(self.exponent, other.exponent);
        let [x, y] = [self, other].map(|it| scale(b, it.fraction, b.sub(it.exponent, exponent)));
        Self { fraction: b.fadd(x, y), exponent }
    }
}
