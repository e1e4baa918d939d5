//! What leads to what: calls among functions, or uses among values.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use crate::module::{Id, Module};

/// The nodes are ids in SPIR-V, and values in LLVM IR.
pub(crate) struct Graph<N = Id> {
    predecessors: FxHashMap<N, Vec<N>>,
    successors: FxHashMap<N, Vec<N>>,
}

impl<N: Copy + Eq + Hash> Graph<N> {
    /// Each edge leads from its first node to its second, as from a caller to a callee.
    pub(crate) fn new(edges: impl IntoIterator<Item = (N, N)>) -> Self {
        let mut graph =
            Self { predecessors: FxHashMap::default(), successors: FxHashMap::default() };
        let mut seen = FxHashSet::default();
        for (from, to) in edges.into_iter().filter(|&edge| seen.insert(edge)) {
            graph.predecessors.entry(to).or_default().push(from);
            graph.successors.entry(from).or_default().push(to);
        }
        graph
    }

    /// `nodes`, and all that lead to them.
    pub(crate) fn reaching(&self, nodes: impl IntoIterator<Item = N>) -> FxHashSet<N> {
        closure(&self.predecessors, nodes)
    }

    /// `nodes`, and all that they lead to.
    pub(crate) fn reached_from(&self, nodes: impl IntoIterator<Item = N>) -> FxHashSet<N> {
        closure(&self.successors, nodes)
    }

    /// The same, each after those that it leads to, but for one edge in each cycle.
    pub(crate) fn bottom_up(&self, nodes: impl IntoIterator<Item = N>) -> Vec<N> {
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        let visit = |node| (node, self.successors.get(&node).into_iter().flatten());
        for root in nodes {
            let mut stack = Vec::from_iter(seen.insert(root).then(|| visit(root)));
            while let Some((_, successors)) = stack.last_mut() {
                match successors.find(|&&to| seen.insert(to)) {
                    Some(&to) => stack.push(visit(to)),
                    None => order.extend(stack.pop().map(|(node, _)| node)),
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
        let graph = Graph::new(edges);
        let mut edges = FxHashMap::<Id, Vec<Id>>::default();
        for node in graph.bottom_up(graph.successors.keys().copied()) {
            let mut onward = Vec::new();
            for next in graph.successors.get(&node).into_iter().flatten() {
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

fn closure<N: Copy + Eq + Hash>(
    edges: &FxHashMap<N, Vec<N>>,
    start: impl IntoIterator<Item = N>,
) -> FxHashSet<N> {
    let mut reached = FxHashSet::default();
    let mut pending: Vec<N> = start.into_iter().collect();
    while let Some(node) = pending.pop() {
        if reached.insert(node) {
            pending.extend(edges.get(&node).into_iter().flatten());
        }
    }
    reached
}

impl Module {
    /// The caller and the callee of each call.
    pub(crate) fn calls(&self) -> impl Iterator<Item = (Id, Id)> {
        self.sites(self.find(Op::FunctionCall)).map(|call| (call.function, call.inst.callee()))
    }

    pub(crate) fn call_graph(&self) -> Graph {
        Graph::new(self.calls())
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
            let plain = Graph::new(edges.clone());
            let short = Shortcuts::new(edges, goals.clone());
            for start in 0..40 {
                let expected = &plain.reached_from([start]) & &goals;
                assert_eq!(FxHashSet::from_iter(short.goals_from(start)), expected);
            }
        }
    }
}
