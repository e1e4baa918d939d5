//! Finds the source lines of a refusal, for a command that asks for no debug information.

use super::emission::Emission;
use super::job::Job;
use super::plan::Plan;
use crate::compile::emitter::Emitter;
use crate::compile::process::Failure;
use crate::diagnostic::{Diagnostic, Error};
use crate::options::Options;
use crate::options::dump::Dump;
use crate::os::files::Scratch;

/// Adds source lines to the `error` of the plan's job at `index`, by compiling again with line
/// tables. It stays as it is unless that gives the same error.
pub(super) fn locate(error: Error, index: usize, plan: &Plan, emitter: Emitter) -> Error {
    let lacks_line = |it: &Diagnostic| it.is_error() && it.location.is_none();
    let messages = |error: &Error| {
        let mut all = Vec::from_iter(error.diagnostics().iter().map(|it| it.message.clone()));
        all.sort();
        all.dedup();
        all
    };
    let is_in_source = error.diagnostics().iter().any(|it| it.function.is_some());
    if !is_in_source || !error.diagnostics().iter().all(lacks_line) || plan.reads_a_stream() {
        return error;
    }
    let options = &Options { dump: Dump::default(), ..emitter.options.clone() };
    let mut command = plan.command.clone();
    command.args.insert(0, "-gline-tables-only".into());
    match rehearse(&command, index, Emitter { options, ..emitter }) {
        Err(Failure::Mend(located)) if messages(&located) == messages(&error) => located,
        _ => error,
    }
}

/// Runs a command as far as the producer of its job at `index`, in silence and without writing
/// its output.
fn rehearse(command: &Job, index: usize, emitter: Emitter) -> Result<(), Failure> {
    let scratch = &Scratch::folder()?;
    let plan = &Plan::of(command, Some(scratch))?;
    let Some((_, earlier)) = plan.jobs.get(..=index).and_then(<[Job]>::split_last) else {
        return Ok(());
    };
    let is_temporary = |job: &&Job| job.output().is_some_and(|it| it.starts_with(scratch.path()));
    for job in earlier.iter().filter(is_temporary) {
        job.run(true)?;
    }
    if let Some(emission) = Emission::of(index, plan, scratch)? {
        emission.run(&emitter, "", scratch, true)?;
    }
    Ok(())
}
