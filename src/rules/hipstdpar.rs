//! `--math hipstdpar`: math calls go to the functions that HIP's stdpar headers define.

use spirv::FunctionControl;

use super::{Call, Effects, Rule, built_in, rule};
use crate::module::Type;
use crate::target::HIPSTDPAR_PREFIX;

const C_FUNCTIONS: &str = "acosh asinh atanh cbrt erf erfc fdim expm1 hypot ilogb lgamma log1p \
    logb nextafter nexttoward remainder remquo scalbln scalbn tgamma";
const AT_ANY_TYPE: &str = "acos asin atan atan2 cosh modf sinh tan tanh";
const AT_DOUBLE: &str = "cos exp exp2 log log10 log2 pow sin";

pub(crate) fn rules() -> impl Iterator<Item = Rule> {
    let functions = C_FUNCTIONS.split_whitespace().flat_map(|name| {
        let form = |suffix, ty: &'static str| {
            forward(&format!("{name}{suffix}"), name, move |_| Some(ty.into()))
        };
        [form("", "f64"), form("f", "f32")]
    });
    let at_any_type = AT_ANY_TYPE
        .split(' ')
        .map(|name| forward(&format!("llvm.{name}"), name, |call| Some(mangle(call.args[0].ty))));
    let at_double = AT_DOUBLE.split(' ').map(|name| {
        forward(&format!("llvm.{name}"), name, |call| {
            Some(mangle(call.args[0].ty)).filter(|it| it == "f64")
        })
    });
    functions.chain(at_any_type).chain(at_double)
}

/// Forwards the calls of `symbol` for which `suffix` gives a type. The rest keep their rule.
fn forward(
    symbol: &str,
    name: &'static str,
    suffix: impl Fn(&Call) -> Option<String> + Send + Sync + 'static,
) -> Rule {
    let plain = built_in(symbol).expect("each forwarded function has a rule");
    let is_const = plain.effects.contains(Effects::CONST);
    let control = if is_const { FunctionControl::CONST } else { FunctionControl::NONE };
    let lowered = rule(symbol, &plain.signature.to_string(), move |b, call| match suffix(call) {
        Some(suffix) => {
            let import = format!("{HIPSTDPAR_PREFIX}{name}_{suffix}");
            Ok(call.forward(b, &import, control))
        }
        None => plain.lower(b, call),
    });
    lowered.effects(plain.effects)
}

/// A floating-point type as it appears in an intrinsic's name.
fn mangle(ty: Type) -> String {
    match ty.lanes {
        1 => format!("f{}", ty.bits()),
        lanes => format!("v{lanes}f{}", ty.bits()),
    }
}
