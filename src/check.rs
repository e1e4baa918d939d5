//! The gate on its own: all that is wrong with a module, and whether `fix` would cure it.

use crate::diagnostic::{Action, Code, Diagnostic, Error, ErrorKind, Result, Rewrite, Severity};
use crate::marker::{self};
use crate::module::Module;
use crate::options::{Gate, Options};
use crate::passes::{self, legalize};
use crate::{fix, gate};

pub(crate) struct Finding {
    pub(crate) diagnostic: Diagnostic,
    pub(crate) is_fixable: bool,
}

impl From<Diagnostic> for Finding {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, is_fixable: false }
    }
}

#[derive(Default)]
pub(crate) struct Checked {
    pub(crate) findings: Vec<Finding>,
    /// Whether spirv-val ran and accepted the module.
    pub(crate) validated: bool,
}

impl Checked {
    pub(crate) fn failed(error: &Error) -> Self {
        let findings = error.diagnostics().iter().cloned().map(Finding::from);
        Self { findings: findings.collect(), validated: false }
    }
}

/// Fails only for a fault that is not the module's.
pub(crate) fn check(bytes: &[u8], options: &Options) -> Result<Checked> {
    match examine(bytes, options) {
        Err(error) if !matches!(error.kind(), ErrorKind::Tool | ErrorKind::Usage) => {
            Ok(Checked::failed(&error))
        }
        result => result,
    }
}

fn examine(bytes: &[u8], options: &Options) -> Result<Checked> {
    let mut module = Module::from_bytes(bytes)?;
    let target = fix::target(&module, options);
    let help = |name: &str| format!("if it is linked in later, pass `--allow-import {name}`");
    let unresolved = gate::unsupplied_imports(&module, options, &target, help)?;
    let log = passes::run_on_module(&mut module, options, target)?;
    let is_lenient = matches!(options.gate, Some((_, Gate::New)));
    let invalidity = if is_lenient { Severity::Warning } else { Severity::Error };
    let mut findings: Vec<Finding> =
        log.rewrites.iter().map(|it| pending(it, invalidity)).collect();
    let remarks =
        log.diagnostics.into_iter().filter(|it| it.is_error() || it.kind == Code::NotRepaired);
    findings.extend(remarks.chain(unresolved).map(Finding::from));

    let Some((validator, _)) = &options.gate else {
        return Ok(Checked { findings, validated: false });
    };
    let complaint = gate::input_complaint(&module, validator)?;
    if let Some(complaint) = &complaint {
        marker::blank(&mut module)?;
        let is_fixable = (module.is_edited() && validator.complaint(&module)?.is_none())
            || gate::drop_debug_records(&mut module, validator, options, target)?;
        let diagnostic = gate::refusal(validator, "spirv-val refuses the module", complaint);
        findings.push(Finding {
            diagnostic: Diagnostic { severity: invalidity, ..diagnostic },
            is_fixable,
        });
    }
    Ok(Checked { findings, validated: complaint.is_none() })
}

/// The fault that a rewrite would cure.
fn pending(rewrite: &Rewrite, invalidity: Severity) -> Finding {
    let Rewrite { action, rule, subject, location, function } = rewrite;
    let diagnostic = match action {
        Action::Repaired => Diagnostic {
            severity: invalidity,
            ..Diagnostic::error(Code::Defect, subject).about(rule)
        },
        _ if rule == legalize::RULE => {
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
    Finding {
        diagnostic: diagnostic.at(location.clone()).inside(function.as_deref(), []),
        is_fixable: true,
    }
}
