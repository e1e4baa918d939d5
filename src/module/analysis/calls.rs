//! The call graph and its cycles. Only direct calls are edges.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use super::graph::Graph;
use crate::module::{Id, Module, Site};

impl Module {
    /// The caller and the callee of each call, in module order.
    pub(super) fn calls(&self) -> impl Iterator<Item = (Id, Id)> {
        let calls = self.analyses.calls.get_or_init(|| {
            let sites = self.sites(self.find(Op::FunctionCall));
            sites.map(|call| (call.function, call.inst.callee())).collect()
        });
        calls.iter().copied()
    }

    /// The graph whose edges lead from callers to callees.
    pub(crate) fn call_graph(&self) -> &Graph {
        self.analyses.call_graph.get_or_init(|| Graph::new(self.calls()))
    }

    pub(crate) fn is_called(&self, function: Id) -> bool {
        self.call_graph().has_predecessor(function)
    }

    /// The calls that close a cycle which is reachable from `roots`: the back edges of a depth-first
    /// search. Only the first such call of each function is included.
    pub(crate) fn recursive_calls(&self, roots: impl Iterator<Item = Id>) -> Vec<Site<'_>> {
        let postorder: FxHashMap<Id, usize> =
            self.call_graph().postorder(roots).into_iter().zip(0..).collect();
        let mut seen = FxHashSet::default();
        let back_edges =
            self.find(Op::FunctionCall).zip(self.calls()).filter(|&(_, (from, to))| {
                postorder.get(&from).is_some_and(|&from| postorder[&to] >= from) && seen.insert(to)
            });
        self.sites(back_edges.map(|(call, _)| call)).collect()
    }
}
