//! The marking step, through the C API of the producer's own libLLVM.

#[allow(unsafe_code)]
mod api;
mod bitcode;
mod instructions;
mod locate;
mod mark;
mod survey;

pub(crate) use api::{Ir, Llvm};
pub(crate) use instructions::unmarked_wide_constant;
pub(crate) use locate::library_of;
pub(crate) use mark::{Extent, Marked, extent_for_translator, mark, with_only_line_tables};
pub(crate) use survey::{Cause, Finding, findings};
