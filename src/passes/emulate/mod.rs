//! The passes that emulate what the consumer lacks.

pub(super) mod double_math;
