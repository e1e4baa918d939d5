//! Tells from the findings of `check` which kernels run on the consumer.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::finding::Finding;
use crate::diagnostic::demangle;

/// Whether a kernel runs on the consumer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Runs {
    /// Its module has no error.
    AsItIs,
    /// `fix` cures what is in its way. That may take `--drop-unsupported`, for another kernel's sake.
    AfterFix,
    /// It reaches a fault that `fix` does not cure.
    Never,
}

/// The verdict on one entry point.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct KernelVerdict {
    /// The entry point's name.
    pub name: String,
    /// Whether it runs.
    pub runs: Runs,
    /// What is in the way: the subjects of the errors, such as `Float64`, or else their codes.
    pub causes: Vec<String>,
}

pub(super) fn verdicts(kernels: Vec<String>, findings: &[Finding]) -> Vec<KernelVerdict> {
    let cause = |it: &Finding| it.diagnostic.subject.clone().unwrap_or(it.diagnostic.code.into());
    let errors = findings.iter().filter(|it| it.diagnostic.is_error());
    // One fault keeps the whole module from loading.
    let of_module = BTreeSet::from_iter(errors.clone().map(cause));
    let (mut of_all, mut of_kernel) = (BTreeSet::new(), FxHashMap::<&str, BTreeSet<_>>::default());
    for error in errors.filter(|it| !it.is_fixable) {
        of_all.extend(error.diagnostic.kernels.is_empty().then(|| cause(error)));
        for kernel in &error.diagnostic.kernels {
            of_kernel.entry(kernel).or_default().insert(cause(error));
        }
    }
    let verdicts = kernels.into_iter().map(|name| {
        let own = of_kernel.get(demangle(&name).as_str()).map_or(of_all.clone(), |it| it | &of_all);
        let (runs, causes) = match own.is_empty() {
            true if of_module.is_empty() => (Runs::AsItIs, own),
            true => (Runs::AfterFix, of_module.clone()),
            false => (Runs::Never, own),
        };
        KernelVerdict { name, runs, causes: causes.into_iter().collect() }
    });
    verdicts.collect()
}

/// The kernels of many modules, counted.
#[derive(Default, Serialize)]
pub(crate) struct Summary {
    pub(crate) kernels: Counts,
    /// A kernel counts for each of its causes.
    pub(crate) causes: BTreeMap<String, Counts>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Counts {
    pub(crate) as_it_is: usize,
    pub(crate) after_fix: usize,
    pub(crate) never: usize,
}

impl Counts {
    fn add(&mut self, runs: Runs) {
        match runs {
            Runs::AsItIs => self.as_it_is += 1,
            Runs::AfterFix => self.after_fix += 1,
            Runs::Never => self.never += 1,
        }
    }
}

impl Summary {
    pub(crate) fn add(&mut self, verdicts: &[KernelVerdict]) {
        for KernelVerdict { runs, causes, .. } in verdicts {
            self.kernels.add(*runs);
            causes.iter().for_each(|it| self.causes.entry(it.clone()).or_default().add(*runs));
        }
    }
}
