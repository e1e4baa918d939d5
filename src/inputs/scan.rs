//! Processes all modules of the inputs in parallel, and delivers the results in order.
//!
//! Only one batch of files is open at a time, so memory does not grow with their number.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rayon::prelude::*;

use super::input::Input;
use super::walk;
use crate::container::{self, Item, Nesting, Part};
use crate::diagnostic::{Code, Diagnostic, Error, Result, Severity, counted, demangle};
use crate::module::Module;
use crate::names::symbol;
use crate::os::files;
use crate::os::files::Bytes;

/// The most files that are open, and the most results that wait to be handed over.
const BATCH: usize = 256;
const BATCH_BYTES: usize = 32 << 20;

/// Under a limit on memory or on processes, the threads may not start.
static HAS_THREADS: LazyLock<bool> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().build_global().is_ok());

pub(crate) struct Found<'a> {
    /// The module's number among all of the command's inputs, from 1.
    pub(crate) index: usize,
    pub(crate) file: &'a Path,
    /// The file's name, followed by the module's path inside it.
    pub(crate) place: String,
    /// The host program's symbol for the module.
    pub(crate) symbol: Option<&'a str>,
    /// Whether it lies where `fix` cannot write.
    pub(crate) is_read_only: bool,
    pub(crate) bytes: &'a [u8],
}

impl Found<'_> {
    /// The place and the name, for messages.
    pub(crate) fn title(&self) -> String {
        match self.symbol {
            Some(symbol) => format!("{} ({})", self.place, demangle(symbol)),
            None => self.place.clone(),
        }
    }

    pub(crate) fn module(&self) -> Result<Module> {
        Ok(Module::from_bytes(self.bytes)?)
    }
}

/// A diagnostic about something that is not a module. One about all inputs has no file or place.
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
    /// A part of a kernel's name, or of the module's.
    pub(crate) kernel: Option<&'a str>,
    /// Whether it is acceptable to find no module.
    pub(crate) may_be_empty: bool,
}

impl Selection<'_> {
    pub(crate) fn is_narrowed(&self) -> bool {
        self.kernel.is_some() || !self.numbers.is_empty()
    }

    fn takes(&self, found: &Found) -> bool {
        let has_kernel = |pattern: &str| {
            let is_match = |name: &str| symbol::mentions(name, pattern);
            found.symbol.is_some_and(is_match)
                || found
                    .module()
                    .is_ok_and(|it| it.entry_points().any(|entry| is_match(&entry.name())))
        };
        (self.numbers.is_empty() || self.numbers.contains(&found.index))
            && self.kernel.is_none_or(has_kernel)
    }
}

pub(crate) struct Scan<'a, R> {
    selection: Selection<'a>,
    work: &'a (dyn Fn(&Found) -> R + Sync),
    sink: &'a mut dyn FnMut(Met<R>) -> Result<()>,
    /// The pending inputs, and their total size in bytes.
    batch: (Vec<Input>, usize),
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
        let batch = (Vec::new(), 0);
        Self { selection, work, sink, batch, found: 0, selected: 0, has_errors: false, held: None }
    }

    /// Scans the named files, and the files in the named folders that may hold SPIR-V.
    pub(crate) fn over_paths(mut self, paths: &[PathBuf], max_decompressed: u64) -> Result<()> {
        for walk::File { path, bytes, is_expected } in walk::files(paths) {
            let input = match bytes {
                Ok(bytes) if container::is_package(&bytes) => {
                    self.add_package(&bytes, &path, is_expected, max_decompressed)?;
                    continue;
                }
                Ok(bytes) => Input::of(bytes, &path, max_decompressed),
                Err(error) => Input { path, content: Err(error.diagnostics()[0].clone()) },
            };
            if is_expected || !input.is_unrelated() {
                self.add(input)?;
            }
        }
        self.over(&[])
    }

    /// Takes each member as an input of its own, so that they are not all in memory at once.
    pub(crate) fn add_package(
        &mut self,
        bytes: &Bytes,
        path: &Path,
        is_expected: bool,
        max_decompressed: u64,
    ) -> Result<()> {
        let mut is_empty = true;
        container::read_package(bytes, &files::name(path), max_decompressed, &mut |member| {
            is_empty = false;
            self.add(Input { path: path.into(), content: Ok(member) })
        })?;
        if is_empty && is_expected {
            let message = "found no SPIR-V: the package was read whole, and no member holds any";
            let content = Err(Diagnostic::error(Code::NoSpirv, message));
            self.add(Input { path: path.into(), content })?;
        }
        Ok(())
    }

    fn add(&mut self, input: Input) -> Result<()> {
        let (inputs, size) = &mut self.batch;
        *size += input.content.as_ref().map_or(0, Part::size);
        inputs.push(input);
        if inputs.len() == BATCH || *size > BATCH_BYTES { self.take_batch() } else { Ok(()) }
    }

    fn take_batch(&mut self) -> Result<()> {
        let (inputs, _) = std::mem::take(&mut self.batch);
        self.take(&inputs)
    }

    /// Scans these inputs, and ends the scan.
    pub(crate) fn over(mut self, inputs: &[Input]) -> Result<()> {
        self.take_batch()?;
        self.take(inputs)?;
        let absent =
            self.selection.numbers.iter().find(|number| !(1..=self.found).contains(number));
        let error = |code, message: &str| Some(Other::general(Diagnostic::error(code, message)));
        // A file that was not opened may hold modules, so an empty result proves nothing then.
        let is_content = self.selection.may_be_empty
            && self.held.as_ref().is_none_or(|it| it.diagnostic.kind == Code::Bitcode);
        let last = match (absent, self.selection.kernel) {
            _ if self.found == 0 && (self.has_errors || is_content) => self.held,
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
            for (nesting, item) in content.iter().flat_map(Part::found) {
                let Nesting { place, symbol, is_read_only } = nesting;
                match item {
                    Item::Module(bytes) => {
                        self.found += 1;
                        let index = self.found;
                        modules.push(Found {
                            index,
                            file: path,
                            place,
                            symbol,
                            is_read_only,
                            bytes,
                        });
                    }
                    Item::Other(diagnostic) => self.meet(path, place, diagnostic.clone())?,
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
            [_, _, ..] if *HAS_THREADS => modules.par_iter().with_max_len(1).map(work).collect(),
            _ => Vec::from_iter(modules.iter().map(work)),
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
