//! The passes that get IR past a producer.

pub(super) mod bodies;
pub(crate) mod calls;
mod context;
pub(super) mod instructions;
pub(crate) mod placeholder;
pub(crate) mod prepare;
mod survey;
pub(super) mod wide_constants;

pub(crate) use context::{IrContext, Maker};
pub(crate) use survey::{Lack, Survey, Types};
