//! What becomes of the module that the producer wrote.

use crate::builder::{Builder, Value};
use crate::marker::{Marker, Origin};
use crate::passes::lower::{placeholders, restore};
use crate::target::{Flavour, Target};

use super::attempt::Attempt;
use super::producer::Producer;
use crate::diagnostic::{Code, Report, Result, Severity};
use crate::ir::{ANY_WIDTH_EXTENSION, ProducerFacts};
use crate::marker::{self, Callee};
use crate::module::Module;
use crate::module::grammar::abort;
use crate::options::{Expand, Options};
use crate::passes::fit::widths;
use crate::validate::Author;

fn replaces_widths(module: &Module, attempt: &Attempt, producer: &Producer) -> bool {
    attempt.carries_odd_widths
        && Target::of_module(module).takes_any_width
        && !producer.is_given(ANY_WIDTH_EXTENSION)
}

/// `options`, with what the IR and the producer's arguments say of the consumer. Not every producer
/// writes that into the module.
pub(super) fn options_for(attempt: &Attempt, producer: &Producer, options: &Options) -> Options {
    // A triple on the command line overrides that of the IR.
    let limit = producer.max_version().or(attempt.target.map(|it| it.max_version));
    let flavour = attempt.target.map(|it| it.flavour).filter(|&it| it == Flavour::Amd);
    let gate = options.gate.clone().map(|(validator, gate)| {
        (attempt.environment.iter().fold(validator, |it, name| it.or_target_env(name)), gate)
    });
    let enables_abort = producer.is_given(abort::EXTENSION);
    limit
        .into_iter()
        .fold(Options { flavour, gate, enables_abort, ..options.clone() }, Options::limit_version)
}

/// Leaves the lowering to a later `fix`.
pub(super) fn keep_markers(
    module: &mut Module,
    attempt: &Attempt,
    producer: &Producer,
    options: &Options,
) -> Result<Report> {
    placeholders::declare(module)?;
    if replaces_widths(module, attempt, producer) {
        widths::request(module)?;
    }
    let target = crate::driver::fix::target(module, options);
    restore::all(module, target)?;
    let has_rule = |callee: &Callee| options.rules.get(&callee.name).is_some();
    materialize(module, target, |callee| !target.takes_intrinsics() && has_rule(callee))?;
    Ok(Report::default())
}

pub(super) fn fix(
    module: &mut Module,
    attempt: &Attempt,
    producer: &Producer,
    options: &Options,
) -> Result<Report> {
    let name = producer.name();
    let fix = |module: &mut Module, options| {
        crate::driver::fix::fix(module, Author::Producer(&name), options)
    };
    if !replaces_widths(module, attempt, producer) {
        return fix(module, options);
    }
    let (produced, without_widths) =
        (module.clone(), options.clone().expand(Expand::IntegerWidths));
    match fix(module, &without_widths) {
        // Under `+all` the widths may stay if they cannot go: that build works without spirv-mend.
        Err(error)
            if producer.allows(ANY_WIDTH_EXTENSION)
                && error.diagnostics().iter().all(|it| it.kind == Code::Width) =>
        {
            *module = produced;
            let mut report = fix(module, options)?;
            let kept = error.note("the module keeps the extension for integers of any width");
            let reasons = kept.diagnostics().iter().cloned();
            report.warnings.extend(reasons.map(|it| it.with_severity(Severity::Warning)));
            Ok(report)
        }
        result => result,
    }
}

/// Turns the calls of placeholders, and of the imports that `claims` picks, into real markers.
fn materialize(
    module: &mut Module,
    target: Target,
    claims: impl Fn(&Callee) -> bool,
) -> Result<()> {
    let b = Builder::new(module, target);
    for Marker { site, callee, args } in marker::find(module, claims)? {
        if callee.origin != Origin::Instruction {
            let result = Value { id: site.inst.id(), ty: b.ty(site.inst.type_id()) };
            b.before(site, || {
                restore::write_marker(&b, result, &callee.facts.join(&callee.symbol), args)
            });
            b.substitute(site.inst, None);
        }
    }
    module.commit(b.finish())
}
