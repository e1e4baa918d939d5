//! Lowers the LLVM intrinsics that SPIR-V producers reject, and mends what producers get wrong.
//!
//! A producer writes a *marker* wherever it meets an intrinsic or a C library call, with
//! [`write_marker`] or by hand, and hands the finished module to [`fix`](fix()) or [`fix_module`].
//!
//! ```
//! use spirv_mend::{Options, rspirv, spirv};
//!
//! let mut b = rspirv::dr::Builder::new();
//! b.capability(spirv::Capability::Addresses);
//! b.capability(spirv::Capability::Kernel);
//! b.memory_model(spirv::AddressingModel::Physical64, spirv::MemoryModel::OpenCL);
//! let (void, long) = (b.type_void(), b.type_int(64, 0));
//! let signature = b.type_function(void, []);
//! let kernel = b.begin_function(void, None, spirv::FunctionControl::NONE, signature)?;
//! b.begin_block(None)?;
//! spirv_mend::write_marker(&mut b, long, "llvm.readcyclecounter", &[])?;
//! b.ret()?;
//! b.end_function()?;
//! b.entry_point(spirv::ExecutionModel::Kernel, kernel, "k", []);
//!
//! let (_module, report) = spirv_mend::fix_module(&b.module(), &Options::default())?;
//! assert_eq!(report.to_string(), "folded llvm.readcyclecounter");
//! # anyhow::Ok(())
//! ```
//!
//! [`check`](check()) finds every fault and changes nothing, [`inspect`](inspect()) tells what a module
//! holds, and [`disassemble`](disassemble()) shows it as text.
//!
//! The library prints nothing, and starts no process unless it is given a [`Validator`].

// The library's layers also hold what only the command line calls.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod api;
mod builder;
mod diagnostic;
mod driver;
mod inspect;
mod marker;
mod module;
mod names;
mod options;
mod passes;
mod report;
mod rules;
mod spirv_val;
mod target;
mod validate;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod compile;
#[cfg(feature = "cli")]
mod container;
#[cfg(feature = "cli")]
mod inputs;
#[cfg(feature = "cli")]
mod ir;
#[cfg(feature = "cli")]
mod llvm;
#[cfg(feature = "cli")]
mod os;

/// What the fuzzers in `tools/fuzzers` call.
#[cfg(fuzzing)]
pub mod fuzzing {
    pub use crate::container::exercise::read_and_rebuild;
}

pub use crate::driver::check::Checked;
pub use crate::driver::finding::Finding;
pub use crate::driver::kernels::{KernelVerdict, Runs};
pub use crate::driver::settings::Settings;
pub use api::{check, disassemble, fix, fix_module, inspect, words_from_bytes, write_marker};
pub use builder::{Builder, Value};
pub use diagnostic::{Action, Diagnostic, Error, ErrorKind, Location, Report, Rewrite, Severity};
pub use inspect::disassemble::Style;
pub use inspect::{Description, Import, Kernel};
pub use module::Type;
pub use options::{Expand, Gate, Options, Strip, Trap};
pub use report::json;
pub use rspirv;
pub use rules::{Call, Lowering, Rule};
pub use spirv;
pub use spirv_val::Validator;
pub use target::{Device, Relax};
