//! Runs the jobs of a plan, with emission in the place of those that make SPIR-V.

use std::collections::HashMap;
use std::path::PathBuf;

use super::emission::Emission;
use super::job::{Job, Role};
use super::link;
use super::nested::{self, OwnFlags};
use super::plan::Plan;
use crate::diagnostic::Diagnostic;
use crate::emit::emitter::{Emitted, Emitter};
use crate::emit::process::{self, Failure};
use crate::files::{self, Scratch};
use crate::module::Module;

/// What the user should hear of while a build runs, with the name of the source file.
pub(crate) enum Event<'a> {
    /// The driver's own warnings.
    Said(&'a [u8]),
    Emitted(&'a str, &'a Emitted),
    Warned(&'a str, &'a Diagnostic),
}

/// Why a build stopped, and at which source file.
pub(crate) struct Stopped(pub(crate) Failure, pub(crate) String);

impl<T: Into<Failure>> From<T> for Stopped {
    fn from(failure: T) -> Self {
        Self(failure.into(), String::new())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub(super) plan: &'a Plan,
    pub(super) emitter: Emitter<'a>,
    pub(super) flags: &'a OwnFlags<'a>,
    pub(super) scratch: &'a Scratch,
    /// What to call an input that no job names the source of.
    pub(super) source: &'a str,
    /// `None` if everything has been said in an earlier run.
    pub(super) tell: Option<&'a dyn Fn(Event)>,
}

impl Run<'_> {
    /// Runs the jobs whose outputs are not `done`.
    pub(super) fn all_but(&self, done: &[PathBuf]) -> Result<(), Stopped> {
        let mut written_as_text = HashMap::<PathBuf, Module>::new();
        for (index, job) in self.plan.jobs.iter().enumerate() {
            let source = self.plan.source_of(index).unwrap_or_else(|| self.source.into());
            let assembled = written_as_text.iter().find(|(text, _)| job.assembles(text));
            match (assembled, job.output()) {
                (_, Some(output)) if done.contains(&output) => {}
                (Some((_, module)), Some(output)) => {
                    files::write(&output, |out| module.write(out))?
                }
                _ => written_as_text
                    .extend(self.job(job, &source).map_err(|it| Stopped(it, source))?),
            }
        }
        Ok(())
    }

    /// Gives the module and its file, if the job wrote a module as text.
    fn job(&self, job: &Job, source: &str) -> Result<Option<(PathBuf, Module)>, Failure> {
        let (Self { plan, scratch, .. }, quiet) = (*self, self.tell.is_none());
        let mut emitter = Emitter { front_end: Some(plan.clang()), ..self.emitter };
        let (emitted, output, as_text) =
            match (plan.role(job), Emission::of(job, plan, scratch)?, job.output()) {
                (_, Some(emission), _) => {
                    emitter.is_for_linking |= plan.with_role(Role::Linker).next().is_some();
                    (
                        emission.run(&emitter, source, scratch, quiet)?,
                        emission.output,
                        emission.as_text,
                    )
                }
                (Role::Linker, _, Some(output)) => {
                    (link::link(job, plan, &emitter, source, scratch)?, output, false)
                }
                (Role::Wrapper, ..) => {
                    let run = if quiet { process::run } else { process::run_aloud };
                    return run(&mut nested::wrapper(job, source, self.flags, scratch)?)?
                        .or_fail()
                        .map(|_| None);
                }
                _ => return job.run(quiet)?.or_fail().map(|_| None),
            };
        files::write(&output, |out| match as_text {
            true => write!(out, "{}", emitted.module),
            false => emitted.module.write(out),
        })?;
        if let Some(tell) = self.tell {
            tell(Event::Emitted(source, &emitted));
        }
        Ok(as_text.then_some((output, emitted.module)))
    }
}
