//! Errors and warnings, as data. Only the command line prints them.

use std::fmt;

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
    /// Further facts.
    pub notes: Vec<String>,
    /// What the user can do.
    pub help: Option<String>,
}

impl Diagnostic {
    pub(crate) fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            subject: None,
            location: None,
            function: None,
            kernels: Vec::new(),
            notes: Vec::new(),
            help: None,
        }
    }

    pub(crate) fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    pub(crate) fn about(self, subject: &str) -> Self {
        Self { subject: Some(subject.into()), ..self }
    }

    pub(crate) fn at(self, location: Option<Location>) -> Self {
        Self { location, ..self }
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

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        f.write_str(&printable(&self.message))
    }
}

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

    pub(crate) fn malformed(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Malformed, Diagnostic::error("malformed", message.to_string()))
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, Diagnostic::error("usage", message))
    }

    pub(crate) fn tool(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Tool, Diagnostic::error("tool", message))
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

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Error {}

impl From<crate::module::ReadError> for Error {
    fn from(error: crate::module::ReadError) -> Self {
        Self::malformed(error)
    }
}

impl From<crate::module::TooLong> for Error {
    fn from(error: crate::module::TooLong) -> Self {
        Self::new(ErrorKind::Unsupported, Diagnostic::error("limit", error.to_string()))
    }
}

/// Escapes the characters that would steer a terminal or reorder a line.
pub(crate) fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || reorders(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe
}

/// The name that the user wrote for a function.
pub(crate) fn demangle(symbol: &str) -> String {
    // Since LLVM 21, clang moves each OpenCL kernel's body into a function with this prefix.
    let symbol = symbol.strip_prefix("__clang_ocl_kern_imp_").unwrap_or(symbol);
    let demangled = || cpp_demangle::Symbol::new(symbol).ok()?.demangle().ok();
    symbol.starts_with("_Z").then(demangled).flatten().unwrap_or_else(|| symbol.into())
}

/// A count with its noun, such as `1 module` or `2 modules`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
