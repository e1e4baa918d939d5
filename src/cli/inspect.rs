//! `spirv-mend inspect`.

mod view;

use std::path::PathBuf;

use super::inputs::render_other;
use crate::diagnostic::Result;
use clap::Args;
use serde_json::Value;

use super::inputs::{Limits, Selection, for_each_module};
use super::json;
use super::render::{self, Sources};
use super::status::{BAD_INPUT, DONE, Status, fail};
use crate::Error;
use crate::diagnostic::Log;
use crate::inputs::{Found, Input, Inventory};
use crate::inspect::{Description, describe, forecast};
use crate::module::Module;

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
        let inputs = Input::open_all(&self.paths, self.limits.max_decompressed)?;
        let inventory = self.selection.narrow(Inventory::of(&inputs))?;
        let details = self.json || inventory.modules.len() <= view::LISTED;
        let results = for_each_module(&inventory, |found| {
            let module = Module::from_bytes(found.bytes)?;
            Ok::<_, Error>((describe(&module, found.bytes.len(), details)?, forecast(module)?))
        });
        let mut status = if inventory.has_errors() { BAD_INPUT } else { DONE };
        let (mut modules, mut other) = (Vec::new(), json::all_other(&inventory));
        render_other(&inventory);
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
        render::print(|out| match self.json {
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
