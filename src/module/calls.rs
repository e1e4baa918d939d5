//! Who calls whom.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use super::{Id, Module};

/// The direct calls among functions, which are ids in SPIR-V and values in LLVM IR. It serves for
/// the references among globals too.
pub(crate) struct CallGraph<F = Id> {
    callers: FxHashMap<F, Vec<F>>,
    callees: FxHashMap<F, Vec<F>>,
}

impl<F: Copy + Eq + Hash> CallGraph<F> {
    /// Builds the graph from pairs of caller and callee.
    pub(crate) fn new(calls: impl IntoIterator<Item = (F, F)>) -> Self {
        let mut graph = Self { callers: FxHashMap::default(), callees: FxHashMap::default() };
        let mut seen = FxHashSet::default();
        for (caller, callee) in calls.into_iter().filter(|&call| seen.insert(call)) {
            graph.callers.entry(callee).or_default().push(caller);
            graph.callees.entry(caller).or_default().push(callee);
        }
        graph
    }

    /// `functions`, and all that call them directly or not.
    pub(crate) fn reaching(&self, functions: impl IntoIterator<Item = F>) -> FxHashSet<F> {
        closure(&self.callers, functions)
    }

    /// `functions`, and all that they call directly or not.
    pub(crate) fn reached_from(&self, functions: impl IntoIterator<Item = F>) -> FxHashSet<F> {
        closure(&self.callees, functions)
    }

    /// The same, each after those that it calls, but for one call in each cycle.
    pub(crate) fn bottom_up(&self, functions: impl IntoIterator<Item = F>) -> Vec<F> {
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        let visit = |function| (function, self.callees.get(&function).into_iter().flatten());
        for root in functions {
            let mut stack = Vec::from_iter(seen.insert(root).then(|| visit(root)));
            while let Some((_, callees)) = stack.last_mut() {
                match callees.find(|&&callee| seen.insert(callee)) {
                    Some(&callee) => stack.push(visit(callee)),
                    None => order.extend(stack.pop().map(|(function, _)| function)),
                }
            }
        }
        order
    }
}

/// Tells which goals the edges of a graph lead to, for many starts. Stretches without a goal are
/// passed in one step, so that a long chain is not walked again for each start.
pub(crate) struct Shortcuts {
    edges: FxHashMap<Id, Vec<Id>>,
    goals: FxHashSet<Id>,
}

impl Shortcuts {
    /// A node with more edges is visited, since copying them to all that lead to it costs more.
    const MOST_COPIED: usize = 8;

    pub(crate) fn new(edges: impl IntoIterator<Item = (Id, Id)>, goals: FxHashSet<Id>) -> Self {
        let graph = CallGraph::new(edges);
        let mut edges = FxHashMap::<Id, Vec<Id>>::default();
        for node in graph.bottom_up(graph.callees.keys().copied()) {
            let mut onward = Vec::new();
            for next in graph.callees.get(&node).into_iter().flatten() {
                match edges.get(next) {
                    Some(few) if few.len() <= Self::MOST_COPIED && !goals.contains(next) => {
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

    /// In no order. A goal leads to itself.
    pub(crate) fn goals_from(&self, start: Id) -> impl Iterator<Item = Id> {
        closure(&self.edges, [start]).into_iter().filter(|it| self.goals.contains(it))
    }
}

fn closure<F: Copy + Eq + Hash>(
    edges: &FxHashMap<F, Vec<F>>,
    start: impl IntoIterator<Item = F>,
) -> FxHashSet<F> {
    let mut reached = FxHashSet::default();
    let mut pending: Vec<F> = start.into_iter().collect();
    while let Some(function) = pending.pop() {
        if reached.insert(function) {
            pending.extend(edges.get(&function).into_iter().flatten());
        }
    }
    reached
}

impl Module {
    /// The caller and the callee of each call.
    pub(crate) fn calls(&self) -> impl Iterator<Item = (Id, Id)> {
        self.sites(self.find(Op::FunctionCall)).map(|call| (call.function, call.inst.callee()))
    }

    pub(crate) fn call_graph(&self) -> CallGraph {
        CallGraph::new(self.calls())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortcuts_lead_to_the_same_goals() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (count, mut node) = (random.usize(..120), || random.u32(..40));
            let edges = Vec::from_iter((0..count).map(|_| (node(), node())));
            let goals = FxHashSet::from_iter((0..14).map(|_| node()));
            let plain = CallGraph::new(edges.clone());
            let short = Shortcuts::new(edges, goals.clone());
            for start in 0..40 {
                let expected = &plain.reached_from([start]) & &goals;
                assert_eq!(FxHashSet::from_iter(short.goals_from(start)), expected);
            }
        }
    }
}
