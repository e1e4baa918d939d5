//! `cc`: asks the clang driver for its jobs, and runs them with emission in place of the producer.

mod build;
mod driver_outputs;
mod emission;
mod from_ir;
mod job;
mod launcher;
mod lines;
mod link;
mod nested;
mod output;
mod plan;
mod reach;
mod run;
mod side_outputs;
mod statistics;

pub(crate) use build::Build;
pub(super) use from_ir::emit;
pub(crate) use launcher::CCACHE_VARIABLE;
pub(crate) use run::{Event, Stopped};
