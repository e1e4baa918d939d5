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
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`check`](check()) finds every fault and changes nothing, [`inspect`](inspect()) tells what a module
//! holds, and [`disassemble`](disassemble()) shows it as text.
//!
//! The library prints nothing, and starts no process unless it is given a [`Validator`].

mod api;
mod builder;
mod diagnostic;
mod disassemble;
mod dump;
mod fix;
mod gate;
mod marker;
mod module;
mod opencl_c;
mod options;
mod overload;
mod passes;
mod rules;
mod settings;
mod symbol;
mod target;
mod validator;

#[cfg(feature = "cli")]
mod baseline;
mod check;
#[cfg(feature = "cli")]
mod cleanup;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod container;
#[cfg(feature = "cli")]
mod emit;
#[cfg(feature = "cli")]
mod files;
#[cfg(feature = "cli")]
mod inputs;
mod inspect;
pub mod json;
#[cfg(feature = "cli")]
mod linked;
#[cfg(feature = "cli")]
mod llvm;
#[cfg(feature = "cli")]
mod quirks;

/// What the fuzzers in `fuzz/` call.
#[cfg(fuzzing)]
pub mod fuzzing {
    pub use crate::container::exercise::read_and_rebuild;
}

pub use api::{check, disassemble, fix, fix_module, inspect, words_from_bytes, write_marker};
pub use builder::{Builder, Value};
pub use check::{Checked, Finding};
pub use diagnostic::{Action, Diagnostic, Error, ErrorKind, Location, Report, Rewrite, Severity};
pub use disassemble::Style;
pub use inspect::{Description, Import, Kernel};
pub use module::Type;
pub use options::{Expand, Gate, Options, Strip, Trap};
pub use rspirv;
pub use rules::{Call, Lowering, Rule};
pub use settings::Settings;
pub use spirv;
pub use validator::Validator;
