//! Loads libLLVM.

use std::ffi::{c_char, c_uint};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::OnceLock;

use super::ffi::terminated;
use super::functions::{Functions, Text};
use crate::diagnostic::{Error, Result};

pub(crate) struct Llvm {
    pub(super) functions: Functions,
    pub(crate) path: PathBuf,
    /// LLVM 15 cannot tell its version, and is the oldest that works.
    pub(crate) major: u32,
    pub(super) library: libloading::Library,
}

impl Llvm {
    /// Two copies of LLVM cannot share a process, so the first one that is loaded is kept.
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
        let llvm = LOADED.get_or_init(|| Self { functions, path: path.into(), major, library });
        llvm!(llvm, InstallFatalErrorHandler(on_fatal_error));
        Ok(llvm)
    }

    /// Copies a string and frees it.
    ///
    /// # Safety
    ///
    /// `message` is null, or a string that LLVM made for the caller and that is not freed yet.
    pub(super) unsafe fn take_message(&self, message: *mut c_char) -> String {
        // SAFETY: the caller promises this.
        let text = unsafe { terminated(message) };
        llvm!(self, DisposeMessage(message));
        text
    }

    /// `None` for an attribute that this version lacks.
    pub(super) fn attribute_kind(&self, name: &str) -> Option<c_uint> {
        Some(llvm!(self, GetEnumAttributeKindForName(name.as_ptr().cast(), name.len())))
            .filter(|&kind| kind != 0)
    }
}

/// LLVM gives up on some damaged input by calling this, and cannot go on afterwards.
unsafe extern "C" fn on_fatal_error(reason: Text) {
    // SAFETY: only LLVM calls this, and it passes a C string.
    let reason = unsafe { terminated(reason) };
    crate::os::cleanup::abandon(&format!("LLVM cannot read the input: {reason}"));
}
