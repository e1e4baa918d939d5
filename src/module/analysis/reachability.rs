//! What each entry point or export needs, through calls, constants and initializers.
//!
//! A module may have thousands of entry points that share one deep call tree, and a search from
//! each would take quadratic time. So a [`Reachability`] is built for a set of goals, and first
//! contracts the paths that pass through no goal. A search then skips such a path in one step.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, closure};
use crate::module::{Id, IdSet, Inst, Module, Section};

impl Module {
    /// What can be used from outside the module: its entry points, and then its exports.
    pub(crate) fn roots(&self) -> impl Iterator<Item = Id> {
        let exports = self.linkages().filter(|it| !it.is_import()).map(|it| it.target());
        self.entry_points().map(|entry| entry.function()).chain(exports)
    }
}

/// Tells which goals are reachable from a node, for many nodes.
pub(crate) struct Reachability {
    edges: FxHashMap<Id, Vec<Id>>,
    goals: FxHashSet<Id>,
}

impl Reachability {
    /// A node with more successors is not contracted: copying them to each of its predecessors would
    /// cost more than visiting it.
    const MAX_CONTRACTED: usize = 8;

    /// Leads from a function to the globals that it needs and that `is_goal` selects.
    pub(crate) fn of_globals(module: &Module, is_goal: impl Fn(Inst) -> bool) -> Self {
        let end = module.section_end(Section::Globals);
        // Only the goals and the globals built on them are tracked, so most code is never decoded.
        let (mut goals, mut tracked) = (FxHashSet::default(), IdSet::new(module.bound()));
        let mut edges = Vec::new();
        let mut add_edges = |inst: Inst, user: Id, tracked: &IdSet| {
            let before = edges.len();
            module
                .for_each_use(inst, |id| edges.extend(tracked.contains(id).then_some((user, id))));
            edges.len() > before
        };
        for global in module.range(0..end).filter(|&inst| !module.is_debug(inst)) {
            let Some(id) = global.result() else { continue };
            let uses_goal = tracked.contains_any(global.from(3)) && add_edges(global, id, &tracked);
            if (is_goal(global) && goals.insert(id)) || uses_goal {
                tracked.insert(id);
            }
        }
        let code =
            module.mentions(&tracked).filter(|it| it.at >= end && it.shape().entry.is_some());
        for site in module.sites(code) {
            add_edges(site.inst, site.function, &tracked);
        }
        if !edges.is_empty() {
            edges.extend(module.calls());
        }
        Self::new(edges, goals)
    }

    /// Leads from a function to the globals that it will need once pending edits are applied. Each
    /// of `uses` is a function, and a global that new code in it uses.
    pub(crate) fn of_new_uses(module: &Module, uses: Vec<(Id, Id)>) -> Self {
        let goals = uses.iter().map(|&(_, global)| global).collect();
        Self::new(module.calls().chain(uses), goals)
    }

    /// Leads from a function up to the functions of the entry points that need it.
    pub(crate) fn of_entry_points(module: &Module) -> Self {
        let upward = module.calls().map(|(caller, callee)| (callee, caller));
        Self::new(upward, module.entry_points().map(|entry| entry.function()).collect())
    }

    fn new(edges: impl IntoIterator<Item = (Id, Id)>, goals: FxHashSet<Id>) -> Self {
        let graph = Graph::new(edges);
        let mut edges = FxHashMap::<Id, Vec<Id>>::default();
        for node in graph.postorder(graph.sources()) {
            let mut onward = Vec::new();
            for next in graph.successors(node) {
                match edges.get(next) {
                    Some(few) if few.len() <= Self::MAX_CONTRACTED && !goals.contains(next) => {
                        onward.extend(few);
                    }
                    _ => onward.push(*next),
                }
            }
            onward.sort_unstable();
            onward.dedup();
            edges.insert(node, onward);
        }
        Self { edges, goals }
    }

    /// The goals that are reachable from `start`, in no particular order. A goal reaches itself.
    pub(crate) fn goals_from(&self, start: Id) -> impl Iterator<Item = Id> {
        closure(&self.edges, [start]).into_iter().filter(|it| self.goals.contains(it))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contraction_keeps_the_reachable_goals() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (count, mut node) = (random.usize(..120), || random.u32(..40));
            let edges = Vec::from_iter((0..count).map(|_| (node(), node())));
            let goals = FxHashSet::from_iter((0..14).map(|_| node()));
            let plain = Graph::new(edges.clone());
            let contracted = Reachability::new(edges, goals.clone());
            for start in 0..40 {
                let expected = &plain.reached_from([start]) & &goals;
                assert_eq!(FxHashSet::from_iter(contracted.goals_from(start)), expected);
            }
        }
    }
}
