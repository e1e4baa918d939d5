//! The passes that replace markers and placeholders with plain SPIR-V.

pub(crate) mod continue_constructs;
pub(crate) mod markers;
pub(crate) mod placeholders;
pub(crate) mod restore;
pub(crate) mod rounding;
pub(crate) mod traps;
