//! Decides whether an invalid result may pass under `--validate new`.
//!
//! That mode exists so that a build which passes without spirv-mend still passes. So it covers
//! only a module that the stock tools write too, and that is invalid then too.

use std::path::Path;

use super::process::Exit;
use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Report, Result, Severity};
use crate::module::Module;
use crate::options::Options;
use crate::target::Target;

/// The outcome of the stock tools on the unmodified input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stock {
    Fails,
    Valid,
    Invalid,
}

impl Stock {
    /// Judges a run that was to write `output`.
    pub(super) fn of(exit: &Exit, output: &Path, options: &Options) -> Result<Self> {
        let Some(bytes) = std::fs::read(output).ok().filter(|_| exit.succeeded()) else {
            return Ok(Self::Fails);
        };
        let Ok(module) = Module::from_bytes(&bytes) else { return Ok(Self::Invalid) };
        let complaint =
            match options.validator_for(&Target::new(&module, &options.profile), &module) {
                Some(validator) => validator.complaint(&module)?,
                None => None,
            };
        Ok(complaint.map_or(Self::Valid, |_| Self::Invalid))
    }

    /// Turns the warnings of invalidity in `report` into an error, unless the stock module is
    /// invalid too.
    pub(super) fn excuse(self, report: &Report) -> Result<()> {
        let reason = match self {
            Self::Invalid => return Ok(()),
            Self::Fails => {
                "without spirv-mend the build fails, so an invalid module is not written"
            }
            Self::Valid => {
                "without spirv-mend the module is valid, so this is a bug; please report it"
            }
        };
        let faults = report.warnings.iter().cloned().filter_map(|it| match it.kind {
            Code::NotRepaired => Some(it),
            _ => is_invalidity(&it).then(|| it.with_severity(Severity::Error).note(reason)),
        });
        Err(Error::many(ErrorKind::Invalid, faults.collect()))
    }
}

pub(super) fn is_invalidity(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.kind, Code::Invalid | Code::Address)
}

/// Whether the gate let an invalid module through with a warning.
pub(super) fn needs_excuse(report: &Report) -> bool {
    report.warnings.iter().any(is_invalidity)
}
