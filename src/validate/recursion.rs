//! Finds recursion, which OpenCL and Vulkan forbid. spirv-val passes it in a kernel.

use spirv::Op;

use crate::diagnostic::{Code, Diagnostic, demangle};
use crate::module::{Module, Symbols};
use crate::target::Target;

/// An error for each function at which a cycle of calls closes, if an entry point or an export
/// reaches it.
pub(super) fn find(module: &Module, target: &Target) -> Vec<Diagnostic> {
    // AMD's runtime turns the module back into LLVM IR, and gives it a stack.
    if target.takes_intrinsics() || !module.has(Op::FunctionCall) {
        return Vec::new();
    }
    let symbols = Symbols::new(module);
    let errors = module.recursive_calls(module.roots()).into_iter().map(|call| {
        let callee = call.inst.callee();
        let name = symbols.name(callee).map_or(format!("%{callee}"), |name| demangle(&name));
        let error = Diagnostic::error(Code::Recursion, format!("`{name}` is recursive"))
            .note("OpenCL and Vulkan forbid recursion: a driver may refuse the module, or overflow its stack");
        symbols.locate(error, call)
    });
    errors.collect()
}
