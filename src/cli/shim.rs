//! `spirv-mend shim`, and the command that its stand-ins run.

use std::ffi::OsString;
use std::fs::Permissions;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::{Args, Parser};

use super::emit::EmitFlags;
use super::files::{self, Draft};
use super::{DONE, Status, render};
use crate::diagnostic::printable;
use crate::toolchain::translator::Translation;
use crate::toolchain::{Producer, hand_over, shim};
use crate::{Error, Gate};

pub(super) const FLAGS_VARIABLE: &str = "SPIRV_MEND_FLAGS";

/// Put llvm-spirv stand-ins into a folder, for PATH or clang's -B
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
                "spirv-mend: wrote the stand-ins; put {folder} first on PATH, or give it to -B\n"
            )
            .as_bytes(),
        );
        Ok(DONE)
    }
}

pub(super) fn install(folder: &Path) -> Result<()> {
    let this = std::env::current_exe().context("cannot tell where spirv-mend is installed")?;
    let names = shim::names();
    let is_foreign = |path: &PathBuf| path.symlink_metadata().is_ok() && !shim::is_shim(path);
    if let Some(path) = names.iter().map(|name| folder.join(name)).find(is_foreign) {
        return Err(Error::usage(format!(
            "`{}` exists and is no stand-in; choose another folder",
            path.display()
        ))
        .into());
    }
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot make `{}`", folder.display()))?;
    names.iter().try_for_each(|name| {
        let (path, executable) = (folder.join(name), Permissions::from_mode(0o755));
        Draft::new(&path, Some(executable), |out| out.write_all(&shim::script(name, &this)))?
            .publish()
    })
}

/// What a stand-in runs. Scripts that earlier releases wrote call it too.
#[derive(Args)]
pub(super) struct StandIn {
    name: String,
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
        let real = shim::find_translator(&self.name, Some(Path::new(&self.known)))?;
        let Some(request) = Translation::parse(&self.args).filter(|request| !request.as_text)
        else {
            return Err(hand_over(
                Command::new(real).args(&self.args).env("PATH", shim::path_without_shims()),
            )
            .into());
        };
        let words =
            shlex::bytes::split(std::env::var_os(FLAGS_VARIABLE).unwrap_or_default().as_bytes());
        let words =
            words.ok_or_else(|| Error::usage(format!("${FLAGS_VARIABLE} has an open quote")))?;
        let flags = EnvironmentFlags::parse_from(words.into_iter().map(OsString::from_vec)).flags;
        let producer = Producer::translator(real, request.options);
        flags.translate([&request.input, &request.output], Gate::New, |emitter, source| {
            emitter.emit(source, &producer)
        })
    }
}
