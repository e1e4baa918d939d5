//! The last checks on a rewritten module.

mod blame;
#[cfg(feature = "cli")]
mod imports;

pub(crate) use blame::Author;
#[cfg(feature = "cli")]
pub(crate) use blame::{input_complaint, refusal};
#[cfg(feature = "cli")]
pub(crate) use imports::{dynamic_shared, unsupplied as unsupplied_imports};

use crate::builder::Builder;
use crate::diagnostic::{
    Action, Code, Diagnostic, Error, ErrorKind, Report, Result, Rewrite, Severity,
};
use crate::module::{ExtSet, Module};
use crate::options::{Gate, Options};
use crate::passes::repair::DEBUG_RECORDS;
use crate::target::Target;
use crate::validator::Validator;
use crate::{marker, passes, symbol};

pub(crate) fn run(
    module: &mut Module,
    author: Author,
    options: &Options,
    target: Target,
    report: &mut Report,
) -> Result<()> {
    check_leftovers(module, options, &target)?;
    let Some((validator, gate)) = &options.gate else { return Ok(()) };
    let Some(complaint) = validator.complaint(module)? else {
        report.validated = true;
        return Ok(());
    };
    let was_valid = module.is_edited() && blame::input_complaint(module, validator)?.is_none();
    if !was_valid && drop_debug_records(module, validator, options, target)? {
        let defect = "spirv-val refuses the debug records";
        report.rewrites.push(Rewrite::new(Action::Repaired, DEBUG_RECORDS, defect));
        let message =
            "dropped the debug records, which spirv-val refuses; line information is kept";
        report.warnings.push(Diagnostic::warning(Code::DebugInfo, message).note(complaint.0));
        report.validated = true;
        return options.dump.module(DEBUG_RECORDS, module);
    }
    let diagnostic = blame::blame(module, author, was_valid, validator, &complaint);
    match gate {
        _ if was_valid => Err(Error::new(ErrorKind::Rewrite, diagnostic)),
        Gate::New => {
            report.warnings.push(diagnostic.with_severity(Severity::Warning));
            Ok(())
        }
        Gate::Strict => {
            let reasons = report.warnings.drain(..).filter(|it| it.kind == Code::NotRepaired);
            Err(Error::many(ErrorKind::Invalid, reasons.chain([diagnostic]).collect()))
        }
    }
}

/// spirv-val passes calls of imports that nothing supplies, so this does not rely on it.
fn check_leftovers(module: &Module, options: &Options, target: &Target) -> Result<()> {
    if !module.is_edited() {
        return Ok(());
    }
    let is_leftover = |marker::Callee { name, .. }: &marker::Callee| {
        let is_wanted = options.rules.own(name).is_some()
            || options.rules.imports(name)
            || (target.takes_intrinsics() && symbol::is_intrinsic(name));
        !is_wanted && options.rules.claims(name, target)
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

/// Drops the debug records if that makes the module valid.
pub(crate) fn drop_debug_records(
    module: &mut Module,
    validator: &Validator,
    options: &Options,
    target: Target,
) -> Result<bool> {
    let b = Builder::new(module, target);
    passes::drop_instruction_sets(&b, ExtSet::is_debug);
    if b.is_idle() || !options.makes_repair(DEBUG_RECORDS) {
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
