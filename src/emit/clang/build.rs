//! Decides how a compiler's command is run, so that the SPIR-V that it makes is mended.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::job::{Job, Role};
use super::launcher::{self, Launcher};
use super::nested::{self, OwnFlags};
use super::plan::Plan;
use super::run::{Event, Run, Stopped};
use super::{emission, head_start, lines, side_outputs};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::emit::emitter::Emitter;
use crate::emit::process::{Failure, hand_over, name_of, run_aloud};
use crate::files::Scratch;
use crate::validator::find_program;

pub(crate) struct Build<'a> {
    pub(crate) emitter: Emitter<'a>,
    /// The options that `emitter` was made from.
    pub(crate) flags: &'a [OsString],
    /// What to call the input, if the command does not name its source.
    pub(crate) source: Option<&'a str>,
    pub(crate) tell: &'a dyn Fn(Event),
}

impl Build<'_> {
    /// A command that makes no SPIR-V replaces this process, and so does a launcher.
    pub(crate) fn run(&self, command: &[OsString]) -> Result<(), Stopped> {
        let flags = &OwnFlags(self.flags);
        let unchanged = Job { program: find_program(&command[0])?, args: command[1..].into() };
        let mut other = match Launcher::of(command) {
            None => match self.compile(&unchanged)? {
                true => return Ok(()),
                false => unchanged.command(),
            },
            Some(Launcher::Ccache) => launcher::ccache(command, flags)?,
            Some(Launcher::Remote(at) | Launcher::Plain(at)) if !makes_spirv(&command[at..]) => {
                unchanged.command()
            }
            Some(Launcher::Env(at) | Launcher::Plain(at)) => {
                launcher::around_cc(command, at, flags)?
            }
            Some(Launcher::Remote(at)) => {
                let message = format!(
                    "`{}` was left out, since its results would not be mended",
                    unchanged.name()
                );
                self.warn(&Diagnostic::warning(Code::Substitute, message));
                return self.run(&command[at..]);
            }
        };
        Err(hand_over(&mut other).into())
    }

    /// Runs a command of the driver, unless there is nothing to mend.
    fn compile(&self, command: &Job) -> Result<bool, Stopped> {
        let Job { program: driver, args } = command;
        // `-save-temps` splits jobs in a way that changes the code, so it gets a run of its own.
        let plain: Vec<OsString> = args.iter().filter(|it| !is_save_temps(it)).cloned().collect();
        let scratch = Scratch::folder();
        let plan = &match &scratch {
            Ok(scratch) if let Some(plan) = head_start::plan(command, scratch)? => plan,
            Ok(scratch) => Plan::of(driver, &plain, Some(scratch.path()))?,
            // Only a command that makes SPIR-V needs the folder.
            Err(_) => Plan::of(driver, &plain, None)?,
        };
        if command.has("-###") || command.has("-fdriver-only") {
            return Ok(false);
        }
        if !plan.is_clangs && command.asks_for_spirv() {
            self.warn_of(command);
        }
        plan.with_role(Role::OutOfReach).for_each(|job| self.warn_of(job));
        if !plan.makes_spirv() {
            return Ok(false);
        }

        let (scratch, flags) = (&scratch?, &OwnFlags(self.flags));
        if plan.needs_driver() {
            plan.with_role(Role::Backend).for_each(|job| self.warn_of(job));
            let Some(job) = plan.with_role(Role::Translator).next() else { return Ok(false) };
            let translator = emission::translator_of(job, plan)?;
            run_aloud(&mut nested::driver(command, &translator, flags, scratch)?)?.or_fail()?;
            return Ok(true);
        }
        (self.tell)(Event::Said(&plan.warnings));
        side_outputs::write_database_entry(driver, args)?;
        let output = command.output().map(|path| path.display().to_string());
        let source = self.source.or(output.as_deref()).unwrap_or("<input>");
        let run =
            Run { plan, emitter: self.emitter, flags, scratch, source, tell: Some(self.tell) };
        run.all_but(&[]).map_err(|stopped| match stopped {
            Stopped(Failure::Mend(error), source) => {
                Stopped(lines::locate(error, driver, &plain, self.emitter).into(), source)
            }
            stopped => stopped,
        })?;

        if plain.len() < args.len() {
            let done: Vec<PathBuf> = plan.jobs.iter().filter_map(Job::output).collect();
            let plan = &Plan::of(driver, args, Some(scratch.path()))?;
            if let Err(Stopped(_, source)) = (Run { plan, tell: None, ..run }).all_but(&done) {
                let message = "not all of the files for `-save-temps` could be made";
                (self.tell)(Event::Warned(&source, &Diagnostic::warning(Code::SaveTemps, message)));
            }
        }
        Ok(true)
    }

    fn warn(&self, warning: &Diagnostic) {
        (self.tell)(Event::Warned("", warning));
    }

    fn warn_of(&self, job: &Job) {
        let message = format!(
            "`{}` makes SPIR-V where `cc` cannot reach it, so that is not mended",
            name_of(&job.program)
        );
        let help = "put `spirv-mend cc` right before clang, or use `spirv-mend emit` or the shim; \
            `spirv-mend check` judges the result";
        self.warn(&Diagnostic::warning(Code::OutOfReach, message).help(help));
    }
}

fn is_save_temps(arg: &OsString) -> bool {
    [&b"-save-temps"[..], b"--save-temps"].iter().any(|flag| arg.as_bytes().starts_with(flag))
}

/// Whether the command that a launcher starts may make SPIR-V.
fn makes_spirv(command: &[OsString]) -> bool {
    let plan = || -> Result<Plan> { Plan::of(&find_program(&command[0])?, &command[1..], None) };
    Launcher::of(command).is_some() || plan().is_ok_and(|plan| plan.makes_spirv())
}
