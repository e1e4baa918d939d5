//! Findings as SARIF 2.1.0.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use md5::{Digest, Md5};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::cli::status::{BAD_SETUP, Status};
use crate::diagnostic::{Code, Location, printable};
use crate::driver::check::Finding;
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
        if !place.is_empty() {
            let physical = diagnostic
                .location
                .as_ref()
                .map_or(json!({ "artifactLocation": artifact(file) }), line);
            let function =
                diagnostic.function.iter().map(|name| json!({ "name": name, "kind": "function" }));
            result["locations"] = json!([{ "physicalLocation": physical, "logicalLocations": Vec::from_iter(function) }]);
        }
        if self.has_baseline {
            result["baselineState"] = json!(if finding.is_known { "unchanged" } else { "new" });
            let accepted = finding
                .is_known
                .then(|| json!({ "kind": "external", "justification": "in the baseline" }));
            result["suppressions"] = Value::from_iter(accepted);
        }
        self.results.push(result);
    }

    pub(super) fn text(self, status: Status) -> String {
        let rules = Code::ALL.iter().map(
            |(code, meaning)| json!({ "id": code.name(), "shortDescription": { "text": meaning } }),
        );
        let driver = json!({ "name": "spirv-mend", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules) });
        let run = json!({
            "tool": { "driver": driver },
            "invocations": [{ "executionSuccessful": status != BAD_SETUP, "exitCode": status }],
            "results": self.results,
        });
        json::text(&json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }), 0) + "\n"
    }
}

/// Escapes square brackets and braces, which mean links and placeholders in a SARIF message.
fn plain(text: &str) -> String {
    printable(text).replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}

fn line(location: &Location) -> Value {
    let mut region = json!({ "startLine": location.line.max(1) });
    if location.column > 0 {
        region["startColumn"] = location.column.into();
    }
    json!({ "artifactLocation": artifact(location.file.as_ref()), "region": region })
}

/// A file's location, with its name escaped so that it is always a file URI.
fn artifact(path: &Path) -> Value {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let path = files::shortest(path);
    let scheme = if path.is_absolute() { "file://" } else { "" };
    json!({ "uri": format!("{scheme}{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED)) })
}
