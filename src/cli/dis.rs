//! `spirv-mend dis`.

use std::path::PathBuf;

use clap::Args;

use super::inputs::{Limits, SelectionFlags, tell};
use super::render::{self, Sources};
use super::status::{DONE, Status, fail};
use crate::diagnostic::{Code, Diagnostic, Result, printable};
use crate::disassemble::{Style, disassemble};
use crate::inputs::{Found, Met, Other};

/// Disassemble, markers included, into text that spirv-as reads
#[derive(Args)]
#[command(after_help = "\
Examples:
  spirv-mend dis marked.spv
  spirv-mend dis libkernels.so --module 12 --names
  spirv-mend dis kernel.spv --function 'reduce*float'")]
pub(super) struct Dis {
    /// A module or a container; - is standard input
    file: PathBuf,
    /// Show ids by name where they have one, as spirv-dis does
    #[arg(long)]
    names: bool,
    /// Only the functions that have this in their name, mangled or not; * matches any text
    #[arg(long, value_name = "PATTERN")]
    function: Option<String>,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    limits: Limits,
}

impl Dis {
    pub(super) fn run(self) -> Result<Status> {
        let (paths, mut status) = (std::slice::from_ref(&self.file), DONE);
        // A module gets a heading unless it is the only one, so the first waits for the second.
        let (mut first, mut count) = (None, 0);
        let style = Style { names: self.names, function: self.function };
        let work = |found: &Found| found.module().map(|module| disassemble(&module, &style));
        self.limits.scan(paths, self.selection.selection(), work, |met| {
            match met {
                Met::Other(other) => status = status.max(tell(&other, paths)),
                Met::Module(found, Err(error)) => {
                    status = status.max(fail(&error, &found.title(), Sources::Hide))
                }
                Met::Module(_, Ok(text)) if text.is_empty() => {}
                Met::Module(found, Ok(text)) => {
                    let listing = [
                        format!("; Module {}: {}\n", found.index, printable(&found.title())),
                        text,
                    ];
                    count += 1;
                    if count == 1 {
                        first = Some(listing);
                    } else {
                        first
                            .take()
                            .into_iter()
                            .chain([listing])
                            .flatten()
                            .try_for_each(|it| render::print_text(&it))?;
                    }
                }
            }
            Ok(())
        })?;
        first.map_or(Ok(()), |[_, text]| render::print_text(&text))?;
        if let Some(pattern) = style.function.filter(|_| count == 0 && status == DONE) {
            let error =
                Diagnostic::error(Code::NoMatch, format!("no function matches `{pattern}`"));
            status = tell(&Other::general(error), paths);
        }
        Ok(status)
    }
}
