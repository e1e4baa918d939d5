//! Two cleanups of functions, mostly for front ends other than clang.
//!
//! A call that `--trap-on` names often has arguments that the producer cannot translate, such as a
//! panic message. They are dropped, and dead code elimination removes what computed them.
//! Personality functions and `nonlazybind` mean nothing in SPIR-V but break producers, so they are
//! removed too.
//!
//! ```text
//! call void @panic(ptr %message)   =>   call void @<panic>()
//! ```

use super::context::IrContext;
use super::pass::Pass;
use super::placeholder;
use super::quirks::Quirks;
use crate::diagnostic::Result;
use crate::llvm::Ir;
use crate::marker::Facts;

/// Drops the arguments of the calls that the user turned into traps.
pub(crate) const HANDLERS: Pass = Pass::prepare(
    "trap-on",
    |cx| cx.survey.calls(|name| cx.options.rules.traps_on(name)),
    |ir, cx| {
        let handlers =
            ir.functions().filter(|it| !it.has_body() && cx.options.rules.traps_on(&it.name()));
        let mut callers = Vec::new();
        for handler in Vec::from_iter(handlers) {
            for call in handler
                .users()
                .into_iter()
                .filter(|it| it.callee() == Some(handler) && it.next().is_some())
            {
                let facts = Facts { location: call.location(), ..Facts::default() };
                ir.before(call)
                    .call(placeholder::declare(ir, &handler.name(), &facts, ir.void(), &[]), &[]);
                ir.erase(call);
                callers.extend(call.function());
            }
            ir.erase_unused(handler);
        }
        ir.run_passes(&[c"function(dce),globaldce"], |it| callers.contains(&it));
        Ok(())
    },
);

/// Removes personality functions, `nonlazybind` and unused declarations.
pub(crate) const TIDY: Pass = Pass::prepare(
    "tidy-functions",
    |cx| cx.is_affected_by(Quirks::LAZY_BINDING) || cx.survey.all.contains(Quirks::UNWINDING),
    tidy,
);

fn tidy(ir: &Ir, _: &IrContext) -> Result<()> {
    for function in ir.functions() {
        let calls = function.instructions().filter(|it| it.is_call());
        calls.chain([function]).for_each(|it| it.set_attribute("nonlazybind", false));
        if function.has_personality() {
            ir.drop_personality(function);
        }
        if !function.has_body() {
            ir.erase_unused(function);
        }
    }
    ir.note_change();
    Ok(())
}
