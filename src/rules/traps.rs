//! Rules for calls that end the work-item.
//!
//! They emit no code. Leaving a function and all its callers changes more than one block, so the
//! `traps` pass does that for every rule that does not return.

use std::sync::LazyLock;

use super::{Call, Effects, Lowering, Rule, rule};
use crate::builder::Builder;
use crate::diagnostic::demangle;
use crate::names::symbol;

/// The rule for each import that the user's patterns match.
pub(super) static HANDLER: LazyLock<Rule> = LazyLock::new(|| {
    let lower = |b: &Builder, call: &Call| match call.result_type {
        ty if ty.is_void() => Ok(Lowering::Erase),
        ty => Ok(Lowering::Value(b.undef(ty))),
    };
    rule("trap-on", "any (...)", lower).effects(Effects::NO_RETURN)
});

/// Whether a pattern matches a function's name: mangled, demangled, or demangled without
/// parameters. Intrinsics and marked instructions never match.
pub(super) fn is_handler(pattern: &str, name: &str) -> bool {
    let plain = demangle(name);
    let spellings = [name, &plain, plain.split('(').next().unwrap_or_default()];
    !symbol::is_intrinsic(&symbol::llvm_spelling(name))
        && !name.starts_with("ir.")
        && spellings.iter().any(|it| symbol::matches(pattern, it))
}

pub(super) fn rules() -> Vec<Rule> {
    let stop = |name, signature, basis| {
        rule(name, signature, |_, _| Ok(Lowering::Erase))
            .effects(Effects::NO_RETURN)
            .doc("a report, then a return from the function and from each of its callers", basis)
    };
    vec![
        stop("llvm.trap", "void ()", "LangRef: does not return"),
        stop(
            "llvm.ubsantrap",
            "void (const i8)",
            "LangRef: the same as `llvm.trap` without support",
        ),
        stop("abort", "void ()", "C17 7.22.4.1: does not return"),
        stop("__assert_fail", "void (ptr, ptr, i32, ptr)", "LSB: what `assert` calls; it aborts"),
        rule("llvm.debugtrap", "void ()", |_, _| Ok(Lowering::Erase))
            .doc("erased", "LangRef: asks for a debugger's attention, and execution may go on"),
    ]
}
