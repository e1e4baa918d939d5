//! Prints findings as text.

use std::fmt;

use crate::cli::render::{self, Sources};
use crate::diagnostic::{counted, printable};
use crate::driver::finding::Finding;
use crate::driver::kernels::{Counts, Summary};
use crate::inputs::baseline::Counted;

pub(super) fn show(finding: &Finding, place: &str) {
    if !finding.is_known {
        render::diagnostics([&finding.with_outlook()], place, Sources::Hide);
    }
}

/// Says which findings of the baseline are gone.
pub(super) fn mention(gone: &[Counted]) {
    let lines = gone.iter().map(|Counted { identity, count }| {
        let times = if *count == 1 { String::new() } else { format!(" ({count})") };
        format!("gone: {}{times}\n", printable(&identity.to_string()))
    });
    let advice = (!gone.is_empty())
        .then(|| "`--write-baseline` drops what is gone from the baseline\n".into());
    render::relay(lines.chain(advice).collect::<String>().as_bytes());
}

/// How many kernels run, and a table of the causes, with the worst first.
pub(super) fn kernels(Summary { kernels, causes }: &Summary) -> String {
    let Counts { as_it_is, after_fix, never } = *kernels;
    let total = counted(as_it_is + after_fix + never, "kernel");
    let mut text =
        format!("{total}: {as_it_is} run as they are, {after_fix} after `fix`, {never} cannot\n");
    let mut causes = Vec::from_iter(causes);
    causes.sort_by_key(|(_, it)| std::cmp::Reverse((it.never, it.after_fix)));
    if !causes.is_empty() {
        text += "\n  cannot  after fix  cause\n";
    }
    text.extend(causes.iter().map(|(cause, it)| {
        format!("{:>8} {:>10}  {}\n", it.never, it.after_fix, printable(cause))
    }));
    text
}

/// Displays as the summary line.
#[derive(Default)]
pub(super) struct Tally {
    modules: usize,
    failed: usize,
    curable: usize,
    others: usize,
    known: usize,
}

impl Tally {
    pub(super) fn module(&mut self, findings: &[Finding]) {
        let mut errors = findings.iter().filter(|it| it.fails()).peekable();
        self.modules += 1;
        self.known += findings.iter().filter(|it| it.is_known).count();
        if errors.peek().is_some() {
            self.failed += 1;
            self.curable += usize::from(errors.all(|it| it.is_fixable));
        }
    }

    pub(super) fn other(&mut self, finding: &Finding) {
        self.others += 1;
        self.known += usize::from(finding.is_known);
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { modules, failed, curable, others, known } = *self;
        write!(f, "{}: {} ok, {failed} with errors", counted(modules, "module"), modules - failed)?;
        if failed > 0 {
            write!(f, ", of which `fix` cures {curable}")?;
        }
        if others > 0 {
            write!(f, "; {} could not be checked", counted(others, "other item"))?;
        }
        if known > 0 {
            write!(f, "; {} in the baseline", counted(known, "finding"))?;
        }
        Ok(())
    }
}
