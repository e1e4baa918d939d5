//! Passes that only report errors, for faults that no rewrite can repair.

pub(crate) mod addresses;
pub(crate) mod types;
