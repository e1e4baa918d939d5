//! Finds the faults of a module for a target, and changes nothing.
//!
//! [`judge`] runs the built-in checks, then those of the target's limits, and then spirv-val.
//! `check` prints its findings, and `fix`, `emit` and `cc` act on them, so the commands agree.

mod advice;
mod blame;
mod causes;
mod faults;
mod imports;
mod leftovers;
mod recursion;

use std::borrow::Cow;

pub(crate) use blame::Author;
pub(crate) use imports::dynamic_shared;

use crate::diagnostic::{Diagnostic, Error, ErrorKind, Result};
use crate::marker;
use crate::module::Module;
use crate::options::Options;
use crate::passes::repair::{DEBUG_RECORDS, refused_debug_records};
use crate::spirv_val::{Complaint, Validator};
use crate::target::Target;

pub(crate) struct Judgement {
    /// The faults that spirv-val does not look for.
    pub(crate) findings: Vec<Diagnostic>,
    pub(crate) validity: Validity,
}

/// What spirv-val says of a module.
pub(crate) enum Validity {
    /// The options name no validator.
    Unchecked,
    Valid,
    /// The module is valid without its debug records. This is the first complaint about them,
    /// and its diagnostic.
    InvalidDebugRecords(Complaint, Box<Diagnostic>),
    /// Each fault that it found, or its crash or timeout.
    Failed(Error),
}

/// Every fault of `module`. With an `author`, a fault that spirv-val finds says whether the input
/// had it or a rewrite caused it.
///
/// Fails only if a marker is malformed, or spirv-val cannot be started.
pub(crate) fn judge(
    module: &Module,
    target: &Target,
    options: &Options,
    author: Option<Author>,
) -> Result<Judgement> {
    let mut findings = Vec::from_iter(leftovers::find(module, target, options)?);
    findings.extend(imports::find(module, target, options, author)?);
    findings.extend(recursion::find(module, target));
    // A later link supplies the imports of a unit.
    let is_settled_later =
        |it: &Diagnostic| options.is_for_linking && it.subject.as_deref() == Some("imports");
    findings.extend(target.breaches(module).into_iter().filter(|it| !is_settled_later(it)));
    findings.extend(target.doubts(module));
    let validity = match validity(module, target, options, author) {
        Err(error) if error.is_validator_failure() => Validity::Failed(error),
        validity => validity?,
    };
    Ok(Judgement { findings, validity })
}

/// The first fault that spirv-val finds in the module as it was read, before any edit.
pub(crate) fn first_input_fault(
    module: &Module,
    validator: &Validator,
) -> Result<Option<Diagnostic>> {
    let input = as_read(module)?;
    let describe = |_: &Module, complaint: &Complaint| blame::refusal(validator, complaint);
    Ok(validator.complaint(&input)?.map(|it| faults::locate(&input, &input, &it, &describe)))
}

fn validity(
    module: &Module,
    target: &Target,
    options: &Options,
    author: Option<Author>,
) -> Result<Validity> {
    let Some(validator) = &options.validator_for(target, module) else {
        return Ok(Validity::Unchecked);
    };
    let module = &*without_markers(module)?;
    let Some(complaint) = validator.complaint(module)? else { return Ok(Validity::Valid) };
    let was_valid =
        author.is_some() && module.is_edited() && validator.complaint(&as_read(module)?)?.is_none();
    let describe = |judged: &Module, complaint: &Complaint| {
        let mut fault = match author {
            Some(author) => blame::blame(judged, author, was_valid, target, validator, complaint),
            None => blame::refusal(validator, complaint),
        };
        fault.help = fault.help.or_else(|| advice::help(judged, validator, complaint));
        fault
    };

    // A faulty debug record can be repaired, and may hide a fault that cannot. So look past them.
    let stripped = match !was_valid && options.makes_repair(DEBUG_RECORDS) {
        true => refused_debug_records::without_any(module, target)?,
        false => None,
    };
    let (rest, first) = match stripped {
        None => (module.clone(), complaint),
        Some(stripped) => match validator.complaint(&stripped)? {
            Some(hidden) => (stripped, hidden),
            None => {
                let fault = faults::locate(module, module, &complaint, &describe);
                return Ok(Validity::InvalidDebugRecords(complaint, fault.into()));
            }
        },
    };
    let kind = if was_valid { ErrorKind::Rewrite } else { ErrorKind::Invalid };
    Ok(Validity::Failed(Error::many(kind, faults::all(module, rest, first, validator, &describe)?)))
}

/// spirv-val refuses markers, and one that cannot be lowered has its own diagnostic.
fn without_markers(module: &Module) -> Result<Cow<'_, Module>> {
    let mut module = Cow::Borrowed(module);
    if !marker::scaffolding(&module).is_empty() {
        marker::blank(module.to_mut())?;
    }
    Ok(module)
}

/// The module before any edit, and without its markers.
fn as_read(module: &Module) -> Result<Module> {
    let mut input = module.original();
    marker::blank(&mut input).map(|()| input)
}
