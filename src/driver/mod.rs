//! `fix` and `check` for one module, which the command line and the libraries share.

pub(crate) mod check;
pub(crate) mod finding;
pub(crate) mod fix;
pub(crate) mod kernels;
pub(crate) mod settings;
