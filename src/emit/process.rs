//! Running programs.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};

use signal_hook::consts::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};

use crate::cleanup;
use crate::diagnostic::{Code, Diagnostic, Error, Result};

/// How a program ended, and what it said if that was held back. The default is a silent success.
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

    /// What a program that was ended by a signal could not say itself.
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
    pub(super) fn first_words(&self) -> String {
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

fn cannot_run(command: &Command, cause: &std::io::Error) -> Error {
    Error::tool(format!("cannot run `{}`: {cause}", command.get_program().display()))
}

/// Runs a command to its end, and holds back what it says.
pub(super) fn run(command: &mut Command) -> Result<Exit> {
    run_aloud(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()))
}

/// Runs a command to its end, with this process's streams unless it was given others.
pub(super) fn run_aloud(command: &mut Command) -> Result<Exit> {
    let child = {
        let mut live = cleanup::live();
        command.spawn().inspect(|child| live.child = Some(child.id()))
    };
    let output = child.and_then(Child::wait_with_output);
    cleanup::live().child = None;
    let Output { status, stdout, stderr } = output.map_err(|it| cannot_run(command, &it))?;
    let program = name_of(command.get_program().as_ref());
    Ok(Exit { program, status, messages: [stdout, stderr].concat() })
}

/// Replaces this process with the command. It returns only if that fails.
pub(super) fn hand_over(command: &mut Command) -> Error {
    let cause = command.exec();
    cannot_run(command, &cause)
}

pub(super) fn this_program() -> Result<PathBuf> {
    std::env::current_exe().map_err(|cause| Error::io("tell where spirv-mend is installed", cause))
}
