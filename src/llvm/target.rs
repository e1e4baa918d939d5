//! The SPIR-V target of the loaded library, and the triple and data layout that it gives a module.

use std::ffi::c_int;
use std::ptr::null_mut;

use super::ffi::c_string;
use super::functions::Ref;
use super::ir::Ir;
use super::library::Llvm;

const PARTS: [&str; 4] = ["TargetInfo", "Target", "TargetMC", "AsmPrinter"];

impl Llvm {
    /// Tells whether the library has the SPIR-V backend. A second call does no harm.
    pub(super) fn initialize_backend(&self) -> bool {
        PARTS.iter().all(|part| {
            let name = format!("LLVMInitializeSPIRV{part}");
            // SAFETY: this is the declaration in `llvm-c/Target.h`.
            unsafe { self.library.get::<extern "C" fn()>(name) }.map(|it| it()).is_ok()
        })
    }

    /// `None` unless the backend is initialized and takes this triple. `level` is that of
    /// optimization.
    pub(super) fn target_machine(&self, triple: &str, level: u8) -> Option<Ref> {
        const STATIC_RELOCATIONS: c_int = 1;
        const DEFAULT_CODE_MODEL: c_int = 0;
        let (triple, none, level) = (c_string(triple), c"".as_ptr(), level.min(3).into());
        let (mut target, mut message) = (null_mut(), null_mut());
        if llvm!(self, GetTargetFromTriple(triple.as_ptr(), &raw mut target, &raw mut message)) != 0
        {
            // SAFETY: LLVM made this string for the caller.
            unsafe { self.take_message(message) };
            return None;
        }
        let machine = llvm!(
            self,
            CreateTargetMachine(
                target,
                triple.as_ptr(),
                none,
                none,
                level,
                STATIC_RELOCATIONS,
                DEFAULT_CODE_MODEL
            )
        );
        (!machine.is_null()).then_some(machine)
    }

    fn data_layout_for(&self, triple: &str) -> Option<String> {
        let machine = self.initialize_backend().then(|| self.target_machine(triple, 0))??;
        let layout = llvm!(self, CreateTargetDataLayout(machine));
        let text = llvm!(self, CopyStringRepOfTargetData(layout));
        // SAFETY: LLVM made this string for the caller.
        let text = unsafe { self.take_message(text) };
        llvm!(self, DisposeTargetData(layout));
        llvm!(self, DisposeTargetMachine(machine));
        Some(text)
    }
}

impl Ir {
    /// Gives the module a triple and that triple's data layout, as llc and clang do when they read
    /// it. So this does not count as a change.
    ///
    /// A layout that is not stated, or that this library cannot tell, is left to
    /// [`settle_layout`](Self::settle_layout).
    pub(crate) fn retarget(&mut self, triple: &str) {
        let llvm = self.llvm;
        llvm!(llvm, SetTarget(self.module, c_string(triple).as_ptr()));
        if !self.stated_layout().is_empty() {
            let layout = c_string(&llvm.data_layout_for(triple).unwrap_or_default());
            llvm!(llvm, SetDataLayout(self.module, layout.as_ptr()));
        }
    }
}
