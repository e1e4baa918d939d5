//! The passes that emulate what the target lacks.

pub(super) mod generic;
