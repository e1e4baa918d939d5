//! Every step that changes IR or SPIR-V. `table.rs` lists them in the order in which they run.

pub(crate) mod check;
pub(crate) mod fit;
pub(crate) mod lower;
pub(crate) mod pass;
pub(crate) mod repair;
mod run;
mod table;

pub(crate) use crate::passes::fit::strip::drop_instruction_sets;
pub(crate) use run::on_module as run_on_module;
pub(crate) use table::repairs;
#[cfg(feature = "cli")]
pub(crate) use {pass::Pass, run::on_ir as run_on_ir, table::ON_IR, table::PASSES, table::retries};
