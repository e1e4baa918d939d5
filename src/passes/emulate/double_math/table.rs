//! The functions of doubles, by their names in `OpenCL.std` and `GLSL.std.450`.

use std::f64::consts::PI;

use Form::*;

use super::angles::{self, atan2, atan2pi, half_turns, other_leg, radians};
use super::basic::Math;
use super::exponential::{self, LN_OF_2, LN_OF_10, TO_BASE_2, TO_BASE_10, exp_of_pair, scaled_log};
use super::{DOUBLE, exact, geometry, matrices, special};
use crate::builder::Value;
use crate::module::Kind;

const LONG: Kind = Kind::Int(64);

type OfVectors = fn(&Math, &[Vec<Value>]) -> Option<Vec<Value>>;

/// The signature of a function, with the code for one lane.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Unary(fn(&Math, Value) -> Value),
    Binary(fn(&Math, Value, Value) -> Value),
    Ternary(fn(&Math, Value, Value, Value) -> Value),
    /// The second operand is an integer.
    WithInteger(fn(&Math, Value, Value) -> Value),
    ToInteger(fn(&Math, Value) -> Value),
    FromInteger(fn(&Math, Value) -> Value),
    /// Has a second result of this kind.
    UnaryPair(Kind, fn(&Math, Value) -> [Value; 2]),
    BinaryPair(Kind, fn(&Math, Value, Value) -> [Value; 2]),
    /// Takes this many whole vectors of one length.
    Vectors(usize, OfVectors),
    Matrix(fn(&Math, Value) -> Option<Value>),
}

/// What software floats do themselves, besides loads and stores.
#[rustfmt::skip]
pub(super) const NATIVE: &[&str] = &[
    "fabs", "copysign", "fmin", "fmax", "fmin_common", "fmax_common", "fclamp", "floor", "ceil",
    "trunc", "rint", "round", "sqrt", "fma", "mad", "shuffle", "shuffle2", "select", "bitselect",
    "prefetch", "printf", "FAbs", "FSign", "Floor", "Ceil", "Trunc", "Round", "RoundEven", "Fract",
    "Sqrt", "Fma", "FMin", "FMax", "FClamp", "NMin", "NMax", "NClamp", "PackDouble2x32",
    "UnpackDouble2x32",
];

/// Each row starts with the names of its function.
pub(super) static FUNCTIONS: &[(&str, Form)] = &[
    ("exp", Unary(exponential::exp)),
    ("exp2", Unary(|b, x| exp_of_pair(b, b.times(x, LN_OF_2)))),
    ("exp10", Unary(|b, x| exp_of_pair(b, b.times(x, LN_OF_10)))),
    ("expm1", Unary(exponential::expm1)),
    ("log", Unary(exponential::log)),
    ("log2", Unary(|b, x| scaled_log(b, x, TO_BASE_2))),
    ("log10", Unary(|b, x| scaled_log(b, x, TO_BASE_10))),
    ("log1p", Unary(exponential::log1p)),
    ("pow", Binary(exponential::pow)),
    ("powr", Binary(exponential::powr)),
    ("pown", WithInteger(exponential::pown)),
    ("rootn", WithInteger(exponential::rootn)),
    ("cbrt", Unary(|b, x| exponential::rootn(b, x, b.whole(3)))),
    ("rsqrt InverseSqrt", Unary(|b, x| b.fdiv(b.real(1.0), b.sqrt(x)))),
    ("sinh", Unary(exponential::sinh)),
    ("cosh", Unary(exponential::cosh)),
    ("tanh", Unary(exponential::tanh)),
    ("asinh", Unary(exponential::asinh)),
    ("acosh", Unary(exponential::acosh)),
    ("atanh", Unary(exponential::atanh)),
    ("sin", Unary(|b, x| angles::sin(b, x, radians(b, x)))),
    ("cos", Unary(|b, x| angles::cos(b, x, radians(b, x)))),
    ("tan", Unary(|b, x| angles::tan(b, x, radians(b, x)))),
    ("sincos", UnaryPair(DOUBLE, angles::sincos)),
    ("sinpi", Unary(|b, x| angles::sin(b, x, half_turns(b, x)))),
    ("cospi", Unary(|b, x| angles::cos(b, x, half_turns(b, x)))),
    ("tanpi", Unary(|b, x| angles::tan(b, x, half_turns(b, x)))),
    ("asin", Unary(|b, x| atan2(b, x, other_leg(b, x)))),
    ("acos", Unary(|b, x| atan2(b, other_leg(b, x), x))),
    ("atan", Unary(|b, x| atan2(b, x, b.real(1.0)))),
    ("atan2", Binary(atan2)),
    ("asinpi", Unary(|b, x| atan2pi(b, x, other_leg(b, x)))),
    ("acospi", Unary(|b, x| atan2pi(b, other_leg(b, x), x))),
    ("atanpi", Unary(|b, x| atan2pi(b, x, b.real(1.0)))),
    ("atan2pi", Binary(atan2pi)),
    ("degrees", Unary(|b, x| b.fmul(x, 180.0 / PI))),
    ("radians", Unary(|b, x| b.fmul(x, PI / 180.0))),
    ("erf", Unary(special::erf)),
    ("erfc", Unary(special::erfc)),
    ("tgamma", Unary(special::tgamma)),
    ("lgamma", Unary(|b, x| special::lgamma_r(b, x)[0])),
    ("lgamma_r", UnaryPair(LONG, special::lgamma_r)),
    ("ldexp Ldexp", WithInteger(exact::ldexp)),
    ("frexp Frexp FrexpStruct", UnaryPair(LONG, exact::frexp)),
    ("modf Modf ModfStruct", UnaryPair(DOUBLE, exact::modf)),
    ("fract", UnaryPair(DOUBLE, exact::fract)),
    ("ilogb", ToInteger(exact::ilogb)),
    ("logb", Unary(exact::logb)),
    ("nan", FromInteger(exact::nan)),
    ("nextafter", Binary(|b, x, y| b.next_after(x, y))),
    ("fdim", Binary(exact::fdim)),
    ("fmod OpFRem", Binary(exact::fmod)),
    ("OpFMod", Binary(exact::modulo)),
    ("remainder", Binary(|b, x, y| exact::remquo(b, x, y)[0])),
    ("remquo", BinaryPair(LONG, exact::remquo)),
    ("maxmag", Binary(|b, x, y| exact::by_magnitude(b, x, y, true))),
    ("minmag", Binary(|b, x, y| exact::by_magnitude(b, x, y, false))),
    ("sign", Unary(exact::sign)),
    ("step Step", Binary(|b, edge, x| b.select(b.flt(x, edge), b.real(0.0), 1.0))),
    ("smoothstep SmoothStep", Ternary(geometry::smoothstep)),
    ("mix", Ternary(|b, x, y, t| b.fma(b.fsub(y, x), t, x))),
    ("FMix", Ternary(|b, x, y, t| b.fma(y, t, b.fmul(x, b.fsub(b.real(1.0), t))))),
    ("hypot", Binary(geometry::hypot)),
    ("length Length", Vectors(1, |b, it| Some(vec![geometry::length(b, &it[0])]))),
    ("distance Distance", Vectors(2, |b, it| Some(vec![geometry::distance(b, &it[0], &it[1])]))),
    ("normalize Normalize", Vectors(1, |b, it| Some(geometry::normalize(b, &it[0])))),
    ("cross Cross", Vectors(2, |b, it| geometry::cross(b, &it[0], &it[1]))),
    ("FaceForward", Vectors(3, |b, it| Some(geometry::face_forward(b, &it[0], &it[1], &it[2])))),
    ("Reflect", Vectors(2, |b, it| Some(geometry::reflect(b, &it[0], &it[1])))),
    ("Refract", Vectors(3, |b, it| Some(geometry::refract(b, &it[0], &it[1], it[2][0])))),
    ("Determinant", Matrix(matrices::determinant)),
    ("MatrixInverse", Matrix(matrices::inverse)),
];
