//! Every step that changes SPIR-V. `table.rs` lists them in the order in which they run.

pub(crate) mod check;
mod emulate;
pub(crate) mod fit;
pub(crate) mod lower;
pub(crate) mod order;
mod pass;
pub(crate) mod repair;
mod retype;
mod run;
mod table;

pub(crate) use run::run;
pub(crate) use table::{STEPS, repairs};
