//! The operating system: files, signals, shared libraries and the processes that validate.

pub(crate) mod cleanup;
pub(crate) mod files;
pub(crate) mod linked;
pub(crate) mod validator_library;
pub(crate) mod validator_pool;
