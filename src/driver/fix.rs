//! `fix`: runs the passes on a module, and then acts on the judge's findings.

use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Report, Result, Severity, demangle};
use crate::module::Module;
use crate::names::symbol;
use crate::options::{Gate, Options};
use crate::passes;
use crate::passes::repair::{DEBUG_RECORDS, refused_debug_records};
use crate::spirv_val::Complaint;
use crate::target::Target;
use crate::validate::{self, Author, Judgement, Validity};

/// Rewrites a module, and fails unless the result may be written.
pub(crate) fn fix(module: &mut Module, author: Author, options: &Options) -> Result<Report> {
    if !options.drops_unsupported {
        return fix_whole(module, author, options);
    }
    // A fault may hide others, so this goes on until what is left can be mended.
    let (input, mut options, mut notices) = (module.clone(), options.clone(), Vec::new());
    loop {
        let error = match fix_whole(module, author, &options) {
            Ok(report) => {
                return Ok(Report { warnings: [notices, report.warnings].concat(), ..report });
            }
            Err(error) => error,
        };
        let known = notices.len();
        for fault in error
            .diagnostics()
            .iter()
            .filter(|it| it.is_error() && error.kind() != ErrorKind::Rewrite)
        {
            for kernel in fault
                .kernels
                .iter()
                .map(|it| name_before_renaming(it, &options))
                .collect::<Vec<_>>()
            {
                if options.dropped_kernels.insert(kernel.clone()) {
                    let message = format!("dropped the kernel `{kernel}`: {}", fault.message);
                    let notice = Diagnostic::warning(Code::Dropped, message).about(&kernel);
                    notices.push(notice.at(fault.location.clone()));
                }
            }
        }
        let is_left = |name: String| {
            !options.dropped_kernels.contains(&demangle(&name)) && options.chooses_kernel(&name)
        };
        if notices.len() == known {
            return Err(error);
        }
        if !input.entry_points().any(|it| is_left(it.name())) {
            let nothing = Diagnostic::error(Code::Dropped, "no kernel of the module can be kept");
            return Err(Error::many(error.kind(), [error.diagnostics(), &[nothing]].concat()));
        }
        module.clone_from(&input);
    }
}

fn name_before_renaming(kernel: &str, options: &Options) -> String {
    let renaming = options.renamed_kernels.iter().find(|(_, new)| demangle(new) == kernel);
    renaming.map_or_else(|| kernel.into(), |(old, _)| demangle(old))
}

fn fix_whole(module: &mut Module, author: Author, options: &Options) -> Result<Report> {
    let target = &Target::new(module, &options.profile);
    let log = passes::run(module, options, target)?;
    let (mut errors, warnings): (Vec<_>, _) =
        log.diagnostics.into_iter().partition(Diagnostic::is_error);
    if !errors.is_empty() {
        // There is no result to judge, but one run should name all that the target lacks.
        errors.extend(target.breaches_beyond_emulation(module));
        return Err(unsupported(errors));
    }

    let Judgement { findings, validity } = validate::judge(module, target, options, Some(author))?;
    let (errors, caveats): (Vec<_>, Vec<_>) =
        findings.into_iter().map(tolerate_recursion).partition(Diagnostic::is_error);
    if !errors.is_empty() {
        return Err(unsupported(errors));
    }
    let mut report = Report { rewrites: log.rewrites, warnings, ..Report::default() };
    let validated = match validity {
        Validity::Unchecked => Ok(false),
        Validity::Valid => Ok(true),
        Validity::InvalidDebugRecords(complaint, _) => {
            repair_debug_records(module, target, options, &complaint, &mut report).map(|()| true)
        }
        Validity::Failed(error) => Err(error),
    };
    match validated {
        Ok(validated) => report.validated = validated,
        Err(error) => apply_gate(error, options, &mut report)?,
    }
    report.warnings.extend(caveats);
    Ok(report)
}

fn unsupported(mut errors: Vec<Diagnostic>) -> Error {
    errors.dedup();
    Error::many(ErrorKind::Unsupported, errors)
}

/// Some drivers run recursive kernels, and the stock tools write them. So only `check` fails on one.
fn tolerate_recursion(finding: Diagnostic) -> Diagnostic {
    match finding.kind {
        Code::Recursion => finding.with_severity(Severity::Warning),
        _ => finding,
    }
}

/// This repair needs spirv-val's answers, so it cannot run with the other passes.
fn repair_debug_records(
    module: &mut Module,
    target: &Target,
    options: &Options,
    complaint: &Complaint,
    report: &mut Report,
) -> Result<()> {
    let validator = options.validator_for(target, module);
    let validate = |module: &Module| validator.as_ref().map_or(Ok(None), |it| it.complaint(module));
    refused_debug_records::repair(module, target, complaint, &validate, report)?;
    options.dump.module(DEBUG_RECORDS, module)
}

/// Fails with spirv-val's `error`, unless [`Gate::New`] turns it into warnings.
fn apply_gate(error: Error, options: &Options, report: &mut Report) -> Result<()> {
    if error.kind() != ErrorKind::Invalid && !error.is_validator_failure() {
        return Err(error);
    }
    let faults = error.diagnostics().iter().cloned();
    if matches!(options.gate, Some((_, Gate::New))) {
        report.warnings.extend(faults.map(|it| it.with_severity(Severity::Warning)));
        return Ok(());
    }
    let reasons = report.warnings.drain(..).filter(|it| it.kind == Code::NotRepaired);
    Err(Error::many(error.kind(), reasons.chain(faults).collect()))
}

/// A warning for each `--erase`, `--fold` and `--rename` that the report shows no use of. It is no
/// error, since one command line serves many modules, and a module may be fixed twice.
pub(crate) fn unmatched_rules(report: &Report, options: &Options) -> Vec<Diagnostic> {
    let is_used = |name: &str| {
        let key = symbol::key(name);
        report.rewrites.iter().any(|it| symbol::key(&it.rule) == key)
    };
    let unmatched = options.rules.requested().filter(|(_, name)| !is_used(name));
    let warnings = unmatched.map(|(option, name)| {
        Diagnostic::warning(Code::NoMatch, format!("`{option} {name}` matches no call"))
            .about(name)
            .help("rules apply to markers and imports, which `spirv-mend inspect` lists")
    });
    warnings.collect()
}
