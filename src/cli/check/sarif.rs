//! Findings as SARIF 2.1.0, within what GitHub's code scanning accepts.

use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use md5::{Digest, Md5};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::cli::status::{BAD_SETUP, Status};
use crate::diagnostic::{Code, Location, printable};
use crate::driver::finding::Finding;
use crate::driver::kernels::Summary;
use crate::inputs::baseline::Identity;
use crate::os::files;
use crate::report::json;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(super) struct Log {
    has_baseline: bool,
    results: Vec<Value>,
}

impl Log {
    pub(super) fn new(has_baseline: bool) -> Self {
        Self { has_baseline, results: Vec::new() }
    }

    /// Adds a result at its source line, or else at the file that holds the module.
    pub(super) fn add(&mut self, file: &Path, place: &str, finding: &Finding, identity: &Identity) {
        // GitHub shows a suppressed result like any other, so those of the baseline are left out.
        if finding.is_known {
            return;
        }
        let diagnostic = finding.with_outlook();
        let facts = [
            (!place.is_empty()).then(|| format!("the module is {place}")),
            diagnostic.function_context(),
            diagnostic.instruction.as_ref().map(|it| format!("at `{it}`")),
        ];
        let facts = facts.iter().flatten().chain(&diagnostic.notes).chain(&diagnostic.help);
        let lines = [&diagnostic.message].into_iter().chain(facts).map(|line| plain(line));
        let fingerprint = Md5::digest(json::text(identity, 0));
        let mut result = json!({
            "ruleId": diagnostic.code,
            "level": if diagnostic.is_error() { "error" } else { "warning" },
            "message": { "text": lines.collect::<Vec<_>>().join("\n") },
            "partialFingerprints": { "finding/v1": String::from_iter(fingerprint.iter().map(|it| format!("{it:02x}"))) },
            "properties": { "place": place, "kernels": diagnostic.kernels, "fixable": finding.is_fixable },
        });
        let physical = match &diagnostic.location {
            Some(Location { file, line, column }) => physical(file.as_ref(), *line, *column),
            None => physical(file, 1, 0),
        };
        let function =
            diagnostic.function.iter().map(|name| json!({ "name": name, "kind": "function" }));
        result["locations"] =
            json!([{ "physicalLocation": physical, "logicalLocations": Vec::from_iter(function) }]);
        if self.has_baseline {
            result["baselineState"] = json!("new");
        }
        self.results.push(result);
    }

    pub(super) fn text(self, status: Status, summary: Option<&Summary>) -> String {
        let rules = Code::ALL.iter().map(
            |(code, meaning)| json!({ "id": code.name(), "shortDescription": { "text": meaning } }),
        );
        let driver = json!({ "name": "spirv-mend", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules) });
        let mut run = json!({
            "tool": { "driver": driver },
            "invocations": [{ "executionSuccessful": status != BAD_SETUP, "exitCode": status }],
            "results": self.results,
        });
        if let Some(summary) = summary {
            run["properties"] = json!({ "summary": summary });
        }
        json::text(&json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }), 0) + "\n"
    }
}

/// Escapes square brackets and braces, which mean links and placeholders in a SARIF message.
fn plain(text: &str) -> String {
    printable(text).replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}

fn physical(file: &Path, line: u32, column: u32) -> Value {
    let mut region = json!({ "startLine": line.max(1) });
    if column > 0 {
        region["startColumn"] = column.into();
    }
    json!({ "artifactLocation": { "uri": uri(file) }, "region": region })
}

/// A file URI, which is relative if the file lies in the current folder.
fn uri(path: &Path) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    // GitHub refuses `..`. It is resolved as text, since the name may come from the module.
    let mut plain = PathBuf::new();
    for part in std::env::current_dir().unwrap_or_default().join(path).components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    let path = files::shortest(&plain);
    let scheme = if path.is_absolute() { "file://" } else { "" };
    match path.as_os_str().as_bytes() {
        [] => ".".into(),
        bytes => format!("{scheme}{}", percent_encode(bytes, ESCAPED)),
    }
}
