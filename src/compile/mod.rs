//! Compiles LLVM IR to SPIR-V with a stock producer: prepares the IR for it, runs it, and mends
//! its output. `clang` does this inside the jobs of a clang command.

mod attempt;
pub(crate) mod clang;
mod device;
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
mod unsupported;
mod weak;

pub(crate) use emitter::{Emitted, Emitter};
pub(crate) use library::Library;
pub(crate) use process::Failure;
pub(crate) use tool::Tool;
