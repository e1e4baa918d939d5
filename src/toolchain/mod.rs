//! Other programs: producers, clang's jobs and spirv-val. No other code starts a process.

mod validator;

pub use validator::Validator;

#[cfg(feature = "cli")]
pub(crate) use {
    process::{Exit, find_program, hand_over},
    producer::{Producer, backend_triple},
    scratch::{Scratch, abandon},
};
#[cfg(feature = "cli")]
pub(crate) mod clang;
#[cfg(feature = "cli")]
mod process;
#[cfg(feature = "cli")]
mod producer;
#[cfg(feature = "cli")]
mod scratch;
#[cfg(feature = "cli")]
pub(crate) mod shim;
#[cfg(feature = "cli")]
pub(crate) mod translator;
