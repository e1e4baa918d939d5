//! Decides how a compiler's command is run, so that the SPIR-V that it makes is mended.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::job::{Job, Role};
use super::launcher::{self, Launcher};
use super::nested::{self, OwnFlags};
use super::plan::Plan;
use super::reach::{self, Watch};
use super::run::{Event, Run, Stopped};
use super::{driver_outputs, emission};
use crate::compile::emitter::Emitter;
use crate::compile::process::{hand_over, run_aloud};
use crate::compile::response;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::os::files::Scratch;
use crate::spirv_val::find_program;

pub(crate) struct Build<'a> {
    pub(crate) emitter: Emitter<'a>,
    /// The options that `emitter` was made from.
    pub(crate) flags: &'a [OsString],
    /// What to call the input, if the command does not name its source.
    pub(crate) source: Option<&'a str>,
    pub(crate) tell: &'a dyn Fn(Event),
}

impl Build<'_> {
    /// A launcher replaces this process, and so does a clang that makes no SPIR-V.
    pub(crate) fn run(&self, command: &[OsString]) -> Result<(), Stopped> {
        let flags = &OwnFlags(self.flags);
        let unchanged = Job::new(find_program(&command[0])?, command[1..].into());
        let mut other = match Launcher::of(command) {
            None => return self.compile(unchanged),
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
                (self.tell)(Event::Warned("", &Diagnostic::warning(Code::Substitute, message)));
                return self.run(&command[at..]);
            }
        };
        Err(hand_over(&mut other).into())
    }

    /// Runs a command that has no launcher.
    fn compile(&self, mut command: Job) -> Result<(), Stopped> {
        // Planning would empty a response file that is a pipe.
        let expanded = response::expand(&command.args);
        if expanded.drained_a_pipe {
            command.args = expanded.args;
        }
        // A script may ignore `-###` and do its work, so the watch starts before that is tried.
        let watch = (!launcher::is_clang(command.program.as_ref())).then(|| Watch::start(&command));
        // `-save-temps` splits jobs in a way that changes the code, so it gets a run of its own.
        let mut plain = command.clone();
        plain.args.retain(|it| !is_save_temps(it));
        // Only a command that makes SPIR-V needs the folder.
        let scratch = Scratch::folder();
        let plan = Plan::of(&plain, scratch.as_ref().ok())?;
        if plan.makes_spirv() && !plan.has_option("-###") && !plan.has_option("-fdriver-only") {
            return self.run_plan(&command, plan, &scratch?);
        }
        drop(scratch);
        match watch.filter(|_| !plan.is_clangs) {
            Some(watch) => Ok(watch.run(&command)?),
            // The arguments may be too long for `exec` now.
            None if expanded.drained_a_pipe => Ok(command.run(false)?.or_fail().map(drop)?),
            None => Err(hand_over(&mut command.command()).into()),
        }
    }

    /// `plan` is that of `command` without `-save-temps`.
    fn run_plan(&self, command: &Job, plan: Plan, scratch: &Scratch) -> Result<(), Stopped> {
        if let Some(job) = plan.with_role(Role::OutOfReach).next() {
            return Err(reach::refusal(job).into());
        }
        if plan.needs_driver() {
            return self.run_driver(command, &plan, scratch);
        }
        let saving =
            command.args.iter().any(is_save_temps).then(|| Plan::of(command, Some(scratch)));
        let (plan, saving) = match saving.transpose()? {
            // A pipe cannot serve two runs.
            Some(saving) if plan.reads_a_stream() => (saving, None),
            saving => (plan, saving),
        };
        let plan = &plan;
        (self.tell)(Event::Said(&driver_outputs::write(saving.as_ref().unwrap_or(plan), scratch)?));

        let output = command.output().map(|path| path.display().to_string());
        let source = self.source.or(output.as_deref()).unwrap_or("<input>");
        let (emitter, flags) = (self.emitter, &OwnFlags(self.flags));
        let run = Run { plan, emitter, flags, scratch, source, tell: Some(self.tell) };
        let result = run.all_but(&[]);
        // After a failure too, since that is when the files are wanted most.
        if let Some(saving) = &saving {
            let done: Vec<PathBuf> = plan.jobs.iter().filter_map(Job::output).collect();
            if (Run { plan: saving, tell: None, ..run }).all_but(&done).is_err() && result.is_ok() {
                let message = "not all of the files for `-save-temps` could be made";
                (self.tell)(Event::Warned(source, &Diagnostic::warning(Code::SaveTemps, message)));
            }
        }
        result
    }

    /// Has the driver run its own jobs. Then only a translator can be reached, through the shim.
    fn run_driver(&self, command: &Job, plan: &Plan, scratch: &Scratch) -> Result<(), Stopped> {
        let is_reached = |job: &&Job| matches!(plan.role(job), Role::None | Role::Translator);
        if let Some(job) = plan.jobs.iter().find(|job| !is_reached(job)) {
            return Err(reach::refusal(job).into());
        }
        let translator = plan.with_role(Role::Translator).next();
        let translator = translator.map(|job| emission::translator_of(job, plan)).transpose()?;
        let flags = &OwnFlags(self.flags);
        run_aloud(&mut nested::driver(command, translator.as_deref(), flags, scratch)?)?
            .or_fail()?;
        Ok(())
    }
}

fn is_save_temps(arg: &OsString) -> bool {
    [&b"-save-temps"[..], b"--save-temps"].iter().any(|flag| arg.as_bytes().starts_with(flag))
}

/// Whether the command that a launcher starts may make SPIR-V.
fn makes_spirv(command: &[OsString]) -> bool {
    let plan = || -> Result<bool> {
        let job = Job::new(find_program(&command[0])?, command[1..].into());
        Ok(Plan::of(&job, None)?.makes_spirv())
    };
    // Planning would empty a response file that is a pipe.
    let names_pipe = command.iter().filter_map(|it| response::file_of(it)).any(response::is_stream);
    names_pipe || Launcher::of(command).is_some() || plan().unwrap_or(false)
}
