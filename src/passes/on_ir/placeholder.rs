//! Placeholders: calls of plain external functions, which every producer accepts.

use crate::llvm::{Ir, Type, Value};
use crate::marker::{Facts, PLACEHOLDER_PREFIX};

/// Puts a call of a placeholder in the place of `old`, and returns the placeholder.
pub(crate) fn replace<'ir>(
    ir: &'ir Ir,
    old: Value,
    name: &str,
    facts: Facts,
    args: &[Value],
) -> Value<'ir> {
    let placeholder =
        declare(ir, name, &Facts { location: old.location(), ..facts }, old.ty(), args);
    ir.replace(old, Some(ir.call_before(old, placeholder, args)));
    placeholder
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
