//! What a run did to a module.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::{Diagnostic, Location, printable};

/// What became of something in a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Action {
    /// A call was removed, or replaced by one of its arguments.
    Erased,
    /// A call became a constant.
    Folded,
    /// A call or an instruction became other instructions.
    Expanded,
    /// A call became a call of an imported function.
    Forwarded,
    /// A defect was mended.
    Repaired,
    /// Something was removed on request.
    Stripped,
    /// A type or a feature that the consumer lacks became code that does without it.
    Emulated,
    /// A kernel got another name.
    Renamed,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// One change to a module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rewrite {
    /// What was done.
    pub action: Action,
    /// The rule or repair that did it, as `spirv-mend rules` names it.
    pub rule: String,
    /// What it was done to: the full name of an intrinsic, or a description of a defect.
    pub subject: String,
    /// Where in the source, if the module has line information.
    pub location: Option<Location>,
    /// The symbol of the enclosing function, if there is one.
    pub function: Option<String>,
    /// A remark to add to the summary line.
    pub(crate) remark: Option<&'static str>,
    /// The fault that it cures. `None` for a change that was only asked for.
    pub(crate) cures: Option<Box<Diagnostic>>,
}

impl Rewrite {
    pub(crate) fn new(action: Action, rule: &str, subject: impl Into<String>) -> Self {
        Self {
            action,
            rule: rule.into(),
            subject: subject.into(),
            location: None,
            function: None,
            remark: None,
            cures: None,
        }
    }

    /// States the fault that this change cures, for `check` to report.
    pub(crate) fn curing(self, fault: Diagnostic) -> Self {
        Self { cures: Some(fault.into()), ..self }
    }

    /// The fault that this change cures, at the place of the change.
    pub(crate) fn into_cured_fault(self) -> Option<Diagnostic> {
        Some(self.cures?.at(self.location).inside(self.function.as_deref(), []))
    }
}

/// What a run did to a module. It displays as one line; with `{:#}`, after its warnings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Each change, in the order of the passes.
    pub rewrites: Vec<Rewrite>,
    /// Caveats on the result.
    pub warnings: Vec<Diagnostic>,
    /// Whether spirv-val ran and accepted the result.
    pub validated: bool,
    /// The passes that changed the LLVM IR, and the changes to how the producer translates it.
    pub(crate) ir_passes: Vec<&'static str>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() {
            self.warnings.iter().try_for_each(|warning| writeln!(f, "{warning:#}"))?;
        }
        match self.rewrites.is_empty() && !self.ir_passes.is_empty() {
            true => write!(f, "prepared the IR ({})", self.ir_passes.join(", "))?,
            false => f.write_str(&summarize(&self.rewrites))?,
        }
        if self.validated { f.write_str("; spirv-val passed") } else { Ok(()) }
    }
}

/// Collects a report. A pass records each fault and continues, so that one run finds them all.
#[derive(Clone, Debug, Default)]
pub(crate) struct Log {
    pub(crate) rewrites: Vec<Rewrite>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Log {
    pub(crate) fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Attaches a remark for the summary line to the rewrites so far.
    pub(crate) fn remark(&mut self, text: &'static str) {
        if let Some(last) = self.rewrites.last_mut() {
            last.remark = Some(text);
        }
    }

    /// Adds a diagnostic, unless it repeats the last one, as in an unrolled loop.
    pub(crate) fn say(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.last() != Some(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }
}

/// Such as `erased llvm.prefetch (2); folded llvm.objectsize`.
pub(crate) fn summarize<'a>(rewrites: impl IntoIterator<Item = &'a Rewrite>) -> String {
    const NAMED: usize = 4;
    let mut counts = BTreeMap::<Action, BTreeMap<&str, usize>>::new();
    let mut remarks = BTreeSet::new();
    for rewrite in rewrites {
        remarks.extend(rewrite.remark);
        *counts.entry(rewrite.action).or_default().entry(&rewrite.rule).or_default() += 1;
    }
    let parts = counts.iter().map(|(action, rules)| {
        let named = rules.iter().take(NAMED).map(|(rule, count)| match count {
            1 => printable(rule),
            _ => format!("{} ({count})", printable(rule)),
        });
        let more = (rules.len() > NAMED).then(|| format!("{} more", rules.len() - NAMED));
        format!("{action} {}", named.chain(more).collect::<Vec<_>>().join(", "))
    });
    if counts.is_empty() {
        "nothing to change".into()
    } else {
        parts.chain(remarks.into_iter().map(Into::into)).collect::<Vec<_>>().join("; ")
    }
}
