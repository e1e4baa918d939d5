//! Passes on LLVM IR that work around what a producer cannot translate.
//!
//! A *quirk* is a known defect of a producer (`quirks.rs`). The *survey* finds those that affect a
//! module (`survey.rs`), and each pass runs only if its quirk does. A pass either *prepares* the
//! IR, by rewriting a construct into others, or *marks* an operation, by replacing it with a call
//! of a placeholder that is lowered on SPIR-V. `table.rs` lists the passes in order.

mod aliases;
mod assembly;
mod atomics;
mod bodies;
mod builtins;
mod by_value;
pub(crate) mod calls;
mod constructors;
mod context;
mod control;
mod counted_allocas;
mod data_layout;
mod detect;
mod dimensions;
mod expressions;
mod functions;
mod initializers;
mod instructions;
mod kernel_calls;
mod large_copies;
mod layouts;
mod linkage;
mod long_arrays;
mod memory;
mod null_casts;
mod own_functions;
mod pass;
pub(crate) mod placeholder;
pub(crate) mod prepare;
pub(crate) mod quirks;
mod realign;
mod reserved_lists;
mod run;
mod signatures;
mod split;
mod storage;
mod survey;
mod table;
mod thread_locals;
mod types;
mod variables;
mod weak_imports;
mod wide_constants;

pub(crate) use context::{ANY_WIDTH_EXTENSION, IrContext, ProducerFacts};
pub(crate) use detect::{is_empty_assembly, is_reserved, is_variadic};
pub(crate) use linkage::weak_definitions;
pub(crate) use memory::stack_intrinsic;
pub(crate) use pass::{Pass, Role};
pub(crate) use run::run as run_passes;
pub(crate) use signatures::GENERIC_SUFFIX;
pub(crate) use survey::Survey;
pub(crate) use table::{STEPS, retries};
pub(crate) use types::{Types, UnsupportedType};
