//! A module as text that spirv-as reads.

pub(crate) mod disassemble;
pub(crate) mod id_names;
pub(crate) mod literals;
mod type_names;
