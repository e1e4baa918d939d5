//! Passes that emulate what the target lacks.

pub(super) mod operations;
