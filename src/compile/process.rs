//! Runs child processes, and captures or relays their output.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output, Stdio};

use signal_hook::consts::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};

use super::response;
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::os::cleanup;
use crate::os::files::Scratch;

/// How a program ended, and its output if that was captured. The default is a silent success.
#[derive(Debug, Default)]
pub(crate) struct Exit {
    program: String,
    status: ExitStatus,
    pub(crate) messages: Vec<u8>,
}

#[derive(Debug)]
pub(crate) enum Failure {
    Mend(Error),
    /// A wrapped program failed for a reason of its own.
    Compiler(Exit),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Mend(error)
    }
}

impl Exit {
    pub(super) fn succeeded(&self) -> bool {
        self.status.success()
    }

    pub(super) fn or_fail(self) -> Result<Self, Failure> {
        if self.succeeded() { Ok(self) } else { Err(Failure::Compiler(self)) }
    }

    /// As a shell reports it: 128 plus the number of a fatal signal.
    pub(crate) fn status(&self) -> u8 {
        self.status.code().or(self.status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8
    }

    /// The message for a program that a signal ended.
    pub(crate) fn death(&self) -> Option<Diagnostic> {
        let signal = self.status.signal()?;
        let name = signal_hook::low_level::signal_name(signal).unwrap_or("unknown");
        let message = format!("`{}` was ended by signal {signal} ({name})", self.program);
        let diagnostic = Diagnostic::error(Code::Producer, message);
        Some(match signal {
            SIGABRT | SIGBUS | SIGFPE | SIGILL | SIGSEGV | SIGTRAP => {
                diagnostic.note("it crashed, and spirv-mend found no cause for that in the input")
            }
            _ => diagnostic,
        })
    }

    fn before_stack_dump(&self) -> &[u8] {
        let lines = self.messages.split_inclusive(|&byte| byte == b'\n');
        let said =
            lines.take_while(|it| !it.starts_with(b"PLEASE") && !it.starts_with(b"Stack dump"));
        &self.messages[..said.map(<[u8]>::len).sum()]
    }

    pub(super) fn without_stack_dump(self) -> Self {
        Self { messages: self.before_stack_dump().into(), ..self }
    }

    /// The program's message, without its warnings and its stack dump.
    pub(super) fn error_message(&self) -> String {
        let text = String::from_utf8_lossy(self.before_stack_dump());
        let lines = text.lines().filter(|line| !line.contains("warning: "));
        match lines.take(2).collect::<Vec<_>>().join(" ").trim() {
            "" => format!("`{}` ended with {}", self.program, self.status),
            words if self.status.signal().is_some() => {
                format!("`{}` ended with {}, saying: {words}", self.program, self.status)
            }
            words => format!("`{}` says: {words}", self.program),
        }
    }
}

/// What to call a program in messages.
pub(super) fn name_of(program: &Path) -> String {
    program.file_name().unwrap_or_default().display().to_string()
}

/// A command that runs in `folder`, which is empty for the current one.
pub(super) fn command_in(folder: &Path, program: &Path) -> Command {
    let mut command = Command::new(program);
    if !folder.as_os_str().is_empty() {
        command.current_dir(folder);
    }
    command
}

fn cannot_run(command: &Command, cause: &io::Error) -> Error {
    Error::tool(format!("cannot run `{}`: {cause}", command.get_program().display()))
}

/// Which of this process's streams a program gets.
#[derive(Clone, Copy)]
pub(super) enum Streams {
    Shared,
    /// All, but standard error through this process. LLVM's programs fail at their exit if they
    /// could not write to it, which for half of a job would cost the whole job's output.
    ErrorsRelayed,
    /// All but standard output, which goes to [`Exit::messages`].
    OutputHeldBack,
    /// None. All its output goes to [`Exit::messages`].
    HeldBack,
}

/// Runs a command to its end, and captures its output.
pub(super) fn run(command: &mut Command) -> Result<Exit> {
    run_with(command, Streams::HeldBack)
}

/// Runs a command to its end, with this process's streams.
pub(super) fn run_aloud(command: &mut Command) -> Result<Exit> {
    run_with(command, Streams::Shared)
}

pub(super) fn run_with(command: &mut Command, streams: Streams) -> Result<Exit> {
    let output = match wait_for(command, streams) {
        // Arguments this long came from a response file, and are passed on in one.
        Err(cause) if cause.kind() == ErrorKind::ArgumentListTooLong => {
            let scratch = Scratch::folder()?;
            wait_for(&mut with_response_file(command, &scratch)?, streams)
        }
        output => output,
    };
    let Output { status, stdout, stderr } = output.map_err(|it| cannot_run(command, &it))?;
    let program = name_of(command.get_program().as_ref());
    Ok(Exit { program, status, messages: [stdout, stderr].concat() })
}

fn wait_for(command: &mut Command, streams: Streams) -> io::Result<Output> {
    let command = match streams {
        Streams::Shared => command,
        Streams::ErrorsRelayed => command.stderr(Stdio::piped()),
        Streams::OutputHeldBack => command.stdout(Stdio::piped()),
        Streams::HeldBack => {
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped())
        }
    };
    let child = {
        let mut live = cleanup::live();
        command.spawn().inspect(|child| live.child = Some(child.id()))
    };
    let output = child.and_then(|mut child| {
        if let (Streams::ErrorsRelayed, Some(errors)) = (streams, &mut child.stderr) {
            // What cannot be passed on is still read, so that the child never waits.
            let _ = io::copy(errors, &mut io::stderr());
        }
        child.wait_with_output()
    });
    cleanup::live().child = None;
    output
}

fn with_response_file(command: &Command, scratch: &Scratch) -> Result<Command> {
    let mut argument = OsString::from("@");
    argument.push(scratch.store("arguments", &response::join(command.get_args()))?);
    let mut short = Command::new(command.get_program());
    short.arg(argument).envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    if let Some(folder) = command.get_current_dir() {
        short.current_dir(folder);
    }
    Ok(short)
}

/// Replaces this process with the command. It returns only if that fails.
pub(super) fn hand_over(command: &mut Command) -> Error {
    let cause = command.exec();
    cannot_run(command, &cause)
}

pub(super) fn this_program() -> Result<PathBuf> {
    std::env::current_exe().map_err(|cause| Error::io("tell where spirv-mend is installed", cause))
}
