//! Names, compares and resolves paths. `-` is the standard stream.

use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

pub(crate) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What to call an input in messages.
pub(crate) fn name(path: &Path) -> String {
    if is_standard(path) { "<stdin>".into() } else { path.display().to_string() }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// One spelling for `k.spv`, `./k.spv` and `$PWD/k.spv`. The current folder itself is empty.
pub(crate) fn shortest(path: &Path) -> PathBuf {
    let relative = std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
    relative.unwrap_or(path).components().filter(|it| *it != Component::CurDir).collect()
}

/// Whether writing to one path would replace what the other names, through links too.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|it| (it.is_file(), it.dev(), it.ino()));
    let planned = |path: &Path| {
        let path = through_links(path).ok()?;
        Some((identity(folder_of(&path))?, path.file_name()?.to_owned()))
    };
    match (identity(a), identity(b)) {
        _ if is_standard(a) || is_standard(b) => false,
        (None, None) => planned(a).is_some_and(|it| Some(it) == planned(b)),
        (a, b) => a == b && a.is_some_and(|(is_file, ..)| is_file),
    }
}

/// The open descriptor that an output stands for, as `-`, `/dev/stdout` and `/dev/fd/3` do. The
/// file behind it is the shell's to open, and must not be replaced.
pub(crate) fn descriptor(output: &Path) -> Option<u32> {
    let own = Path::new("/dev/fd").canonicalize().ok();
    let number = |path: PathBuf| {
        let number = path.file_name()?.to_str()?.parse().ok()?;
        (Some(folder_of(&path).canonicalize().ok()?) == own).then_some(number)
    };
    if is_standard(output) { Some(1) } else { links(output).find_map(number) }
}

/// Where a chain of symbolic links ends. The file there need not exist yet.
pub(super) fn through_links(path: &Path) -> io::Result<PathBuf> {
    let end = links(path).last().filter(|end| !end.is_symlink());
    end.ok_or_else(|| io::Error::other("too many levels of symbolic links"))
}

/// `path`, and each path that it leads to.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    const MAX_LINKS: usize = 40;
    let next = |path: &PathBuf| Some(folder_of(path).join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS)
}
