//! Temporary files that go away on success, on failure and on a signal.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::cleanup;
use crate::diagnostic::{Error, Result};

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
        let mut live = cleanup::live();
        cleanup::remove(&self.0);
        live.paths.retain(|path| *path != self.0);
    }
}
