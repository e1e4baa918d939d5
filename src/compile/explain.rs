//! Finds the constructs in the IR that made a producer fail.
//!
//! A producer names one cause at best, and often just crashes. So it is run again with all suspect
//! constructs removed, and they are put back one kind at a time. If it fails without them too, the
//! list of functions is bisected.

use super::attempt::Setup;
use super::suspects::{self, Place, Suspect};
use super::unsupported;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::ir::quirks::Quirks;
use crate::ir::{IrContext, ProducerFacts, UnsupportedType};
use crate::llvm::Ir;
use crate::rules;

/// The most runs of the producer that are spent on single suspects.
const MAX_TRIALS: usize = 24;

/// How likely a suspect is to be the cause, before any trial run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likelihood {
    Certain,
    Likely,
    /// Producers usually translate it, so it is blamed only if a trial run fails.
    Unlikely,
}

pub(super) struct FailureSearch<'a> {
    pub(super) setup: Setup<'a>,
    /// Runs the producer again, and gives its error message if it fails.
    pub(super) trial: &'a dyn Fn(Ir) -> Result<Option<String>>,
    /// Whether the failure has a diagnostic already, which stands unless the suspects explain it all.
    pub(super) has_diagnostic: bool,
}

impl FailureSearch<'_> {
    /// Each cause that can be found for a failure with this message.
    pub(super) fn causes(&self, message: &str) -> Result<Vec<Diagnostic>> {
        let (ir, producer) = (self.setup.parse()?, self.setup.producer);
        let cx = self.setup.survey(&ir);
        let occurrences = suspects::find(&ir, &cx);
        let mut all: Vec<&Suspect> = occurrences.iter().map(|it| &it.suspect).collect();
        all.sort();
        all.dedup();
        let ir_with = |shown: &[&Suspect]| {
            let mut ir = self.setup.parse()?;
            suspects::hide(
                &ir,
                &Vec::from_iter(all.iter().copied().filter(|it| !shown.contains(it))),
                &cx,
            );
            ir.commit()?;
            Ok(ir)
        };

        let remaining =
            if all.is_empty() { Some(message.into()) } else { (self.trial)(ir_with(&[])?)? };
        if remaining.is_some() && self.has_diagnostic {
            return Ok(Vec::new());
        }
        let fails_alike = remaining.as_deref() == Some(message);
        let mut trials = 0..if remaining.is_none() { MAX_TRIALS } else { 0 };
        let (mut culprits, mut accepted) = (Vec::new(), Vec::new());
        for &suspect in &all {
            let is_culprit = match likelihood(suspect, &cx) {
                Likelihood::Certain => true,
                _ if trials.next().is_some() => {
                    let is_accepted =
                        (self.trial)(ir_with(&[&accepted[..], &[suspect]].concat())?)?.is_none();
                    accepted.extend(is_accepted.then_some(suspect));
                    !is_accepted
                }
                // The producer may well know the intrinsic, and removing it made no difference.
                _ if fails_alike && matches!(suspect, Suspect::Intrinsic(_)) => false,
                likelihood => likelihood == Likelihood::Likely,
            };
            culprits.extend(is_culprit.then_some(suspect));
        }

        let blamed = occurrences.iter().filter(|it| culprits.contains(&&it.suspect));
        let mut causes = Vec::from_iter(blamed.map(|it| {
            it.place.locate(unsupported::error_for(&it.suspect, &cx, producer, message))
        }));
        // These cannot be removed everywhere, so they may explain the remaining failure.
        let lingers = |it: &&Suspect| matches!(it, Suspect::Type(_) | Suspect::DynamicShared(_));
        if let Some(message) = remaining.filter(|_| !culprits.iter().any(lingers)) {
            let error = |what| {
                Diagnostic::error(Code::Producer, format!("`{}` {what}", producer.name()))
                    .note(&message)
            };
            causes.extend(match self.failing_function(&|| ir_with(&[]))? {
                Some(place) => Some(
                    place.locate(
                        error("fails on a function, for a reason that spirv-mend does not know")
                            .help(UNKNOWN_HELP),
                    ),
                ),
                None => (!causes.is_empty()).then(|| error("fails even without that")),
            });
        }
        Ok(causes)
    }

    /// The first function that the producer fails on, found by bisection.
    fn failing_function(&self, parse: &dyn Fn() -> Result<Ir>) -> Result<Option<Place>> {
        let fails_with = |kept: usize| {
            let mut ir = parse()?;
            suspects::empty(&ir, &ir.definitions()[kept..]);
            ir.commit()?;
            (self.trial)(ir).map(|message| message.is_some())
        };
        let ir = parse()?;
        let functions = ir.definitions();
        let (mut passing, mut failing) = (0, functions.len());
        if functions.is_empty() || ir.verify().is_err() || fails_with(0)? {
            return Ok(None);
        }
        while failing - passing > 1 {
            let middle = passing.midpoint(failing);
            *if fails_with(middle)? { &mut failing } else { &mut passing } = middle;
        }
        Ok(Some(Place::of(&ir, &ir.call_graph(), functions[passing])))
    }
}

const UNKNOWN_HELP: &str =
    "try another producer or level of optimization; `--dump DIR` saves the IR that it was given";

fn likelihood(suspect: &Suspect, cx: &IrContext) -> Likelihood {
    match suspect {
        Suspect::Intrinsic(name) if rules::foreign_target(name).is_some() => Likelihood::Certain,
        Suspect::Type(UnsupportedType::Float("bfloat")) => Likelihood::Likely,
        Suspect::Type(UnsupportedType::Fp128 | UnsupportedType::Float(_)) => Likelihood::Certain,
        Suspect::Type(UnsupportedType::Width(129..))
            if cx.is_affected_by(Quirks::WIDE_INTEGERS) =>
        {
            Likelihood::Certain
        }
        Suspect::Type(UnsupportedType::Width(_) | UnsupportedType::Vector(_))
        | Suspect::FunctionPointer(Some(_)) => Likelihood::Unlikely,
        _ => Likelihood::Likely,
    }
}
