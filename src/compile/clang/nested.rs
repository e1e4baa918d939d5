//! Intercepts the producers that another program starts, by putting shims on its search path.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::job::Job;
use crate::compile::process::this_program;
use crate::compile::shim;
use crate::diagnostic::{Error, Result};
use crate::os::files;
use crate::os::files::Scratch;
use crate::spirv_val::find_program;

/// The options of this run, for the runs that it causes.
pub(crate) struct OwnFlags<'a>(pub(crate) &'a [OsString]);

impl OwnFlags<'_> {
    /// `spirv-mend cc FLAGS`, to be put in front of a compiler.
    pub(super) fn cc(&self, more: Option<OsString>) -> Result<Vec<OsString>> {
        let head = [this_program()?.into(), "cc".into()].into_iter().chain(more);
        Ok(head.chain(self.0.iter().cloned()).collect())
    }

    pub(super) fn quoted(&self) -> OsString {
        shim::quoted(self.0.iter().map(OsString::as_os_str))
    }
}

/// The driver itself, with a shim for `translator`.
pub(super) fn driver(
    job: &Job,
    translator: Option<&Path>,
    flags: &OwnFlags,
    scratch: &Scratch,
) -> Result<Command> {
    let folder = scratch.path().join("shim");
    shim::install_for(&folder, translator)?;
    let mut command = with_shim_flags(job, flags, scratch);
    put_first(&mut command, "COMPILER_PATH", &[&folder]);
    Ok(command)
}

/// The linker wrapper, with `spirv-mend cc` as the clang that it starts.
///
/// It looks for that beside itself first. So a copy runs, in a folder that looks like its own.
pub(super) fn wrapper(
    job: &Job,
    source: &str,
    flags: &OwnFlags,
    scratch: &Scratch,
) -> Result<Command> {
    let real = find_program(job.program.as_os_str())?;
    let real = real.canonicalize().unwrap_or(real);
    let (home, folder) = (files::folder_of(&real), scratch.path().join("wrapper/bin"));
    let copy = folder.join("clang-linker-wrapper");
    if !copy.exists() {
        shim::install(&folder)?;
        std::os::unix::fs::symlink(home.join("../lib"), folder.join("../lib"))
            .and_then(|()| {
                std::fs::hard_link(&real, &copy).or_else(|_| std::fs::copy(&real, &copy).map(drop))
            })
            .map_err(|cause| Error::io(format!("copy `{}`", real.display()), cause))?;
    }
    if let Some(clang) = clang_of(home) {
        let mut cc = flags.cc(Some(format!("--source-name={source}").into()))?;
        cc.push(clang.into());
        shim::write_script(
            &folder.join("clang"),
            b"#!/bin/sh\n",
            cc.iter().map(OsString::as_os_str),
        )?;
    }
    let mut command = with_shim_flags(&Job { program: copy, ..job.clone() }, flags, scratch);
    put_first(&mut command, "PATH", &[&folder, home]);
    Ok(command)
}

/// The job's command, with this run's options for the shims. Its `TMPDIR` is the scratch folder,
/// which is removed even after a signal.
fn with_shim_flags(job: &Job, flags: &OwnFlags, scratch: &Scratch) -> Command {
    let mut command = job.command();
    command.env(shim::FLAGS_VARIABLE, flags.quoted()).env("TMPDIR", scratch.path());
    command
}

/// The clang that a wrapper in this folder would start.
fn clang_of(home: &Path) -> Option<PathBuf> {
    find_program(home.join("clang").as_ref()).or_else(|_| find_program("clang".as_ref())).ok()
}

fn put_first(command: &mut Command, variable: &str, folders: &[&Path]) {
    let old = std::env::var_os(variable);
    let all: Vec<&OsStr> = folders.iter().map(|it| it.as_os_str()).chain(old.as_deref()).collect();
    command.env(variable, all.join(OsStr::new(":")));
}
