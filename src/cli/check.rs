//! `spirv-mend check`.

use std::path::PathBuf;

use super::inputs::render_other;
use crate::diagnostic::Result;
use clap::Args;

use super::flags::GateFlags;
use super::inputs::{Limits, for_each_module};
use super::json;
use super::render::{self, Sources};
use super::status::{BAD_INPUT, DONE, Status};
use crate::check::{Checked, Finding, check};
use crate::diagnostic::counted;
use crate::inputs::{Input, Inventory};
use crate::{Gate, Options, Rule};

/// The gate: change nothing, and report every fault
#[derive(Args)]
#[command(after_help = "\
Examples:
  spirv-mend check build/
  spirv-mend check libkernels.so --json --allow-import my_helper")]
pub(super) struct Check {
    /// Modules, containers and folders; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Accept calls of this import
    #[arg(long, value_name = "NAME", alias = "keep")]
    allow_import: Vec<String>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    gate: GateFlags,
}

impl Check {
    pub(super) fn run(self) -> Result<Status> {
        let allowed = self.allow_import.iter().map(|name| Rule::keep(name));
        let options =
            self.gate.apply(allowed.fold(Options::default(), Options::rule), Gate::Strict, true)?;
        let inputs = Input::open_all(&self.paths, self.limits.max_decompressed)?;
        let inventory = Inventory::of(&inputs).expecting_modules();
        let results = for_each_module(&inventory, |found| check(found.bytes, &options));
        let results: Vec<Checked> = results.into_iter().collect::<Result<_, _>>()?;
        let failed: Vec<&Checked> =
            results.iter().filter(|it| errors(it).next().is_some()).collect();
        let is_ok = failed.is_empty() && !inventory.has_errors();

        let modules = inventory.modules.iter().zip(&results);
        if self.json {
            let modules = modules.map(|(found, checked)| {
                let findings =
                    checked.findings.iter().map(|it| json::finding(&it.diagnostic, it.is_fixable));
                json::module(found.index, &found.place, checked.validated, findings.collect(), &[])
            });
            let modules: Vec<_> = modules.collect();
            render::print(|out| {
                json::write(out, "check", is_ok, &modules, &json::all_other(&inventory))
            })?;
        } else {
            render_other(&inventory);
            modules.for_each(|(found, checked)| {
                checked.findings.iter().for_each(|it| show(it, &found.place))
            });
            render::print(|out| writeln!(out, "{}", summary(results.len(), &failed, &inventory)))?;
        }
        Ok(if is_ok { DONE } else { BAD_INPUT })
    }
}

fn errors(checked: &Checked) -> impl Iterator<Item = &Finding> {
    checked.findings.iter().filter(|finding| finding.diagnostic.is_error())
}

fn show(Finding { diagnostic, is_fixable }: &Finding, place: &str) {
    let diagnostic = match (is_fixable, diagnostic.is_error()) {
        (true, _) => diagnostic.clone().help("`spirv-mend fix` cures this"),
        (false, true) => diagnostic.clone().note("`spirv-mend fix` does not cure this by itself"),
        (false, false) => diagnostic.clone(),
    };
    render::diagnostics([&diagnostic], place, Sources::Hide);
}

fn summary(count: usize, failed: &[&Checked], inventory: &Inventory) -> String {
    let mut line = format!(
        "{}: {} ok, {} with errors",
        counted(count, "module"),
        count - failed.len(),
        failed.len()
    );
    if !failed.is_empty() {
        let curable = failed.iter().filter(|it| errors(it).all(|finding| finding.is_fixable));
        line += &format!(", of which `fix` cures {}", curable.count());
    }
    match inventory.other.len() {
        0 => line,
        others => format!("{line}; {} could not be checked", counted(others, "other item")),
    }
}
