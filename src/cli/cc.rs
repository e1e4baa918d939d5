//! `spirv-mend cc`.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::Args;

use super::emit::EmitFlags;
use super::render::{self, Sources};
use super::{DONE, Status, fail_compiling, files, shim};
use crate::diagnostic::{Code, Diagnostic};
use crate::module::Module;
use crate::pipeline::emit::{Emitter, Failure, succeed};
use crate::toolchain::clang::{Job, Plan};
use crate::toolchain::{find_program, hand_over};
use crate::{Gate, Options};

/// Run a clang command with the patched emission path, in the manner of ccache
#[derive(Args)]
#[command(after_help = "\
Examples:
  spirv-mend cc clang-22 --target=spirv64 -cl-std=CL2.0 -O2 -c k.cl -o k.spv
  spirv-mend cc --erase llvm.x86.sse2.pause clang-19 -x hip --offload=spirv64 -c k.hip
  cmake -DCMAKE_CXX_COMPILER_LAUNCHER='spirv-mend;cc' ..")]
pub(super) struct Cc {
    /// The compiler and its arguments. A command that makes no SPIR-V runs unchanged
    #[arg(value_name = "CLANG ARGS", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    flags: EmitFlags,
}

impl Cc {
    pub(super) fn run(self) -> Result<Status> {
        let (driver, args) = (find_program(&self.command[0])?, &self.command[1..]);
        let scratch = files::scratch_folder()?;
        // `-save-temps` splits jobs in a way that changes the code, so it gets a run of its own.
        let is_save_temps = |arg: &OsString| {
            arg.to_string_lossy().trim_start_matches('-').starts_with("save-temps")
        };
        let plain: Vec<OsString> = args
            .iter()
            .filter(|it| !(it.as_bytes().starts_with(b"-") && is_save_temps(it)))
            .cloned()
            .collect();
        let plan = Plan::of(&driver, &plain, scratch.path())?;
        let Some(plan) =
            plan.filter(|plan| plan.makes_spirv() && !args.iter().any(|arg| arg == "-###"))
        else {
            drop(scratch);
            return Err(hand_over(Command::new(&driver).args(args)).into());
        };
        let options = self.flags.rewrite.options(Gate::New)?;
        let build =
            Build { cc: &self, options: &options, scratch: scratch.path(), is_for_temps: false };
        render::relay(&plan.warnings);
        if let Some((failure, source)) = build.run(&plan, &[])? {
            return Ok(fail_compiling(failure, &source));
        }
        if plain.len() < args.len()
            && let Some(with_temps) = Plan::of(&driver, args, scratch.path())?
            && let done = plan.jobs.iter().filter_map(Job::output).collect::<Vec<_>>()
            && let Some((_, source)) =
                (Build { is_for_temps: true, ..build }).run(&with_temps, &done)?
        {
            let warning = Diagnostic::warning(
                Code::SaveTemps,
                "not all of the files for `-save-temps` could be made",
            );
            render::diagnostics([&warning], &source, Sources::Hide);
        }
        Ok(DONE)
    }

    /// This command's own options, as `$SPIRV_MEND_FLAGS` carries them.
    fn own_options(&self) -> OsString {
        let all: Vec<OsString> = std::env::args_os().skip(2).collect();
        let own = all[..all.len() - self.command.len()].iter().map(|arg| arg.as_bytes());
        OsString::from_vec(shlex::bytes::try_join(own).unwrap_or_default())
    }
}

#[derive(Clone, Copy)]
struct Build<'a> {
    cc: &'a Cc,
    options: &'a Options,
    scratch: &'a Path,
    /// Whether the results are there already, and everything has been said.
    is_for_temps: bool,
}

impl Build<'_> {
    /// Runs the jobs whose outputs are not `done`. Gives the first failure and its source file.
    fn run(self, plan: &Plan, done: &[PathBuf]) -> Result<Option<(Failure, String)>> {
        let mut written_as_text = HashMap::<PathBuf, Module>::new();
        for (index, job) in plan.jobs.iter().enumerate() {
            let (source, output) = (plan.source_of(index), job.output());
            let assembled = written_as_text.iter().find(|(text, _)| job.assembles(text));
            match (assembled, output) {
                (_, Some(output)) if done.contains(&output) => {}
                (Some((_, module)), Some(output)) => {
                    files::write(&output, |out| module.write(out))?
                }
                _ => match self.run_job(plan, job, &source)? {
                    Ok(text) => written_as_text.extend(text),
                    Err(failure) => return Ok(Some((failure, source))),
                },
            }
        }
        Ok(None)
    }

    /// Gives the module and its file, if the job wrote a module as text.
    fn run_job(
        self,
        plan: &Plan,
        job: &Job,
        source: &str,
    ) -> Result<Result<Option<(PathBuf, Module)>, Failure>> {
        let Some(emission) = plan.emission(job, &self.scratch.join("front.bc"))? else {
            let environment =
                if job.wraps_translator() { self.shim_environment()? } else { Vec::new() };
            return Ok(succeed(job.run(&environment, self.is_for_temps)?).map(|_| None));
        };
        let emitter = Emitter {
            front_end: plan.front_end(),
            ..self.cc.flags.emitter(self.options, self.scratch)
        };
        let emitted = match emitter.emit_job(&emission, source, self.is_for_temps) {
            Ok(emitted) => emitted,
            Err(failure) => return Ok(Err(failure)),
        };
        files::write(&emission.output, |out| match emission.as_text {
            true => write!(out, "{}", emitted.module),
            false => emitted.module.write(out),
        })?;
        if !self.is_for_temps {
            self.cc.flags.conclude(source, &emitted, self.options, true);
        }
        Ok(Ok(emission.as_text.then_some((emission.output, emitted.module))))
    }

    /// The environment in which a job finds the shim when it looks for the translator.
    fn shim_environment(self) -> Result<Vec<(&'static str, OsString)>> {
        let folder = self.scratch.join("shim");
        shim::install(&folder)?;
        let path = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&path)))?;
        Ok(vec![("PATH", path), (shim::FLAGS_VARIABLE, self.cc.own_options())])
    }
}
