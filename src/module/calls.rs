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
    pub(crate) fn call_graph(&self) -> CallGraph {
        let calls = self.sites(self.find(Op::FunctionCall));
        CallGraph::new(calls.map(|call| (call.function, call.inst.callee())))
    }
}
