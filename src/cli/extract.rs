//! `spirv-mend extract`.

use std::path::{Path, PathBuf};

use super::inputs::render_other;
use crate::diagnostic::Result;
use clap::Args;

use super::inputs::{Limits, Selection};
use super::render::{self, Sources};
use super::status::{BAD_INPUT, DONE, Status, fail};
use crate::diagnostic::printable;
use crate::files;
use crate::inputs::{Input, Inventory};

/// Write each embedded module as a .spv file: its exact words, little-endian
#[derive(Args)]
#[command(after_help = "\
Example:
  spirv-mend extract libkernels.so -o modules --kernel saxpy")]
pub(super) struct Extract {
    /// A container or a module; - is standard input
    file: PathBuf,
    /// The folder, which is made if it is missing
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    limits: Limits,
}

impl Extract {
    pub(super) fn run(self) -> Result<Status> {
        let inputs = [Input::open(&self.file, self.limits.max_decompressed)?];
        let inventory = self.selection.narrow(Inventory::of(&inputs).expecting_modules())?;
        render_other(&inventory);
        let mut status = if inventory.has_errors() { BAD_INPUT } else { DONE };
        let mut listing = String::new();
        for found in &inventory.modules {
            let module = match found.whole_module() {
                Ok(module) => module,
                Err(error) => {
                    status = fail(&error, &found.place, Sources::Hide);
                    continue;
                }
            };
            files::make_folder(&self.output)?;
            let path =
                self.output.join(format!("{}.{:05}.spv", safe_name(&self.file), found.index));
            files::write(&path, |out| module.write_little_endian(out))?;
            listing += &format!("{}\n", printable(&files::name(&path)));
        }
        render::print(|out| out.write_all(listing.as_bytes()))?;
        Ok(status)
    }
}

/// Only the input's own name goes into an output's; nothing from inside it does.
fn safe_name(input: &Path) -> String {
    let name = input.file_name().filter(|_| !files::is_standard(input)).unwrap_or("stdin".as_ref());
    let safe = |c: char| if c.is_ascii_alphanumeric() || matches!(c, '.' | '-') { c } else { '_' };
    name.to_string_lossy().trim_start_matches(['.', '-']).chars().map(safe).take(200).collect()
}
