//! `spirv-mend dis`.

use std::path::PathBuf;

use clap::Args;

use super::inputs::{Limits, SelectionFlags, tell};
use super::render::{self, Sources};
use super::status::{DONE, Status, fail};
use crate::diagnostic::{Result, printable};
use crate::inputs::{Found, Met};

/// Disassemble, markers included
#[derive(Args)]
#[command(after_help = "\
Examples:
  spirv-mend dis marked.spv
  spirv-mend dis libkernels.so --module 12")]
pub(super) struct Dis {
    /// A module or a container; - is standard input
    file: PathBuf,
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
        let work = |found: &Found| found.module().map(|module| module.to_string());
        self.limits.scan(paths, self.selection.selection(), work, |met| {
            match met {
                Met::Other(other) => status = status.max(tell(&other, paths)),
                Met::Module(found, Err(error)) => {
                    status = status.max(fail(&error, &found.title(), Sources::Hide))
                }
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
        Ok(status)
    }
}
