//! One run of the spirv-val program.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use super::complaint::{Complaint, Verdict};
use crate::diagnostic::{Error, Result};
use crate::module::Module;

pub(super) fn verdict(
    program: &Path,
    module: &Module,
    environment: Option<&str>,
    timeout: Duration,
) -> Result<Verdict> {
    let failure = |cause: String| {
        Error::tool(format!("cannot run the validator `{}`: {cause}", program.display()))
    };
    let mut command = Command::new(program);
    command.args(environment.iter().flat_map(|name| ["--target-env", name])).arg("-");
    let ended = run(command, module.to_bytes_for_validator(), timeout);
    let Some((status, text)) = ended.map_err(|cause| failure(cause.to_string()))? else {
        return Ok(Verdict::TimedOut);
    };
    let text = text.trim();
    Ok(match status.code() {
        Some(0) => Verdict::Valid,
        Some(_) if text.contains("Unrecognized target env") => return Err(Error::usage(text)),
        // Warnings may come first.
        Some(1) => {
            Verdict::Invalid(Complaint::parse(text.split_once("error: ").map_or(text, |it| it.1)))
        }
        // A shell or the loader did not get the program started.
        Some(126 | 127) => return Err(failure(format!("{status} {text}"))),
        _ => Verdict::Crashed(status.to_string()),
    })
}

pub(super) fn version(program: &Path, timeout: Duration) -> Option<String> {
    let mut command = Command::new(program);
    command.arg("--version");
    let (_, text) = run(command, Vec::new(), timeout).ok()?.filter(|it| it.0.success())?;
    text.split_whitespace().nth(1).map(Into::into)
}

/// How the command ended and what it said, or `None` if it had to be stopped.
fn run(
    mut command: Command,
    input: Vec<u8>,
    timeout: Duration,
) -> io::Result<Option<(ExitStatus, String)>> {
    let (mut reader, writer) = io::pipe()?;
    let mut child =
        command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // The command holds the pipe open.
    drop(command);
    let (stdin, (sender, receiver)) = (child.stdin.take(), mpsc::channel());
    // The thread is not joined, since a script's children may keep the pipes after it is killed.
    std::thread::Builder::new().spawn(move || {
        // If the program stops reading early, its status and its message say why.
        let _ = stdin.map(|mut stdin| stdin.write_all(&input));
        drop(input);
        let mut output = Vec::new();
        sender.send(reader.read_to_end(&mut output).map(|_| output))
    })?;
    let output = receiver.recv_timeout(timeout).ok();
    if output.is_none() {
        child.kill()?;
    }
    let status = child.wait()?;
    Ok(output.transpose()?.map(|output| (status, String::from_utf8_lossy(&output).into())))
}

pub(crate) fn find_program(name: &OsStr) -> Result<PathBuf> {
    which::which(name)
        .map_err(|_| Error::tool(format!("cannot find the program `{}`", name.display())))
}
