//! Finds out why a producer refused a module. It names one cause at best, and often crashes.
//!
//! So it is tried without the suspects, and they are put back one at a time.

use super::attempt::Setup;
use super::process::{Exit, Failure};
use super::suspects::{self, Suspect};
use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Result, demangle};
use crate::dump::Dump;
use crate::gate::dynamic_shared;
use crate::options::Options;
use crate::passes::on_ir::{IrContext, Lack, Maker};
use crate::passes::{Pass, types};
use crate::quirks::Quirks;
use crate::rules;

/// Each trial is one more run of the producer.
const MAX_TRIALS: usize = 16;

/// What is known of a suspect without a trial.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guilt {
    Certain,
    Likely,
    /// It is most often carried, so only a trial can blame it.
    Unlikely,
}

/// `refusal` is how the producer ended. It stands if no suspect is to blame.
pub(super) fn explain(setup: &Setup, retries: &[&Pass], refusal: Exit) -> Result<Failure> {
    let options = &Options { dump: Dump::default(), ..setup.options.clone() };
    let setup = Setup { options, ..*setup };
    let ir = setup.parse()?;
    let cx = setup.survey(&ir);
    let sightings = suspects::find(&ir, &cx);
    let mut all: Vec<&Suspect> = sightings.iter().map(|it| &it.suspect).collect();
    all.sort();
    all.dedup();
    if all.is_empty() {
        return Ok(Failure::Compiler(refusal));
    }

    let trial = |shown: &[&Suspect]| {
        let mut ir = setup.parse()?;
        let hidden: Vec<&Suspect> = all.iter().copied().filter(|it| !shown.contains(it)).collect();
        suspects::hide(&ir, &hidden, &cx);
        ir.commit();
        Ok::<_, Error>(setup.attempt(ir, retries)?.exit)
    };
    let without_any = trial(&[])?;
    let mut trials = 0..if without_any.succeeded() { MAX_TRIALS } else { 0 };
    let (mut guilty, mut carried) = (Vec::new(), Vec::new());
    for &suspect in &all {
        let is_guilty = match guilt(suspect, &cx) {
            Guilt::Certain => true,
            _ if trials.next().is_some() => {
                let is_carried = trial(&[&carried[..], &[suspect]].concat())?.succeeded();
                carried.extend(is_carried.then_some(suspect));
                !is_carried
            }
            guilt => guilt == Guilt::Likely,
        };
        guilty.extend(is_guilty.then_some(suspect));
    }

    let blamed = sightings.iter().filter(|it| guilty.contains(&&it.suspect));
    let mut faults: Vec<Diagnostic> =
        blamed.map(|it| it.locate(charge(&it.suspect, &cx, &refusal))).collect();
    if faults.is_empty() {
        return Ok(Failure::Compiler(refusal));
    }
    if !without_any.succeeded()
        && !guilty.iter().any(|it| matches!(it, Suspect::Type(_) | Suspect::DynamicShared(_)))
    {
        let message = format!("`{}` fails even without that", setup.producer.name());
        faults.push(Diagnostic::error(Code::Producer, message).note(without_any.first_words()));
    }
    Ok(Error::many(ErrorKind::Unsupported, faults).into())
}

fn guilt(suspect: &Suspect, cx: &IrContext) -> Guilt {
    match suspect {
        Suspect::Intrinsic(name) if rules::foreign_target(name).is_some() => Guilt::Certain,
        Suspect::Type(Lack::Fp128) => Guilt::Certain,
        Suspect::Type(Lack::Width(65..)) if cx.meets(Quirks::WIDE_INTEGERS) => Guilt::Certain,
        Suspect::Intrinsic(_) | Suspect::DynamicAlloca => Guilt::Likely,
        Suspect::Type(Lack::Vector(_)) | Suspect::DynamicShared(_) => Guilt::Likely,
        Suspect::Type(Lack::Width(_)) => Guilt::Unlikely,
    }
}

fn charge(suspect: &Suspect, cx: &IrContext, refusal: &Exit) -> Diagnostic {
    match *suspect {
        Suspect::Intrinsic(ref name) => rules::no_rule(name),
        Suspect::DynamicAlloca => dynamic_alloca(),
        Suspect::DynamicShared(ref name) => {
            let message = format!("the shared array `{}` has no size", demangle(name));
            dynamic_shared(Diagnostic::error(Code::Alloca, message))
        }
        Suspect::Type(Lack::Fp128) => types::fp128(),
        Suspect::Type(Lack::Vector(lanes)) => types::odd_vector(lanes),
        Suspect::Type(Lack::Width(bits)) => {
            let what = format!("this use of a {bits}-bit integer (i{bits})");
            let uncured = cx.survey.all & (Quirks::WIDE_INTEGERS | Quirks::ODD_LANES);
            cx.producer.cannot_carry(&what, uncured).note(refusal.first_words())
        }
    }
}

fn dynamic_alloca() -> Diagnostic {
    let message = "SPIR-V has no dynamic alloca: the size of a local array must be a constant";
    Diagnostic::error(Code::Alloca, message).help(
        "give the array its largest size, or enable SPV_INTEL_variable_length_array if the \
         runtime has it",
    )
}
