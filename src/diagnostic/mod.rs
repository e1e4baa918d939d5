//! Errors, warnings and reports, as data. Only the command line prints them.

mod code;
mod error;
mod finding;
mod report;
mod text;
mod wording;

pub(crate) use code::Code;
pub(crate) use error::Result;
pub use error::{Error, ErrorKind};
pub(crate) use finding::CLANG_LINE_FLAG;
pub use finding::{Diagnostic, Location, Severity};
pub(crate) use report::Log;
pub(crate) use report::summarize;
pub use report::{Action, Report, Rewrite};
pub(crate) use text::{counted, demangle, listed, printable, shortened};
