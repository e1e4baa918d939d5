//! One file, and what is in it.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::container::Part;
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::files::{self, Bytes};

/// A file, with what is in it or why that is unknown.
pub(crate) struct Input {
    pub(super) name: String,
    pub(crate) content: Result<Part, Diagnostic>,
}

impl Input {
    pub(crate) fn open(path: &Path, max_decompressed: u64) -> Result<Self> {
        Ok(Self::of(files::read(path)?, path, max_decompressed))
    }

    pub(crate) fn of(bytes: Bytes, path: &Path, max_decompressed: u64) -> Self {
        let name = files::name(path);
        let content =
            match Part::read(bytes.clone(), &name, files::folder_of(path), max_decompressed) {
                Ok(part) if part.is_empty() => Err(nothing_in(&bytes)),
                read => read.map_err(|error| error.diagnostics()[0].clone()),
            };
        Self { name, content }
    }

    /// The files, and those in the folders that have to do with SPIR-V.
    pub(crate) fn open_all(paths: &[PathBuf], max_decompressed: u64) -> Result<Vec<Self>> {
        let mut inputs = Vec::new();
        for path in paths {
            if !path.is_dir() {
                inputs.push(Self::open(path, max_decompressed)?);
                continue;
            }
            let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter();
            let entries: Vec<_> = entries
                .collect::<Result<_, _>>()
                .map_err(|cause| Error::io(format!("read `{}`", path.display()), cause))?;
            let files = entries.par_iter().map(|entry| entry.path()).filter(|path| path.is_file());
            let found = files.filter_map(|path| {
                let is_relevant = |input: &Self| {
                    path.extension().is_some_and(|it| it == "spv") || !input.is_unrelated()
                };
                Self::open(path, max_decompressed)
                    .map(|input| Some(input).filter(is_relevant))
                    .transpose()
            });
            inputs.extend(found.collect::<Result<Vec<_>>>()?);
        }
        Ok(inputs)
    }

    fn is_unrelated(&self) -> bool {
        self.content.as_ref().is_err_and(|diagnostic| diagnostic.kind == Code::NoSpirv)
    }
}

fn nothing_in(bytes: &[u8]) -> Diagnostic {
    Diagnostic::error(
        Code::NoSpirv,
        match bytes {
            [] => "the input is empty",
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
                "found no SPIR-V: this is UTF-16 text, and text is read as UTF-8"
            }
            _ if memchr::memmem::find(bytes, b"OpMemoryModel ").is_some() => {
                "found no SPIR-V binary: this looks like assembly text, which spirv-as assembles"
            }
            _ => "found no SPIR-V: this is not a SPIR-V module, and it holds none",
        },
    )
}
