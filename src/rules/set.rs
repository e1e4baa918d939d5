//! The rules in effect for one run.

use super::table::built_in;
use super::{Rule, traps};
use crate::names::symbol;
use crate::target::Target;

/// The user's rules, which take precedence over the built-in table.
#[derive(Clone, Debug, Default)]
pub(crate) struct RuleSet {
    /// The user's rules. Later ones take precedence.
    own: Vec<Rule>,
    /// The patterns of the imports that are traps, unless they have a rule of their own.
    traps: Vec<String>,
}

impl RuleSet {
    pub(crate) fn add(&mut self, rule: Rule) {
        self.own.push(rule);
    }

    pub(crate) fn own(&self, symbol: &str) -> Option<&Rule> {
        let named = |key| self.own.iter().rfind(|rule| symbol::key(&rule.name) == key);
        let trap =
            || self.traps.iter().any(|it| traps::is_handler(it, symbol)).then(|| &*traps::HANDLER);
        symbol::keys(symbol).find_map(named).or_else(trap)
    }

    /// The option and the name of each rule from `--erase`, `--fold` or `--rename`.
    pub(crate) fn requested(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.own.iter().filter_map(|rule| Some((rule.option?, rule.name.as_str())))
    }

    pub(crate) fn trap_on(&mut self, pattern: &str) {
        self.traps.push(pattern.into());
    }

    pub(crate) fn traps_on(&self, symbol: &str) -> bool {
        self.own(symbol).is_some_and(|rule| std::ptr::eq(rule, &*traps::HANDLER))
    }

    /// Whether the user asked for calls of `symbol` to stay in the module.
    pub(crate) fn imports(&self, symbol: &str) -> bool {
        let mut imports = self.own.iter().filter_map(|rule| rule.imports.as_deref());
        imports.any(|import| symbol::keys(symbol).any(|key| key == symbol::key(import)))
    }

    /// Whether calls of the import `name` count as markers.
    pub(crate) fn claims(&self, name: &str, target: &Target) -> bool {
        let is_intrinsic = symbol::is_intrinsic(name);
        match self.get(name) {
            _ if self.own(name).is_some() => true,
            // Such a target's own intrinsics are checked, and then kept.
            Some(_) if is_intrinsic && target.takes_intrinsics() => {
                name.starts_with("llvm.amdgcn.")
            }
            Some(rule) => rule.serves.is_none() || !target.takes_intrinsics(),
            None => is_intrinsic && !target.takes_intrinsics(),
        }
    }

    pub(crate) fn get(&self, symbol: &str) -> Option<&Rule> {
        self.own(symbol).or_else(|| built_in(symbol))
    }
}
