//! The modules that were found, by number.

use rayon::prelude::*;

use super::input::Input;
use crate::container::{Item, Part};
use crate::diagnostic::{Code, Diagnostic, Error, Report, Result, Severity, counted, demangle};
use crate::gate::Author;
use crate::module::Module;
use crate::options::Options;
use crate::symbol;

pub(crate) struct Found<'a> {
    /// From 1, among all modules of the command's inputs.
    pub(crate) index: usize,
    pub(crate) place: String,
    pub(crate) bytes: &'a [u8],
}

impl Found<'_> {
    pub(crate) fn whole_module(&self) -> Result<Module> {
        let module = Module::from_bytes(self.bytes)?;
        module.check_whole().map(|()| module)
    }

    /// Gives the new bytes, if the module changed.
    pub(crate) fn fix(&self, options: &Options) -> Result<(Option<Vec<u8>>, Report)> {
        let dump = options.dump.subfolder(&format!("module-{}", self.index));
        let mut module = Module::from_bytes(self.bytes)?;
        let report =
            crate::fix::fix(&mut module, Author::User, &Options { dump, ..options.clone() })?;
        Ok((module.is_edited().then(|| module.to_bytes()), report))
    }
}

pub(crate) struct Inventory<'a> {
    pub(crate) modules: Vec<Found<'a>>,
    /// What was met instead of a module, and where.
    pub(crate) other: Vec<(String, Diagnostic)>,
}

impl<'a> Inventory<'a> {
    pub(crate) fn of(inputs: &'a [Input]) -> Self {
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
    pub(crate) fn expecting_modules(mut self) -> Self {
        if self.modules.is_empty() && !self.has_errors() {
            match self.other.last_mut() {
                Some((_, bitcode)) => bitcode.severity = Severity::Error,
                None => self.other.push((
                    String::new(),
                    Diagnostic::error(Code::NoSpirv, "found no SPIR-V module"),
                )),
            }
        }
        self
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.other.iter().any(|(_, diagnostic)| diagnostic.is_error())
    }

    /// Maps the modules on every core, in order. `progress` hears of each that is done.
    pub(crate) fn map<R: Send>(
        &self,
        progress: impl Fn() + Sync,
        work: impl Fn(&Found) -> R + Sync,
    ) -> Vec<R> {
        match &self.modules[..] {
            [only] => vec![work(only)],
            all => all.par_iter().with_max_len(1).map(&work).inspect(|_| progress()).collect(),
        }
    }

    /// Keeps the modules with these numbers, if any are given, and a kernel that matches.
    pub(crate) fn narrow(mut self, numbers: &[usize], kernel: Option<&str>) -> Result<Self> {
        let count = self.modules.len();
        if count == 0 {
            return Ok(self);
        }
        if let Some(number) = numbers.iter().find(|number| !(1..=count).contains(number)) {
            let modules = counted(count, "module");
            return Err(Error::usage(format!(
                "there is no module {number}: the input has {modules}, numbered from 1"
            )));
        }
        self.modules.retain(|found| numbers.is_empty() || numbers.contains(&found.index));
        if let Some(pattern) = kernel {
            let is_match =
                |name: String| contains(&name, pattern) || contains(&demangle(&name), pattern);
            let has_kernel = |found: &Found| {
                Module::from_bytes(found.bytes)
                    .is_ok_and(|it| it.entry_points().any(|entry| is_match(entry.name())))
            };
            self.modules = self.modules.into_par_iter().filter(has_kernel).collect();
            if self.modules.is_empty() {
                self.other.push((
                    String::new(),
                    Diagnostic::error(Code::NoMatch, format!("no kernel matches `{pattern}`")),
                ));
            }
        }
        Ok(self)
    }
}

fn contains(name: &str, pattern: &str) -> bool {
    symbol::matches(&format!("*{pattern}*"), name)
}
