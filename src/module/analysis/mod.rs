//! Facts that are computed from a module: control flow, calls, uses and layout.

pub(crate) mod cfg;
pub(crate) mod graph;
pub(crate) mod layout;
pub(crate) mod sweep;
pub(crate) mod users;
