//! `check`: lists the faults of a module, and tells which of them `fix` would cure.
//!
//! The module is mended in memory. Each pass states the faults that it cures, and the judge finds
//! those that remain. A fault is fixable if the mended module no longer has it.

use std::fmt;

use rustc_hash::FxHashSet;

use super::finding::Finding;
use super::fix;
use super::kernels::{self, KernelVerdict};
use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Log, Result, Rewrite, Severity};
use crate::module::Module;
use crate::options::{Gate, Options};
use crate::passes;
use crate::target::Target;
use crate::validate::{self, Author, Judgement, Validity};

/// What [`check`](crate::check()) found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Checked {
    /// The errors and the warnings.
    pub findings: Vec<Finding>,
    /// Whether spirv-val ran and accepted the module.
    pub validated: bool,
    /// Which entry points run on the consumer. Empty unless a device or a limit was given.
    pub kernels: Vec<KernelVerdict>,
}

impl Checked {
    /// Whether no finding is an error.
    pub fn is_ok(&self) -> bool {
        !self.findings.iter().any(Finding::fails)
    }

    pub(crate) fn failed(error: &Error) -> Self {
        let findings = error.diagnostics().iter().cloned().map(Finding::from);
        Self { findings: findings.collect(), ..Self::default() }
    }
}

/// A line for each finding; with `{:#}`, their notes too.
impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.iter().enumerate().try_for_each(|(index, finding)| {
            f.write_str(if index == 0 { "" } else { "\n" })?;
            finding.with_outlook().fmt(f)
        })
    }
}

/// Fails only if the options or another program are at fault, and not the module.
pub(crate) fn check(module: Module, options: &Options) -> Result<Checked> {
    let (mut checked, has_limits) = (Checked::default(), options.profile.has_limits());
    let names = Vec::from_iter(module.entry_points().filter(|_| has_limits).map(|it| it.name()));
    match examine(module, options, &mut checked) {
        Err(error) if error.is_setup_error() && !error.is_validator_failure() => return Err(error),
        Err(error) => checked.findings.extend(Checked::failed(&error).findings),
        Ok(()) => {}
    }
    if matches!(options.gate, Some((_, Gate::New))) {
        let diagnostics = checked.findings.iter_mut().map(|it| &mut it.diagnostic);
        for invalidity in diagnostics.filter(|it| matches!(it.kind, Code::Defect | Code::Invalid)) {
            invalidity.severity = Severity::Warning;
        }
    }
    checked.kernels = kernels::verdicts(names, &checked.findings);
    Ok(checked)
}

fn examine(mut module: Module, options: &Options, checked: &mut Checked) -> Result<()> {
    // What the user asks to strip or expand is no fault, and the judge reports the target's limits.
    let plain = &Options {
        profile: options.profile.without_limits(),
        strip: Vec::new(),
        only_kernels: Vec::new(),
        renamed_kernels: Vec::new(),
        ..options.clone()
    };
    let target = &Target::new(&module, &plain.profile);
    let log = passes::run(&mut module, plain, target)?;
    let has_failed = log.has_errors();
    checked.findings = findings_of_passes(log, &module, target, plain)?;

    // The verdict is on the input. Only if that is invalid does it matter what the edits cured.
    let fitting = &Target::new(&module, &options.profile);
    let validator = options.validator_for(fitting, &module).filter(|_| module.is_edited());
    let input_fault = validator.map(|it| validate::first_input_fault(&module, &it));
    let is_settled = matches!(input_fault, Some(Ok(None) | Err(_)));
    let judging =
        &Options { gate: options.gate.clone().filter(|_| !is_settled), ..options.clone() };
    let Judgement { mut findings, validity } = validate::judge(&module, fitting, judging, None)?;

    // A pass that failed has named each call that it left.
    findings.retain(|it| !(has_failed && it.kind == Code::Leftover));
    let (breaches, others): (Vec<_>, Vec<_>) = findings.into_iter().partition(is_breach);
    checked.findings.extend(others.into_iter().map(Finding::from));
    checked.findings.extend(findings_of_limits(breaches, &module, options));

    let cured = match (validity, input_fault.transpose()?.flatten()) {
        (Validity::Failed(error), _) => return Err(error),
        (Validity::InvalidDebugRecords(_, fault), None) => Some(*fault),
        (_, input_fault) => input_fault,
    };
    checked.validated = options.gate.is_some() && cured.is_none();
    checked.findings.extend(cured.map(|fault| Finding::new(fault, true)));
    Ok(())
}

/// The faults that the passes have stated: those that they cured, and those that they could not.
fn findings_of_passes(
    log: Log,
    mended: &Module,
    target: &Target,
    options: &Options,
) -> Result<Vec<Finding>> {
    let stated =
        |rewrites: Vec<Rewrite>| rewrites.into_iter().filter_map(Rewrite::into_cured_fault);
    let identity = |it: &Diagnostic| (it.message.clone(), it.function.clone(), it.location.clone());
    // A fault remains if a second run states it again. A pass that fails drops all its edits, so
    // then there is no mended module to try, and each cure is taken as stated.
    let mut remaining = FxHashSet::default();
    if !log.rewrites.is_empty() && !log.has_errors() {
        let again = passes::run(&mut mended.clone(), options, target)?;
        remaining.extend(stated(again.rewrites).map(|it| identity(&it)));
    }
    let cured = stated(log.rewrites).map(|fault| {
        let is_gone = !remaining.contains(&identity(&fault));
        Finding::new(Diagnostic { line_flag: mended.line_flag(), ..fault }, is_gone)
    });
    let uncured =
        log.diagnostics.into_iter().filter(|it| it.is_error() || it.kind == Code::NotRepaired);
    Ok(cured.chain(uncured.map(Finding::from)).collect())
}

/// Whether it is about something that the device, `--forbid` or the limit on the version rules out.
fn is_breach(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.kind, Code::Forbidden | Code::Device | Code::Version | Code::Emulation)
}

/// Runs `fix` with the target's limits, to tell which of the `breaches` remain after it.
fn findings_of_limits(
    breaches: Vec<Diagnostic>,
    module: &Module,
    options: &Options,
) -> Vec<Finding> {
    if breaches.is_empty() {
        return Vec::new();
    }
    let options = &Options { drops_unsupported: false, ..options.clone() };
    let failure = fix::fix(&mut module.clone(), Author::User, options).err();
    let all = failure.iter().flat_map(Error::diagnostics);
    let remaining = Vec::from_iter(all.filter(|it| is_breach(it)));
    let stays = FxHashSet::from_iter(
        remaining.iter().flat_map(|it| [(&it.subject, &it.function), (&it.subject, &None)]),
    );
    // Any other failure may come from the removal of the feature itself.
    let is_fixable =
        failure.as_ref().is_none_or(|it| it.kind() == ErrorKind::Invalid || !remaining.is_empty());
    let gone = breaches.iter().filter(|it| !stays.contains(&(&it.subject, &it.function)));
    let gone = gone.map(|it| Finding::new(it.clone(), is_fixable));
    remaining.iter().map(|&it| it.clone().into()).chain(gone).collect()
}
