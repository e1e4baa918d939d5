//! `spirv-mend extract`.

use std::path::PathBuf;

use clap::Args;

use super::inputs::{Limits, SelectionFlags};
use super::render;
use super::status::Status;
use crate::diagnostic::{Result, demangle, printable};
use crate::inputs::Found;
use crate::module::Module;
use crate::os::files;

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
        let whole = |module: Module| module.check_complete().map(|()| module);
        let write = |found: &Found, module| self.write(found, &module);
        self.limits.each_module(&self.file, self.selection.selection(), whole, write)
    }

    fn write(&self, found: &Found, module: &Module) -> Result<()> {
        files::make_folder(&self.output)?;
        let path = self.output.join(file_name(found));
        files::write(&path, |out| module.write_little_endian(out))?;
        render::print_text(&format!("{}\n", printable(&files::name(&path))))
    }
}

/// Such as `lib.so.00012.blur_spv.spv`. The number keeps names apart, whatever the file calls things.
fn file_name(found: &Found) -> String {
    const LONGEST: usize = 200;
    let input = found.file.file_name().filter(|_| !files::is_standard(found.file));
    let input = safe(&input.unwrap_or("stdin".as_ref()).to_string_lossy(), LONGEST);
    let symbol = found.symbol.map(|it| safe(&demangle(it), LONGEST + 40 - input.len()));
    let symbol = symbol.filter(|it| !it.is_empty()).map(|it| it + ".").unwrap_or_default();
    format!("{input}.{:05}.{symbol}spv", found.index)
}

/// Shortens `name` to `length` characters that are safe in a file name and in a shell.
fn safe(name: &str, length: usize) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || matches!(c, '.' | '-') { c } else { '_' };
    name.trim_start_matches(['.', '-']).chars().map(safe).take(length).collect()
}
