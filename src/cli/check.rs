//! `spirv-mend check`.

mod sarif;
mod text;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::json;

use super::flags::{GateFlags, through_library};
use super::inputs::{Limits, entry, or_close, status_for};
use super::render::{self, Sources};
use super::status::{BAD_INPUT, DONE, Status};
use crate::diagnostic::{Code, Diagnostic, Error, Result, Severity};
use crate::driver::check::{Checked, check};
use crate::driver::finding::Finding;
use crate::driver::kernels::Summary;
use crate::inputs::baseline::{Baseline, Counted, Identity};
use crate::inputs::{Found, Met, Other, Selection};
use crate::module::Version;
use crate::os::files;
use crate::report::json::Document;
use crate::{Options, Settings};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// Findings on standard error, and a summary
    Text,
    /// spirv-mend's own report
    Json,
    /// SARIF 2.1.0, for code review tools
    Sarif,
}

/// The gate: change nothing, and report every fault
#[derive(Args)]
#[command(after_help = "\
Examples:
  spirv-mend check build/
  spirv-mend check libkernels.so --json --allow-import my_helper
  spirv-mend check dpnp.whl --device device.json
  spirv-mend check build/ --baseline known.json --format sarif > findings.sarif")]
pub(super) struct Check {
    /// Modules, containers and folders; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, default_value = "text", default_value_if("json", "true", "json"))]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Accept calls of this import
    #[arg(long, value_name = "NAME", alias = "keep")]
    allow_import: Vec<String>,
    /// Make a module above this version of SPIR-V an error
    #[arg(long, value_name = "1.N")]
    max_version: Option<Version>,
    /// Fail only on findings that this file does not have
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept today's findings, and record them for --baseline
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    gate: GateFlags,
}

impl Check {
    pub(super) fn run(self) -> Result<Status> {
        let options = self.options()?;
        let mut run = Run {
            command: &self,
            baseline: self.baseline.as_deref().map(Baseline::read).transpose()?.unwrap_or_default(),
            status: DONE,
            tally: text::Tally::default(),
            summary: options.profile.has_limits().then(Summary::default),
            report: Document::of("check"),
            sarif: sarif::Log::new(self.baseline.is_some()),
        };
        let work = |found: &Found| match found.module() {
            Ok(module) => check(module, &options),
            Err(error) => Ok(Checked::failed(&error)),
        };
        let outcome = self.limits.scan(&self.paths, Selection::default(), work, |met| match met {
            Met::Module(found, checked) => run.module(found, checked?),
            Met::Other(other) => {
                run.other(other);
                Ok(())
            }
        });
        or_close(outcome.and_then(|()| run.record()), &mut run.report)?;
        run.finish()
    }

    fn options(&self) -> Result<Options> {
        let replaces_input =
            |file: &&PathBuf| self.paths.iter().any(|path| files::is_same_file(path, file));
        if let Some(file) = self.write_baseline.as_ref().filter(replaces_input) {
            return Err(Error::usage(format!(
                "the baseline would replace the input `{}`",
                file.display()
            )));
        }
        let (keep, max_version) = (self.allow_import.clone(), self.max_version);
        Settings { keep, max_version, ..self.gate.settings() }.for_check().map(through_library)
    }
}

struct Run<'a> {
    command: &'a Check,
    baseline: Baseline,
    status: Status,
    tally: text::Tally,
    /// Only if there is a device or a limit to judge the kernels by.
    summary: Option<Summary>,
    report: Document,
    sarif: sarif::Log,
}

impl Run<'_> {
    fn module(&mut self, found: &Found, mut checked: Checked) -> Result<()> {
        for finding in &mut checked.findings {
            if finding.is_fixable && found.is_read_only {
                let note = "`fix` does not rewrite this file: mend the module before it is packed, or extract it";
                finding.diagnostic.notes.push(note.into());
            }
            let identity = Identity::of(found.file, &found.place, &finding.diagnostic);
            // A baseline must not accept a validator failure, which would hide every fault of the
            // module.
            let has_verdict = finding.diagnostic.kind != Code::Validator;
            let identity = identity.named(found.symbol);
            self.take(found.file, &found.title(), identity, finding, has_verdict);
        }
        self.tally.module(&checked.findings);
        if let Some(summary) = &mut self.summary {
            summary.add(&checked.kernels);
        }
        if !checked.is_ok() {
            self.status = self.status.max(BAD_INPUT);
        }
        if self.command.format != Format::Json {
            return Ok(());
        }
        let entry = entry(found).checked(&checked);
        render::print_text(&(self.report.before_module() + &entry.text()))
    }

    fn other(&mut self, mut other: Other) {
        // What was not read may hold a faulty module.
        if matches!(other.diagnostic.kind, Code::Unopened | Code::Limit | Code::NoSpirv) {
            other.diagnostic.severity = Severity::Error;
        }
        let status = status_for(&other, &self.command.paths);
        // A baseline must not accept a wrong path or an unreadable file.
        let is_unreadable = other.diagnostic.kind == Code::Io && other.diagnostic.is_error();
        let may_be_known = !is_unreadable && !other.place.is_empty();
        let mut finding = Finding::from(other.diagnostic);
        let identity = Identity::of(&other.file, &other.place, &finding.diagnostic);
        self.take(&other.file, &other.place, identity, &mut finding, may_be_known);
        self.tally.other(&finding);
        self.report.other(&other.place, &finding);
        if finding.fails() {
            self.status = self.status.max(status);
        }
    }

    /// Looks a finding up in the baseline, and shows it.
    fn take(
        &mut self,
        file: &Path,
        place: &str,
        identity: Identity,
        finding: &mut Finding,
        may_be_known: bool,
    ) {
        // Always show that the search for faults stopped early.
        let is_notice = finding.diagnostic.kind == Code::Limit && !finding.diagnostic.is_error();
        if may_be_known && !is_notice {
            let is_recording = self.command.write_baseline.is_some();
            finding.is_known = is_recording || self.baseline.cross_off(&identity);
            if is_recording {
                self.baseline.add(identity.clone(), 1);
            }
        }
        match self.command.format {
            Format::Text => text::show(finding, place),
            Format::Sarif => self.sarif.add(file, place, finding, &identity),
            Format::Json => {}
        }
    }

    /// Writes the baseline, unless there was an error that a baseline may not accept.
    fn record(&self) -> Result<()> {
        let Some(file) = &self.command.write_baseline else { return Ok(()) };
        if self.status == DONE {
            return self.baseline.write(file);
        }
        let message = "the baseline was not written, since not everything could be checked";
        render::diagnostics([&Diagnostic::error(Code::Io, message)], "", Sources::Hide);
        Ok(())
    }

    fn finish(self) -> Result<Status> {
        let Check { baseline, paths, format, .. } = self.command;
        let gone: Option<Vec<Counted>> = baseline.as_ref().map(|_| self.baseline.left_under(paths));
        text::mention(gone.as_deref().filter(|_| *format != Format::Json).unwrap_or_default());
        let summary = self.summary.as_ref();
        let fields = gone.map(|gone| ("baseline", json!({ "gone": gone })));
        let fields =
            Vec::from_iter(fields.into_iter().chain(summary.map(|it| ("summary", json!(it)))));
        render::print_text(&match format {
            Format::Text => {
                format!("{}\n{}", self.tally, summary.map(text::kernels).unwrap_or_default())
            }
            Format::Json => self.report.end(self.status == DONE, &fields),
            Format::Sarif => self.sarif.text(self.status, summary),
        })?;
        Ok(self.status)
    }
}
