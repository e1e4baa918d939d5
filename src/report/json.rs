//! The reports that the command line writes as JSON, in schema 1: fields are added, never changed.
//!
//! The manual's page `reports.md` describes them. Here each is about one module, whose `place` is `-`.

use std::io;

use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter};
use serde_json::{Value, json};

use crate::diagnostic::{Diagnostic, Error, Location, Report, Rewrite, demangle};
use crate::driver::check::Checked;
use crate::driver::finding::Finding;
use crate::driver::kernels::KernelVerdict;
use crate::inspect::Description;

const SCHEMA: u32 = 1;

/// What `spirv-mend fix --report` writes.
pub fn of_fix(outcome: Result<&Report, &Error>) -> String {
    of_one("fix", Entry::only().fixed(outcome), outcome.is_ok())
}

/// What `spirv-mend check --json` prints.
pub fn of_check(outcome: Result<&Checked, &Error>) -> String {
    let checked = outcome.map_or_else(Checked::failed, Checked::clone);
    of_one("check", Entry::only().checked(&checked), checked.is_ok())
}

/// What `spirv-mend inspect --json` prints.
pub fn of_inspect(outcome: Result<&Description, &Error>) -> String {
    let entry = match outcome {
        Ok(description) => Entry::only().described(description),
        Err(error) => Entry::only().with(error.diagnostics(), &[]),
    };
    of_one("inspect", entry, outcome.is_ok())
}

fn of_one(command: &'static str, entry: Entry, ok: bool) -> String {
    let mut document = Document::of(command);
    document.before_module() + &entry.text() + &document.end(ok, &[])
}

/// A report that is streamed, module by module. Each method returns the next piece of its text.
pub(crate) struct Document {
    command: &'static str,
    has_modules: bool,
    other: Vec<Value>,
}

impl Document {
    pub(crate) fn of(command: &'static str) -> Self {
        Self { command, has_modules: false, other: Vec::new() }
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.has_modules
    }

    /// The text that precedes the next [`Entry`].
    pub(crate) fn before_module(&mut self) -> String {
        match std::mem::replace(&mut self.has_modules, true) {
            true => ",\n    ".into(),
            false => self.opening() + "\n    ",
        }
    }

    /// Records something that is not a module, with the reason.
    pub(crate) fn other(&mut self, place: &str, reason: &Finding) {
        self.other.push(json!({ "place": place, "findings": [finding(reason)] }));
    }

    /// The rest of the report, with these further fields.
    pub(crate) fn end(&self, ok: bool, fields: &[(&str, Value)]) -> String {
        let before = if self.has_modules { "\n  ".into() } else { self.opening() };
        let fields =
            fields.iter().map(|(name, value)| format!("\n  \"{name}\": {},", text(value, 1)));
        let (other, fields) = (text(&self.other, 1), String::from_iter(fields));
        format!("{before}],\n  \"other\": {other},{fields}\n  \"ok\": {ok}\n}}\n")
    }

    fn opening(&self) -> String {
        format!(
            "{{\n  \"schema\": {SCHEMA},\n  \"command\": \"{}\",\n  \"modules\": [",
            self.command
        )
    }
}

/// One of a report's modules.
#[derive(Serialize)]
pub(crate) struct Entry<'a> {
    index: usize,
    place: &'a str,
    symbol: Option<&'a str>,
    validated: bool,
    findings: Vec<Value>,
    rewrites: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    verdicts: Vec<KernelVerdict>,
    #[serde(flatten)]
    description: Option<&'a Description>,
}

impl<'a> Entry<'a> {
    pub(crate) fn new(index: usize, place: &'a str, symbol: Option<&'a str>) -> Self {
        Self {
            index,
            place,
            symbol,
            validated: false,
            findings: Vec::new(),
            rewrites: Vec::new(),
            verdicts: Vec::new(),
            description: None,
        }
    }

    fn only() -> Self {
        Self::new(1, "-", None)
    }

    pub(crate) fn checked(self, Checked { findings, validated, kernels }: &Checked) -> Self {
        let findings = findings.iter().map(finding).collect();
        Self { findings, validated: *validated, verdicts: kernels.clone(), ..self }
    }

    pub(crate) fn fixed(self, outcome: Result<&Report, &Error>) -> Self {
        match outcome {
            Ok(report) => Self {
                validated: report.validated,
                ..self.with(&report.warnings, &report.rewrites)
            },
            Err(error) => self.with(error.diagnostics(), &[]),
        }
    }

    pub(crate) fn described(self, description: &'a Description) -> Self {
        let forecast = &description.forecast;
        Self {
            description: Some(description),
            ..self.with(&forecast.diagnostics, &forecast.rewrites)
        }
    }

    fn with(self, diagnostics: &[Diagnostic], rewrites: &[Rewrite]) -> Self {
        let findings = diagnostics.iter().map(|it| finding(&it.clone().into())).collect();
        Self { findings, rewrites: rewrites.iter().map(rewrite).collect(), ..self }
    }

    pub(crate) fn text(&self) -> String {
        text(self, 2)
    }
}

/// Indented JSON for a value that stands this many levels deep.
pub(crate) fn text(value: &impl Serialize, depth: usize) -> String {
    let (mut bytes, mut formatter) = (Vec::with_capacity(1 << 11), PrettyFormatter::new());
    (0..depth)
        .try_for_each(|_| formatter.begin_array(&mut io::sink()))
        .and_then(|()| {
            Ok(value
                .serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter))?)
        })
        .expect("memory takes any output, and every key is a string");
    let text = String::from_utf8(bytes).expect("serde_json writes UTF-8");
    // serde_json leaves these control characters as they are, and terminals obey some of them.
    if text.is_ascii() && !text.contains('\u{7f}') {
        return text;
    }
    ('\u{7f}'..='\u{9f}').fold(text, |text, control| {
        text.replace(control, &format!("\\u{:04x}", u32::from(control)))
    })
}

fn finding(Finding { diagnostic, is_fixable, is_known }: &Finding) -> Value {
    json!({
        "severity": if diagnostic.is_error() { "error" } else { "warning" },
        "code": diagnostic.code,
        "message": diagnostic.message,
        "subject": diagnostic.subject,
        "location": diagnostic.location.as_ref().map(location),
        "function": diagnostic.function,
        "kernels": diagnostic.kernels,
        "instruction": diagnostic.instruction,
        "notes": diagnostic.notes,
        "help": diagnostic.help,
        "fixable": is_fixable,
        "known": is_known,
    })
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
