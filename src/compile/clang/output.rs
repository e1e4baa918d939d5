//! A job's output file is written and removed as the stock tools do it.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use super::job::Job;
use crate::diagnostic::{Error, Result};
use crate::os::files;
use crate::os::files::Scratch;

/// clang renames a new file over its output. The translator and spirv-link write to the old one,
/// which keeps its mode, and may be the target of a symbolic link.
pub(super) fn write(job: &Job, path: &Path, bytes: &[u8]) -> Result<()> {
    if job.has("-cc1") && !job.has("-fno-temp-file") {
        replace(path, bytes)
    } else {
        files::write(path, |out| out.write_all(bytes))
    }
}

/// Puts a new file in the place of a file or a symbolic link. A stream or a device is written to.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    if files::descriptor(path).is_some() || path.metadata().is_ok_and(|it| !it.is_file()) {
        return files::write(path, |out| out.write_all(bytes));
    }
    let rename = || {
        let draft = Scratch::file_in(files::folder_of(path))?;
        File::options().write(true).open(draft.path())?.write_all(bytes)?;
        fs::rename(draft.path(), path)
    };
    rename().map_err(|cause| Error::io(format!("write `{}`", path.display()), cause))
}

/// Removes the output of a failed job, so that no build takes it for current. As with the driver,
/// a stream, a device and a file that may not be written stay.
pub(super) fn discard(path: &Path) {
    let is_writable = || File::options().write(true).open(path).is_ok();
    if files::descriptor(path).is_none() && path.is_file() && is_writable() {
        let _ = fs::remove_file(path);
    }
}
