//! Writes output files atomically, through a temporary file that is renamed.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use super::paths::{descriptor, folder_of, through_links};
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
        let write = || match (descriptor(path), fs::metadata(path).ok()) {
            (Some(1), _) => send(io::stdout().lock(), content).map(|()| None),
            (Some(2), _) => send(io::stderr().lock(), content).map(|()| None),
            (descriptor, Some(old)) if descriptor.is_some() || !old.is_file() => {
                send(File::options().append(true).open(path)?, content).map(|()| None)
            }
            (_, old) => {
                let target = through_links(path)?;
                let draft = Scratch::file_in(folder_of(&target))?;
                let file = File::options().write(true).open(draft.path())?;
                send(&file, content)?;
                take_over(&file, old.as_ref(), permissions)?;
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

/// Gives a file the owner and the mode of the one that it replaces, as far as this user may. The
/// setuid and setgid bits lend the owner's rights, so they stay only with that owner.
fn take_over(file: &File, old: Option<&Metadata>, wanted: Option<Permissions>) -> io::Result<()> {
    const ACCESS: u32 = 0o777;
    let Some(mode) = wanted.map(|it| it.mode()).or(old.map(Metadata::mode)) else { return Ok(()) };
    let kept = old.filter(|old| {
        let _ = fchown(file, None, Some(old.gid()));
        fchown(file, Some(old.uid()), Some(old.gid())).is_ok()
    });
    file.set_permissions(Permissions::from_mode(mode & (ACCESS | kept.map_or(0, Metadata::mode))))
}

fn cannot_write(path: &Path, cause: io::Error) -> Error {
    Error::io(format!("write `{}`", path.display()), cause)
}

pub(crate) fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|cause| Error::io(format!("make `{}`", path.display()), cause))
}
