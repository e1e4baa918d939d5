//! Exponentials, logarithms and angles, with Vulkan's accuracy. Where GLSL leaves a result
//! undefined, it is that of C.

use std::f64::consts::{FRAC_1_PI, LOG2_10, LOG10_2, PI};

use spirv::{GlslStd450Op as Glsl, OpenclStd100Op as Cl};

use super::exact::{is_ordinary, magnitude, unless};
use crate::builder::{Builder, Value};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

/// An end of a function's domain, and the result there. Outside, the result is NaN.
type End = (f64, f64);

const DIRECT: [(Cl, Glsl, [End; 2]); 16] = [
    (Cl::sin, Glsl::Sin, [(-INF, NAN), (INF, NAN)]),
    (Cl::cos, Glsl::Cos, [(-INF, NAN), (INF, NAN)]),
    (Cl::tan, Glsl::Tan, [(-INF, NAN), (INF, NAN)]),
    (Cl::asin, Glsl::Asin, [(-1.0, -PI / 2.0), (1.0, PI / 2.0)]),
    (Cl::acos, Glsl::Acos, [(-1.0, PI), (1.0, 0.0)]),
    (Cl::atan, Glsl::Atan, [(-INF, -PI / 2.0), (INF, PI / 2.0)]),
    (Cl::sinh, Glsl::Sinh, [(-INF, -INF), (INF, INF)]),
    (Cl::cosh, Glsl::Cosh, [(-INF, INF), (INF, INF)]),
    (Cl::tanh, Glsl::Tanh, [(-INF, -1.0), (INF, 1.0)]),
    (Cl::asinh, Glsl::Asinh, [(-INF, -INF), (INF, INF)]),
    (Cl::acosh, Glsl::Acosh, [(1.0, 0.0), (INF, INF)]),
    (Cl::atanh, Glsl::Atanh, [(-1.0, -INF), (1.0, INF)]),
    (Cl::exp, Glsl::Exp, [(-INF, 0.0), (INF, INF)]),
    (Cl::exp2, Glsl::Exp2, [(-INF, 0.0), (INF, INF)]),
    (Cl::log, Glsl::Log, [(0.0, -INF), (INF, INF)]),
    (Cl::log2, Glsl::Log2, [(0.0, -INF), (INF, INF)]),
];

pub(super) fn function(b: &Builder, op: Cl, args: &[Value]) -> Option<Value> {
    use Cl::*;
    let in_half_turns = |op| Some(b.fmul(function(b, op, args)?, FRAC_1_PI));
    Some(match (op, args) {
        (exp10, &[x]) => direct(b, exp2, b.fmul(x, LOG2_10))?,
        (log10, &[x]) => b.fmul(direct(b, log2, x)?, LOG10_2),
        (expm1, &[x]) => {
            let terms = [1.0, 2.0, 6.0, 24.0, 120.0, 720.0, 5040.0];
            near_zero(b, x, b.fmul(x, series(b, x, &terms)), b.fsub(direct(b, exp, x)?, 1.0))
        }
        (log1p, &[x]) => {
            // The logarithm is twice the inverse hyperbolic tangent of this value.
            let ratio = b.fdiv(x, b.fadd(x, 2.0));
            let small = b.fmul(ratio, series(b, b.fmul(ratio, ratio), &[0.5, 1.5, 2.5, 3.5, 4.5]));
            near_zero(
                b,
                x,
                b.select(b.flt(magnitude(b, x), 1e-8), x, small),
                direct(b, log, b.fadd(x, 1.0))?,
            )
        }
        (cbrt, &[x]) => cube_root(b, x),
        (pow, &[x, y]) => power(b, x, y),
        (powr, &[x, y]) => {
            let logarithm = direct(b, log2, x)?;
            direct(b, exp2, b.fmul(y, logarithm))?
        }
        (sinpi, &[x]) => sine_of_half_turns(b, x),
        (cospi, &[x]) => cosine_of_half_turns(b, x),
        (tanpi, &[x]) => b.fdiv(sine_of_half_turns(b, x), cosine_of_half_turns(b, x)),
        (atan2, &[y, x]) => angle(b, y, x),
        (asinpi, _) => in_half_turns(asin)?,
        (acospi, _) => in_half_turns(acos)?,
        (atanpi, _) => in_half_turns(atan)?,
        (atan2pi, _) => in_half_turns(atan2)?,
        (_, &[x]) => direct(b, op, x)?,
        _ => return None,
    })
}

fn direct(b: &Builder, op: Cl, x: Value) -> Option<Value> {
    let &(_, glsl, ends @ [(low, _), (high, _)]) = DIRECT.iter().find(|row| row.0 == op)?;
    let inside = b.select(b.and(b.fgt(x, low), b.flt(x, high)), b.glsl(glsl, &[x]), NAN);
    let defined = ends.into_iter().filter(|(_, result)| !result.is_nan());
    Some(defined.fold(inside, |inside, (end, result)| unless(b, b.feq(x, end), result, inside)))
}

/// The sum of the powers of `x` from the zeroth on, each over its divisor.
fn series(b: &Builder, x: Value, divisors: &[f64]) -> Value {
    divisors.iter().rfold(b.null(x.ty), |sum, divisor| b.fadd(b.fmul(sum, x), 1.0 / divisor))
}

/// Near zero, the plain formula would lose every digit.
fn near_zero(b: &Builder, x: Value, series: Value, plain: Value) -> Value {
    b.select(b.flt(magnitude(b, x), 0.25), series, plain)
}

fn cube_root(b: &Builder, x: Value) -> Value {
    let size = magnitude(b, x);
    let rough = b.glsl(Glsl::Pow, &[size, b.float(x.ty, 1.0 / 3.0)]);
    let excess = b.fsub(rough, b.fdiv(size, b.fmul(rough, rough)));
    b.select(is_ordinary(b, x), b.copy_sign(b.fsub(rough, b.fmul(excess, 1.0 / 3.0)), x), x)
}

/// GLSL's `Pow` is defined only for a base above zero.
fn power(b: &Builder, x: Value, y: Value) -> Value {
    let base = magnitude(b, x);
    let grows = b.eq(b.fgt(base, 1.0), b.fgt(y, 0.0));
    let limit = b.select(grows, b.float(x.ty, INF), 0.0);
    let is_limit = b.or(b.feq(x, 0.0), b.or(b.is_inf(x), b.is_inf(y)));
    let size =
        unless(b, b.feq(base, 1.0), 1.0, b.select(is_limit, limit, b.glsl(Glsl::Pow, &[base, y])));
    let is_whole = |it| b.feq(b.glsl(Glsl::Trunc, &[it]), it);
    let (is_integer, is_even) = (is_whole(y), is_whole(b.fmul(y, 0.5)));
    let signed = b.select(b.and(is_integer, b.not(is_even)), b.copy_sign(size, x), size);
    let has_no_root = b.and(b.and(b.flt(x, 0.0), b.not(b.is_inf(x))), b.not(is_integer));
    let result = unless(b, b.or(has_no_root, b.or(b.is_nan(x), b.is_nan(y))), NAN, signed);
    unless(b, b.or(b.feq(x, 1.0), b.feq(y, 0.0)), 1.0, result)
}

/// The same angle between -1 and 1, exactly. It is NaN for an infinity.
fn reduced(b: &Builder, half_turns: Value) -> Value {
    b.fsub(half_turns, b.fmul(b.glsl(Glsl::RoundEven, &[b.fmul(half_turns, 0.5)]), 2.0))
}

fn sine_of_half_turns(b: &Builder, x: Value) -> Value {
    let angle = reduced(b, x);
    let size = magnitude(b, angle);
    let acute = b.select(b.fgt(size, 0.5), b.fsub(b.float(x.ty, 1.0), size), size);
    let sine = b.copy_sign(b.glsl(Glsl::Sin, &[b.fmul(acute, PI)]), angle);
    b.select(
        b.feq(acute, 0.0),
        b.copy_sign(b.null(x.ty), x),
        b.select(b.is_nan(angle), angle, sine),
    )
}

fn cosine_of_half_turns(b: &Builder, x: Value) -> Value {
    sine_of_half_turns(b, b.fsub(b.float(x.ty, 0.5), magnitude(b, reduced(b, x))))
}

/// GLSL's `Atan2` is undefined at the origin, and says nothing of infinities or signed zeros.
fn angle(b: &Builder, y: Value, x: Value) -> Value {
    let is_far = b.or(b.is_inf(x), b.is_inf(y));
    let direction = |it: Value| b.copy_sign(b.select(b.is_inf(it), b.float(it.ty, 1.0), 0.0), it);
    let [rise, run] = [y, x].map(|it| b.select(is_far, direction(it), it));
    let flat = b.select(b.slt(b.bits_of(x), 0), b.float(x.ty, PI), 0.0);
    let size = b.select(b.feq(rise, 0.0), flat, b.glsl(Glsl::Atan2, &[rise, run]));
    unless(b, b.or(b.is_nan(x), b.is_nan(y)), NAN, b.copy_sign(size, y))
}
