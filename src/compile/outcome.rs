//! Runs the producer until it gives a module that can be mended, or finds out why it does not.

use super::attempt::{Attempt, Setup};
use super::explain::FailureSearch;
use super::process::{Exit, Failure};
use super::stock::{self, is_invalidity};
use super::{finish, suspects};
use crate::diagnostic::{Diagnostic, Error, ErrorKind, Report, Result, Severity};
use crate::ir::{self, Pass};
use crate::module::Module;
use crate::options::Options;
use crate::options::dump::Dump;
use crate::rules::{Lowering, Rule};
use crate::spirv_val::Complaint;

/// A module that is finished, and the run of the producer that it came from.
pub(super) struct Product {
    pub(super) module: Module,
    pub(super) report: Report,
    pub(super) attempt: Attempt,
}

/// Reads and mends the module that the producer wrote.
pub(super) type Finish<'a> = &'a dyn Fn(Attempt, &Options) -> Result<Product>;

enum Outcome {
    Valid(Product),
    /// It is invalid, as the stock producer's module is, and the gate lets that pass with a warning.
    Tolerated(Product),
    Invalid(Error),
    Failed(Exit),
}

impl Outcome {
    fn of(attempt: Attempt, setup: &Setup, finish: Finish) -> Result<Self> {
        if !attempt.exit.succeeded() {
            return Ok(Self::Failed(attempt.exit));
        }
        match finish(attempt, setup.options) {
            Ok(product) if stock::needs_excuse(&product.report) => {
                let options = finish::options_for(&product.attempt, setup.options);
                Ok(match setup.stock(&options)?.excuse(&product.report) {
                    Ok(()) => Self::Tolerated(product),
                    Err(error) => Self::Invalid(error),
                })
            }
            Ok(product) => Ok(Self::Valid(product)),
            Err(error)
                if error.kind() != ErrorKind::Rewrite
                    && error.diagnostics().iter().any(is_invalidity) =>
            {
                Ok(Self::Invalid(error))
            }
            Err(error) => Err(error),
        }
    }

    /// Whether spirv-val could not read the module, which no construct of the source is to blame for.
    fn is_beyond_validator(&self) -> bool {
        let diagnostics = match self {
            Self::Tolerated(product) => &product.report.warnings[..],
            Self::Invalid(error) => error.diagnostics(),
            Self::Valid(_) | Self::Failed(_) => &[],
        };
        diagnostics.iter().filter_map(|it| it.complaint.as_deref()).any(Complaint::admits_ignorance)
    }

    /// What went wrong, as the program that found it says.
    fn message(&self) -> Option<String> {
        let noted =
            |all: &[Diagnostic]| all.iter().find(|it| is_invalidity(it))?.notes.first().cloned();
        match self {
            Self::Valid(_) => None,
            Self::Tolerated(product) => noted(&product.report.warnings),
            Self::Invalid(error) => noted(error.diagnostics()),
            Self::Failed(exit) => Some(exit.error_message()),
        }
    }
}

pub(super) fn produce(setup: &Setup, finish: Finish) -> Result<Product, Failure> {
    let first = setup.attempt(setup.parse()?, &[])?;
    let mut faults = Vec::from_iter(first.findings.iter().filter(|it| it.is_error()).cloned());
    let result = match Outcome::of(first, setup, finish) {
        Ok(Outcome::Valid(product)) => Ok(product),
        Ok(outcome) => recover(outcome, setup, finish),
        Err(error) => Err(error.into()),
    };
    match result {
        _ if faults.is_empty() => return result,
        Err(Failure::Mend(error)) => faults.extend_from_slice(error.diagnostics()),
        _ => {}
    }
    Err(Error::many(ErrorKind::Unsupported, faults).into())
}

fn recover(first: Outcome, setup: &Setup, finish: Finish) -> Result<Product, Failure> {
    let (cx, message) = (setup.survey(&setup.parse()?), first.message().unwrap_or_default());
    let is_worth_it =
        |pass: &&Pass| pass.loss().is_none() || !matches!(first, Outcome::Tolerated(_));
    let due = Vec::from_iter(ir::retries().filter(|pass| (pass.is_due)(&cx)).filter(is_worth_it));
    // Each retry loses something, such as debug information, so each is tried alone first.
    for retries in due.chunks(1).chain((due.len() > 1).then_some(&due[..])) {
        let attempt = setup.attempt(setup.parse()?, retries);
        match (attempt.and_then(|it| Outcome::of(it, setup, finish)), &first) {
            (Ok(Outcome::Valid(mut product)), _)
            | (Ok(Outcome::Tolerated(mut product)), Outcome::Failed(_)) => {
                let losses = retries.iter().filter_map(|pass| pass.loss());
                product.report.warnings.extend(losses.map(|loss| loss.note(&message)));
                return Ok(product);
            }
            (Err(error), Outcome::Failed(_)) => return Err(error.into()),
            _ => {}
        }
    }
    let causes = match first {
        _ if first.is_beyond_validator() => Vec::new(),
        Outcome::Failed(_) => explain(setup, &due, None, &message)?,
        _ => explain(setup, &due, Some(finish), &message)?,
    };
    match first {
        Outcome::Valid(mut product) | Outcome::Tolerated(mut product) => {
            product
                .report
                .warnings
                .extend(causes.into_iter().map(|it| it.with_severity(Severity::Warning)));
            Ok(product)
        }
        _ if !causes.is_empty() => Err(Error::many(ErrorKind::Unsupported, causes).into()),
        Outcome::Invalid(error) => Err(error.into()),
        Outcome::Failed(exit) => Err(Failure::Compiler(exit.without_stack_dump())),
    }
}

/// With `finish`, a trial fails if its result is invalid, too.
fn explain(
    setup: &Setup,
    retries: &[&Pass],
    finish: Option<Finish>,
    message: &str,
) -> Result<Vec<Diagnostic>> {
    let hidden = Rule::new(suspects::HIDDEN, "any ()", |b, call| {
        Ok(Lowering::Value(b.undef(call.result_type())))
    })?;
    let options = &Options { dump: Dump::default(), ..setup.options.clone().rule(hidden) };
    let setup = Setup { options, ..*setup };
    let trial = |ir| {
        let attempt = setup.attempt(ir, retries)?;
        Ok(match finish {
            Some(finish) => Outcome::of(attempt, &setup, finish).ok().and_then(|it| it.message()),
            None => (!attempt.exit.succeeded()).then(|| attempt.exit.error_message()),
        })
    };
    FailureSearch { setup, trial: &trial, has_diagnostic: finish.is_some() }.causes(message)
}
