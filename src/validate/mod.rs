//! The last checks on a rewritten module.

mod blame;
mod debug_records;
mod faults;
mod imports;
mod leftovers;
mod recursion;

pub(crate) use blame::Author;
pub(crate) use imports::dynamic_shared;
pub(crate) use imports::unsupplied as unsupplied_imports;
pub(crate) use recursion::find as recursion;

use crate::builder::Builder;
use crate::diagnostic::{
    Action, Code, Diagnostic, Error, ErrorKind, Report, Result, Rewrite, Severity, counted,
};
use crate::module::{ExtSet, Module};
use crate::options::{Gate, Options};
use crate::passes::repair::DEBUG_RECORDS;
use crate::spirv_val::{Complaint, Validator};
use crate::target::Target;
use crate::{marker, passes};

pub(crate) fn run(
    module: &mut Module,
    author: Author,
    options: &Options,
    target: &Target,
    report: &mut Report,
) -> Result<()> {
    leftovers::check(module, options, target)?;
    let Some((validator, gate)) = &options.gate else { return Ok(()) };
    let faults =
        match validate(module, author, &validator.for_target(target), options, target, report) {
            Ok(()) => return Ok(()),
            Err(error) if error.kind() == ErrorKind::Invalid || error.is_lack_of_verdict() => error,
            Err(error) => return Err(error),
        };
    let all = faults.diagnostics().iter().cloned();
    if *gate == Gate::New {
        report.warnings.extend(all.map(|it| it.with_severity(Severity::Warning)));
        return Ok(());
    }
    let reasons = report.warnings.drain(..).filter(|it| it.kind == Code::NotRepaired);
    Err(Error::many(faults.kind(), reasons.chain(all).collect()))
}

fn validate(
    module: &mut Module,
    author: Author,
    validator: &Validator,
    options: &Options,
    target: &Target,
    report: &mut Report,
) -> Result<()> {
    let Some(complaint) = validator.complaint(module)? else {
        report.validated = true;
        return Ok(());
    };
    let was_valid = module.is_edited() && validator.complaint(&as_read(module)?)?.is_none();
    let say = |judged: &Module, complaint: &Complaint| {
        blame::blame(judged, author, was_valid, target, validator, complaint)
    };
    if was_valid {
        let faults = faults::all(module, module.clone(), complaint, validator, &say)?;
        return Err(Error::many(ErrorKind::Rewrite, faults));
    }
    let stripped = last_resort(module, complaint.clone(), validator, options, target, &say)?;
    let (mended, lost) = match debug_records::without_faulty(module, &complaint, validator)? {
        Some((mended, count)) => (mended, (count > 0).then(|| counted(count, "debug record"))),
        None => (stripped, Some("all debug records".into())),
    };
    *module = mended;
    if let Some(lost) = lost {
        let message = format!("dropped {lost} to satisfy spirv-val; line information is kept");
        report.warnings.push(Diagnostic::warning(Code::DebugInfo, message).note(&complaint.words));
    }
    let defect = "spirv-val refuses the debug records";
    report.rewrites.push(Rewrite::new(Action::Repaired, DEBUG_RECORDS, defect));
    report.validated = true;
    options.dump.module(DEBUG_RECORDS, module)
}

/// For `check`: what spirv-val says of the module as it was read, and whether `fix` cures that.
/// If it does not, these are the faults that remain in `mended`.
pub(crate) fn input_faults(
    mended: &Module,
    validator: &Validator,
    options: &Options,
    target: &Target,
) -> Result<(Vec<Diagnostic>, bool)> {
    let say = |_: &Module, complaint: &Complaint| {
        blame::refusal(validator, "spirv-val refuses the module", complaint)
    };
    let input = as_read(mended)?;
    let Some(first) = validator.complaint(&input)? else { return Ok((Vec::new(), false)) };
    let curable = vec![faults::locate(&input, &input, &first, &say)];
    // A marker that cannot be lowered is a finding of its own.
    let mut mended = mended.clone();
    marker::blank(&mut mended)?;
    let remaining = if mended.is_edited() { validator.complaint(&mended)? } else { Some(first) };
    match remaining.map(|it| last_resort(&mended, it, validator, options, target, &say)) {
        None | Some(Ok(_)) => Ok((curable, true)),
        Some(Err(error)) if error.kind() == ErrorKind::Invalid => {
            Ok((error.diagnostics().into(), false))
        }
        Some(Err(error)) => Err(error),
    }
}

/// The module before any edit. spirv-val refuses markers, so they are left out.
fn as_read(module: &Module) -> Result<Module> {
    let mut input = module.original();
    marker::blank(&mut input).map(|()| input)
}

/// A refused module without its debug records, if that is valid. Otherwise, the faults that the
/// records may have hidden.
fn last_resort(
    module: &Module,
    mut complaint: Complaint,
    validator: &Validator,
    options: &Options,
    target: &Target,
    say: faults::Say,
) -> Result<Module> {
    let (b, mut stripped) = (Builder::new(module, target), module.clone());
    passes::drop_instruction_sets(&b, ExtSet::is_debug);
    if !b.is_idle() && options.makes_repair(DEBUG_RECORDS) {
        stripped.commit(b.finish())?;
        let Some(hidden) = validator.complaint(&stripped)? else { return Ok(stripped) };
        complaint = hidden;
    }
    let faults = faults::all(module, stripped, complaint, validator, say)?;
    Err(Error::many(ErrorKind::Invalid, faults))
}
