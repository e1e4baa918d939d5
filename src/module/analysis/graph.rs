//! A directed graph, for calls among functions or uses among values.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::module::Id;

/// The nodes are ids in SPIR-V, and values in LLVM IR.
#[derive(Clone)]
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

    pub(super) fn has_predecessor(&self, node: N) -> bool {
        self.predecessors.contains_key(&node)
    }

    /// The nodes that have a successor, in no particular order.
    pub(super) fn sources(&self) -> impl Iterator<Item = N> {
        self.successors.keys().copied()
    }

    pub(super) fn successors(&self, node: N) -> &[N] {
        self.successors.get(&node).map_or(&[], Vec::as_slice)
    }

    /// `nodes`, and every node with a path to one of them.
    pub(crate) fn reaching(&self, nodes: impl IntoIterator<Item = N>) -> FxHashSet<N> {
        closure(&self.predecessors, nodes)
    }

    /// `nodes`, and every node that is reachable from them.
    pub(crate) fn reached_from(&self, nodes: impl IntoIterator<Item = N>) -> FxHashSet<N> {
        closure(&self.successors, nodes)
    }

    /// The nodes that are reachable from `nodes`, in depth-first postorder: each comes after its
    /// successors, except along the edge that closes a cycle.
    pub(crate) fn postorder(&self, nodes: impl IntoIterator<Item = N>) -> Vec<N> {
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        let visit = |node| (node, self.successors(node).iter());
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

    /// The strongly connected components that have an edge and are reachable from `nodes`, found by
    /// Kosaraju's algorithm.
    pub(crate) fn cycles(&self, nodes: impl IntoIterator<Item = N>) -> Vec<Vec<N>> {
        let order = self.postorder(nodes);
        let (mut open, mut cycles) = (FxHashSet::from_iter(order.iter().copied()), Vec::new());
        for &root in order.iter().rev() {
            let (mut component, mut pending) = (Vec::new(), vec![root]);
            while let Some(node) = pending.pop() {
                if open.remove(&node) {
                    component.push(node);
                    pending.extend(self.predecessors.get(&node).into_iter().flatten());
                }
            }
            if component.len() > 1 || (component == [root] && self.successors(root).contains(&root))
            {
                cycles.push(component);
            }
        }
        cycles
    }
}

/// `start`, and every node that `edges` lead to from there.
pub(super) fn closure<N: Copy + Eq + Hash>(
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
