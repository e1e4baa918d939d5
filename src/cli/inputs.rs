//! The modules in the files and folders that a command is given.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use rayon::prelude::*;

use super::files;
use super::render::{self, Sources};
use crate::container::{Bytes, DEFAULT_MAX_DECOMPRESSED_MIB, Item, Part};
use crate::diagnostic::{Code, Diagnostic, Error, counted, demangle};
use crate::module::Module;

#[derive(Args)]
pub(super) struct Limits {
    /// The most that one file may decompress to
    #[arg(long, value_name = "MIB", default_value_t = DEFAULT_MAX_DECOMPRESSED_MIB)]
    max_decompressed: u64,
}

/// A file, with what is in it or why that is unknown.
pub(super) struct Input {
    name: String,
    pub(super) content: Result<Part, Diagnostic>,
}

impl Input {
    pub(super) fn open(path: &Path, limits: &Limits) -> Result<Self> {
        Ok(Self::of(files::read(path)?, path, limits))
    }

    pub(super) fn of(bytes: Bytes, path: &Path, limits: &Limits) -> Self {
        let name = files::name(path);
        let content =
            match Part::read(bytes.clone(), &name, files::folder_of(path), limits.max_decompressed)
            {
                Ok(part) if part.is_empty() => Err(nothing_in(&bytes)),
                read => read.map_err(|error| error.diagnostics()[0].clone()),
            };
        Self { name, content }
    }

    /// The files, and those in the folders that have to do with SPIR-V.
    pub(super) fn open_all(paths: &[PathBuf], limits: &Limits) -> Result<Vec<Self>> {
        let mut inputs = Vec::new();
        for path in paths {
            if !path.is_dir() {
                inputs.push(Self::open(path, limits)?);
                continue;
            }
            let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter();
            let entries: Vec<_> = entries
                .collect::<Result<_, _>>()
                .with_context(|| format!("cannot read `{}`", path.display()))?;
            let files = entries.par_iter().map(|entry| entry.path()).filter(|path| path.is_file());
            let found = files.filter_map(|path| {
                let is_relevant = |input: &Self| {
                    path.extension().is_some_and(|it| it == "spv") || !input.is_unrelated()
                };
                Self::open(path, limits).map(|input| Some(input).filter(is_relevant)).transpose()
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

pub(super) struct Found<'a> {
    /// From 1, among all modules of the command's inputs.
    pub(super) index: usize,
    pub(super) place: String,
    pub(super) bytes: &'a [u8],
}

pub(super) struct Inventory<'a> {
    pub(super) modules: Vec<Found<'a>>,
    /// What was met instead of a module, and where.
    pub(super) other: Vec<(String, Diagnostic)>,
}

impl<'a> Inventory<'a> {
    pub(super) fn of(inputs: &'a [Input]) -> Self {
        let (mut modules, mut other) = (Vec::new(), Vec::new());
        for input in inputs {
            other.extend(
                input.content.as_ref().err().map(|reason| (input.name.clone(), reason.clone())),
            );
            for found in input.content.iter().flat_map(Part::found) {
                match found.item {
                    Item::Module(bytes) => {
                        modules.push(Found { index: modules.len() + 1, place: found.place, bytes })
                    }
                    Item::Damaged(reason) => {
                        other.push((found.place, Diagnostic::error(Code::Damaged, reason)))
                    }
                    Item::Bitcode => {
                        let diagnostic = Diagnostic::warning(
                            Code::Bitcode,
                            "this is LLVM bitcode, not SPIR-V",
                        )
                        .help("SPIR-V is made from it at link time, or with `spirv-mend emit`");
                        other.push((found.place, diagnostic));
                    }
                }
            }
        }
        Self { modules, other }
    }

    /// For commands that have nothing to do without a module: makes that an error.
    pub(super) fn expecting_modules(mut self) -> Self {
        if self.modules.is_empty() && !self.has_errors() {
            match self.other.last_mut() {
                Some((_, bitcode)) => bitcode.severity = crate::Severity::Error,
                None => self.other.push((
                    String::new(),
                    Diagnostic::error(Code::NoSpirv, "found no SPIR-V module"),
                )),
            }
        }
        self
    }

    pub(super) fn has_errors(&self) -> bool {
        self.other.iter().any(|(_, diagnostic)| diagnostic.is_error())
    }

    pub(super) fn render_other(&self) {
        for (place, diagnostic) in &self.other {
            render::diagnostics([diagnostic], place, Sources::Hide);
        }
    }

    pub(super) fn other_as_json(&self) -> Vec<serde_json::Value> {
        self.other.iter().map(|(place, diagnostic)| super::json::other(place, diagnostic)).collect()
    }
}

#[derive(Args)]
pub(super) struct Selection {
    /// Only modules with a kernel whose name, mangled or not, contains this; * matches any text
    #[arg(long, value_name = "PATTERN")]
    kernel: Option<String>,
    /// Only the module with this number, from 1, as `inspect` shows it
    #[arg(long, value_name = "N", value_delimiter = ',')]
    module: Vec<usize>,
}

impl Selection {
    pub(super) fn narrow<'a>(&self, mut inventory: Inventory<'a>) -> Result<Inventory<'a>, Error> {
        let count = inventory.modules.len();
        if count == 0 {
            return Ok(inventory);
        }
        if let Some(number) = self.module.iter().find(|number| !(1..=count).contains(number)) {
            let modules = counted(count, "module");
            return Err(Error::usage(format!(
                "there is no module {number}: the input has {modules}, numbered from 1"
            )));
        }
        inventory
            .modules
            .retain(|found| self.module.is_empty() || self.module.contains(&found.index));
        if let Some(pattern) = &self.kernel {
            let is_match =
                |name: String| contains(&name, pattern) || contains(&demangle(&name), pattern);
            let has_kernel = |found: &Found| {
                Module::from_bytes(found.bytes)
                    .is_ok_and(|it| it.entry_points().any(|entry| is_match(entry.name())))
            };
            inventory.modules = inventory.modules.into_par_iter().filter(has_kernel).collect();
            if inventory.modules.is_empty() {
                inventory.other.push((
                    String::new(),
                    Diagnostic::error(Code::NoMatch, format!("no kernel matches `{pattern}`")),
                ));
            }
        }
        Ok(inventory)
    }
}

fn contains(name: &str, pattern: &str) -> bool {
    pattern.split('*').try_fold(name, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}

/// Maps the modules on every core, in order, with a progress bar if standard error is a terminal.
pub(super) fn for_each_module<R: Send>(
    modules: &[Found],
    work: impl Fn(&Found) -> R + Sync,
) -> Vec<R> {
    if let [only] = modules {
        return vec![work(only)];
    }
    let progress = indicatif::ProgressBar::new(modules.len() as u64);
    let results =
        modules.par_iter().with_max_len(1).map(&work).inspect(|_| progress.inc(1)).collect();
    progress.finish_and_clear();
    results
}
