//! The modules in the files and folders that a command is given.

pub(crate) mod baseline;
mod input;
mod scan;
mod walk;

pub(crate) use input::Input;
pub(crate) use scan::{Found, Met, Other, Scan, Selection};
