//! Passes that take the place of what the target lacks.

pub(super) mod floats;
