//! Finding and running programs.

use std::ffi::OsStr;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, Output};

use crate::diagnostic::{Error, Result};

/// How a program ended, and what it said if that was held back.
#[derive(Debug)]
pub(crate) struct Exit {
    /// As a shell reports it: 128 plus the number of a fatal signal.
    pub(crate) status: u8,
    pub(crate) messages: Vec<u8>,
}

impl Exit {
    pub(crate) fn succeeded(&self) -> bool {
        self.status == 0
    }
}

pub(crate) fn find_program(name: &OsStr) -> Result<PathBuf> {
    which::which(name)
        .map_err(|_| Error::tool(format!("cannot find the program `{}`", name.display())))
}

fn cannot_run(command: &Command, cause: &std::io::Error) -> Error {
    Error::tool(format!("cannot run `{}`: {cause}", command.get_program().display()))
}

/// Runs a command to its end. Streams that it does not inherit explicitly are held back.
pub(super) fn run(command: &mut Command) -> Result<Exit> {
    let Output { status, stdout, stderr } =
        command.output().map_err(|it| cannot_run(command, &it))?;
    let status = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1);
    Ok(Exit { status: status as u8, messages: [stdout, stderr].concat() })
}

/// Replaces this process with the command. It returns only if that fails.
pub(crate) fn hand_over(command: &mut Command) -> Error {
    let cause = command.exec();
    cannot_run(command, &cause)
}
