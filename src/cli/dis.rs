//! `spirv-mend dis`.

use std::path::PathBuf;

use clap::Args;

use super::inputs::{Limits, SelectionFlags};
use super::render;
use super::status::{DONE, Status};
use crate::diagnostic::{Code, Diagnostic, Error, Result, printable};
use crate::inputs::Found;
use crate::inspect::disassemble::{Style, disassemble};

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
        let style = Style { names: self.names, function: self.function };
        let work = |module| Ok(disassemble(&module, &style));
        // A module gets a heading unless it is the only one, so the first waits for the second.
        let (mut first, mut count) = (None, 0);
        let print = |found: &Found, text: String| {
            let heading = format!("; Module {}: {}\n", found.index, printable(&found.title()));
            count += usize::from(!text.is_empty());
            match count {
                _ if text.is_empty() => {}
                1 => first = Some([heading, text]),
                _ => render::print_text(
                    &[first.take().unwrap_or_default(), [heading, text]].concat().concat(),
                )?,
            }
            Ok(())
        };
        let status =
            self.limits.each_module(&self.file, self.selection.selection(), work, print)?;
        first.map_or(Ok(()), |[_, text]| render::print_text(&text))?;
        match style.function.filter(|_| count == 0 && status == DONE) {
            Some(pattern) => {
                let message = format!("no function matches `{pattern}`");
                Err(Error::unsupported(Diagnostic::error(Code::NoMatch, message)))
            }
            None => Ok(status),
        }
    }
}
