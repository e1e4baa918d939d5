//! Finishes the module that the producer wrote: mends it, or keeps its markers for a later `fix`.

use crate::builder::{Builder, Value};
use crate::marker::{Marker, Origin};
use crate::passes::lower::{placeholders, restore};
use crate::target::{Replaceable, Target};

use super::attempt::Attempt;
use super::producer::Producer;
use crate::diagnostic::{Code, Report, Result, Severity};
use crate::ir::{ANY_WIDTH_EXTENSION, ProducerFacts};
use crate::marker::{self, Callee};
use crate::module::Module;
use crate::options::{Expand, Options};
use crate::validate::Author;

/// Whether the module has the extension for any width only because spirv-mend turned that on.
fn replaces_widths(module: &Module, attempt: &Attempt) -> bool {
    attempt.carries_odd_widths
        && Replaceable::ODD_WIDTHS.is_declared(module)
        && !attempt.profile.enables(ANY_WIDTH_EXTENSION)
}

/// `options`, with the target profile that an attempt read from the IR and the arguments.
pub(super) fn options_for(attempt: &Attempt, options: &Options) -> Options {
    Options { profile: attempt.profile.clone(), ..options.clone() }
}

/// Leaves the lowering to a later `fix`.
pub(super) fn keep_markers(
    module: &mut Module,
    attempt: &Attempt,
    _: &Producer,
    options: &Options,
) -> Result<Report> {
    placeholders::declare(module)?;
    if replaces_widths(module, attempt) {
        Replaceable::ODD_WIDTHS.request(module)?;
    }
    let target = &Target::new(module, &options.profile);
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
    if !replaces_widths(module, attempt) {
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
    target: &Target,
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
