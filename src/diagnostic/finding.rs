//! One error or warning, with its place.

use std::fmt;

use super::{Code, demangle, printable};

/// The flag that has clang record source lines.
pub(crate) const CLANG_LINE_FLAG: &str = "-gline-tables-only";

/// A place in a source file, as debug information gives it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The file's name. It comes from the module, so it is untrusted text.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1; 0 if unknown.
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", printable(&self.file), self.line)?;
        if self.column == 0 { Ok(()) } else { write!(f, ":{}", self.column) }
    }
}

/// Whether a [`Diagnostic`] stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The result is usable, with a caveat.
    Warning,
    /// There is no result.
    Error,
}

/// One thing that the user should know.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the work.
    pub severity: Severity,
    /// A stable name for this kind of finding, such as `no-rule` or `signature`.
    pub code: &'static str,
    /// One sentence that names the cause.
    pub message: String,
    /// The intrinsic, import or repair that it is about.
    pub subject: Option<String>,
    /// Where in the source, if the module has line information.
    pub location: Option<Location>,
    /// The function that holds the cause, demangled.
    pub function: Option<String>,
    /// The kernels that reach that function, demangled.
    pub kernels: Vec<String>,
    /// The instruction that it is about, as `spirv-mend dis` prints it.
    pub instruction: Option<String>,
    /// Further facts.
    pub notes: Vec<String>,
    /// What the user can do.
    pub help: Option<String>,
    /// `code` as an enum.
    pub(crate) kind: Code,
    /// spirv-val's original message, which distinguishes one validation error from another.
    pub(crate) complaint: Option<String>,
    /// The flag that has the producer record source lines, if it is known.
    pub(crate) line_flag: Option<&'static str>,
}

impl Diagnostic {
    pub(crate) fn error(kind: Code, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code: kind.name(),
            kind,
            message: message.into(),
            subject: None,
            location: None,
            function: None,
            kernels: Vec::new(),
            instruction: None,
            complaint: None,
            line_flag: Some(CLANG_LINE_FLAG),
            notes: Vec::new(),
            help: None,
        }
    }

    pub(crate) fn warning(kind: Code, message: impl Into<String>) -> Self {
        Self::error(kind, message).with_severity(Severity::Warning)
    }

    /// A broken rule of SPIR-V, which the pass of this name mends.
    pub(crate) fn defect(pass: &str, message: &str) -> Self {
        Self::error(Code::Defect, message).about(pass)
    }

    pub(crate) fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(crate) fn about(self, subject: &str) -> Self {
        Self { subject: Some(subject.into()), ..self }
    }

    pub(crate) fn at(self, location: Option<Location>) -> Self {
        Self { location, ..self }
    }

    pub(crate) fn showing(self, instruction: String) -> Self {
        Self { instruction: Some(instruction), ..self }
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Records the enclosing function and the kernels that reach it, by their symbols.
    pub(crate) fn inside(
        self,
        function: Option<&str>,
        kernels: impl IntoIterator<Item = String>,
    ) -> Self {
        let mut kernels: Vec<String> = kernels.into_iter().map(|name| demangle(&name)).collect();
        kernels.sort();
        kernels.dedup();
        Self { function: function.map(demangle), kernels, ..self }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
