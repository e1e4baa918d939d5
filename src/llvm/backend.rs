//! The SPIR-V backend of the library that is loaded already.
//!
//! It crashes on much of what it cannot translate, so it runs in a forked child.

use std::ffi::{CStr, CString, c_int};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::ptr::null_mut;

use super::functions::Text;
use super::ir::Ir;
use crate::os::cleanup;

/// What clang tells the backend, as far as the C API can too.
#[derive(Default)]
pub(crate) struct Settings {
    /// The optimization level, from 0 to 3.
    pub(crate) level: u8,
    /// Whether the values that the backend makes go without names.
    pub(crate) discards_names: bool,
    /// One of LLVM's own options.
    pub(crate) option: Option<CString>,
}

impl Ir {
    /// Compiles the module to `output`, and tells whether that worked. Its output goes
    /// to `messages`.
    pub(crate) fn compile(&self, settings: &Settings, output: &Path, messages: &File) -> bool {
        let Ok(output) = CString::new(output.as_os_str().as_bytes()) else { return false };
        let mut live = cleanup::live();
        // A validator's thread may be alive, and a lock that it holds would stay locked in the child.
        if !cleanup::has_only_signal_thread() {
            return false;
        }
        // SAFETY: the only other thread waits for signals, and starts none. Of its locks the child
        // needs only the allocator's, which libc releases in the child. The child neither returns
        // nor unwinds, so it drops nothing that this process owns.
        let child = unsafe { libc::fork() };
        if child == 0 {
            cleanup::stop_watching_signals();
            // SAFETY: both are open descriptors.
            unsafe { libc::dup2(messages.as_raw_fd(), libc::STDERR_FILENO) };
            let compile = AssertUnwindSafe(|| self.compile_here(settings, &output));
            let succeeded = catch_unwind(compile).unwrap_or(false);
            // SAFETY: this ends the process without running any handler.
            unsafe { libc::_exit(c_int::from(!succeeded)) }
        }
        live.child = u32::try_from(child).ok();
        drop(live);
        let mut status = -1;
        // SAFETY: `status` outlives the call.
        let has_ended = child > 0 && unsafe { libc::waitpid(child, &raw mut status, 0) } == child;
        cleanup::live().child = None;
        has_ended && status == 0
    }

    fn compile_here(&self, settings: &Settings, output: &CStr) -> bool {
        const OBJECT_FILE: c_int = 1;
        let llvm = self.llvm;
        llvm!(llvm, ResetFatalErrorHandler());
        llvm!(llvm, InstallFatalErrorHandler(give_up));
        llvm!(llvm, ContextSetDiscardValueNames(self.context, settings.discards_names.into()));
        if !llvm.initialize_backend() {
            return false;
        }
        if let Some(option) = &settings.option {
            let args = [c"spirv-mend".as_ptr(), option.as_ptr()];
            llvm!(llvm, ParseCommandLineOptions(2, args.as_ptr(), c"".as_ptr()));
        }
        let Some(machine) = llvm.target_machine(&self.triple(), settings.level) else {
            return false;
        };
        let (output, mut message) = (output.as_ptr(), null_mut());
        llvm!(
            llvm,
            TargetMachineEmitToFile(machine, self.module, output, OBJECT_FILE, &raw mut message)
        ) == 0
    }
}

extern "C" fn give_up(_reason: Text) {
    // SAFETY: this only ends the process.
    unsafe { libc::_exit(1) }
}
