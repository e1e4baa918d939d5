//! A diagnostic of `check`, with what `fix` can do about it.

use crate::diagnostic::{Code, Diagnostic};

/// One fault of a module, or a remark on it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What it is, and where.
    pub diagnostic: Diagnostic,
    /// Whether `fix` cures it.
    pub is_fixable: bool,
    /// Whether a baseline has it.
    pub(crate) is_known: bool,
}

impl Finding {
    pub(super) fn new(diagnostic: Diagnostic, is_fixable: bool) -> Self {
        Self { diagnostic, is_fixable, is_known: false }
    }

    /// The diagnostic, and what `fix` can do about it.
    pub(crate) fn with_outlook(&self) -> Diagnostic {
        let Self { diagnostic, is_fixable, .. } = self;
        let flags = match (diagnostic.kind, &diagnostic.subject) {
            (Code::Forbidden, Some(name)) => format!(" --forbid {name}"),
            (Code::Version, _) => " --lower-version".into(),
            (Code::Device, _) => " --device".into(),
            _ => String::new(),
        };
        let is_of_module =
            !matches!(diagnostic.kind, Code::Io | Code::Validator | Code::NoSpirv | Code::Unopened);
        match (is_fixable, diagnostic.is_error() && is_of_module) {
            (true, _) => diagnostic.clone().help(format!("`spirv-mend fix{flags}` cures this")),
            (false, true) => {
                diagnostic.clone().note("`spirv-mend fix` does not cure this by itself")
            }
            (false, false) => diagnostic.clone(),
        }
    }

    /// Whether it fails the check.
    pub(crate) fn fails(&self) -> bool {
        self.diagnostic.is_error() && !self.is_known
    }
}

impl From<Diagnostic> for Finding {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(diagnostic, false)
    }
}
