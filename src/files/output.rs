//! Outputs that appear whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::paths::{folder_of, is_standard, through_links};
use super::scratch::Scratch;
use crate::diagnostic::{Error, Result};

/// Writes to a stream through a buffer.
pub(crate) fn send(
    stream: impl Write,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut stream = BufWriter::new(stream);
    content(&mut stream)?;
    stream.flush()
}

/// Writes a file whole or not at all.
pub(crate) fn write(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    Draft::new(path, None, content)?.publish()
}

/// An output that is complete, but not yet in its place.
pub(crate) struct Draft<'a> {
    path: &'a Path,
    /// The file, and where it goes. `None` for a stream or a device, which was written directly.
    pending: Option<(Scratch, PathBuf)>,
}

impl<'a> Draft<'a> {
    /// The file gets `permissions`, or else those of the file that it replaces.
    pub(crate) fn new(
        path: &'a Path,
        permissions: Option<Permissions>,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self> {
        let write = || match fs::metadata(path) {
            _ if is_standard(path) => send(io::stdout().lock(), content).map(|()| None),
            Ok(old) if !old.is_file() => {
                send(File::options().write(true).open(path)?, content).map(|()| None)
            }
            old => {
                let target = through_links(path)?;
                let draft = Scratch::file_in(folder_of(&target))?;
                let file = File::options().write(true).open(draft.path())?;
                send(&file, content)?;
                if let Some(permissions) = permissions.or(old.ok().map(|old| old.permissions())) {
                    file.set_permissions(permissions)?;
                }
                Ok(Some((draft, target)))
            }
        };
        Ok(Self { path, pending: write().map_err(|cause| cannot_write(path, cause))? })
    }

    pub(crate) fn publish(self) -> Result<()> {
        let renamed =
            self.pending.map_or(Ok(()), |(draft, target)| fs::rename(draft.path(), target));
        renamed.map_err(|cause| cannot_write(self.path, cause))
    }
}

fn cannot_write(path: &Path, cause: io::Error) -> Error {
    Error::io(format!("write `{}`", path.display()), cause)
}

pub(crate) fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|cause| Error::io(format!("make `{}`", path.display()), cause))
}
