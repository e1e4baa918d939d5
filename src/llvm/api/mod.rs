//! libLLVM, loaded at run time. Every call into it is in this folder.
//!
//! Only functions that LLVM 15 to 23 share are used. The wrappers check the kind of a value before
//! they call a function that needs one kind, since the C API does not. One duty stays with the
//! caller: a [`Value`] must not be used after [`Ir::replace`] or [`Ir::erase_unused`] has removed it,
//! or after [`Ir::run_passes`].

/// Calls a function of the library.
macro_rules! llvm {
    ($owner:expr, $name:ident($($argument:expr),*)) => {
        // SAFETY: handles come from one live module, and have the kind that the function needs,
        // as the module's header explains. Other pointers are to buffers that outlive the call.
        unsafe { ($owner.functions().$name)($($argument),*) }
    };
}

mod functions;
mod ir;
pub(super) mod opcode;
mod value;

use std::ffi::{CStr, CString, c_uint};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::OnceLock;

use functions::{Functions, Ref, Text};
pub(crate) use ir::Ir;
pub(super) use value::{Shape, Type, Value};

use crate::diagnostic::{Error, Result};

pub(crate) struct Llvm {
    functions: Functions,
    pub(crate) path: PathBuf,
    /// LLVM 15 cannot tell its version, and is the oldest that works.
    pub(crate) major: u32,
    _library: libloading::Library,
}

impl Llvm {
    /// Two copies of LLVM cannot share a process, so the first one that is loaded serves for good.
    pub(crate) fn load(path: &Path) -> Result<&'static Self> {
        static LOADED: OnceLock<Llvm> = OnceLock::new();
        if let Some(llvm) = LOADED.get() {
            return Ok(llvm);
        }
        let failure = |cause: libloading::Error| {
            let cause =
                std::error::Error::source(&cause).map_or(cause.to_string(), |it| it.to_string());
            Error::tool(format!("cannot load `{}` as libLLVM: {cause}", path.display()))
        };
        // SAFETY: loading runs the library's initializers. It is the producer's or the user's
        // choice, and so is trusted as much as the producer.
        let library = unsafe { libloading::Library::new(path.as_os_str()) }.map_err(failure)?;
        let functions = Functions::find(&library).map_err(failure)?;
        let mut major = 15;
        // SAFETY: this is the declaration in `llvm-c/Core.h`, which allows null for the rest.
        unsafe {
            type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint);
            if let Ok(get_version) = library.get::<GetVersion>("LLVMGetVersion") {
                get_version(&raw mut major, null_mut(), null_mut());
            }
        }
        let llvm =
            LOADED.get_or_init(|| Self { functions, path: path.into(), major, _library: library });
        llvm!(llvm, InstallFatalErrorHandler(on_fatal_error));
        Ok(llvm)
    }

    fn functions(&self) -> &Functions {
        &self.functions
    }

    /// Reads bitcode or IR text. Fails with LLVM's own words.
    pub(crate) fn parse(&'static self, name: &str, bytes: &[u8]) -> Result<Ir, String> {
        let name = c_string(name);
        let mut ir = Ir { llvm: self, context: llvm!(self, ContextCreate()), module: null_mut() };
        let buffer = llvm!(
            self,
            CreateMemoryBufferWithMemoryRangeCopy(
                bytes.as_ptr().cast(),
                bytes.len(),
                name.as_ptr()
            )
        );
        let mut message = null_mut();
        if llvm!(self, ParseIRInContext(ir.context, buffer, &raw mut ir.module, &raw mut message))
            == 0
        {
            return Ok(ir);
        }
        let text = terminated(message);
        llvm!(self, DisposeMessage(message));
        Err(text.trim_end().into())
    }

    fn attribute_kind(&self, name: &str) -> c_uint {
        llvm!(self, GetEnumAttributeKindForName(name.as_ptr().cast(), name.len()))
    }
}

/// LLVM gives up on some damaged input by calling this, and cannot go on afterwards.
extern "C" fn on_fatal_error(reason: Text) {
    crate::toolchain::abandon(&format!("LLVM cannot read the input: {}", terminated(reason)));
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

fn terminated(text: Text) -> String {
    // SAFETY: LLVM gave this pointer as a C string, and has not freed it.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    text.unwrap_or_default().to_string_lossy().into()
}

fn sized(text: Text, length: usize) -> Option<Vec<u8>> {
    // SAFETY: LLVM gave this pointer together with this length, and has not freed it.
    (!text.is_null()).then(|| unsafe { std::slice::from_raw_parts(text.cast(), length) }.to_vec())
}

/// The string from a function that stores its length through a pointer.
fn counted(get: impl FnOnce(*mut c_uint) -> Text) -> Option<String> {
    let mut length = 0;
    let text = get(&raw mut length);
    sized(text, length as usize).map(|bytes| String::from_utf8_lossy(&bytes).into())
}

/// A list that LLVM hands out one element at a time.
fn chain(first: Ref, next: impl Fn(Ref) -> Ref) -> impl Iterator<Item = Ref> {
    let non_null = |element: Ref| (!element.is_null()).then_some(element);
    std::iter::successors(non_null(first), move |&element| non_null(next(element)))
}
