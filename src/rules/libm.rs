//! `math.h` and its intrinsics, as `OpenCL.std` instructions.

use spirv::OpenclStd100Op as Cl;

use super::float::{split_exponent, split_fraction};
use super::math::{math, math_with_integer, widen};
use super::{Call, InShaders, Lowering, Marking, Rule, computed, rule};
use crate::builder::{Builder, Value};
use crate::module::Kind;

const BASIS: &str = "C17 7.12 and the LangRef set no accuracy; OpenCL's bound applies";

pub(super) fn rules() -> Vec<Rule> {
    use Cl::*;
    const UNARY: &str = "F (F)";
    const BINARY: &str = "F (F, F)";
    let mut rules = Vec::new();
    // Producers translate these intrinsics themselves.
    for op in [ceil, cos, exp, exp2, fabs, floor, log, log10, log2, sin, sqrt, trunc] {
        rules.push(intrinsic(op, UNARY).native());
    }
    rules.push(intrinsic(copysign, BINARY).native());
    // In a shader, producers map these to GLSL's functions of the same names, whose semantics
    // differ.
    for (op, signature) in [(round, UNARY), (pow, BINARY), (fma, "F (F, F, F)")] {
        rules.push(intrinsic(op, signature).native().marked_in_shaders(Marking::Always));
    }
    for op in [acos, asin, atan, cosh, exp10, rint, sinh, tan, tanh] {
        rules.push(intrinsic(op, UNARY).marked_in_shaders(Marking::Native));
    }
    rules.push(intrinsic(atan2, BINARY));
    for name in ["nearbyint", "roundeven"] {
        rules.push(direct(&format!("llvm.{name}"), rint, UNARY).c_forms(name));
    }

    rules.extend([acosh, asinh, atanh, cbrt, erf, erfc, expm1].map(|op| function(op, UNARY)));
    rules.extend([lgamma, log1p, logb, tgamma].map(|op| function(op, UNARY)));
    rules
        .extend([acospi, asinpi, atanpi, cospi, rsqrt, sinpi, tanpi].map(|op| function(op, UNARY)));
    rules.extend([atan2pi, fdim, fmax, fmin, fmod, hypot].map(|op| function(op, BINARY)));
    rules.extend([nextafter, powr, remainder].map(|op| function(op, BINARY)));
    rules.extend([
        computed("ilogb", "J (F)", exponent).c_forms("ilogb").doc("OpenCL.std `ilogb`", BASIS),
        computed("nexttoward", "F (F, G)", next_toward)
            .c_forms("nexttoward")
            .doc("OpenCL.std `nextafter`, in the direction of the second argument", BASIS),
        with_output("frexp", "S (S, ptr)", |b, args| split_exponent(b, args[0])),
        with_output("modf", "S (S, ptr)", |b, args| split_fraction(b, args[0])),
        with_output("remquo", "S (S, S, ptr)", |b, args| math_with_integer(b, remquo, args)),
        sine_and_cosine("sincos", [sin, cos]),
        sine_and_cosine("sincospi", [sinpi, cospi]),
    ]);
    rules
}

fn direct(name: &str, op: Cl, signature: &str) -> Rule {
    computed(name, signature, move |b, call| math(b, op, call.args))
        .in_shaders(in_shaders(op))
        .doc(format!("OpenCL.std `{op:?}`"), BASIS)
}

fn in_shaders(op: Cl) -> InShaders {
    use Cl::*;
    match op {
        erf | erfc | lgamma | tgamma => InShaders::Never,
        ceil | copysign | fabs | fdim | floor | fma | fmax | fmin | fmod | hypot | logb => {
            InShaders::Works
        }
        nextafter | remainder | rint | round | rsqrt | sqrt | trunc => InShaders::Works,
        _ => InShaders::NotOnDoubles,
    }
}

/// A C function that has the name of its instruction.
fn function(op: Cl, signature: &str) -> Rule {
    let name = format!("{op:?}");
    direct(&name, op, signature).c_forms(&name)
}

/// An intrinsic and a C function that have the name of their instruction.
fn intrinsic(op: Cl, signature: &str) -> Rule {
    let name = format!("{op:?}");
    direct(&format!("llvm.{name}"), op, signature).c_forms(&name)
}

/// A C function that returns one result and stores another through its last argument.
fn with_output(name: &str, signature: &str, compute: fn(&Builder, &[Value]) -> [Value; 2]) -> Rule {
    rule(name, signature, move |b, call| {
        let (inputs, output) = call.args.split_at(call.args.len() - 1);
        let [returned, stored] = compute(b, inputs);
        b.store_number(output[0], 0, stored);
        Ok(Lowering::Value(returned))
    })
    .c_forms(name)
    .doc("OpenCL.std instructions and a store", BASIS)
}

fn sine_and_cosine(name: &str, ops: [Cl; 2]) -> Rule {
    rule(name, "void (S, ptr, ptr)", move |b, call| {
        for (op, &output) in ops.into_iter().zip(&call.args[1..]) {
            b.store_number(output, 0, math(b, op, &call.args[..1]));
        }
        Ok(Lowering::Erase)
    })
    .c_forms(name)
    .in_shaders(InShaders::NotOnDoubles)
    .doc(format!("OpenCL.std `{:?}` and `{:?}`, and two stores", ops[0], ops[1]), BASIS)
}

fn exponent(b: &Builder, call: &Call) -> Value {
    let x = widen(b, call.args[0]);
    b.sext(b.opencl(Cl::ilogb, b.int_lanes(32, x.ty.lanes), &[x]), call.result_type)
}

/// Rounding the target to the type of `x` could make the two equal, so they are compared wide.
fn next_toward(b: &Builder, call: &Call) -> Value {
    let [x, target] = call.take();
    let wide = b.type_of(Kind::Float(x.ty.bits().max(target.ty.bits())), x.ty.lanes);
    let (from, to) = (b.fconvert(x, wide), b.fconvert(target, wide));
    let not_up = b.select(b.flt(to, from), b.float(x.ty, f64::NEG_INFINITY), b.fconvert(to, x.ty));
    math(b, Cl::nextafter, &[x, b.select(b.fgt(to, from), b.float(x.ty, f64::INFINITY), not_up)])
}
