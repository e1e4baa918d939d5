//! `spirv-mend shim`, and the command that its stand-ins run.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser};

use super::emit::EmitFlags;
use super::environment::words_of;
use super::render;
use super::status::{DONE, Status};
use crate::compile::Tool;
use crate::compile::shim::{FLAGS_VARIABLE, install};
use crate::diagnostic::{Result, printable};
use crate::options::Gate;
use crate::os::files;

/// Put llvm-spirv stand-ins into a folder, for PATH, COMPILER_PATH or clang's -B
#[derive(Args)]
#[command(after_help = "\
The stand-ins take the options of `cc` from $SPIRV_MEND_FLAGS.

Example:
  spirv-mend shim ~/shim && PATH=~/shim:$PATH make")]
pub(super) struct Shim {
    /// The folder, which is made if it is missing
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Shim {
    pub(super) fn run(self) -> Result<Status> {
        install(&self.folder)?;
        let folder = printable(&files::name(&self.folder));
        render::relay(
            format!(
                "spirv-mend: wrote the stand-ins; put {folder} first on PATH and in COMPILER_PATH\n"
            )
            .as_bytes(),
        );
        Ok(DONE)
    }
}

/// What a stand-in runs. Scripts that earlier releases wrote call it too.
#[derive(Args)]
pub(super) struct StandIn {
    name: OsString,
    /// Where the real translator was when the stand-in was written; may be empty.
    known: OsString,
    #[arg(last = true)]
    args: Vec<OsString>,
}

#[derive(Parser)]
#[command(name = "$SPIRV_MEND_FLAGS", no_binary_name = true)]
struct EnvironmentFlags {
    #[command(flatten)]
    flags: EmitFlags,
}

impl StandIn {
    pub(super) fn run(self) -> Result<Status> {
        let (tool, [input, output]) =
            Tool::behind_stand_in(&self.name, self.known.as_ref(), &self.args)?;
        let flags = EnvironmentFlags::parse_from(words_of(FLAGS_VARIABLE)?).flags;
        flags.translate(tool, &input, &output, Gate::New)
    }
}
