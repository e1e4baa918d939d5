//! `spirv-mend fix`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use super::flags::RewriteFlags;
use super::inputs::{Limits, entry, tell};
use super::render::{self, Sources};
use super::status::{DONE, Status, fail};
use crate::container::{self, Part};
use crate::diagnostic::{Code, Diagnostic, Result, Severity, counted};
use crate::driver::fix::unmatched_rules;
use crate::inputs::{Found, Input, Met, Scan, Selection};
use crate::module::Module;
use crate::os::files;
use crate::os::files::{Bytes, Draft};
use crate::report::json::{Document, Entry};
use crate::validate::Author;
use crate::{Error, Gate, Options, Report};

/// Rewrite a module, or the modules of a container
#[derive(Args)]
#[command(after_help = "\
Examples:
  spirv-mend fix k.spv -o k.spv
  spirv-mend fix k.spv -o portable.spv --expand copy-memory-sized --strip hints
  spirv-mend fix libkernels.so -o libkernels.so --report changes.json")]
pub(super) struct Fix {
    /// A module or a container; - is standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Where the result goes, which may be IN; - is standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// List each rewrite, or each fault, in this file as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    flags: RewriteFlags,
}

impl Fix {
    pub(super) fn run(self) -> Result<Status> {
        self.check_report_path()?;
        let options = self.flags.options(Gate::Strict)?;
        let mut run = Run {
            command: &self,
            options: &options,
            report: Document::of("fix"),
            entries: String::new(),
        };
        let status = run.fix().unwrap_or_else(|error| {
            error.diagnostics().iter().for_each(|it| run.report.other("", &it.clone().into()));
            fail(&error, "", Sources::Hide)
        });
        if status != DONE {
            // An error in writing the report has already been printed.
            let _ = run.draft_report(false).and_then(|draft| draft.map_or(Ok(()), Draft::publish));
        }
        Ok(status)
    }

    fn check_report_path(&self) -> Result<()> {
        let Some(report) = &self.report else { return Ok(()) };
        if [&self.output, report].iter().all(|path| files::descriptor(path) == Some(1)) {
            return Err(Error::usage(
                "the module and the report cannot both go to standard output",
            ));
        }
        match [&self.input, &self.output].into_iter().find(|path| files::is_same_file(path, report))
        {
            Some(path) => {
                Err(Error::usage(format!("the report would replace `{}`", path.display())))
            }
            None => Ok(()),
        }
    }
}

struct Run<'a> {
    command: &'a Fix,
    options: &'a Options,
    report: Document,
    /// The text of the report so far.
    entries: String,
}

impl<'a> Run<'a> {
    fn fix(&mut self) -> Result<Status> {
        let (path, bytes) = (&self.command.input, files::read(&self.command.input)?);
        let input = (!container::is_package(&bytes))
            .then(|| Input::of(bytes.clone(), path, self.command.limits.max_decompressed));
        if !input.as_ref().is_some_and(|it| it.content.as_ref().is_ok_and(Part::is_module)) {
            return self.fix_container(&bytes, input);
        }
        // The file is closed first, so that a large module is in memory only once.
        let (place, module) = (files::name(path), Module::from_bytes(&bytes));
        drop((input, bytes));
        let mut mended = module.map_err(Error::from).and_then(|module| mend(module, self.options));
        if let Ok((_, report)) = &mut mended {
            let unmatched = take_unmatched_kernels(report);
            report.warnings.extend(unmatched_rules(report, self.options));
            mended = refuse(unmatched).and(mended);
        }
        self.list(Entry::new(1, &place, None), mended.as_ref().map(|it| &it.1));
        match mended {
            Ok((module, report)) => self.publish(None, |out| module.write(out), &place, &report),
            Err(error) => Ok(fail(&error, &place, Sources::Hide)),
        }
    }

    /// `input` is `None` for a package, which is read-only: it succeeds only if nothing needs
    /// fixing.
    fn fix_container(&mut self, bytes: &Bytes, input: Option<Input>) -> Result<Status> {
        let (Fix { input: path, limits, .. }, options) = (self.command, self.options);
        let work = |found: &Found| {
            let dump = options.dump.subfolder(&format!("module-{}", found.index));
            match mend(found.module()?, &Options { dump, ..options.clone() }) {
                Ok((module, report)) => Ok((module.is_edited().then(|| module.to_bytes()), report)),
                // A module cannot be taken out of its file, and the others should still run.
                Err(error) if error.diagnostics().iter().any(|it| it.kind == Code::Dropped) => {
                    let reasons = error
                        .diagnostics()
                        .iter()
                        .map(|it| it.clone().with_severity(Severity::Warning));
                    Ok((None, Report { warnings: reasons.collect(), ..Report::default() }))
                }
                Err(error) => Err(error),
            }
        };
        let (mut status, mut modules) = (DONE, Vec::new());
        // The kernel names that no module so far has.
        let mut unmatched: Option<Vec<Diagnostic>> = None;
        let mut total = Report { validated: true, ..Report::default() };
        let mut sink = |met: Met<Result<(Option<Vec<u8>>, Report)>>| {
            match met {
                Met::Other(other) => {
                    status = status.max(tell(&other, &[]));
                    self.report.other(&other.place, &other.diagnostic.into());
                }
                Met::Module(found, Err(error)) => {
                    self.list(entry(found), Err(&error));
                    status = status.max(fail(&error, &found.title(), Sources::Hide));
                }
                Met::Module(found, Ok((module, mut report))) => {
                    let own = take_unmatched_kernels(&mut report);
                    unmatched.get_or_insert_with(|| own.clone()).retain(|it| own.contains(it));
                    self.list(entry(found), Ok(&report));
                    if module.is_some() && found.is_read_only {
                        return Err(container::read_only(&found.title()));
                    }
                    render::diagnostics(&report.warnings, &found.title(), Sources::Hide);
                    total.validated &= report.validated;
                    total.rewrites.extend(report.rewrites);
                    modules.push(module);
                }
            }
            Ok(())
        };
        let mut scan = Scan::new(Selection::default(), &work, &mut sink);
        if input.is_none() {
            scan.add_package(bytes, path, true, limits.max_decompressed)?;
        }
        scan.over(input.as_slice())?;
        if status != DONE {
            return Ok(status);
        }

        refuse(unmatched.unwrap_or_default())?;
        total.warnings = unmatched_rules(&total, options);
        total
            .warnings
            .iter()
            .for_each(|it| self.report.other(&files::name(path), &it.clone().into()));
        let (changed, all) = (modules.iter().flatten().count(), counted(modules.len(), "module"));
        let rebuilt = match input.and_then(|it| it.content.ok()) {
            Some(file) => file.rebuild(modules)?,
            None => bytes.clone(),
        };
        let place = format!("{}, {changed} of {all}", files::name(path));
        self.publish(Some(path), |out| out.write_all(&rebuilt), &place, &total)
    }

    fn list(&mut self, entry: Entry, outcome: Result<&Report, &Error>) {
        if self.command.report.is_some() {
            self.entries += &(self.report.before_module() + &entry.fixed(outcome).text());
        }
    }

    fn draft_report(&self, ok: bool) -> Result<Option<Draft<'a>>> {
        let content =
            |out: &mut dyn Write| write!(out, "{}{}", self.entries, self.report.end(ok, &[]));
        self.command.report.as_deref().map(|path| Draft::new(path, None, content)).transpose()
    }

    /// Writes the output, with the permissions of `like`, and the report. Neither appears unless
    /// both could be written.
    fn publish(
        &self,
        like: Option<&Path>,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
        place: &str,
        summary: &Report,
    ) -> Result<Status> {
        let original = like.and_then(|path| path.metadata().ok()).filter(|it| it.is_file());
        let output =
            Draft::new(&self.command.output, original.map(|it| it.permissions()), content)?;
        let report = self.draft_report(true)?;
        output.publish()?;
        report.map_or(Ok(()), Draft::publish)?;
        self.command.flags.conclude(place, summary, self.options, Sources::Hide, false);
        Ok(DONE)
    }
}

fn mend(mut module: Module, options: &Options) -> Result<(Module, Report)> {
    let report = crate::driver::fix::fix(&mut module, Author::User, options)?;
    Ok((module, report))
}

/// Takes out the warnings of `--only-kernel` and `--rename-kernel` that match nothing.
fn take_unmatched_kernels(report: &mut Report) -> Vec<Diagnostic> {
    report.warnings.extract_if(.., |it| it.kind == Code::NoMatch).collect()
}

/// `fix` has the whole input, so a kernel name that matches nothing in it is a mistake.
fn refuse(unmatched: Vec<Diagnostic>) -> Result<()> {
    let errors = Vec::from_iter(unmatched.into_iter().map(|it| it.with_severity(Severity::Error)));
    Error::unless_empty(errors)
}
