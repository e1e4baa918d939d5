//! The options and the output that go with reading many modules.

use clap::Args;

use super::render::{self, Sources};
use crate::container::DEFAULT_MAX_DECOMPRESSED_MIB;
use crate::diagnostic::Result;
use crate::inputs::{Found, Inventory};

#[derive(Args)]
pub(super) struct Limits {
    /// The most that one file may decompress to
    #[arg(long, value_name = "MIB", default_value_t = DEFAULT_MAX_DECOMPRESSED_MIB)]
    pub(super) max_decompressed: u64,
}

#[derive(Args)]
pub(super) struct Selection {
    /// Only modules with a kernel whose name, mangled or not, contains this; * matches any text
    #[arg(long, value_name = "PATTERN")]
    kernel: Option<String>,
    /// Only the module with this number, from 1, as `inspect` shows it
    #[arg(long, value_name = "N", value_delimiter = ',')]
    module: Vec<usize>,
}

impl Selection {
    pub(super) fn narrow<'a>(&self, inventory: Inventory<'a>) -> Result<Inventory<'a>> {
        inventory.narrow(&self.module, self.kernel.as_deref())
    }
}

/// Says what was met instead of a module.
pub(super) fn render_other(inventory: &Inventory) {
    for (place, diagnostic) in &inventory.other {
        render::diagnostics([diagnostic], place, Sources::Hide);
    }
}

/// Maps the modules, with a progress bar if standard error is a terminal.
pub(super) fn for_each_module<R: Send>(
    inventory: &Inventory,
    work: impl Fn(&Found) -> R + Sync,
) -> Vec<R> {
    let progress = indicatif::ProgressBar::new(inventory.modules.len() as u64);
    let results = inventory.map(|| progress.inc(1), work);
    progress.finish_and_clear();
    results
}
