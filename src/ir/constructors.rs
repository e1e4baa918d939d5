//! Diagnoses global constructors and destructors.
//!
//! No runtime is required to run `llvm.global_ctors` or `llvm.global_dtors`. A function in these
//! lists is an error if the producer would silently drop it, and a warning if the producer
//! translates it.

use super::context::IrContext;
use super::detect::lists_constructors;
use super::pass::Pass;
use super::quirks::{Family, Quirks};
use crate::diagnostic::{Code, Diagnostic, Result, Severity, demangle};
use crate::llvm::{Ir, Kind, Value};

pub(crate) const PASS: Pass =
    Pass::prepare("constructors", |cx| cx.is_affected_by(Quirks::CONSTRUCTORS), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    // The translator gives a kernel an execution mode, and the extension keeps the list itself.
    let is_carried = |function: Value| {
        (function.is_kernel() && cx.producer.version().0 == Family::Translator)
            || cx.producer.allows("SPV_INTEL_function_pointers")
    };
    for list in ir.variables().filter(|&it| lists_constructors(it)) {
        let named = list.initializer().into_iter().flat_map(Value::referenced_constants);
        for function in named.filter(|it| it.is(Kind::Function)) {
            let (severity, who) = match is_carried(function) {
                true => (Severity::Warning, "not every runtime runs"),
                false => (Severity::Error, "nothing would run"),
            };
            let name = demangle(&function.name());
            let message = format!("`{name}` is a global constructor or destructor, which {who}");
            let finding = Diagnostic::error(Code::Constructor, message)
                .at(function.location())
                .inside(Some(&function.name()), [])
                .help(
                    "use constant initializers, or do the work in a kernel that the host launches",
                );
            cx.say(finding.with_severity(severity));
            if severity == Severity::Error {
                ir.erase_unused(list);
            }
        }
    }
    Ok(())
}
