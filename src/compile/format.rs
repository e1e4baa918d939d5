//! The forms in which a producer can be asked to write its module.

use std::path::Path;
use std::process::Command;

use super::process::{Failure, run};
use super::shim;
use crate::module::Module;
use crate::os::files;
use crate::os::files::Scratch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Binary,
    /// The text that spirv-as reads.
    Assembly,
    /// The translator's own text, which `--spirv-text` asks for.
    TranslatorText,
}

impl Format {
    /// The contents of the output file. `producer` is the program that was asked for them.
    pub(super) fn render(
        self,
        module: &Module,
        producer: &Path,
        scratch: &Scratch,
    ) -> Result<Vec<u8>, Failure> {
        match self {
            Self::Binary => Ok(module.to_bytes()),
            Self::Assembly => Ok(module.to_string().into()),
            Self::TranslatorText => {
                let binary = scratch.store("mended.spv", &module.to_bytes())?;
                let text = binary.with_extension("spt");
                let mut command = Command::new(producer);
                command.env("PATH", shim::path_without_shims());
                run(command.arg("--to-text").arg(binary).arg("-o").arg(&text))?.or_fail()?;
                Ok(files::read(&text)?.to_vec())
            }
        }
    }
}
