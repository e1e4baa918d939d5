//! The passes that only look for faults which no rewrite can cure.

pub(crate) mod addresses;
pub(crate) mod types;
