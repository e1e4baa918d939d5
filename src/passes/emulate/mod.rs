//! The passes that emulate a type or a feature that the consumer lacks.

pub(super) mod buffers;
pub(super) mod double_math;
pub(super) mod floats;
pub(super) mod generic;
pub(super) mod operations;
