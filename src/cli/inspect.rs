//! `spirv-mend inspect`.

mod view;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::Value;

use super::inputs::{Found, Input, Inventory, Limits, Selection, for_each_module};
use super::render::Sources;
use super::{BAD_INPUT, DONE, Status, fail, files, json};
use crate::Error;
use crate::diagnostic::Log;
use crate::module::Module;
use crate::pipeline::inspect::{Description, describe, forecast};

/// List modules and what they hold. It starts no validator; that is `check`
#[derive(Args)]
#[command(after_help = "\
Examples:
  spirv-mend inspect libkernels.so
  spirv-mend inspect libkernels.so --kernel 'gemm*float'
  spirv-mend inspect libkernels.so --module 12 --json")]
pub(super) struct Inspect {
    /// Modules, containers and folders; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print everything, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    limits: Limits,
}

/// A module, with what `fix` would do to it.
struct Inspected<'a> {
    found: &'a Found<'a>,
    description: Description,
    forecast: Log,
}

impl Inspect {
    pub(super) fn run(self) -> Result<Status> {
        let inputs = Input::open_all(&self.paths, &self.limits)?;
        let inventory = self.selection.narrow(Inventory::of(&inputs))?;
        let details = self.json || inventory.modules.len() <= view::LISTED;
        let results = for_each_module(&inventory.modules, |found| {
            let module = Module::from_bytes(found.bytes)?;
            Ok::<_, Error>((describe(&module, found.bytes.len(), details)?, forecast(module)?))
        });
        let mut status = if inventory.has_errors() { BAD_INPUT } else { DONE };
        let (mut modules, mut other) = (Vec::new(), inventory.other_as_json());
        inventory.render_other();
        for (found, result) in inventory.modules.iter().zip(results) {
            match result {
                Ok((description, forecast)) => {
                    modules.push(Inspected { found, description, forecast })
                }
                Err(error) => {
                    status = fail(&error, &found.place, Sources::Hide);
                    other
                        .extend(error.diagnostics().iter().map(|it| json::other(&found.place, it)));
                }
            }
        }
        files::print(|out| match self.json {
            true => {
                let modules = modules.iter().map(as_json).collect::<Result<Vec<_>, _>>()?;
                json::write(out, "inspect", status == DONE, &modules, &other)
            }
            false => view::write(out, &modules),
        })?;
        Ok(status)
    }
}

fn as_json(Inspected { found, description, forecast }: &Inspected) -> serde_json::Result<Value> {
    let findings = forecast.diagnostics.iter().map(|it| json::finding(it, false)).collect();
    let mut module = json::module(found.index, &found.place, false, findings, &forecast.rewrites);
    if let (Value::Object(module), Value::Object(more)) =
        (&mut module, serde_json::to_value(description)?)
    {
        module.extend(more);
    }
    Ok(module)
}
