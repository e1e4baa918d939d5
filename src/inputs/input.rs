//! An input file and its parsed contents.

use std::path::{Path, PathBuf};

use crate::container::{Part, nothing_in};
use crate::diagnostic::{Code, Diagnostic};
use crate::os::files;
use crate::os::files::Bytes;

/// A file, with its contents or the reason why they could not be read.
pub(crate) struct Input {
    pub(super) path: PathBuf,
    pub(crate) content: Result<Part, Diagnostic>,
}

impl Input {
    pub(crate) fn of(bytes: Bytes, path: &Path, max_decompressed: u64) -> Self {
        let content = match Part::read(
            bytes.clone(),
            &files::name(path),
            files::folder_of(path),
            max_decompressed,
        ) {
            Ok(part) if part.is_empty() => Err(nothing_in(&bytes)),
            read => read.map_err(|error| error.diagnostics()[0].clone()),
        };
        Self { path: path.into(), content }
    }

    pub(super) fn is_unrelated(&self) -> bool {
        self.content.as_ref().is_err_and(|diagnostic| diagnostic.kind == Code::NoSpirv)
    }
}
