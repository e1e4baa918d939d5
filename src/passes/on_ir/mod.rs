//! The passes that get IR past a producer.

pub(super) mod aliases;
pub(super) mod assembly;
pub(super) mod atomics;
pub(super) mod bodies;
mod builtins;
pub(super) mod by_value;
pub(crate) mod calls;
mod causes;
pub(super) mod constructors;
mod context;
mod data_layout;
pub(super) mod dimensions;
pub(super) mod expressions;
pub(super) mod function_addresses;
pub(super) mod functions;
mod initializers;
pub(super) mod instructions;
pub(super) mod layouts;
pub(super) mod own_functions;
pub(crate) mod placeholder;
pub(crate) mod prepare;
pub(super) mod realign;
pub(super) mod recursion;
pub(super) mod signatures;
pub(super) mod split;
mod stand_in;
mod survey;
pub(super) mod thread_locals;
mod types;
pub(super) mod variables;
pub(super) mod weak_imports;

pub(super) mod wide_constants;

pub(crate) use causes::{is_empty_assembly, is_reserved};
pub(crate) use context::{ANY_WIDTH_EXTENSION, IrContext, ProducerFacts};
pub(crate) use survey::Survey;
pub(crate) use types::{Lack, Types};
