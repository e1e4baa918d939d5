//! Repairs for the rules that only shaders have, most of them Vulkan's.

pub(crate) mod bit_operations;
pub(crate) mod blocks;
pub(crate) mod chain_types;
pub(crate) mod image_reads;
pub(crate) mod layouts;
pub(crate) mod long_vectors;
pub(crate) mod memory_semantics;
pub(crate) mod misplaced;
mod pointers;
pub(crate) mod required;
pub(crate) mod stage_capabilities;
