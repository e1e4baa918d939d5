//! `spirv-mend dis`.

use std::path::PathBuf;

use super::inputs::render_other;
use crate::diagnostic::Result;
use clap::Args;

use super::inputs::{Limits, Selection};
use super::render::{self, Sources};
use super::status::{BAD_INPUT, DONE, Status, fail};
use crate::diagnostic::printable;
use crate::inputs::{Input, Inventory};
use crate::module::Module;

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
    selection: Selection,
    #[command(flatten)]
    limits: Limits,
}

impl Dis {
    pub(super) fn run(self) -> Result<Status> {
        let inputs = [Input::open(&self.file, self.limits.max_decompressed)?];
        let inventory = self.selection.narrow(Inventory::of(&inputs).expecting_modules())?;
        render_other(&inventory);
        let mut status = if inventory.has_errors() { BAD_INPUT } else { DONE };
        render::print(|out| {
            for found in &inventory.modules {
                if inventory.modules.len() > 1 {
                    writeln!(out, "; Module {}: {}", found.index, printable(&found.place))?;
                }
                match Module::from_bytes(found.bytes) {
                    Ok(module) => write!(out, "{module}")?,
                    Err(error) => status = fail(&error.into(), &found.place, Sources::Hide),
                }
            }
            Ok(())
        })?;
        Ok(status)
    }
}
