//! The last checks on a rewritten module, and whose fault it is if they fail.

use crate::diagnostic::{
    Action, Code, Diagnostic, Error, ErrorKind, Report, Result, Rewrite, Severity,
};
use crate::module::{Builder, ExtSet, Module};
use crate::options::{Gate, Options};
use crate::repair::DEBUG_RECORDS;
use crate::toolchain::Validator;
use crate::{marker, rewrite};

pub(super) fn run(module: &mut Module, options: &Options, report: &mut Report) -> Result<()> {
    check_leftovers(module, options)?;
    let Some((validator, gate)) = &options.gate else { return Ok(()) };
    let Some(complaint) = validator.complaint(module)? else {
        report.validated = true;
        return Ok(());
    };
    let was_valid = module.is_edited() && input_complaint(module, validator)?.is_none();
    if was_valid {
        let diagnostic = refusal(validator, "the rewrite made a valid module invalid", &complaint)
            .help("unless a rule of your own is at fault, this is a bug in spirv-mend; please report it");
        return Err(Error::new(ErrorKind::Rewrite, diagnostic));
    }
    if drop_debug_records(module, validator, options)? {
        let defect = "spirv-val refuses the debug records";
        report.rewrites.push(Rewrite::new(Action::Repaired, DEBUG_RECORDS, defect));
        let message =
            "dropped the debug records, which spirv-val refuses; line information is kept";
        report.warnings.push(Diagnostic::warning(Code::DebugInfo, message).note(complaint));
        report.validated = true;
        return Ok(());
    }
    let diagnostic =
        refusal(validator, "the input is invalid in a way that spirv-mend cannot mend", &complaint);
    match gate {
        Gate::New => {
            report.warnings.push(Diagnostic { severity: Severity::Warning, ..diagnostic });
            Ok(())
        }
        Gate::Strict => {
            let reasons = report.warnings.drain(..).filter(|it| it.kind == Code::NotRepaired);
            Err(Error::many(ErrorKind::Invalid, reasons.chain([diagnostic]).collect()))
        }
    }
}

pub(super) fn refusal(validator: &Validator, message: &str, complaint: &str) -> Diagnostic {
    Diagnostic::error(Code::Invalid, message).note(format!("{}: {complaint}", validator.version()))
}

/// spirv-val passes calls of imports that nothing supplies, so this does not rely on it.
fn check_leftovers(module: &Module, options: &Options) -> Result<()> {
    if !module.is_edited() {
        return Ok(());
    }
    let is_leftover = |callee: &marker::Callee| {
        let is_for_amd = module.is_amd_flavoured() && marker::name::is_intrinsic(&callee.name);
        options.rules.own(&callee.name).is_none()
            && !options.rules.imports(&callee.name)
            && !is_for_amd
            && rewrite::adopts(module, &options.rules, callee)
    };
    let message = match marker::find(module, is_leftover)?.first() {
        Some(marker) => format!("a call of `{}` is left after the rewrite", marker.callee.name),
        None if !marker::scaffolding(module).is_empty() => {
            "the marker set or a placeholder is still in use".into()
        }
        None => return Ok(()),
    };
    Err(Error::unsupported(Diagnostic::error(Code::Leftover, message)))
}

/// What spirv-val says of the module as it was read. It refuses markers, so they are left out.
pub(super) fn input_complaint(module: &Module, validator: &Validator) -> Result<Option<String>> {
    let mut input = module.original();
    marker::blank(&mut input)?;
    validator.complaint(&input)
}

/// Drops the debug records if that makes the module valid.
pub(super) fn drop_debug_records(
    module: &mut Module,
    validator: &Validator,
    options: &Options,
) -> Result<bool> {
    let b = Builder::new(module);
    rewrite::drop_instruction_sets(&b, ExtSet::is_debug);
    if b.is_idle() || options.skipped_repairs.contains(&DEBUG_RECORDS) {
        return Ok(false);
    }
    let mut stripped = module.clone();
    stripped.commit(b.finish())?;
    let is_valid = validator.complaint(&stripped)?.is_none();
    if is_valid {
        *module = stripped;
    }
    Ok(is_valid)
}
