//! The patched emission path: get IR past a stock producer, and mend what it wrote.

mod attempt;
mod charges;
pub(crate) mod clang;
mod emitter;
mod explain;
mod finish;
mod format;
mod in_process;
mod library;
mod outcome;
mod process;
mod producer;
mod response;
pub(crate) mod shim;
mod source;
mod stock;
mod suspects;
mod tool;
mod translator;
mod unmarked;

pub(crate) use emitter::{Emitted, Emitter};
pub(crate) use library::Library;
pub(crate) use process::Failure;
pub(crate) use tool::Tool;
