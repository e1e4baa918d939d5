//! Options and output shared by the commands that read many modules.

use std::path::PathBuf;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::render::{self, Sources};
use super::status::{BAD_INPUT, BAD_SETUP, DONE, Status, fail};
use crate::container::DEFAULT_MAX_DECOMPRESSED_MIB;
use crate::diagnostic::{Code, Result};
use crate::inputs::{Found, Met, Other, Scan, Selection};
use crate::module::Module;
use crate::report::json::{Document, Entry};

#[derive(Args)]
pub(super) struct Limits {
    /// The most that one file, or one member of a package, may decompress to
    #[arg(long, value_name = "MIB", default_value_t = DEFAULT_MAX_DECOMPRESSED_MIB)]
    pub(super) max_decompressed: u64,
}

impl Limits {
    /// Works on each module under `paths`, and counts them on standard error if that is a terminal.
    pub(super) fn scan<R: Send>(
        &self,
        paths: &[PathBuf],
        selection: Selection,
        work: impl Fn(&Found) -> R + Sync,
        mut sink: impl FnMut(Met<R>) -> Result<()>,
    ) -> Result<()> {
        let style =
            ProgressStyle::with_template("{human_pos} modules").expect("the template is sound");
        let progress = ProgressBar::no_length().with_style(style);
        let work = |found: &Found| {
            let result = work(found);
            progress.inc(1);
            result
        };
        let mut sink = |met: Met<R>| progress.suspend(|| sink(met));
        let outcome =
            Scan::new(selection, &work, &mut sink).over_paths(paths, self.max_decompressed);
        progress.finish_and_clear();
        outcome
    }

    /// Scans one file. Prints errors and warnings, and passes each module's result to `sink`.
    pub(super) fn each_module<R: Send>(
        &self,
        file: &PathBuf,
        selection: Selection,
        work: impl Fn(Module) -> Result<R> + Sync,
        mut sink: impl FnMut(&Found, R) -> Result<()>,
    ) -> Result<Status> {
        let (paths, mut status) = (std::slice::from_ref(file), DONE);
        self.scan(
            paths,
            selection,
            |found| work(found.module()?),
            |met| {
                status = status.max(match met {
                    Met::Other(other) => tell(&other, paths),
                    Met::Module(found, Err(error)) => fail(&error, &found.title(), Sources::Hide),
                    Met::Module(found, Ok(result)) => sink(found, result).map(|()| DONE)?,
                });
                Ok(())
            },
        )?;
        Ok(status)
    }
}

#[derive(Args)]
pub(super) struct SelectionFlags {
    /// Only modules whose symbol or one of whose kernels has this in its name; * matches any text
    #[arg(long, value_name = "PATTERN")]
    kernel: Option<String>,
    /// Only the module with this number, from 1, as `inspect` shows it
    #[arg(long, value_name = "N", value_delimiter = ',')]
    module: Vec<usize>,
}

impl SelectionFlags {
    pub(super) fn selection(&self) -> Selection<'_> {
        Selection { numbers: &self.module, kernel: self.kernel.as_deref(), may_be_empty: false }
    }
}

/// The start of a module's part in a report.
pub(super) fn entry<'a>(found: &'a Found) -> Entry<'a> {
    Entry::new(found.index, &found.place, found.symbol)
}

/// Prints a diagnostic about something that is not a module, and returns its exit status.
pub(super) fn tell(other: &Other, paths: &[PathBuf]) -> Status {
    render::diagnostics([&other.diagnostic], &other.place, Sources::Hide);
    status_for(other, paths)
}

/// An unreadable path on the command line is a usage error, unlike an unreadable file in a folder.
pub(super) fn status_for(Other { file, diagnostic, .. }: &Other, paths: &[PathBuf]) -> Status {
    match diagnostic.kind {
        Code::Io if paths.contains(file) => BAD_SETUP,
        _ if diagnostic.is_error() => BAD_INPUT,
        _ => DONE,
    }
}

/// Returns a scan's outcome. After an error, it first completes a partly written report.
pub(super) fn or_close(outcome: Result<()>, report: &mut Document) -> Result<()> {
    if let Some(error) = outcome.as_ref().err().filter(|_| report.has_begun()) {
        error.diagnostics().iter().for_each(|it| report.other("", &it.clone().into()));
        render::print_text(&report.end(false, &[]))?;
    }
    outcome
}
