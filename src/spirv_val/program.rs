//! One run of the spirv-val program.

use std::any::Any;
use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::complaint::{Complaint, Verdict};
use crate::diagnostic::{Error, Result};
use crate::module::Module;

/// Runs its arguments, and prints their exit status on a last line.
const STATUS_REPORTER: &str = r#""$@"; printf '\n%s' "$?""#;

pub(super) struct Program<'a> {
    pub(super) path: &'a Path,
    pub(super) spawn: Spawn<'a>,
}

/// Starts a command. The second value must live as long as the child.
type Spawn<'a> = Box<dyn Fn(&mut Command) -> io::Result<(Child, Box<dyn Any>)> + 'a>;

/// How a program ended, and its output.
struct Ended {
    code: Option<i32>,
    /// The status as text.
    status: String,
    text: String,
}

impl Program<'_> {
    pub(super) fn verdict(
        &self,
        module: &Module,
        arguments: &[&str],
        timeout: Duration,
    ) -> Result<Verdict> {
        let failure = |cause: String| {
            Error::tool(format!("cannot run the validator `{}`: {cause}", self.path.display()))
        };
        let arguments = [arguments, &["-"]].concat();
        let ended = self.run(&arguments, || module.to_bytes_for_validator(), timeout);
        let Some(Ended { code, status, text }) =
            ended.map_err(|cause| failure(cause.to_string()))?
        else {
            return Ok(Verdict::TimedOut);
        };
        let text = text.trim();
        Ok(match code {
            Some(0) => Verdict::Valid,
            Some(_) if text.contains("Unrecognized target env") => return Err(Error::usage(text)),
            // spirv-val answers an option that it does not know with its usage.
            Some(_) if text.contains("USAGE: ") => {
                return Err(failure(format!("it does not know one of `{}`", arguments.join(" "))));
            }
            // Warnings may come first.
            Some(1) => Verdict::Invalid(Complaint::parse(
                text.split_once("error: ").map_or(text, |it| it.1),
            )),
            // A shell or the loader did not get the program started.
            Some(126 | 127) => return Err(failure(format!("{status} {text}"))),
            _ => Verdict::Crashed(status),
        })
    }

    pub(super) fn version(&self, timeout: Duration) -> Option<String> {
        let ended = self.run(&["--version"], Vec::new, timeout).ok()?;
        ended.filter(|it| it.code == Some(0))?.text.split_whitespace().nth(1).map(Into::into)
    }

    /// `None` if the program had to be stopped.
    fn run(
        &self,
        args: &[&str],
        input: impl Fn() -> Vec<u8>,
        timeout: Duration,
    ) -> io::Result<Option<Ended>> {
        let mut command = Command::new(self.path);
        command.args(args);
        let Some((status, text)) = self.exchange(command, input(), timeout)? else {
            return Ok(None);
        };
        if let Ok(status) = status {
            return Ok(Some(Ended { code: status.code(), status: status.to_string(), text }));
        }
        // The status is lost if the library's caller ignores SIGCHLD, or reaps every child itself.
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", STATUS_REPORTER, "sh"]).arg(self.path).args(args);
        Ok(self.exchange(shell, input(), timeout)?.map(|(_, output)| {
            let (text, code) = output.rsplit_once('\n').unwrap_or_default();
            Ended {
                code: code.parse().ok(),
                status: format!("exit status: {code}"),
                text: text.into(),
            }
        }))
    }

    /// Feeds `input` to the command, and gives its status and its output unless time runs out.
    fn exchange(
        &self,
        mut command: Command,
        input: Vec<u8>,
        timeout: Duration,
    ) -> io::Result<Option<(io::Result<ExitStatus>, String)>> {
        let ((mut unread, mut feed), (mut reader, writer)) = (io::pipe()?, io::pipe()?);
        // While `unread` is open, a program that stops reading early raises no SIGPIPE here.
        command.stdin(unread.try_clone()?).stdout(writer.try_clone()?).stderr(writer);
        let (mut child, _guard) = (self.spawn)(&mut command)?;
        // The command holds the pipes open.
        drop(command);

        // The threads are not joined, since a script's children may keep the pipes after it is killed.
        let (sender, receiver) = mpsc::channel();
        let feeder = thread::Builder::new().spawn(move || feed.write_all(&input));
        let threads = feeder.and_then(|_| {
            thread::Builder::new().spawn(move || {
                let mut output = Vec::new();
                sender.send(reader.read_to_end(&mut output).map(|_| output))
            })
        });
        let output = threads.map(|_| receiver.recv_timeout(timeout).ok());
        if !matches!(output, Ok(Some(_))) {
            let _ = child.kill();
        }
        let status = child.wait();
        // This lets the feeder finish.
        io::copy(&mut unread, &mut io::sink())?;
        Ok(output?.transpose()?.map(|output| (status, String::from_utf8_lossy(&output).into())))
    }
}

pub(crate) fn find_program(name: &OsStr) -> Result<PathBuf> {
    which::which(name)
        .map_err(|_| Error::tool(format!("cannot find the program `{}`", name.display())))
}
