//! `convert_TYPE`, with every saturation and rounding.

use spirv::{Decoration, FPRoundingMode, Op};

use super::{family, kind_of};
use crate::builder::{Builder, Value};
use crate::module::Type;
use crate::names::overload::{Element, Overload};
use crate::rules::{Call, Effects, Lowering, Outcome, Rule};

pub(super) fn rules() -> Vec<Rule> {
    vec![
        family("convert_*", "any (T)", |it| Conversion::of(it).is_some(), convert)
            .effects(Effects::CONST)
            .doc("the conversion with its decorations", "OpenCL C 6.4.3"),
    ]
}

pub(crate) struct Conversion<'a> {
    pub(crate) from: Element<'a>,
    pub(crate) to: Element<'a>,
    pub(crate) saturates: bool,
    rounding: Option<FPRoundingMode>,
}

impl<'a> Conversion<'a> {
    pub(crate) fn of(overload: &Overload<'a>) -> Option<Self> {
        use FPRoundingMode::*;
        let [source] = overload.parameters[..] else { return None };
        let mut words = overload.name.strip_prefix("convert_")?.split('_').peekable();
        let lanes = if source.lanes == 1 { String::new() } else { source.lanes.to_string() };
        let to = Element::named(words.next()?.strip_suffix(&lanes)?)?;
        let saturates = words.next_if(|&word| word == "sat" && to.is_int()).is_some();
        let modes = [("rte", RTE), ("rtz", RTZ), ("rtp", RTP), ("rtn", RTN)];
        let rounding = modes.into_iter().find(|(name, _)| words.next_if_eq(name).is_some());
        let rounding = rounding.map(|(_, mode)| mode);
        (source.is_number() && words.next().is_none()).then_some(Self {
            from: source.element,
            to,
            saturates,
            rounding,
        })
    }

    fn between_integers(&self, b: &Builder, mut x: Value, ty: Type) -> Value {
        let largest = |it: Element| u64::MAX >> (64 - it.bits() + u32::from(it.is_signed()));
        let (from, to) = (self.from, self.to);
        if self.saturates && largest(to) < largest(from) {
            x = if from.is_signed() { b.smin(x, largest(to)) } else { b.umin(x, largest(to)) };
        }
        if self.saturates && from.is_signed() && (!to.is_signed() || to.bits() < from.bits()) {
            x = b.smax(x, if to.is_signed() { !largest(to) } else { 0 });
        }
        if from.is_signed() { b.sext(x, ty) } else { b.zext(x, ty) }
    }
}

fn convert(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    use Element::*;
    let it = Conversion::of(overload).ok_or("is no conversion")?;
    let ([x], ty) = (call.take(), call.result_type);
    if (ty.kind, ty.lanes) != (kind_of(it.to), x.ty.lanes) {
        return Err(format!("does not return {ty}"));
    }
    let op = match (it.from, it.to) {
        (Float(from), Float(to)) if from == to => return Ok(Lowering::Value(x)),
        (Float(_), Float(_)) => Op::FConvert,
        (Float(_), Signed(_)) => Op::ConvertFToS,
        (Float(_), _) => Op::ConvertFToU,
        (Signed(_), Float(_)) => Op::ConvertSToF,
        (_, Float(_)) => Op::ConvertUToF,
        _ => return Ok(Lowering::Value(it.between_integers(b, x, ty))),
    };
    Ok(Lowering::Value(b.convert_with(op, x, ty, |result| {
        if let Some(mode) = it.rounding {
            b.decorate(result, Decoration::FPRoundingMode, &[mode as u32]);
        }
        if it.saturates {
            b.decorate(result, Decoration::SaturatedConversion, &[]);
        }
    })))
}
