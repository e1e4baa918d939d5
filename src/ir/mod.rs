//! The passes that get IR past a producer.

pub(crate) mod aliases;
pub(crate) mod assembly;
pub(crate) mod atomics;
pub(crate) mod bodies;
mod builtins;
pub(crate) mod by_value;
pub(crate) mod calls;
mod causes;
pub(crate) mod constructors;
mod context;
mod data_layout;
pub(crate) mod dimensions;
pub(crate) mod expressions;
pub(crate) mod function_addresses;
pub(crate) mod functions;
mod initializers;
pub(crate) mod instructions;
pub(crate) mod layouts;
pub(crate) mod own_functions;
pub(crate) mod placeholder;
pub(crate) mod prepare;
pub(crate) mod quirks;
pub(crate) mod realign;
pub(crate) mod recursion;
pub(crate) mod signatures;
pub(crate) mod split;
mod stand_in;
mod survey;
pub(crate) mod thread_locals;
mod types;
pub(crate) mod variables;
pub(crate) mod weak_imports;

pub(crate) mod wide_constants;

pub(crate) use causes::{is_empty_assembly, is_reserved};
pub(crate) use context::{ANY_WIDTH_EXTENSION, IrContext, ProducerFacts};
pub(crate) use survey::Survey;
pub(crate) use types::{Lack, Types};
