//! `spirv-mend fix`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::inputs::render_other;
use crate::diagnostic::Result;
use clap::Args;
use serde_json::Value;

use super::flags::RewriteFlags;
use super::inputs::{Limits, for_each_module};
use super::json;
use super::render::{self, Sources};
use super::status::{BAD_INPUT, DONE, Status, fail};
use crate::diagnostic::counted;
use crate::files::{self, Bytes, Draft};
use crate::gate::Author;
use crate::inputs::{Input, Inventory};
use crate::module::Module;
use crate::{Error, Gate, Options, Report, container};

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
    /// List each rewrite in this file, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    flags: RewriteFlags,
}

impl Fix {
    pub(super) fn run(self) -> Result<Status> {
        if files::is_standard(&self.output)
            && self.report.as_deref().is_some_and(files::is_standard)
        {
            return Err(Error::usage(
                "the module and the report cannot both go to standard output",
            ));
        }
        let options = self.flags.options(Gate::Strict)?;
        let bytes = files::read(&self.input)?;
        match container::starts_like_module(&bytes) {
            true => self.fix_module(bytes, &options),
            false => self.fix_container(bytes, &options),
        }
    }

    fn fix_module(&self, bytes: Bytes, options: &Options) -> Result<Status> {
        let (place, module) = (files::name(&self.input), Module::from_bytes(&bytes));
        drop(bytes);
        let (module, report) =
            match module.map_err(Error::from).and_then(|module| mend(module, options)) {
                Ok(mended) => mended,
                Err(error) => return Ok(fail(&error, &place, Sources::Hide)),
            };
        self.publish(
            None,
            |out| module.write(out),
            || (vec![json::fixed(1, &place, &report)], Vec::new()),
        )?;
        self.flags.conclude(&place, &report, options, Sources::Hide, false);
        Ok(DONE)
    }

    fn fix_container(&self, bytes: Bytes, options: &Options) -> Result<Status> {
        let inputs = [Input::of(bytes, &self.input, self.limits.max_decompressed)];
        let inventory = Inventory::of(&inputs).expecting_modules();
        render_other(&inventory);
        let results = for_each_module(&inventory, |found| found.fix(options));
        let mut status = if inventory.has_errors() { BAD_INPUT } else { DONE };
        let (mut modules, mut reports) = (Vec::new(), Vec::new());
        for (found, result) in inventory.modules.iter().zip(results) {
            match result {
                Ok((module, report)) => {
                    render::diagnostics(&report.warnings, &found.place, Sources::Hide);
                    modules.push(module);
                    reports.push(report);
                }
                Err(error) => status = status.max(fail(&error, &found.place, Sources::Hide)),
            }
        }
        let (DONE, Ok(file)) = (status, &inputs[0].content) else { return Ok(status) };

        let changed = modules.iter().flatten().count();
        let rebuilt = file.rebuild(modules)?;
        let listed = || {
            let modules = inventory.modules.iter().zip(&reports);
            (
                modules.map(|(it, report)| json::fixed(it.index, &it.place, report)).collect(),
                json::all_other(&inventory),
            )
        };
        self.publish(Some(&self.input), |out| out.write_all(&rebuilt), listed)?;
        let place = format!(
            "{}, {changed} of {}",
            files::name(&self.input),
            counted(reports.len(), "module")
        );
        let validated = reports.iter().all(|report| report.validated);
        let rewrites = reports.into_iter().flat_map(|report| report.rewrites).collect();
        self.flags.conclude(
            &place,
            &Report { rewrites, validated, ..Report::default() },
            options,
            Sources::Hide,
            false,
        );
        Ok(DONE)
    }

    /// Writes the output, with the permissions of `like`, and the report. Neither appears unless
    /// both could be written.
    fn publish(
        &self,
        like: Option<&Path>,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
        listed: impl FnOnce() -> (Vec<Value>, Vec<Value>),
    ) -> Result<()> {
        let report = self.report.as_deref().map(|path| {
            let (modules, other) = listed();
            Draft::new(path, None, |out| json::write(out, "fix", true, &modules, &other))
        });
        let report = report.transpose()?;
        let original = like.and_then(|path| path.metadata().ok()).filter(|it| it.is_file());
        Draft::new(&self.output, original.map(|it| it.permissions()), content)?.publish()?;
        report.map_or(Ok(()), Draft::publish)
    }
}

fn mend(mut module: Module, options: &Options) -> Result<(Module, Report), Error> {
    let report = crate::fix::fix(&mut module, Author::User, options)?;
    Ok((module, report))
}
