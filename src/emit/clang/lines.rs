//! Finds the source lines of a refusal, for a command that asks for no debug information.

use std::ffi::OsString;
use std::path::Path;

use super::emission::Emission;
use super::plan::Plan;
use crate::diagnostic::{Diagnostic, Error};
use crate::dump::Dump;
use crate::emit::emitter::Emitter;
use crate::emit::process::Failure;
use crate::files::Scratch;
use crate::options::Options;

/// `error` with its lines, if it lacks them and compiling with line tables gives the same.
pub(super) fn locate(error: Error, driver: &Path, args: &[OsString], emitter: Emitter) -> Error {
    let lacks_line = |it: &Diagnostic| it.is_error() && it.location.is_none();
    let messages = |error: &Error| {
        let mut all = Vec::from_iter(error.diagnostics().iter().map(|it| it.message.clone()));
        all.sort();
        all.dedup();
        all
    };
    let is_in_source = error.diagnostics().iter().any(|it| it.function.is_some());
    if !is_in_source || !error.diagnostics().iter().all(lacks_line) {
        return error;
    }
    let options = &Options { dump: Dump::default(), ..emitter.options.clone() };
    let args = [&["-gline-tables-only".into()], args].concat();
    match rehearse(driver, &args, Emitter { options, ..emitter }) {
        Err(Failure::Mend(located)) if messages(&located) == messages(&error) => located,
        _ => error,
    }
}

/// Runs a command as far as its producers, in silence and without writing its output.
fn rehearse(driver: &Path, args: &[OsString], emitter: Emitter) -> Result<(), Failure> {
    let scratch = &Scratch::folder()?;
    let plan = &Plan::of(driver, args, Some(scratch.path()))?;
    let emitter = &Emitter { front_end: Some(plan.clang()), ..emitter };
    for job in &plan.jobs {
        if let Some(emission) = Emission::of(job, plan, scratch)? {
            emission.run(emitter, "", scratch, true)?;
        } else if job.output().is_some_and(|it| it.starts_with(scratch.path())) {
            job.run(true)?;
        }
    }
    Ok(())
}
