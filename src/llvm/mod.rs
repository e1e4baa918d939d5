//! libLLVM, loaded at run time. Every call into it is in this folder.
//!
//! Only functions that LLVM 15 to 23 share are used. The wrappers check the kind of a value before
//! they call a function that needs one kind, since the C API does not. A [`Value`] borrows its
//! [`Ir`], and all that frees a value waits for [`Ir::commit`], which takes the module mutably.
//! That new code is well typed is left to LLVM's verifier.

#![allow(unsafe_code)]

/// Calls a function of the library.
macro_rules! llvm {
    ($llvm:expr, $name:ident($($argument:expr),*)) => {
        // SAFETY: handles come from one live module, and have the kind that the function needs,
        // as the module's header explains. Other pointers are to buffers that outlive the call.
        unsafe { ($llvm.functions.$name)($($argument),*) }
    };
}

mod atomics;
mod attributes;
mod backend;
mod blocks;
mod changes;
mod constants;
mod cursor;
mod ffi;
mod functions;
mod globals;
mod instructions;
mod ir;
mod layout;
mod library;
mod locate;
mod memory;
pub(crate) mod opcode;
mod target;
mod types;
mod value;

pub(crate) use attributes::Place;
pub(crate) use backend::Settings;
pub(crate) use blocks::Block;
pub(crate) use cursor::Cursor;
pub(crate) use instructions::Access;
pub(crate) use ir::Ir;
pub(crate) use library::Llvm;
pub(crate) use locate::{libraries, library_of, version_of};
pub(crate) use types::{Shape, Space, Type};
pub(crate) use value::{Kind, Value};
