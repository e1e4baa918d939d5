//! Emission inside clang's own builds.

mod build;
mod emission;
mod from_ir;
mod head_start;
mod job;
mod launcher;
mod lines;
mod link;
mod nested;
mod plan;
mod run;
mod side_outputs;

pub(crate) use build::Build;
pub(super) use from_ir::emit;
pub(crate) use launcher::CCACHE_VARIABLE;
pub(crate) use run::{Event, Stopped};
