//! Reading inputs and writing outputs. `-` is the standard stream.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::container::Bytes;
use crate::toolchain::Scratch;

pub(super) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What to call an input in messages.
pub(super) fn name(path: &Path) -> String {
    if is_standard(path) { "<stdin>".into() } else { path.display().to_string() }
}

pub(super) fn read(path: &Path) -> Result<Bytes> {
    let bytes = if is_standard(path) { Bytes::read(io::stdin()) } else { Bytes::open(path) };
    bytes.with_context(|| format!("cannot read `{}`", name(path)))
}

pub(super) fn scratch_folder() -> Result<Scratch> {
    Scratch::folder().context("cannot make a temporary folder")
}

/// Prints a result. A reader that has seen enough is no error.
pub(super) fn print(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    match send(io::stdout().lock(), content) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

fn send(
    stream: impl Write,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut stream = BufWriter::new(stream);
    content(&mut stream)?;
    stream.flush()
}

/// Writes a file whole or not at all.
pub(super) fn write(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    Draft::new(path, None, content)?.publish()
}

/// An output that is complete, but not yet in its place.
pub(super) struct Draft<'a> {
    path: &'a Path,
    /// The file, and where it goes. `None` for a stream or a device, which was written directly.
    pending: Option<(Scratch, PathBuf)>,
}

impl<'a> Draft<'a> {
    /// The file gets `permissions`, or else those of the file that it replaces.
    pub(super) fn new(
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
        Ok(Self { path, pending: write().with_context(|| cannot_write(path))? })
    }

    pub(super) fn publish(self) -> Result<()> {
        let renamed =
            self.pending.map_or(Ok(()), |(draft, target)| fs::rename(draft.path(), target));
        renamed.with_context(|| cannot_write(self.path))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write `{}`", path.display())
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where a chain of symbolic links ends. The file there need not exist yet.
fn through_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path = folder_of(&path).join(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
