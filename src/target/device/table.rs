//! Tables that say which facts about a device allow which feature of SPIR-V.
//!
//! A description may be silent on a fact, so a condition is true, false or unknown.

use rustc_hash::FxHashMap;

use crate::target::{Construct, Feature};

pub(super) const OPENCL: Table = Table(include_str!("opencl.txt"));
pub(super) const VULKAN: Table = Table(include_str!("vulkan.txt"));

/// What a description says: extensions, features and versions, under the names that the tables use.
#[derive(Default)]
pub(super) struct Facts {
    known: FxHashMap<String, bool>,
    /// The description lists every true fact that starts with one of these.
    complete: Vec<String>,
}

impl Facts {
    /// Records a fact. If two parts of a description disagree, the one that grants it counts.
    pub(super) fn state(&mut self, fact: &str, holds: bool) {
        *self.known.entry(fact.into()).or_default() |= holds;
    }

    /// Records all the true facts that start with `prefix`.
    pub(super) fn list<T: AsRef<str>>(&mut self, prefix: &str, facts: impl IntoIterator<Item = T>) {
        facts.into_iter().for_each(|fact| self.state(fact.as_ref(), true));
        self.complete.push(prefix.into());
    }

    pub(super) fn holds(&self, fact: &str) -> Option<bool> {
        let is_listed = || self.complete.iter().any(|prefix| fact.starts_with(prefix));
        self.known.get(fact).copied().or_else(|| is_listed().then_some(false))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Table(&'static str);

pub(super) struct Row {
    pub(super) kind: &'static str,
    pub(super) name: &'static str,
    alternatives: &'static str,
}

impl Table {
    pub(super) fn rows(self) -> impl Iterator<Item = Row> {
        self.0.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
            let (kind, rest) = line.split_once(' ')?;
            let (name, alternatives) = rest.split_once(' ').unwrap_or((rest, ""));
            Some(Row { kind, name, alternatives })
        })
    }
}

impl Row {
    /// What the row is about, unless that is no feature or is newer than the grammar.
    pub(super) fn feature(&self) -> Option<Feature> {
        match self.kind {
            "capability" => self.name.parse().ok().map(Feature::Capability),
            "extension" => Some(Feature::Extension(self.name.into())),
            "construct" => {
                Construct::ALL.into_iter().find(|it| it.name() == self.name).map(Feature::Construct)
            }
            _ => None,
        }
    }

    pub(super) fn facts(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.alternatives.split([' ', '+']).filter(|it| !it.is_empty())
    }

    pub(super) fn holds(&self, facts: &Facts) -> Option<bool> {
        let all =
            |alternative: &str| decide(alternative.split('+').map(|it| facts.holds(it)), false);
        decide(self.alternatives.split(' ').map(all), true)
    }
}

/// Three-valued logic: one `decisive` answer settles it. That is `true` for or, and `false` for and.
fn decide(answers: impl Iterator<Item = Option<bool>>, decisive: bool) -> Option<bool> {
    let mut outcome = Some(!decisive);
    for answer in answers {
        match answer {
            Some(answer) if answer == decisive => return Some(decisive),
            Some(_) => {}
            None => outcome = None,
        }
    }
    outcome
}

/// The features that rest on an extension or a feature of OpenCL or Vulkan, such as `cl_khr_fp64`.
pub(in crate::target) fn features_resting_on(fact: &str) -> Vec<Feature> {
    let rows = OPENCL.rows().chain(VULKAN.rows());
    let is_name = fact.starts_with(|c: char| !c.is_ascii_digit()) && fact != "always";
    rows.filter(|row| is_name && row.facts().any(|it| it == fact))
        .filter_map(|row| row.feature())
        .collect()
}
