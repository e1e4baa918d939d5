//! Finds out why a producer failed. It names one cause at best, and often crashes.
//!
//! So it is tried without the suspects, and they are put back one at a time. If it fails without
//! them too, it is tried with ever fewer functions.

use super::attempt::Setup;
use super::charges::charge;
use super::suspects::{self, Place, Suspect};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::ir::quirks::Quirks;
use crate::ir::{IrContext, Lack, ProducerFacts};
use crate::llvm::Ir;
use crate::rules;

/// For the suspects. Each is one more run of the producer.
const MAX_TRIALS: usize = 24;

/// What is known of a suspect without a trial.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guilt {
    Certain,
    Likely,
    /// It is most often carried, so only a trial can blame it.
    Unlikely,
}

pub(super) struct Inquiry<'a> {
    pub(super) setup: Setup<'a>,
    /// Runs the producer again, and gives its words if it fails.
    pub(super) trial: &'a dyn Fn(Ir) -> Result<Option<String>>,
    /// Whether the failure has a diagnostic already, which stands unless the suspects explain it all.
    pub(super) has_diagnostic: bool,
}

impl Inquiry<'_> {
    /// Each cause that can be found for a failure with these words.
    pub(super) fn causes(&self, words: &str) -> Result<Vec<Diagnostic>> {
        let (ir, producer) = (self.setup.parse()?, self.setup.producer);
        let cx = self.setup.survey(&ir);
        let sightings = suspects::find(&ir, &cx);
        let mut all: Vec<&Suspect> = sightings.iter().map(|it| &it.suspect).collect();
        all.sort();
        all.dedup();
        let showing = |shown: &[&Suspect]| {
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
            if all.is_empty() { Some(words.into()) } else { (self.trial)(showing(&[])?)? };
        if remaining.is_some() && self.has_diagnostic {
            return Ok(Vec::new());
        }
        let mut trials = 0..if remaining.is_none() { MAX_TRIALS } else { 0 };
        let (mut guilty, mut carried) = (Vec::new(), Vec::new());
        for &suspect in &all {
            let is_guilty = match guilt(suspect, &cx) {
                Guilt::Certain => true,
                _ if trials.next().is_some() => {
                    let is_carried =
                        (self.trial)(showing(&[&carried[..], &[suspect]].concat())?)?.is_none();
                    carried.extend(is_carried.then_some(suspect));
                    !is_carried
                }
                guilt => guilt == Guilt::Likely,
            };
            guilty.extend(is_guilty.then_some(suspect));
        }

        let blamed = sightings.iter().filter(|it| guilty.contains(&&it.suspect));
        let mut causes = Vec::from_iter(
            blamed.map(|it| it.place.locate(charge(&it.suspect, &cx, producer, words))),
        );
        // These cannot be hidden everywhere.
        let lingers = |it: &&Suspect| matches!(it, Suspect::Type(_) | Suspect::DynamicShared(_));
        if let Some(words) = remaining.filter(|_| !guilty.iter().any(lingers)) {
            let error = |what| {
                Diagnostic::error(Code::Producer, format!("`{}` {what}", producer.name()))
                    .note(&words)
            };
            causes.extend(match self.failing_function(&|| showing(&[]))? {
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

    /// The first function that the producer fails on, found by halving.
    fn failing_function(&self, parse: &dyn Fn() -> Result<Ir>) -> Result<Option<Place>> {
        let fails_with = |kept: usize| {
            let mut ir = parse()?;
            suspects::empty(&ir, &ir.definitions()[kept..]);
            ir.commit()?;
            (self.trial)(ir).map(|words| words.is_some())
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
        Ok(Some(Place::of(&ir, &suspects::call_graph(&ir), functions[passing])))
    }
}

const UNKNOWN_HELP: &str =
    "try another producer or level of optimization; `--dump DIR` saves the IR that it was given";

fn guilt(suspect: &Suspect, cx: &IrContext) -> Guilt {
    match suspect {
        Suspect::Intrinsic(name) if rules::foreign_target(name).is_some() => Guilt::Certain,
        Suspect::Type(Lack::Float("bfloat")) => Guilt::Likely,
        Suspect::Type(Lack::Fp128 | Lack::Float(_)) => Guilt::Certain,
        Suspect::Type(Lack::Width(129..)) if cx.meets(Quirks::WIDE_INTEGERS) => Guilt::Certain,
        Suspect::Type(Lack::Width(_) | Lack::Vector(_)) | Suspect::FunctionPointer(Some(_)) => {
            Guilt::Unlikely
        }
        _ => Guilt::Likely,
    }
}
