//! Temporary files that go away on success, on failure, on Ctrl-C and on SIGTERM.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

use crate::diagnostic::{Error, Result, printable};

/// What exists now. Whoever ends the process keeps the lock, so that nothing new appears.
static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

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
        static WATCH: Once = Once::new();
        WATCH.call_once(watch_signals);
        let mut live = live();
        live.push(create()?);
        Ok(Self(live[live.len() - 1].clone()))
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
        let mut live = live();
        remove(&self.0);
        live.retain(|path| *path != self.0);
    }
}

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remove(path: &Path) {
    let _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
}

fn remove_all() -> MutexGuard<'static, Vec<PathBuf>> {
    let live = live();
    live.iter().for_each(|path| remove(path));
    live
}

fn watch_signals() {
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ]) else {
        return;
    };
    std::thread::spawn(move || {
        // With SIGXFSZ caught, a write past the file size limit fails like any other.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            let _nothing_new = remove_all();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

/// Ends the process over bad input, from a place that cannot return an error.
pub(crate) fn abandon(message: &str) -> ! {
    let _nothing_new = remove_all();
    let _ = writeln!(std::io::stderr(), "error: {}", printable(message));
    std::process::exit(1)
}
