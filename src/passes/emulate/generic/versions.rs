//! Gives a function one version for each combination of classes that it is called with.
//!
//! Each round infers the classes, and sends each call to the version for its arguments. That makes
//! the classes within the callee exact for the next round. The limits only cost speed: a version
//! that is called with several combinations takes carriers.

use rustc_hash::FxHashMap;
use spirv::Op;

use super::classes::Classes;
use super::inference::{Inferred, infer, open_functions};
use super::is_generic;
use crate::diagnostic::Result;
use crate::module::{Copier, Edits, Id, Module};

const MOST_ROUNDS: usize = 12;
const MOST_VERSIONS: usize = 12;
/// The copies may have this many times the instructions of the module, and some more.
const GROWTH: usize = 3;
const EXTRA_INSTRUCTIONS: usize = 10_000;

struct Versions {
    /// For each original function, its versions by the classes of their generic arguments.
    by_arguments: FxHashMap<Id, FxHashMap<Vec<Classes>, Id>>,
    originals: FxHashMap<Id, Id>,
    /// How many more instructions may be copied.
    budget: usize,
}

/// Returns the classes in the module as it is left.
pub(super) fn specialize(module: &mut Module, gets_tags: bool) -> Result<Inferred> {
    let mut versions = Versions {
        by_arguments: FxHashMap::default(),
        originals: FxHashMap::default(),
        budget: GROWTH * module.len() + EXTRA_INSTRUCTIONS,
    };
    for _ in 0..MOST_ROUNDS {
        let inferred = infer(module, gets_tags);
        let edits = versions.redirect_calls(module, &inferred);
        match edits.is_empty() {
            true if versions.originals.is_empty() => return Ok(inferred),
            true => break,
            false => module.apply(edits)?,
        }
    }
    // A version for the vaguer classes of an early round may have lost its callers.
    module.apply(module.without_dead(&module.live(module.offered())))?;
    Ok(infer(module, gets_tags))
}

impl Versions {
    fn redirect_calls(&mut self, module: &Module, inferred: &Inferred) -> Edits {
        let (copier, open) = (Copier::new(module), open_functions(module));
        let mut edits = Edits::new(module);
        for call in module.find(Op::FunctionCall) {
            let pointers = call.arguments().iter().filter(|&&it| is_generic(module, it));
            let key = Vec::from_iter(pointers.map(|&it| inferred.of(it).as_argument()));
            if key.is_empty() {
                continue;
            }
            let original = self.originals.get(&call.callee()).copied().unwrap_or(call.callee());
            let versions = self.by_arguments.entry(original).or_default();
            // A function that others can call has to keep its carriers.
            if versions.is_empty() && !open.contains(original) {
                versions.insert(key.clone(), original);
            }
            if !versions.contains_key(&key)
                && versions.len() < MOST_VERSIONS
                && let Some(function) = module.function(original).filter(|it| it.has_body())
                && let Some(left) = self.budget.checked_sub(function.range.len())
            {
                let copy = copier.copy(&function, &mut edits).unwrap_or(original);
                self.budget = left;
                self.originals.insert(copy, original);
                versions.insert(key.clone(), copy);
            }
            if let Some(&version) = versions.get(&key).filter(|&&it| it != call.callee()) {
                edits.replace(call, &call.with_word(3, version));
            }
        }
        edits
    }
}
