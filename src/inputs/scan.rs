//! Numbers the modules, works on them on every core, and hands over the results in order. Only a
//! batch of files is open at a time, so memory does not grow with their number.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::input::Input;
use super::walk;
use crate::container::{Item, Part};
use crate::diagnostic::{Code, Diagnostic, Error, Result, Severity, counted, demangle};
use crate::module::Module;
use crate::{files, symbol};

/// The most files that are open, and the most results that wait to be handed over.
const BATCH: usize = 256;
const BATCH_BYTES: usize = 32 << 20;

pub(crate) struct Found<'a> {
    /// From 1, among all modules of the command's inputs.
    pub(crate) index: usize,
    pub(crate) file: &'a Path,
    /// The file's name, and the way to the module inside it.
    pub(crate) place: String,
    pub(crate) bytes: &'a [u8],
}

impl Found<'_> {
    pub(crate) fn module(&self) -> Result<Module> {
        Ok(Module::from_bytes(self.bytes)?)
    }
}

/// What was met instead of a module. What concerns all inputs has no file and no place.
pub(crate) struct Other {
    pub(crate) file: PathBuf,
    pub(crate) place: String,
    pub(crate) diagnostic: Diagnostic,
}

impl Other {
    pub(crate) fn general(diagnostic: Diagnostic) -> Self {
        Self { file: PathBuf::new(), place: String::new(), diagnostic }
    }
}

#[expect(clippy::large_enum_variant, reason = "it is handed over, and never stored")]
pub(crate) enum Met<'a, R> {
    Module(&'a Found<'a>, R),
    Other(Other),
}

/// The default selects every module.
#[derive(Clone, Copy, Default)]
pub(crate) struct Selection<'a> {
    pub(crate) numbers: &'a [usize],
    /// A part of a kernel's name.
    pub(crate) kernel: Option<&'a str>,
    /// Whether a command is content to find no module at all.
    pub(crate) may_be_empty: bool,
}

impl Selection<'_> {
    fn takes(&self, found: &Found) -> bool {
        let has_kernel = |pattern: &str| {
            let pattern = format!("*{pattern}*");
            let is_match = |name: &str| {
                symbol::matches(&pattern, name) || symbol::matches(&pattern, &demangle(name))
            };
            found.module().is_ok_and(|it| it.entry_points().any(|entry| is_match(&entry.name())))
        };
        (self.numbers.is_empty() || self.numbers.contains(&found.index))
            && self.kernel.is_none_or(has_kernel)
    }
}

pub(crate) struct Scan<'a, R> {
    selection: Selection<'a>,
    work: &'a (dyn Fn(&Found) -> R + Sync),
    sink: &'a mut dyn FnMut(Met<R>) -> Result<()>,
    found: usize,
    selected: usize,
    has_errors: bool,
    /// The last warning, which becomes the error if no module follows.
    held: Option<Other>,
}

impl<'a, R: Send> Scan<'a, R> {
    pub(crate) fn new(
        selection: Selection<'a>,
        work: &'a (dyn Fn(&Found) -> R + Sync),
        sink: &'a mut dyn FnMut(Met<R>) -> Result<()>,
    ) -> Self {
        Self { selection, work, sink, found: 0, selected: 0, has_errors: false, held: None }
    }

    /// Goes through the files, and those in the folders that have to do with SPIR-V.
    pub(crate) fn over_paths(mut self, paths: &[PathBuf], max_decompressed: u64) -> Result<()> {
        let (mut batch, mut size) = (Vec::new(), 0);
        for walk::File { path, bytes, is_expected } in walk::files(paths) {
            let input = match bytes {
                Ok(bytes) => Input::of(bytes, &path, max_decompressed),
                Err(error) => Input { path, content: Err(error.diagnostics()[0].clone()) },
            };
            if is_expected || !input.is_unrelated() {
                size += input.content.as_ref().map_or(0, Part::size);
                batch.push(input);
            }
            if batch.len() == BATCH || size > BATCH_BYTES {
                self.take(&std::mem::take(&mut batch))?;
                size = 0;
            }
        }
        self.over(&batch)
    }

    /// Goes through the last inputs.
    pub(crate) fn over(mut self, inputs: &[Input]) -> Result<()> {
        self.take(inputs)?;
        let absent =
            self.selection.numbers.iter().find(|number| !(1..=self.found).contains(number));
        let error = |code, message: &str| Some(Other::general(Diagnostic::error(code, message)));
        let last = match (absent, self.selection.kernel) {
            _ if self.found == 0 && (self.has_errors || self.selection.may_be_empty) => self.held,
            _ if self.found == 0 => {
                self.held.map_or(error(Code::NoSpirv, "found no SPIR-V module"), |it| {
                    Some(Other { diagnostic: it.diagnostic.with_severity(Severity::Error), ..it })
                })
            }
            (Some(number), _) => {
                let modules = counted(self.found, "module");
                return Err(Error::usage(format!(
                    "there is no module {number}: the input has {modules}, numbered from 1"
                )));
            }
            (None, Some(pattern)) if self.selected == 0 => {
                error(Code::NoMatch, &format!("no kernel matches `{pattern}`"))
            }
            _ => None,
        };
        last.map_or(Ok(()), |other| (self.sink)(Met::Other(other)))
    }

    fn take(&mut self, inputs: &[Input]) -> Result<()> {
        let mut modules = Vec::new();
        for Input { path, content } in inputs {
            if let Err(reason) = content {
                self.meet(path, files::name(path), reason.clone())?;
            }
            for found in content.iter().flat_map(Part::found) {
                match found.item {
                    Item::Module(bytes) => {
                        self.found += 1;
                        modules.push(Found {
                            index: self.found,
                            file: path,
                            place: found.place,
                            bytes,
                        });
                    }
                    Item::Damaged(reason) => {
                        self.meet(path, found.place, Diagnostic::error(Code::Damaged, reason))?
                    }
                    Item::Bitcode => {
                        let diagnostic = Diagnostic::warning(
                            Code::Bitcode,
                            "this is LLVM bitcode, not SPIR-V",
                        )
                        .help("SPIR-V is made from it at link time, or with `spirv-mend emit`");
                        self.meet(path, found.place, diagnostic)?;
                    }
                }
            }
        }
        if let Some(warning) = self.held.take_if(|_| self.found > 0) {
            (self.sink)(Met::Other(warning))?;
        }
        modules.chunks(BATCH).try_for_each(|chunk| self.work_on(chunk))
    }

    fn meet(&mut self, file: &Path, place: String, diagnostic: Diagnostic) -> Result<()> {
        self.has_errors |= diagnostic.is_error();
        let other = Other { file: file.into(), place, diagnostic };
        let due = if other.diagnostic.is_error() { Some(other) } else { self.held.replace(other) };
        due.map_or(Ok(()), |other| (self.sink)(Met::Other(other)))
    }

    fn work_on(&mut self, modules: &[Found]) -> Result<()> {
        let (selection, work) = (self.selection, self.work);
        let work = |found: &Found| selection.takes(found).then(|| work(found));
        let results = match modules {
            [only] => vec![work(only)],
            all => all.par_iter().with_max_len(1).map(work).collect(),
        };
        for (found, result) in modules.iter().zip(results) {
            if let Some(result) = result {
                self.selected += 1;
                (self.sink)(Met::Module(found, result))?;
            }
        }
        Ok(())
    }
}
