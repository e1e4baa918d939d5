//! The JSON reports. `docs/reports.md` describes the schema; fields may be added, never changed.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use crate::diagnostic::{Diagnostic, Location, Report, Rewrite, demangle};
use crate::inputs::Inventory;

const SCHEMA: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    command: &'a str,
    ok: bool,
    modules: &'a [Value],
    other: &'a [Value],
}

/// Writes a report. `other` is what was found besides modules.
pub(super) fn write(
    out: &mut dyn Write,
    command: &str,
    ok: bool,
    modules: &[Value],
    other: &[Value],
) -> io::Result<()> {
    let text =
        serde_json::to_string_pretty(&Document { schema: SCHEMA, command, ok, modules, other })?;
    // serde_json leaves these control characters as they are, and terminals obey some of them.
    let mut rest = text.as_str();
    while let Some((at, control)) =
        rest.char_indices().find(|(_, c)| ('\u{7f}'..='\u{9f}').contains(c))
    {
        write!(out, "{}\\u{:04x}", &rest[..at], u32::from(control))?;
        rest = &rest[at + control.len_utf8()..];
    }
    writeln!(out, "{rest}")
}

pub(super) fn module(
    index: usize,
    place: &str,
    validated: bool,
    findings: Vec<Value>,
    rewrites: &[Rewrite],
) -> Value {
    let rewrites: Vec<Value> = rewrites.iter().map(rewrite).collect();
    json!({ "index": index, "place": place, "validated": validated, "findings": findings, "rewrites": rewrites })
}

/// A module that was rewritten.
pub(super) fn fixed(index: usize, place: &str, report: &Report) -> Value {
    let warnings = report.warnings.iter().map(|warning| finding(warning, false));
    module(index, place, report.validated, warnings.collect(), &report.rewrites)
}

pub(super) fn finding(diagnostic: &Diagnostic, fixable: bool) -> Value {
    json!({
        "severity": if diagnostic.is_error() { "error" } else { "warning" },
        "code": diagnostic.code,
        "message": diagnostic.message,
        "subject": diagnostic.subject,
        "location": diagnostic.location.as_ref().map(location),
        "function": diagnostic.function,
        "kernels": diagnostic.kernels,
        "notes": diagnostic.notes,
        "help": diagnostic.help,
        "fixable": fixable,
    })
}

/// Something that is not a module, with the reason.
pub(super) fn other(place: &str, diagnostic: &Diagnostic) -> Value {
    json!({ "place": place, "findings": [finding(diagnostic, false)] })
}

pub(super) fn all_other(inventory: &Inventory) -> Vec<Value> {
    inventory.other.iter().map(|(place, diagnostic)| other(place, diagnostic)).collect()
}

fn rewrite(rewrite: &Rewrite) -> Value {
    json!({
        "action": rewrite.action.to_string(),
        "rule": rewrite.rule,
        "subject": rewrite.subject,
        "location": rewrite.location.as_ref().map(location),
        "function": rewrite.function.as_deref().map(demangle),
    })
}

fn location(location: &Location) -> Value {
    json!({ "file": location.file, "line": location.line, "column": location.column })
}
