//! Lists the files under some paths, each once.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::os::files;
use crate::os::files::Bytes;

pub(super) struct File {
    pub(super) path: PathBuf,
    pub(super) bytes: Result<Bytes>,
    /// Whether it should hold SPIR-V, because of its extension or because the user named it.
    pub(super) is_expected: bool,
}

/// Opens one file at a time, in the order of their names. A link to a folder is followed only if it
/// is one of `paths`, so that a walk stays in its folder. Any other that leaves them gets a warning.
pub(super) fn files(paths: &[PathBuf]) -> impl Iterator<Item = File> {
    let mut seen = FxHashSet::default();
    let all = paths.iter().flat_map(|path| {
        let is_folder = !files::is_standard(path) && path.is_dir();
        let named = (!is_folder).then(|| (path.clone(), Ok(true)));
        named.into_iter().chain(is_folder.then(|| within(path, paths)).into_iter().flatten())
    });
    all.filter_map(move |(path, is_expected)| {
        let identity = path
            .metadata()
            .ok()
            .filter(|_| !files::is_standard(&path))
            .map(|it| (it.dev(), it.ino()));
        identity.is_none_or(|it| seen.insert(it)).then(|| File {
            bytes: is_expected.clone().and_then(|_| files::read(&path)),
            is_expected: is_expected.unwrap_or(true),
            path,
        })
    })
}

/// Each file, and whether it is expected to hold SPIR-V; or a folder that is not listed.
fn within(folder: &Path, roots: &[PathBuf]) -> impl Iterator<Item = (PathBuf, Result<bool>)> {
    WalkDir::new(folder).sort_by_file_name().into_iter().filter_map(move |entry| match entry {
        Ok(entry) if entry.path_is_symlink() && leads_elsewhere(entry.path(), roots) => {
            let warning = Diagnostic::warning(Code::Io, "this link to a folder is not followed")
                .help("name it on the command line to have it read");
            Some((entry.into_path(), Err(Error::unsupported(warning))))
        }
        Ok(entry) => {
            let is_expected = entry.path().extension().is_some_and(|it| it == "spv");
            let is_file = match entry.path().metadata() {
                Ok(target) => target.is_file(),
                // A dangling link is skipped, unless its name suggests SPIR-V.
                Err(cause) => is_expected || cause.kind() == std::io::ErrorKind::PermissionDenied,
            };
            is_file.then(|| (entry.into_path(), Ok(is_expected)))
        }
        Err(error) => {
            let path = error.path().unwrap_or(folder).to_owned();
            let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
            let error = Error::io(format!("read `{}`", path.display()), cause);
            Some((path, Err(error)))
        }
    })
}

/// Whether `link` names a folder that lies in none of `roots`.
fn leads_elsewhere(link: &Path, roots: &[PathBuf]) -> bool {
    let mut roots = roots.iter().filter_map(|root| root.canonicalize().ok());
    link.canonicalize().is_ok_and(|it| it.is_dir() && !roots.any(|root| it.starts_with(root)))
}
