//! `spirv-mend extract`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::inputs::{Limits, SelectionFlags, tell};
use super::render::{self, Sources};
use super::status::{DONE, Status, fail};
use crate::diagnostic::{Result, printable};
use crate::files;
use crate::inputs::{Found, Met};
use crate::module::Module;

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
    selection: SelectionFlags,
    #[command(flatten)]
    limits: Limits,
}

impl Extract {
    pub(super) fn run(self) -> Result<Status> {
        let (paths, mut status) = (std::slice::from_ref(&self.file), DONE);
        let work =
            |found: &Found| found.module().and_then(|module| module.check_whole().map(|()| module));
        self.limits.scan(paths, self.selection.selection(), work, |met| {
            match met {
                Met::Other(other) => status = status.max(tell(&other, paths)),
                Met::Module(found, Err(error)) => {
                    status = status.max(fail(&error, &found.place, Sources::Hide))
                }
                Met::Module(found, Ok(module)) => self.write(found, &module)?,
            }
            Ok(())
        })?;
        Ok(status)
    }

    fn write(&self, found: &Found, module: &Module) -> Result<()> {
        files::make_folder(&self.output)?;
        let path = self.output.join(format!("{}.{:05}.spv", safe_name(found.file), found.index));
        files::write(&path, |out| module.write_little_endian(out))?;
        render::print_text(&format!("{}\n", printable(&files::name(&path))))
    }
}

/// Only the input's own name goes into an output's; nothing from inside it does.
fn safe_name(input: &Path) -> String {
    let name = input.file_name().filter(|_| !files::is_standard(input)).unwrap_or("stdin".as_ref());
    let safe = |c: char| if c.is_ascii_alphanumeric() || matches!(c, '.' | '-') { c } else { '_' };
    name.to_string_lossy().trim_start_matches(['.', '-']).chars().map(safe).take(200).collect()
}
