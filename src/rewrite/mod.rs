//! The passes that change what a module's code is made of.

mod expand;
pub(crate) mod imports;
mod lower;
mod stop;
mod strip;
pub(crate) mod widths;

pub(crate) use expand::expand;
pub(crate) use lower::{adopts, lower};
pub(crate) use strip::{drop_instruction_sets, strip};
