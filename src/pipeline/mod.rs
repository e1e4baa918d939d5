//! The jobs that the commands and the library run, put together from the passes.

#[cfg(feature = "cli")]
pub(crate) mod check;
#[cfg(feature = "cli")]
pub(crate) mod emit;
mod fix;
mod gate;
#[cfg(feature = "cli")]
pub(crate) mod inspect;
#[cfg(feature = "cli")]
mod refusal;
mod structure;

pub(crate) use fix::fix;
#[cfg(feature = "cli")]
pub(crate) use structure::check as check_whole;
