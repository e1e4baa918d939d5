//! Warns of recursion, which OpenCL forbids but producers and spirv-val accept.
//!
//! The functions are put in post-order of the call graph. A call whose callee does not come before
//! its caller closes a cycle. The IR is not changed.

use rustc_hash::FxHashMap;

use super::context::IrContext;
use super::pass::{Pass, Role};
use crate::diagnostic::{Code, Diagnostic, Result, demangle};
use crate::llvm::{Ir, Value};
use crate::module::Graph;

pub(crate) const PASS: Pass = Pass {
    name: "check-recursion",
    role: Role::Mark,
    is_due: |cx| !cx.target.takes_intrinsics(),
    run,
};

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let (functions, calls) = (ir.definitions(), ir.calls());
    let graph = Graph::new(calls.iter().map(|it| (it.caller, it.callee)));
    let rank: FxHashMap<Value, usize> =
        graph.postorder(functions.clone()).into_iter().zip(0..).collect();
    let mut closing =
        Vec::from_iter(calls.iter().filter(|it| rank[&it.callee] >= rank[&it.caller]));
    closing.sort_by_key(|it| (rank[&it.callee], it.call.location()));
    closing.dedup_by_key(|it| it.callee);
    for it in closing {
        let reaching = graph.reaching([it.caller]);
        let kernels = functions.iter().filter(|it| it.is_kernel() && reaching.contains(it));
        let message = format!("`{}` is recursive", demangle(&it.callee.name()));
        let warning = Diagnostic::warning(Code::Recursion, message)
            .at(it.call.location())
            .inside(Some(&it.caller.name()), kernels.map(|it| it.name()))
            .note(
                "OpenCL forbids recursion: a runtime may refuse the module, or overflow its stack",
            )
            .help("use a loop");
        cx.say(warning);
    }
    Ok(())
}
