//! Floating-point intrinsics that `OpenCL.std` has no exact match for.

use spirv::{Op, OpenclStd100Op as Cl};

use super::math::math;
use super::{Call, Effects, InShaders, Lowering, Outcome, Rule, binary, computed, rule};
use crate::builder::{Builder, Value};
use crate::module::Type;

pub(super) fn rules() -> Vec<Rule> {
    const PAIR: &str = "F (F, F)";
    const BITS: &str = "comparisons, with the sign of a zero taken from the bits";
    const NAN_WINS: &str = "LangRef: NaN if either is NaN, and -0 is less than +0";
    const NUMBER_WINS: &str = "LangRef: NaN only if both are NaN, and -0 is less than +0";
    const SATURATES: &str = "LangRef: clamps to the integer's range, and NaN gives 0";
    let to_integer = |name: &str, rounding: Cl| {
        computed(&format!("llvm.{name}"), "J (F)", move |b, call| {
            round_to_integer(b, call, rounding)
        })
        .c_forms(name)
        .doc(
            format!("OpenCL.std `{rounding:?}` and a conversion"),
            "LangRef, C17 7.12.9: a result that does not fit is unspecified",
        )
    };
    vec![
        computed("llvm.ldexp", "F (F, J)", |b, call| scale(b, call.args[0], call.args[1]))
            .c_forms("ldexp")
            .c_forms("scalbn")
            .c_forms("scalbln")
            .doc(
                "OpenCL.std `ldexp`, with the exponent clamped",
                "LangRef, C17 7.12.6: beyond the clamp, every number overflows or underflows",
            ),
        computed("llvm.frexp", "{F, J} (F)", |b, call| {
            let [fraction, exponent] = split_exponent(b, call.args[0]);
            let exponent = b.sext(exponent, b.member_type(call.result_type, 1));
            b.compose(call.result_type, [fraction, exponent])
        })
        .doc("OpenCL.std `frexp`", "LangRef: as in libm"),
        computed("llvm.modf", "{F, F} (F)", |b, call| {
            b.compose(call.result_type, split_fraction(b, call.args[0]))
        })
        .doc("OpenCL.std `trunc` and a subtraction", "LangRef: both parts have the operand's sign"),
        both("llvm.sincos", [Cl::sin, Cl::cos]),
        both("llvm.sincospi", [Cl::sinpi, Cl::cospi]),
        rule("llvm.powi", "F (F, int)", integer_power)
            .effects(Effects::CONST)
            .doc("OpenCL.std `pown`", "LangRef: the sequence of roundings is unspecified"),
        to_integer("lround", Cl::round),
        to_integer("llround", Cl::round),
        to_integer("lrint", Cl::rint),
        to_integer("llrint", Cl::rint),
        computed("llvm.fmuladd", "F (F, F, F)", |b, call| {
            b.fadd(b.fmul(call.args[0], call.args[1]), call.args[2])
        })
        .native()
        .doc("a multiplication and an addition", "LangRef: fusing them is optional"),
        computed("llvm.canonicalize", "F (F)", canonicalize).doc(
            "a multiplication by 1, and a quiet NaN for any NaN",
            "LangRef: quiets NaN, and flushes subnormals where the device does",
        ),
        computed("llvm.is.fpclass", "mask (F, const i32)", is_in_class)
            .doc("tests of the bits", "LangRef: never raises an exception or canonicalizes"),
        computed("llvm.fptosi.sat", "J (F)", |b, call| saturate(b, call, true))
            .doc("comparisons and a conversion", SATURATES),
        computed("llvm.fptoui.sat", "J (F)", |b, call| saturate(b, call, false))
            .doc("comparisons and a conversion", SATURATES),
        binary("llvm.maximum", PAIR, maximum).c_forms("fmaximum").doc(BITS, NAN_WINS),
        binary("llvm.minimum", PAIR, minimum).c_forms("fminimum").doc(BITS, NAN_WINS),
        binary("llvm.maximumnum", PAIR, maximum_number)
            .c_forms("fmaximum_num")
            .doc(BITS, NUMBER_WINS),
        binary("llvm.minimumnum", PAIR, minimum_number)
            .c_forms("fminimum_num")
            .doc(BITS, NUMBER_WINS),
        binary("llvm.maxnum", PAIR, maximum_number).native().doc(BITS, NUMBER_WINS),
        binary("llvm.minnum", PAIR, minimum_number).native().doc(BITS, NUMBER_WINS),
    ]
}

fn both(name: &str, [sine, cosine]: [Cl; 2]) -> Rule {
    computed(name, "{F, F} (F)", move |b, call| {
        b.compose(call.result_type, [math(b, sine, call.args), math(b, cosine, call.args)])
    })
    .in_shaders(InShaders::NotOnDoubles)
    .doc(format!("OpenCL.std `{sine:?}` and `{cosine:?}`"), "LangRef: equivalent to both calls")
}

/// `x` times two to the power of `exponent`.
pub(super) fn scale(b: &Builder, x: Value, exponent: Value) -> Value {
    // More than the exponent range of a double, but small enough that sums cannot overflow.
    const CLAMP: i32 = 4096;
    let wide = b.sext(exponent, b.int_lanes(exponent.ty.bits().max(32), x.ty.lanes));
    let clamped = b.smax(b.smin(wide, CLAMP), -CLAMP);
    math(b, Cl::ldexp, &[x, b.sext(clamped, b.int_lanes(32, x.ty.lanes))])
}

/// The fraction in [0.5, 1) and the 32-bit exponent.
pub(super) fn split_exponent(b: &Builder, x: Value) -> [Value; 2] {
    super::math::math_with_integer(b, Cl::frexp, &[x])
}

/// The fractional and the integral part.
pub(super) fn split_fraction(b: &Builder, x: Value) -> [Value; 2] {
    let whole = math(b, Cl::trunc, &[x]);
    let fraction = b.select(b.is_inf(x), b.null(x.ty), b.fsub(x, whole));
    [math(b, Cl::copysign, &[fraction, x]), whole]
}

fn integer_power(b: &Builder, call: &Call) -> Outcome {
    let [x, power] = call.take();
    if power.ty.bits() > 32 {
        return Err(format!("expected a power of at most 32 bits, found {}", power.ty));
    }
    let power = b.splat(b.sext(power, b.int_type(32)), x.ty.lanes);
    Ok(Lowering::Value(math(b, Cl::pown, &[x, power])))
}

pub(super) fn round_to_integer(b: &Builder, call: &Call, rounding: Cl) -> Value {
    b.convert(Op::ConvertFToS, math(b, rounding, call.args), call.result_type)
}

/// The bit that tells a quiet NaN from a signalling one.
fn quiet_bit(ty: Type) -> u128 {
    1 << (ty.fraction_bits() - 1)
}

/// A runtime may fold the multiplication away, so NaN is quieted through its bits.
fn canonicalize(b: &Builder, call: &Call) -> Value {
    let [x] = call.take();
    let quieted = b.bitcast(b.or(b.bits_of(x), quiet_bit(x.ty)), x.ty);
    b.select(b.is_nan(x), quieted, b.fmul(x, 1.0))
}

/// Each class is a range of encodings, so each test is one subtraction and one comparison.
fn is_in_class(b: &Builder, call: &Call) -> Value {
    let (ty, wanted) = (call.args[0].ty, call.immediate(b, 1));
    let (sign, normal) = (ty.signed_min(), 1 << ty.fraction_bits());
    let infinity = sign - normal;
    let quiet = infinity | quiet_bit(ty);
    // For each range of magnitudes, its bit in the LangRef's table when positive and negative.
    let classes = [
        (0, 0, 6, 5),
        (1, normal - 1, 7, 4),
        (normal, infinity - 1, 8, 3),
        (infinity, infinity, 9, 2),
        (infinity + 1, quiet - 1, 0, 0),
        (quiet, sign - 1, 1, 1),
    ];
    let bits = b.bits_of(call.args[0]);
    let tests = classes.into_iter().filter_map(|(low, high, positive, negative)| {
        let (subject, start) = match (wanted >> positive & 1, wanted >> negative & 1) {
            (0, 0) => return None,
            (1, 0) => (bits, low),
            (0, _) => (bits, low | sign),
            _ => (b.and(bits, sign - 1), low),
        };
        Some(b.ule(b.sub(subject, start), high - low))
    });
    tests.reduce(|any, test| b.or(any, test)).unwrap_or_else(|| b.null(call.result_type))
}

fn saturate(b: &Builder, call: &Call, signed: bool) -> Value {
    let ([x], ty) = (call.take(), call.result_type);
    // A power of two is exact in any format that can hold it, and infinite in the others.
    let above = 2f64.powi(ty.bits() as i32 - i32::from(signed));
    let (op, below, min, max) = match signed {
        true => (Op::ConvertFToS, -above, ty.signed_min(), ty.signed_max()),
        false => (Op::ConvertFToU, 0.0, 0, ty.unsigned_max()),
    };
    // Converting a number that does not fit is undefined, even if nothing uses the result.
    let fits = b.and(b.fgt(x, below), b.flt(x, above));
    let converted = b.convert(op, b.select(fits, x, 0.0), ty);
    let capped = b.select(b.fge(x, above), b.int(ty, max), converted);
    b.select(b.fge(b.float(x.ty, below), x), b.int(ty, min), capped)
}

/// The greater or the lesser of two numbers; `y` if either is NaN. Two equal numbers can differ
/// only in the sign of zero, which an and or an or of their bits settles.
fn ordered(b: &Builder, x: Value, y: Value, greater: bool) -> Value {
    let (x_bits, y_bits) = (b.bits_of(x), b.bits_of(y));
    let (x_wins, tie) = match greater {
        true => (b.fgt(x, y), b.and(x_bits, y_bits)),
        false => (b.flt(x, y), b.or(x_bits, y_bits)),
    };
    b.select(b.feq(x, y), b.bitcast(tie, x.ty), b.select(x_wins, x, y))
}

fn nan_wins(b: &Builder, x: Value, y: Value, greater: bool) -> Value {
    b.select(b.or(b.is_nan(x), b.is_nan(y)), b.fadd(x, y), ordered(b, x, y, greater))
}

pub(super) fn maximum(b: &Builder, x: Value, y: Value) -> Value {
    nan_wins(b, x, y, true)
}

pub(super) fn minimum(b: &Builder, x: Value, y: Value) -> Value {
    nan_wins(b, x, y, false)
}

pub(crate) fn maximum_number(b: &Builder, x: Value, y: Value) -> Value {
    b.select(b.is_nan(y), x, ordered(b, x, y, true))
}

pub(crate) fn minimum_number(b: &Builder, x: Value, y: Value) -> Value {
    b.select(b.is_nan(y), x, ordered(b, x, y, false))
}
