//! `llvm.experimental.constrained.*`: operations with a stated rounding and exception behaviour.
//!
//! Each is its plain operation, if that rounds as asked. SPIR-V has no floating-point exceptions.

use spirv::{Decoration, FPRoundingMode, Op, OpenclStd100Op as Cl};

use super::float::round_to_integer;
use super::instructions::check_cast;
use super::math::math;
use super::{Call, Effects, Lowering, Outcome, Rule, binary, rule};
use crate::builder::Builder;
use crate::target::Support;

const PREFIX: &str = "llvm.experimental.constrained.";

/// How an operation deals with a rounding mode other than to nearest even.
#[derive(Clone, Copy)]
enum Rounding {
    /// Its result does not depend on the mode.
    Irrelevant,
    /// It supports only rounding to nearest even.
    NearestOnly,
    /// Like `NearestOnly`, but OpenCL requires correct rounding only for doubles.
    NearestForDoubles,
    /// It is this conversion, and takes the mode as a decoration.
    Decorated(Op),
    /// It rounds to an integer, for which each direction has its own function.
    Integral,
}

pub(super) fn rules<'a>(plain: impl Iterator<Item = &'a Rule> + Clone) -> Vec<Rule> {
    use Rounding::*;
    let like = |names: &str, rounding: Rounding| -> Vec<Rule> {
        let rules = names.split(' ').map(|name| {
            let mut plain = plain.clone().filter(|it| it.name.strip_prefix("llvm.") == Some(name));
            constrain(name, plain.next().expect("each has a plain form").clone(), rounding)
        });
        rules.collect()
    };
    let arithmetic =
        |name, operation, rounding| constrain(name, binary(name, "F (F, F)", operation), rounding);
    let conversion = |name, signature, op: Op, rounding| {
        let convert = move |b: &Builder, call: &Call| {
            check_cast(b, name, call)?;
            Ok(Lowering::Value(b.convert(op, call.args[0], call.result_type)))
        };
        constrain(name, rule(name, signature, convert), rounding)
    };
    let mut rules = vec![
        arithmetic("fadd", |b, x, y| b.fadd(x, y), NearestOnly),
        arithmetic("fsub", |b, x, y| b.fsub(x, y), NearestOnly),
        arithmetic("fmul", |b, x, y| b.fmul(x, y), NearestOnly),
        arithmetic("fdiv", |b, x, y| b.fdiv(x, y), NearestForDoubles),
        arithmetic("frem", |b, x, y| math(b, Cl::fmod, &[x, y]), Irrelevant),
        conversion("fptosi", "J (F)", Op::ConvertFToS, Irrelevant),
        conversion("fptoui", "J (F)", Op::ConvertFToU, Irrelevant),
        conversion("sitofp", "F (I)", Op::ConvertSToF, Decorated(Op::ConvertSToF)),
        conversion("uitofp", "F (I)", Op::ConvertUToF, Decorated(Op::ConvertUToF)),
        conversion("fptrunc", "G (F)", Op::FConvert, Decorated(Op::FConvert)),
        conversion("fpext", "G (F)", Op::FConvert, Irrelevant),
        constrain("fcmp", rule("fcmp", "mask (F, F)", compare), Irrelevant),
        constrain("fcmps", rule("fcmps", "mask (F, F)", compare), Irrelevant),
    ];
    rules.extend(like("sqrt", NearestForDoubles));
    rules.extend(like("fma fmuladd pow powi ldexp exp exp2 log log10 log2", NearestOnly));
    rules.extend(like("sin cos tan asin acos atan atan2 sinh cosh tanh", NearestOnly));
    rules.extend(like("rint nearbyint lrint llrint", Integral));
    rules.extend(like("ceil floor round roundeven trunc lround llround", Irrelevant));
    rules.extend(like("maxnum minnum maximum minimum", Irrelevant));
    rules
}

fn constrain(name: &str, plain: Rule, rounding: Rounding) -> Rule {
    let becomes = match rounding {
        Rounding::Irrelevant => "the plain operation",
        Rounding::NearestOnly => "the plain operation; an error unless it rounds to nearest even",
        Rounding::NearestForDoubles => {
            "the plain operation, with a warning for floats and halves; an error unless it rounds \
             to nearest even"
        }
        Rounding::Decorated(_) => "the plain conversion, with the stated `FPRoundingMode`",
        Rounding::Integral => "the function that rounds in the stated direction",
    };
    let (signature, in_shaders) = (plain.signature.to_string(), plain.in_shaders);
    rule(&format!("{PREFIX}{name}"), &signature, move |b, call| lower(b, call, &plain, rounding))
        .effects(Effects::CONST | Effects::UNFUSED)
        .in_shaders(in_shaders)
        .doc(becomes, "LangRef: the same value; exceptions are not observable in SPIR-V")
}

fn lower(b: &Builder, call: &Call, plain: &Rule, rounding: Rounding) -> Outcome {
    if call.metadata("fpexcept.") == Some("strict") {
        call.warn("floating-point exceptions are not observable in SPIR-V");
    }
    if !b.target.supports(Support::IEEE_ARITHMETIC)
        && !matches!(rounding, Rounding::Irrelevant | Rounding::Integral)
    {
        call.warn(
            "a shader's arithmetic has Vulkan's accuracy, and the rounding that its device chooses",
        );
    } else if matches!(rounding, Rounding::NearestForDoubles) && call.result_type.bits() < 64 {
        call.warn(
            "OpenCL need not round a division or a square root of floats correctly, unless the \
             program is built with `-cl-fp32-correctly-rounded-divide-sqrt`",
        );
    }
    let requested = call.metadata("round.").unwrap_or("dynamic");
    let direction = match requested {
        "downward" => Some((FPRoundingMode::RTN, Cl::floor)),
        "upward" => Some((FPRoundingMode::RTP, Cl::ceil)),
        "towardzero" => Some((FPRoundingMode::RTZ, Cl::trunc)),
        _ => None,
    };
    match (rounding, requested, direction) {
        (Rounding::Irrelevant, ..) => plain.lower(b, call),
        (_, "dynamic" | "tonearest", _) => {
            call.environment.rounds_to_nearest()?;
            plain.lower(b, call)
        }
        (Rounding::Integral, "tonearestaway", _) => Ok(round_with(b, call, Cl::round)),
        (Rounding::Integral, _, Some((_, function))) => Ok(round_with(b, call, function)),
        (Rounding::Decorated(op), _, Some((mode, _)))
            if b.target.supports(Support::IEEE_ARITHMETIC) =>
        {
            check_cast(b, &plain.name, call)?;
            let converted = b.op(op, call.result_type, call.args);
            b.decorate(converted, Decoration::FPRoundingMode, &[mode as u32]);
            Ok(Lowering::Value(converted))
        }
        _ => Err(format!("asks for `round.{requested}`, which SPIR-V cannot give this operation")),
    }
}

fn round_with(b: &Builder, call: &Call, function: Cl) -> Lowering {
    Lowering::Value(match call.result_type.is_float() {
        true => math(b, function, call.args),
        false => round_to_integer(b, call, function),
    })
}

/// The opcode for a predicate of LLVM's `fcmp`.
pub(super) fn predicate(name: &str) -> Option<Op> {
    Some(match name {
        "oeq" => Op::FOrdEqual,
        "one" => Op::FOrdNotEqual,
        "olt" => Op::FOrdLessThan,
        "ole" => Op::FOrdLessThanEqual,
        "ogt" => Op::FOrdGreaterThan,
        "oge" => Op::FOrdGreaterThanEqual,
        "ueq" => Op::FUnordEqual,
        "une" => Op::FUnordNotEqual,
        "ult" => Op::FUnordLessThan,
        "ule" => Op::FUnordLessThanEqual,
        "ugt" => Op::FUnordGreaterThan,
        "uge" => Op::FUnordGreaterThanEqual,
        "ord" => Op::Ordered,
        "uno" => Op::Unordered,
        _ => return None,
    })
}

fn compare(b: &Builder, call: &Call) -> Outcome {
    let op = match call.metadata("").and_then(predicate) {
        Some(op @ (Op::Ordered | Op::Unordered)) => {
            let unordered = b.or(b.is_nan(call.args[0]), b.is_nan(call.args[1]));
            return Ok(Lowering::Value(if op == Op::Unordered {
                unordered
            } else {
                b.not(unordered)
            }));
        }
        Some(op) => op,
        None => return Err("needs a predicate such as `olt` as its first metadata string".into()),
    };
    Ok(Lowering::Value(b.op(op, call.result_type, call.args)))
}
