//! Formats a diagnostic as text that is safe to print on a terminal.

use std::fmt;

use super::{Code, Diagnostic, counted, printable, shortened};

/// One line; with `{:#}`, the severity, the notes and the help too.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        if !f.alternate() {
            return f.write_str(&printable(&self.message));
        }
        let severity = if self.is_error() { "error" } else { "warning" };
        write!(f, "{severity}: {}", printable(&self.message))?;
        self.printable_notes().try_for_each(|note| write!(f, "\n  note: {note}"))?;
        self.printable_help().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

impl Diagnostic {
    /// Where the cause lies, and the further facts.
    pub(crate) fn printable_notes(&self) -> impl Iterator<Item = String> {
        let instruction = self.instruction.iter().map(|it| format!("at `{}`", shortened(it, 200)));
        let place = self.function_context().into_iter().chain(instruction).map(|it| printable(&it));
        place
            .chain(self.notes.iter().map(|it| Vec::from_iter(it.lines().map(printable)).join("\n")))
    }

    pub(crate) fn printable_help(&self) -> impl Iterator<Item = String> {
        let lacks_lines = self.function.is_some() && self.location.is_none() && self.is_error();
        let flag = self.line_flag.filter(|_| lacks_lines && self.kind != Code::Defect);
        let hint = flag.map(|flag| format!("compile with `{flag}` to see the file and line"));
        self.help.as_deref().map(printable).into_iter().chain(hint)
    }

    /// The function, and the kernels that reach it.
    pub(crate) fn function_context(&self) -> Option<String> {
        const NAMED: usize = 8;
        let kernels = &self.kernels;
        let function = self.function.as_ref().map(|name| format!("in function `{name}`"));
        let named = kernels.iter().take(NAMED).map(|name| format!("`{name}`"));
        let more = (kernels.len() > NAMED)
            .then(|| format!("and {}", counted(kernels.len() - NAMED, "other")));
        let list = named.chain(more).collect::<Vec<_>>().join(", ");
        match (function, kernels.len()) {
            (function, 0) => function,
            (None, _) => Some(format!("reached from {list}")),
            (Some(function), 1) => Some(format!("{function}, reached from kernel {list}")),
            (Some(function), _) => Some(format!("{function}, reached from kernels {list}")),
        }
    }
}
