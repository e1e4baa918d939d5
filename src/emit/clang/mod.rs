//! Emission inside clang's own builds.

mod build;
mod from_ir;
mod job;
mod plan;

pub(crate) use build::{Build, Event, Stopped};
pub(super) use from_ir::emit;
