//! Calls that end the work-item. They write no code of their own: leaving a function and all its
//! callers changes more than one block, so the driver does it for each rule that does not return.

use super::{Effects, Lowering, Rule, rule};

pub(super) fn rules() -> Vec<Rule> {
    let stop = |name, signature, basis| {
        rule(name, signature, |_, _| Ok(Lowering::Erase))
            .effects(Effects::NO_RETURN)
            .doc("a return from the function and from each of its callers", basis)
    };
    vec![
        stop("llvm.trap", "void ()", "LangRef: does not return"),
        stop(
            "llvm.ubsantrap",
            "void (const i8)",
            "LangRef: the same as `llvm.trap` without support",
        ),
        stop("abort", "void ()", "C17 7.22.4.1: does not return"),
        rule("llvm.debugtrap", "void ()", |_, _| Ok(Lowering::Erase))
            .doc("erased", "LangRef: asks for a debugger's attention, and execution may go on"),
    ]
}
