//! Writes the shims, which are scripts named `llvm-spirv`, and finds the real translator for one.

use std::ffi::{OsStr, OsString};
use std::fs::Permissions;
use std::io::Read;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::process::{name_of, this_program};
use crate::diagnostic::{Error, Result};
use crate::os::files;
use crate::os::files::Draft;

/// Holds the options for the shims.
pub(crate) const FLAGS_VARIABLE: &str = "SPIRV_MEND_FLAGS";

const PLAIN: &str = "llvm-spirv";

/// The start of every shim. It tells them from translators, whichever copy wrote them.
const HEADER: &[u8] = b"#!/bin/sh\n# A stand-in for llvm-spirv, written by `spirv-mend shim`.\n";

pub(crate) fn install(folder: &Path) -> Result<()> {
    install_for(folder, None)
}

/// With `translator`, every shim is for that one.
pub(super) fn install_for(folder: &Path, translator: Option<&Path>) -> Result<()> {
    let this = this_program()?;
    let names = names();
    let is_foreign = |path: &PathBuf| path.symlink_metadata().is_ok() && !is_shim(path);
    if let Some(path) = names.iter().map(|name| folder.join(name)).find(is_foreign) {
        let path = path.display();
        return Err(Error::usage(format!(
            "`{path}` exists and is no stand-in; choose another folder"
        )));
    }
    files::make_folder(folder)?;
    names.iter().try_for_each(|name| {
        // The shim remembers where its translator is now, for builds with another `PATH`.
        let name_asked = translator.map_or(OsStr::new(name), Path::as_os_str);
        let known =
            find_translator(name_asked, None).ok().and_then(|it| std::path::absolute(it).ok());
        let known = known.unwrap_or_default();
        let command =
            [this.as_os_str(), "stand-in".as_ref(), name_asked, known.as_os_str(), "--".as_ref()];
        write_script(&folder.join(name), HEADER, command)
    })
}

/// Writes a script that runs `command` with its own arguments added.
pub(super) fn write_script<'a>(
    path: &Path,
    header: &[u8],
    command: impl IntoIterator<Item = &'a OsStr>,
) -> Result<()> {
    let script = [header, b"exec ", quoted(command).as_bytes(), b" \"$@\"\n"].concat();
    Draft::new(path, Some(Permissions::from_mode(0o755)), |out| out.write_all(&script))?.publish()
}

/// The arguments, quoted as one line for a shell.
pub(super) fn quoted<'a>(words: impl IntoIterator<Item = &'a OsStr>) -> OsString {
    // Quoting fails only for a NUL, which no argument holds.
    OsString::from_vec(
        shlex::bytes::try_join(words.into_iter().map(OsStr::as_bytes)).unwrap_or_default(),
    )
}

/// clang prefers a translator with its own version in the name, wherever that lies. So there is a
/// shim for each supported version, and for any other that is installed.
fn names() -> Vec<String> {
    let mut versions: Vec<u32> = (15..=23).chain(installed().into_iter().map(|it| it.0)).collect();
    versions.sort_unstable();
    versions.dedup();
    [PLAIN.into()].into_iter().chain(versions.iter().map(|it| format!("{PLAIN}-{it}"))).collect()
}

pub(super) fn is_shim(path: &Path) -> bool {
    let mut start = [0; HEADER.len()];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == HEADER
}

fn folders() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect()
}

/// The `PATH` for a real translator, which may be a script that looks for another.
pub(super) fn path_without_shims() -> OsString {
    let folders = folders().into_iter().filter(|folder| !is_shim(&folder.join(PLAIN)));
    std::env::join_paths(folders).unwrap_or_default()
}

fn on_path(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    which::which_all(name).ok()?.find(|path| !is_shim(path))
}

/// The real translators on `PATH` that have a version in their name, oldest first.
fn installed() -> Vec<(u32, PathBuf)> {
    let entries =
        folders().into_iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut found: Vec<_> =
        names.filter_map(|name| Some((version_in(&name)?, on_path(&name)?))).collect();
    found.sort();
    found
}

fn version_in(name: &str) -> Option<u32> {
    name.strip_prefix(PLAIN)?.strip_prefix('-')?.parse().ok()
}

/// The folder of the clang that started this process, if one did.
fn callers_folder() -> Option<PathBuf> {
    let caller =
        std::fs::read_link(format!("/proc/{}/exe", std::os::unix::process::parent_id())).ok()?;
    name_of(&caller).contains("clang").then(|| files::folder_of(&caller).into())
}

/// The real translator for a request by this name or path. It is the one that clang would have
/// found, else the `known` one, else the plain one, else a newer one, since LLVM reads older bitcode.
pub(super) fn find_translator(name: &OsStr, known: Option<&Path>) -> Result<PathBuf> {
    let newer = || match name.to_str().and_then(version_in) {
        Some(wanted) => installed().into_iter().find(|(version, _)| *version > wanted),
        None => installed().pop(),
    };
    let beside_clang = |name: &OsStr| on_path(callers_folder()?.join(name));
    beside_clang(name)
        .or_else(|| on_path(name))
        .or_else(|| beside_clang(PLAIN.as_ref()))
        .or_else(|| known.filter(|it| it.is_file() && !is_shim(it)).map(PathBuf::from))
        .or_else(|| on_path(PLAIN))
        .or_else(|| Some(newer()?.1))
        .ok_or_else(|| Error::tool(format!("cannot find a real `{}` on PATH", name.display())))
}
