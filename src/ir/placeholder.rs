//! Creates placeholders: calls of plain external functions, which every producer accepts.
//!
//! The callee's name encodes the operation and its [`Facts`]. The examples in this folder
//! abbreviate the placeholder for `name` as `@<name>`.

use crate::llvm::{Cursor, Ir, Type, Value};
use crate::marker::{Facts, PLACEHOLDER_PREFIX};

/// The name under which to look up a function's rule, and its facts if it is a placeholder.
pub(super) fn read(function: Value) -> (String, Facts) {
    let symbol = function.name();
    match symbol.strip_prefix(PLACEHOLDER_PREFIX).map(Facts::split) {
        Some((name, facts)) => (name.into(), facts),
        None => (symbol, Facts::default()),
    }
}

/// Replaces `old` with a call of a placeholder.
pub(crate) fn replace(ir: &Ir, old: Value, name: &str, facts: Facts, args: &[Value]) {
    ir.replace(old, call(&ir.before(old), old, name, facts, old.ty(), args));
}

/// Calls a placeholder for the instruction `old`, or for a part of its work.
pub(super) fn call<'ir>(
    at: &Cursor<'ir>,
    old: Value,
    name: &str,
    facts: Facts,
    result: Type,
    args: &[Value],
) -> Value<'ir> {
    let placeholder = declare(
        at.ir,
        name,
        &Facts { location: facts.location.or(old.location()), ..facts },
        result,
        args,
    );
    for attribute in ["nounwind", "convergent"] {
        if old.callee().is_some_and(|it| it.has_attribute(attribute)) {
            placeholder.set_attribute(attribute, true);
        }
    }
    at.call(placeholder, args)
}

/// Calls a real intrinsic. A later pass marks it if necessary.
pub(super) fn call_intrinsic<'ir>(
    at: &Cursor<'ir>,
    name: &str,
    result: Type,
    args: &[Value],
) -> Option<Value<'ir>> {
    Some(at.call(at.ir.declare(name, result, args)?, args))
}

pub(super) fn declare<'ir>(
    ir: &'ir Ir,
    name: &str,
    facts: &Facts,
    result: Type,
    args: &[Value],
) -> Value<'ir> {
    let symbol = format!("{PLACEHOLDER_PREFIX}{}", facts.join(name));
    // One name may be called with many types. Readers skip the unknown fact.
    let overloads = (2..).map(|number: u64| format!("{symbol};overload={number}"));
    let mut symbols = std::iter::once(symbol.clone()).chain(overloads);
    let found = symbols.find_map(|symbol| ir.declare(&symbol, result, args));
    found.expect("a module has fewer functions than there are numbers")
}
