//! Recursion, which OpenCL and Vulkan forbid. spirv-val passes it in a kernel.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use crate::diagnostic::{Code, Diagnostic, demangle};
use crate::module::{Id, Module, Symbols};
use crate::target::Target;

/// An error for each function at which a cycle of calls closes, if an entry point or an export
/// reaches it.
pub(crate) fn find(module: &Module, target: &Target) -> Vec<Diagnostic> {
    // AMD's runtime turns the module back into LLVM IR, and gives it a stack.
    if target.takes_intrinsics() {
        return Vec::new();
    }
    let exports = module.linkages().filter(|it| !it.is_import()).map(|it| it.target());
    let roots = module.entry_points().map(|entry| entry.function()).chain(exports);
    let rank: FxHashMap<Id, usize> =
        module.call_graph().bottom_up(roots).into_iter().zip(0..).collect();
    let (symbols, mut seen) = (Symbols::new(module), FxHashSet::default());
    let closing = module.sites(module.find(Op::FunctionCall)).filter(|call| {
        let (caller, callee) = (call.function, call.inst.callee());
        rank.get(&caller).is_some_and(|&caller| rank[&callee] >= caller) && seen.insert(callee)
    });
    let errors = closing.map(|call| {
        let callee = call.inst.callee();
        let name = symbols.name(callee).map_or(format!("%{callee}"), |name| demangle(&name));
        let error = Diagnostic::error(Code::Recursion, format!("`{name}` is recursive"))
            .note("OpenCL and Vulkan forbid recursion: a driver may refuse the module, or overflow its stack");
        symbols.locate(error, call)
    });
    errors.collect()
}
