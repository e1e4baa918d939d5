//! The passes that remove or replace what the target lacks.

pub(crate) mod expand;
pub(crate) mod hints;
pub(crate) mod kernels;
pub(crate) mod older_forms;
pub(crate) mod policy;
pub(crate) mod strip;
pub(super) mod type_capabilities;
pub(crate) mod unused;
pub(crate) mod widths;
