//! Temporary files that go away on success, on failure and on a signal.

use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::diagnostic::{Error, Result};
use crate::os::cleanup;

/// The most bytes that a temporary folder held when it was removed.
static MOST_HELD: AtomicU64 = AtomicU64::new(0);

/// A temporary folder or file.
pub(crate) struct Scratch(PathBuf);

impl Scratch {
    pub(crate) fn folder() -> Result<Self> {
        Self::register(|| Ok(tempfile::Builder::new().prefix("spirv-mend-").tempdir()?.keep()))
            .map_err(|cause| Error::io("make a temporary folder", cause))
    }

    /// An empty file in `folder`, with the permissions of any new file.
    pub(crate) fn file_in(folder: &Path) -> std::io::Result<Self> {
        let permissions = std::fs::Permissions::from_mode(0o666);
        let mut builder = tempfile::Builder::new();
        builder.prefix(".spirv-mend-").permissions(permissions);
        Self::register(|| Ok(builder.tempfile_in(folder)?.into_temp_path().keep()?))
    }

    fn register(create: impl FnOnce() -> std::io::Result<PathBuf>) -> std::io::Result<Self> {
        let mut live = cleanup::live();
        let path = create()?;
        live.paths.push(path.clone());
        Ok(Self(path))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Writes a file into this folder.
    pub(crate) fn store(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.0.join(name);
        std::fs::write(&path, bytes).map_err(|cause| Error::io("write a temporary file", cause))?;
        Ok(path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let entries = walkdir::WalkDir::new(&self.0).min_depth(1).into_iter().flatten();
        let held = entries.filter_map(|entry| entry.metadata().ok()).map(|it| it.len()).sum();
        MOST_HELD.fetch_max(held, Ordering::Relaxed);
        let mut live = cleanup::live();
        cleanup::remove(&self.0);
        live.paths.retain(|path| *path != self.0);
    }
}

/// After a failure: whether the temporary folder was too full for the work. A program that runs out
/// of room there may leave a truncated file without an error, or delete it. So a test file is written, with
/// a margin over what the folder held.
pub(crate) fn lack_of_room() -> Option<Error> {
    let held = Some(MOST_HELD.load(Ordering::Relaxed)).filter(|&held| held > 0)?;
    let mut filler = io::repeat(1).take(4 * held + (16 << 10));
    let cause = tempfile::tempfile().and_then(|mut file| io::copy(&mut filler, &mut file)).err()?;
    let kinds = [ErrorKind::StorageFull, ErrorKind::QuotaExceeded, ErrorKind::FileTooLarge];
    let doing = format!("write temporary files in `{}`", std::env::temp_dir().display());
    let error = Error::io(doing, &cause).note("make room there, or set TMPDIR to another folder");
    kinds.contains(&cause.kind()).then_some(error)
}
