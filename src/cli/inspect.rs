//! `spirv-mend inspect`.

mod detail;
mod overview;
mod page;

use std::path::PathBuf;

use clap::Args;

use self::page::Page;
use super::inputs::{Limits, SelectionFlags, entry, or_close, tell};
use super::render::{self, Sources};
use super::status::{DONE, Status, fail};
use crate::diagnostic::{Result, demangle, summarize};
use crate::inputs::{Found, Met, Selection};
use crate::inspect::{Description, Kernel, inspect};
use crate::report::json::Document;

/// List modules and what they hold. It starts no validator; that is `check`
#[derive(Args)]
#[command(after_help = "\
Examples:
  spirv-mend inspect libkernels.so
  spirv-mend inspect libkernels.so --kernel 'gemm*float'
  spirv-mend inspect libkernels.so --module 12 --json")]
pub(super) struct Inspect {
    /// Modules, containers and folders; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print everything, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    limits: Limits,
}

struct Inspected {
    index: usize,
    place: String,
    symbol: Option<String>,
    description: Description,
}

impl Inspected {
    /// What `fix` would do, in a few words.
    fn outlook(&self) -> String {
        let forecast = &self.description.forecast;
        if forecast.has_errors() { "would fail".into() } else { summarize(&forecast.rewrites) }
    }
}

/// A kernel's name for display. SYCL names kernels by the `typeinfo` name of a type.
fn title(kernel: &Kernel) -> &str {
    kernel.demangled.trim_start_matches("typeinfo name for ")
}

enum Shown {
    Json(String),
    Text(Box<Inspected>),
}

impl Inspect {
    pub(super) fn run(self) -> Result<Status> {
        let (mut status, mut report, mut modules) = (DONE, Document::of("inspect"), Vec::new());
        let work = |found: &Found| -> Result<Shown> {
            let description = inspect(found.module()?)?;
            Ok(match self.json {
                true => Shown::Json(entry(found).described(&description).text()),
                false => Shown::Text(Box::new(Inspected {
                    index: found.index,
                    place: found.place.clone(),
                    symbol: found.symbol.map(demangle),
                    description,
                })),
            })
        };
        let selection = Selection { may_be_empty: true, ..self.selection.selection() };
        let outcome = self.limits.scan(&self.paths, selection, work, |met| {
            match met {
                Met::Other(other) => {
                    status = status.max(tell(&other, &self.paths));
                    report.other(&other.place, &other.diagnostic.into());
                }
                Met::Module(found, Err(error)) => {
                    status = status.max(fail(&error, &found.title(), Sources::Hide));
                    error
                        .diagnostics()
                        .iter()
                        .for_each(|it| report.other(&found.place, &it.clone().into()));
                }
                Met::Module(_, Ok(Shown::Json(text))) => {
                    render::print_text(&(report.before_module() + &text))?;
                }
                Met::Module(_, Ok(Shown::Text(module))) => modules.push(*module),
            }
            Ok(())
        });
        or_close(outcome, &mut report)?;
        match self.json {
            true => render::print_text(&report.end(status == DONE, &[]))?,
            false => render::print(|out| match &modules[..] {
                [only] => detail::write(&mut Page::new(out), only),
                all => overview::write(&mut Page::new(out), all, selection.is_narrowed()),
            })?,
        }
        Ok(status)
    }
}
