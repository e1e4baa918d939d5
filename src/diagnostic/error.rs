//! The error type of the library.

use std::fmt;

use super::{Code, Diagnostic};

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is not a whole SPIR-V module.
    Malformed,
    /// The input holds something that cannot be lowered: no rule, a wrong signature, or a rule
    /// that the module cannot serve.
    Unsupported,
    /// The validator refuses the output, and it refuses the input too.
    Invalid,
    /// The validator accepts the input but not the output: a bug in a rule or in spirv-mend.
    Rewrite,
    /// The options make no sense.
    Usage,
    /// An external tool is missing or did not work.
    Tool,
}

/// Why there is no result. It holds every fault that was found, not only the first.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(kind: ErrorKind, diagnostic: Diagnostic) -> Self {
        Self::many(kind, vec![diagnostic])
    }

    pub(crate) fn many(kind: ErrorKind, diagnostics: Vec<Diagnostic>) -> Self {
        Self { kind, diagnostics }
    }

    pub(crate) fn unsupported(diagnostic: Diagnostic) -> Self {
        Self::new(ErrorKind::Unsupported, diagnostic)
    }

    pub(crate) fn malformed(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Malformed, Diagnostic::error(Code::Malformed, message.to_string()))
    }

    /// An error of the kind [`ErrorKind::Usage`], for a binding that refuses an argument.
    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, Diagnostic::error(Code::Usage, message))
    }

    pub(crate) fn tool(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Tool, Diagnostic::error(Code::Tool, message))
    }

    /// Fails with all the things that a pass cannot rewrite, if there are any.
    pub(crate) fn unless_empty(faults: Vec<Diagnostic>) -> Result<()> {
        if faults.is_empty() { Ok(()) } else { Err(Self::many(ErrorKind::Unsupported, faults)) }
    }

    /// Such as "cannot read `k.spv`: No such file or directory", where `doing` is "read `k.spv`".
    pub(crate) fn io(doing: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Tool, Diagnostic::error(Code::Io, format!("cannot {doing}: {cause}")))
    }

    /// Adds a note to each diagnostic.
    pub(crate) fn note(self, note: &str) -> Self {
        Self { diagnostics: self.diagnostics.into_iter().map(|it| it.note(note)).collect(), ..self }
    }

    /// Whether the options or another program are at fault, and not the input.
    pub(crate) fn is_setup_error(&self) -> bool {
        matches!(self.kind, ErrorKind::Usage | ErrorKind::Tool)
    }

    /// Whether spirv-val crashed or timed out.
    pub(crate) fn is_validator_failure(&self) -> bool {
        self.diagnostics.iter().any(|it| it.kind == Code::Validator)
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Each fault, with its location.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

/// A line for each fault; with `{:#}`, their notes too.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics.iter().enumerate().try_for_each(|(index, diagnostic)| {
            f.write_str(if index == 0 { "" } else { "\n" })?;
            diagnostic.fmt(f)
        })
    }
}

impl std::error::Error for Error {}
