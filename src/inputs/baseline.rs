//! The findings that a code base already has. `docs/gate.md` describes the file, which is a stored
//! format: what makes two findings the same may not change within its version.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::os::files;
use crate::report::json;

const VERSION: u32 = 1;

/// Identifies a finding, regardless of ids, line numbers and changes in the message's wording.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Identity {
    file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    within: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    symbol: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    function: Option<String>,
    code: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    subject: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    complaint: Option<String>,
}

impl Identity {
    /// For a finding at `place`, which starts with the name of `file`.
    pub(crate) fn of(file: &Path, place: &str, diagnostic: &Diagnostic) -> Self {
        let steps =
            place.strip_prefix(&files::name(file)).and_then(|rest| rest.strip_prefix(" > "));
        let within = steps
            .map(|steps| steps.split(" > ").map(without_ordinal).collect::<Vec<_>>().join(" > "));
        let opcode = diagnostic
            .instruction
            .iter()
            .flat_map(|it| it.split(' '))
            .find(|it| it.starts_with("Op"));
        let complaint = diagnostic.complaint.as_deref().map(without_numbers);
        Self {
            file: spelling_of(file),
            within,
            symbol: None,
            function: diagnostic.function.clone(),
            code: diagnostic.code.into(),
            subject: diagnostic.subject.as_deref().map(stored_name).or(opcode).map(Into::into),
            complaint,
        }
    }

    /// Adds the module's symbol, to distinguish shaders whose functions are all called `main`.
    pub(crate) fn named(self, symbol: Option<&str>) -> Self {
        Self { symbol: symbol.map(without_numbers), ..self }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file)?;
        self.within.iter().try_for_each(|within| write!(f, " > {within}"))?;
        self.symbol.iter().try_for_each(|symbol| write!(f, " ({symbol})"))?;
        write!(f, ": {}", self.code)?;
        self.subject.iter().try_for_each(|subject| write!(f, " `{subject}`"))?;
        self.function.iter().try_for_each(|function| write!(f, " in `{function}`"))
    }
}

/// The one way in which a baseline spells a path.
fn spelling_of(path: &Path) -> String {
    files::name(&files::shortest(path))
}

/// The name under which this version of the format stores a rule's findings.
fn stored_name(subject: &str) -> &str {
    if subject == "boolean-operands" { "integer-widths" } else { subject }
}

/// Drops the number from a label like `bundle 2`, since it changes when a file joins the build.
fn without_ordinal(step: &str) -> &str {
    step.rsplit_once(' ')
        .filter(|(_, number)| number.parse::<u32>().is_ok())
        .map_or(step, |it| it.0)
}

/// Replaces each id and each standalone number with `_`.
fn without_numbers(text: &str) -> String {
    let is_separator = |c: char| !c.is_alphanumeric() && c != '%' && c != '_';
    let words = text.split_inclusive(is_separator).map(|piece| {
        let word = piece.trim_end_matches(is_separator);
        match word.starts_with('%') || word.parse::<u64>().is_ok() {
            true => format!("_{}", &piece[word.len()..]),
            false => piece.into(),
        }
    });
    words.collect()
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Counted {
    #[serde(flatten)]
    pub(crate) identity: Identity,
    pub(crate) count: usize,
}

#[derive(Serialize, Deserialize)]
struct Stored<Findings> {
    baseline: u32,
    findings: Findings,
}

/// The accepted findings, with their counts.
#[derive(Default)]
pub(crate) struct Baseline(BTreeMap<Identity, usize>);

impl Baseline {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let failure = |cause: &dyn fmt::Display| {
            Error::io(format!("read the baseline `{}`", path.display()), cause)
        };
        let text = std::fs::read_to_string(path).map_err(|cause| failure(&cause))?;
        let text = text.trim_start_matches('\u{feff}');
        let stored: Stored<IgnoredAny> =
            serde_json::from_str(text).map_err(|cause| failure(&cause))?;
        if stored.baseline != VERSION {
            return Err(failure(&format!(
                "it has version {}, and this spirv-mend reads {VERSION}",
                stored.baseline
            )));
        }
        let mut baseline = Self::default();
        let stored: Stored<Vec<Counted>> =
            serde_json::from_str(text).map_err(|cause| failure(&cause))?;
        for Counted { identity, count } in stored.findings {
            baseline.add(Identity { file: spelling_of(identity.file.as_ref()), ..identity }, count);
        }
        Ok(baseline)
    }

    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        let stored = Stored { baseline: VERSION, findings: Vec::from_iter(self.counted()) };
        files::write(path, |out| writeln!(out, "{}", json::text(&stored, 0)))
    }

    pub(crate) fn add(&mut self, identity: Identity, count: usize) {
        let known = self.0.entry(identity).or_default();
        *known = known.saturating_add(count);
    }

    /// Crosses off one such finding, and tells whether there was one left.
    pub(crate) fn cross_off(&mut self, identity: &Identity) -> bool {
        self.0.get_mut(identity).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    }

    /// What was not crossed off, of the files under `paths`.
    pub(crate) fn left_under(&self, paths: &[PathBuf]) -> Vec<Counted> {
        let paths = BTreeSet::from_iter(paths.iter().map(|path| PathBuf::from(spelling_of(path))));
        let was_checked = |it: &Counted| {
            // The current folder is spelt as an empty path, which any other starts with.
            Path::new(&it.identity.file)
                .ancestors()
                .chain([Path::new("")])
                .any(|path| paths.contains(path))
        };
        self.counted().filter(was_checked).collect()
    }

    fn counted(&self) -> impl Iterator<Item = Counted> {
        let left = self.0.iter().filter(|(_, count)| **count > 0);
        left.map(|(identity, &count)| Counted { identity: identity.clone(), count })
    }
}
