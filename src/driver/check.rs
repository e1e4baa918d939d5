//! The gate on its own: all that is wrong with a module, and whether `fix` would cure it.

use std::fmt;

use super::fix;
use crate::diagnostic::{Action, Code, Diagnostic, Error, ErrorKind, Result, Rewrite, Severity};
use crate::module::Module;
use crate::options::{Gate, Options};
use crate::passes;
use crate::passes::fit::widths;
use crate::target::Target;
use crate::validate;
use crate::validate::Author;

/// One fault of a module, or a remark on it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What it is, and where.
    pub diagnostic: Diagnostic,
    /// Whether `fix` cures it.
    pub is_fixable: bool,
    /// Whether a baseline has it.
    pub(crate) is_known: bool,
}

impl Finding {
    fn new(diagnostic: Diagnostic, is_fixable: bool) -> Self {
        Self { diagnostic, is_fixable, is_known: false }
    }

    /// The diagnostic, and what `fix` can do about it.
    pub(crate) fn with_outlook(&self) -> Diagnostic {
        let Self { diagnostic, is_fixable, .. } = self;
        let flags = match (diagnostic.kind, &diagnostic.subject) {
            (Code::Forbidden, Some(name)) => format!(" --forbid {name}"),
            (Code::Version, _) => " --lower-version".into(),
            _ => String::new(),
        };
        let is_of_module =
            !matches!(diagnostic.kind, Code::Io | Code::Validator | Code::NoSpirv | Code::Unopened);
        match (is_fixable, diagnostic.is_error() && is_of_module) {
            (true, _) => diagnostic.clone().help(format!("`spirv-mend fix{flags}` cures this")),
            (false, true) => {
                diagnostic.clone().note("`spirv-mend fix` does not cure this by itself")
            }
            (false, false) => diagnostic.clone(),
        }
    }

    /// Whether it fails the check.
    pub(crate) fn fails(&self) -> bool {
        self.diagnostic.is_error() && !self.is_known
    }
}

impl From<Diagnostic> for Finding {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(diagnostic, false)
    }
}

/// What [`check`](crate::driver::check()) found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Checked {
    /// The errors and the warnings.
    pub findings: Vec<Finding>,
    /// Whether spirv-val ran and accepted the module.
    pub validated: bool,
}

impl Checked {
    /// Whether no finding is an error.
    pub fn is_ok(&self) -> bool {
        !self.findings.iter().any(Finding::fails)
    }

    pub(crate) fn failed(error: &Error) -> Self {
        let findings = error.diagnostics().iter().cloned().map(Finding::from);
        Self { findings: findings.collect(), validated: false }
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

/// Fails only for a fault that is not the module's.
pub(crate) fn check(module: Module, options: &Options) -> Result<Checked> {
    let mut checked = Checked::default();
    match examine(module, options, &mut checked) {
        Err(error) if error.is_of_setup() && !error.is_lack_of_verdict() => return Err(error),
        Err(error) => checked.findings.extend(Checked::failed(&error).findings),
        Ok(()) => {}
    }
    Ok(checked)
}

fn examine(mut module: Module, options: &Options, checked: &mut Checked) -> Result<()> {
    // What is asked for by name is no fault, and the policy is applied to the mended module.
    let plain = &Options {
        profile: options.profile.without_limits(),
        strip: Vec::new(),
        ..options.clone()
    };
    let target = &Target::new(&module, &plain.profile);
    let help = |name: &str| format!("if it is linked in later, pass `--allow-import {name}`");
    let unresolved = validate::unsupplied_imports(&module, plain, target, help)?;
    let log = passes::run(&mut module, plain, target)?;
    let is_lenient = matches!(options.gate, Some((_, Gate::New)));
    let invalidity = if is_lenient { Severity::Warning } else { Severity::Error };
    let findings = &mut checked.findings;
    findings.extend(log.rewrites.iter().map(|it| pending(it, invalidity)));
    let remarks =
        log.diagnostics.into_iter().filter(|it| it.is_error() || it.kind == Code::NotRepaired);
    findings.extend(remarks.chain(unresolved).map(Finding::from));
    findings.extend(validate::recursion(&module, target).into_iter().map(Finding::from));
    findings.extend(against_policy(&module, options)?);

    let Some((validator, _)) = &options.gate else { return Ok(()) };
    let (faults, is_fixable) =
        validate::input_faults(&module, &validator.for_target(target), plain, target)?;
    checked.validated = faults.is_empty();
    findings.extend(faults.into_iter().map(|fault| {
        let severity = if fault.kind == Code::Invalid { invalidity } else { fault.severity };
        Finding::new(fault.with_severity(severity), is_fixable)
    }));
    Ok(())
}

/// Where the module goes against the policy. To tell what `fix` cures, it is tried.
fn against_policy(module: &Module, options: &Options) -> Result<Vec<Finding>> {
    let breaches = Target::new(module, &options.profile).breaches(module);
    if breaches.is_empty() {
        return Ok(Vec::new());
    }
    let trial = fix::fix(&mut module.clone(), Author::User, options).err();
    let remaining = trial.iter().flat_map(Error::diagnostics);
    let remaining =
        Vec::from_iter(remaining.filter(|it| matches!(it.kind, Code::Forbidden | Code::Version)));
    let is_cured = |breach: &Diagnostic| {
        let is_same = |it: &&Diagnostic| {
            it.subject == breach.subject
                && (breach.function.is_none() || it.function == breach.function)
        };
        !remaining.iter().any(is_same)
    };
    let is_fixable =
        trial.as_ref().is_none_or(|it| it.kind() == ErrorKind::Invalid || !remaining.is_empty());
    let cured = breaches
        .into_iter()
        .filter(is_cured)
        .map(|diagnostic| Finding::new(diagnostic, is_fixable));
    Ok(remaining.iter().map(|&it| it.clone().into()).chain(cured).collect())
}

/// The fault that a rewrite would cure.
fn pending(rewrite: &Rewrite, invalidity: Severity) -> Finding {
    let Rewrite { action, rule, subject, location, function, .. } = rewrite;
    let diagnostic = match action {
        Action::Repaired => Diagnostic {
            severity: invalidity,
            ..Diagnostic::error(Code::Defect, subject).about(rule)
        },
        _ if rule == widths::RULE => {
            let message =
                format!("{subject} is used as an integer, which the module does not enable");
            Diagnostic {
                severity: invalidity,
                ..Diagnostic::error(Code::Defect, message).about(rule)
            }
        }
        _ => Diagnostic::error(
            Code::Leftover,
            format!("`{subject}` is called, and no runtime supplies it"),
        )
        .about(subject),
    };
    Finding::new(diagnostic.at(location.clone()).inside(function.as_deref(), []), true)
}
