//! Interpolation, and the functions of whole vectors. A vector is the list of its lanes.

use super::basic::{INF, Math, two_to};
use crate::builder::Value;

pub(super) fn smoothstep(b: &Math, from: Value, to: Value, x: Value) -> Value {
    let t = b.fdiv(b.fsub(x, from), b.fsub(to, from));
    let t = b.unless([(b.flt(t, 0.0), 0.0), (b.fgt(t, 1.0), 1.0)], t);
    b.fmul(b.fmul(t, t), b.fma(t, -2.0, 3.0))
}

fn dot(b: &Math, x: &[Value], y: &[Value]) -> Value {
    x.iter().zip(y).skip(1).fold(b.fmul(x[0], y[0]), |sum, (&x, &y)| b.fma(x, y, sum))
}

/// The magnitude of the largest lane, or NaN if there is one.
fn largest(b: &Math, x: &[Value]) -> Value {
    let bits = x.iter().fold(b.whole(0), |most, &it| b.umax(b.magnitude(it), most));
    b.bitcast(bits, b.double)
}

/// `x` scaled so that no square that matters overflows or underflows, and the factor that undoes it.
fn scaled(b: &Math, x: &[Value]) -> (Vec<Value>, Value) {
    let most = largest(b, x);
    let (is_large, is_small) = (b.is_above(most, two_to(400)), b.is_below(most, two_to(-400)));
    let factor = |n: i64| b.unless([(is_large, two_to(-n)), (is_small, two_to(n))], b.real(1.0));
    let forth = factor(700);
    (x.iter().map(|&it| b.fmul(it, forth)).collect(), factor(-700))
}

pub(super) fn length(b: &Math, x: &[Value]) -> Value {
    let (x, back) = scaled(b, x);
    b.fmul(b.sqrt(dot(b, &x, &x)), back)
}

pub(super) fn hypot(b: &Math, x: Value, y: Value) -> Value {
    b.unless([(b.or(b.has_size(x, INF), b.has_size(y, INF)), INF)], length(b, &[x, y]))
}

pub(super) fn distance(b: &Math, x: &[Value], y: &[Value]) -> Value {
    length(b, &Vec::from_iter(x.iter().zip(y).map(|(&x, &y)| b.fsub(x, y))))
}

/// As in OpenCL, zeros stay as they are, and infinite lanes count as ones among zeros.
pub(super) fn normalize(b: &Math, x: &[Value]) -> Vec<Value> {
    let most = largest(b, x);
    let finite = |&it: &Value| {
        let unit = b.copy_sign(b.select(b.has_size(it, INF), b.real(1.0), 0.0), it);
        b.select(b.has_size(most, INF), unit, it)
    };
    let (x, _) = scaled(b, &Vec::from_iter(x.iter().map(finite)));
    let length = b.unless([(b.has_size(most, 0.0), 1.0)], b.sqrt(dot(b, &x, &x)));
    x.iter().map(|&it| b.fdiv(it, length)).collect()
}

/// A fourth lane is zero.
pub(super) fn cross(b: &Math, x: &[Value], y: &[Value]) -> Option<Vec<Value>> {
    let lane = |i: usize| match ((i + 1) % 3, (i + 2) % 3) {
        _ if i == 3 => b.real(0.0),
        (j, k) => b.fsub(b.fmul(x[j], y[k]), b.fmul(x[k], y[j])),
    };
    matches!(x.len(), 3 | 4).then(|| (0..x.len()).map(lane).collect())
}

pub(super) fn face_forward(
    b: &Math,
    normal: &[Value],
    ray: &[Value],
    side: &[Value],
) -> Vec<Value> {
    let turns = b.not(b.flt(dot(b, side, ray), 0.0));
    normal.iter().map(|&it| b.negate_if(turns, it)).collect()
}

pub(super) fn reflect(b: &Math, ray: &[Value], normal: &[Value]) -> Vec<Value> {
    let factor = b.fmul(dot(b, normal, ray), -2.0);
    ray.iter().zip(normal).map(|(&ray, &normal)| b.fma(factor, normal, ray)).collect()
}

pub(super) fn refract(b: &Math, ray: &[Value], normal: &[Value], ratio: Value) -> Vec<Value> {
    let cosine = dot(b, normal, ray);
    let k = b.fma(b.fmul(ratio, ratio), b.fma(cosine, cosine, -1.0), 1.0);
    let (factor, is_total) = (b.negate(b.fma(ratio, cosine, b.sqrt(k))), b.flt(k, 0.0));
    let lane = |(&ray, &normal)| b.fma(factor, normal, b.fmul(ratio, ray));
    ray.iter().zip(normal).map(|it| b.unless([(is_total, 0.0)], lane(it))).collect()
}
