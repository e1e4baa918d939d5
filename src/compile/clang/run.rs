//! Runs the jobs of a plan, with emission in the place of those that make SPIR-V.

use std::path::PathBuf;

use super::emission::Emission;
use super::job::Role;
use super::nested::{self, OwnFlags};
use super::plan::Plan;
use super::statistics::{self, Usage};
use super::{lines, link, output, side_outputs};
use crate::compile::emitter::{Emitted, Emitter};
use crate::compile::format::Format;
use crate::compile::process;
use crate::compile::process::Failure;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::module::Module;
use crate::options::Strip;
use crate::os::files::Scratch;

/// A message for the user while a build runs, with the name of the source file.
pub(crate) enum Event<'a> {
    /// The driver's own messages.
    Said(&'a [u8]),
    Emitted(&'a str, &'a Emitted),
    Warned(&'a str, &'a Diagnostic),
}

/// Each failure of a build, with the name of its source file.
pub(crate) struct Stopped(pub(crate) Vec<(Failure, String)>);

impl<T: Into<Failure>> From<T> for Stopped {
    fn from(failure: T) -> Self {
        Self(vec![(failure.into(), String::new())])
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
    /// Prints an event. `None` if an earlier run has printed them all.
    pub(super) tell: Option<&'a dyn Fn(Event)>,
}

/// What earlier jobs leave for later ones.
#[derive(Default)]
struct Made {
    units: link::Units,
    /// The modules that were written as text, each with its file.
    texts: Vec<(PathBuf, Module)>,
}

impl Run<'_> {
    /// Runs the jobs whose outputs are not `done`. As the driver does, it goes on after a failure
    /// with the jobs that do not depend on it.
    pub(super) fn all_but(&self, done: &[PathBuf]) -> Result<(), Stopped> {
        let (mut made, mut missing, mut failures) = (Made::default(), Vec::new(), Vec::new());
        for (index, job) in self.plan.jobs.iter().enumerate() {
            let output = job.output();
            if output.as_ref().is_some_and(|it| done.contains(it)) {
                continue;
            }
            // An offloading source is compiled several times, which would repeat its errors.
            let is_given_up = !failures.is_empty() && job.is_offloading();
            if is_given_up || missing.iter().any(|it: &PathBuf| job.reads(it)) {
                missing.extend(output);
                continue;
            }
            let source = self.plan.source_of(index).unwrap_or_else(|| self.source.into());
            let start = Usage::now();
            if let Err(failure) = self.job(index, &source, &mut made) {
                if let Some(path) = &output {
                    output::discard(path);
                }
                missing.extend(output);
                failures.push((failure, source.clone()));
            }
            if self.tell.is_some() {
                let kept = side_outputs::rescue_trace(job, self.scratch)
                    .and_then(|()| statistics::report(self.plan, job, start));
                failures.extend(kept.err().map(|error| (error.into(), source)));
            }
        }
        if failures.is_empty() { Ok(()) } else { Err(Stopped(failures)) }
    }

    fn job(&self, index: usize, source: &str, made: &mut Made) -> Result<(), Failure> {
        let (Self { plan, scratch, .. }, quiet) = (*self, self.tell.is_none());
        let job = &plan.jobs[index];
        let mut emitter = Emitter { front_end: Some(plan.clang()), ..self.emitter };
        if let Some(emission) = Emission::of(index, plan, scratch)? {
            let is_linked = plan.with_role(Role::Linker).next().is_some();
            emitter.is_for_linking |= is_linked;
            let mut emitted = match emission.run(&emitter, source, scratch, quiet) {
                Err(Failure::Mend(error))
                    if is_linked && !self.emitter.is_for_linking && needs_whole_program(&error) =>
                {
                    made.units.deferred.extend_from_slice(error.diagnostics());
                    made.units.emissions.push(emission);
                    return Ok(());
                }
                Err(Failure::Mend(error)) if !quiet => {
                    return Err(lines::locate(error, index, plan, emitter).into());
                }
                result => result?,
            };
            // The link reports recursion. It also unwinds the traps again, if it can find them by name.
            emitted.report.warnings.retain(|it| !is_linked || it.kind != Code::Recursion);
            if is_linked && !emitter.options.strip.contains(&Strip::Debug) {
                emitted.report.warnings.retain(|it| it.kind != Code::Trap);
            }
            output::write(job, &emission.output, &emission.render(&emitted.module, scratch)?)?;
            self.announce(source, &emitted);
            if emission.format != Format::Binary {
                made.texts.push((emission.output.clone(), emitted.module));
            }
            made.units.emissions.push(emission);
            return Ok(());
        }
        let assembled = made.texts.iter().find(|(text, _)| job.assembles(text));
        match (plan.role(job), job.output(), assembled) {
            (_, Some(path), Some((_, module))) => output::write(job, &path, &module.to_bytes())?,
            (Role::Linker, Some(path), _) => {
                let emitted = link::link(job, plan, &made.units, &emitter, source, scratch)?;
                output::write(job, &path, &emitted.module.to_bytes())?;
                self.announce(source, &emitted);
            }
            (Role::Wrapper, ..) => {
                let run = if quiet { process::run } else { process::run_aloud };
                run(&mut nested::wrapper(job, source, self.flags, scratch)?)?.or_fail()?;
            }
            _ => drop(job.run(quiet)?.or_fail()?),
        }
        Ok(())
    }

    fn announce(&self, source: &str, emitted: &Emitted) {
        if let Some(tell) = self.tell {
            tell(Event::Emitted(source, emitted));
        }
    }
}

fn needs_whole_program(error: &Error) -> bool {
    error.diagnostics().iter().all(|it| it.kind == Code::Indirect)
}
