//! Runs the jobs of a clang command, with emission in the place of those that make SPIR-V.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::Command;

use super::job::Job;
use super::plan::Plan;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::emit::emitter::{Emitted, Emitter};
use crate::emit::process::{Failure, find_program, hand_over};
use crate::emit::shim;
use crate::files::{self, Scratch};
use crate::module::Module;

/// What the user should hear of while a build runs. Each names the source file.
pub(crate) enum Event<'a> {
    /// The driver's own warnings.
    Said(&'a [u8]),
    Emitted(&'a str, &'a Emitted),
    Warned(&'a str, &'a Diagnostic),
}

pub(crate) struct Build<'a> {
    pub(crate) emitter: Emitter<'a>,
    /// The options of `emitter`, for a shim that one of the jobs starts.
    pub(crate) shim_flags: OsString,
    pub(crate) tell: &'a dyn Fn(Event),
}

/// Why a build stopped, and at which source file.
pub(crate) struct Stopped(pub(crate) Failure, pub(crate) String);

impl From<Error> for Stopped {
    fn from(error: Error) -> Self {
        Self(error.into(), String::new())
    }
}

impl Build<'_> {
    /// A command that makes no SPIR-V replaces this process.
    pub(crate) fn run(&self, command: &[OsString]) -> Result<(), Stopped> {
        let (driver, args) = (find_program(&command[0])?, &command[1..]);
        let scratch = Scratch::folder()?;
        // `-save-temps` splits jobs in a way that changes the code, so it gets a run of its own.
        let is_save_temps = |arg: &OsString| {
            [&b"-save-temps"[..], b"--save-temps"].iter().any(|it| arg.as_bytes().starts_with(it))
        };
        let plain: Vec<OsString> = args.iter().filter(|it| !is_save_temps(it)).cloned().collect();
        let plan = Plan::of(&driver, &plain, scratch.path())?;
        let Some(plan) =
            plan.filter(|plan| plan.makes_spirv() && !args.iter().any(|arg| arg == "-###"))
        else {
            drop(scratch);
            return Err(hand_over(Command::new(&driver).args(args)).into());
        };
        (self.tell)(Event::Said(&plan.warnings));
        Run { build: self, plan: &plan, scratch: &scratch, is_for_temps: false }.all_but(&[])?;
        if plain.len() < args.len()
            && let Some(with_temps) = &Plan::of(&driver, args, scratch.path())?
            && let done = plan.jobs.iter().filter_map(Job::output).collect::<Vec<_>>()
            && let run =
                (Run { build: self, plan: with_temps, scratch: &scratch, is_for_temps: true })
            && let Err(Stopped(_, source)) = run.all_but(&done)
        {
            let message = "not all of the files for `-save-temps` could be made";
            (self.tell)(Event::Warned(&source, &Diagnostic::warning(Code::SaveTemps, message)));
        }
        Ok(())
    }
}

/// One pass through a plan.
struct Run<'a> {
    build: &'a Build<'a>,
    plan: &'a Plan,
    scratch: &'a Scratch,
    /// Whether the results are there already, and everything has been said.
    is_for_temps: bool,
}

impl Run<'_> {
    /// Runs the jobs whose outputs are not `done`.
    fn all_but(&self, done: &[PathBuf]) -> Result<(), Stopped> {
        let mut written_as_text = HashMap::<PathBuf, Module>::new();
        for (index, job) in self.plan.jobs.iter().enumerate() {
            let source = self.plan.source_of(index);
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
        let Some(emission) = self.plan.emission(job, &self.scratch.path().join("front.bc"))? else {
            let environment =
                if job.wraps_translator() { self.shim_environment()? } else { Vec::new() };
            return job.run(&environment, self.is_for_temps)?.or_fail().map(|_| None);
        };
        let emitter = Emitter { front_end: self.plan.front_end(), ..self.build.emitter };
        let emitted = emission.run(&emitter, source, self.scratch, self.is_for_temps)?;
        files::write(&emission.output, |out| match emission.as_text {
            true => write!(out, "{}", emitted.module),
            false => emitted.module.write(out),
        })?;
        if !self.is_for_temps {
            (self.build.tell)(Event::Emitted(source, &emitted));
        }
        Ok(emission.as_text.then_some((emission.output, emitted.module)))
    }

    /// The environment in which a job finds the shim when it looks for the translator.
    fn shim_environment(&self) -> Result<Vec<(&'static str, OsString)>, Error> {
        let mut path = self.scratch.path().join("shim").into_os_string();
        shim::install(path.as_ref())?;
        path.extend([":".into(), std::env::var_os("PATH").unwrap_or_default()]);
        Ok(vec![("PATH", path), (shim::FLAGS_VARIABLE, self.build.shim_flags.clone())])
    }
}
