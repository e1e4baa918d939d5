//! What a path stands for. `-` is the standard stream.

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

/// Where a chain of symbolic links ends. The file there need not exist yet.
pub(super) fn through_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path = folder_of(&path).join(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
