//! Every step that changes IR or SPIR-V. `table.rs` lists them in the order in which they run.

mod addresses;
mod continue_constructs;
mod expand;
pub(crate) mod legalize;
mod lower;
mod older_forms;
#[cfg(feature = "cli")]
pub(crate) mod on_ir;
mod pass;
pub(crate) mod placeholders;
mod policy;
pub(crate) mod repair;
pub(crate) mod restore;
mod rounding;
mod run;
mod strip;
mod table;
mod traps;
pub(crate) mod types;

pub(crate) use run::on_module as run_on_module;
pub(crate) use strip::drop_instruction_sets;
pub(crate) use table::repairs;
#[cfg(feature = "cli")]
pub(crate) use {pass::Pass, run::on_ir as run_on_ir, table::ON_IR, table::PASSES, table::retries};
