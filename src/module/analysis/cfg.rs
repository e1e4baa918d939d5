//! A function's control-flow graph. Nothing here recurses, so a deep graph cannot overflow the stack.

use smallvec::SmallVec;

use crate::module::{Block, Function, Graph, Module};

/// Blocks are identified by their index in the function. The entry is block 0.
pub(crate) struct Cfg<B> {
    pub(crate) blocks: Vec<B>,
    successors: Vec<SmallVec<[usize; 2]>>,
}

impl<'m> Cfg<Block<'m>> {
    pub(crate) fn new(module: &'m Module, function: &Function<'m>) -> Self {
        let blocks: Vec<Block> = function.blocks().collect();
        let index =
            |label| blocks.binary_search_by_key(&module.def(label)?.at, |it| it.range.start).ok();
        let successors =
            blocks.iter().map(|it| it.successors().into_iter().filter_map(index).collect());
        Self { successors: successors.collect(), blocks }
    }
}

impl<B> Cfg<B> {
    /// The graph of any kind of block. `successors` gives indices into `blocks`.
    pub(crate) fn of<I>(blocks: Vec<B>, successors: impl Fn(&B) -> I) -> Self
    where
        I: Iterator<Item = usize>,
    {
        Self { successors: blocks.iter().map(|it| successors(it).collect()).collect(), blocks }
    }

    /// The reachable blocks, each after all its dominators.
    pub(crate) fn reverse_postorder(&self) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut seen = vec![false; self.blocks.len()];
        let mut stack = Vec::new();
        if let Some(entry) = seen.first_mut() {
            *entry = true;
            stack.push((0, self.successors[0].iter().rev()));
        }
        while let Some((block, successors)) = stack.last_mut() {
            match successors.find(|&&next| !std::mem::replace(&mut seen[next], true)) {
                Some(&next) => stack.push((next, self.successors[next].iter().rev())),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    fn predecessors(&self, blocks: &[usize]) -> Vec<SmallVec<[usize; 2]>> {
        let mut predecessors = vec![SmallVec::new(); self.blocks.len()];
        for &block in blocks {
            self.successors[block].iter().for_each(|&next| predecessors[next].push(block));
        }
        predecessors
    }

    /// Each reachable block but the entry, with its immediate dominator. This is the iteration of
    /// Cooper, Harvey and Kennedy.
    pub(crate) fn dominators(&self) -> Vec<(usize, usize)> {
        const UNKNOWN: usize = usize::MAX;
        let order = self.reverse_postorder();
        let predecessors = self.predecessors(&order);
        let mut rank = vec![UNKNOWN; self.blocks.len()];
        order.iter().enumerate().for_each(|(position, &block)| rank[block] = position);
        // By rank, so that a dominator always has the smaller number.
        let mut dominator: Vec<usize> =
            (0..order.len()).map(|it| if it == 0 { 0 } else { UNKNOWN }).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for position in 1..order.len() {
                let known = predecessors[order[position]].iter().rev().map(|&it| rank[it]);
                let common = known.filter(|&it| dominator[it] != UNKNOWN).reduce(|mut a, mut b| {
                    while a != b {
                        if a > b { a = dominator[a] } else { b = dominator[b] }
                    }
                    a
                });
                let common = common.unwrap_or(0);
                changed |= std::mem::replace(&mut dominator[position], common) != common;
            }
        }
        (1..order.len()).map(|position| (order[position], order[dominator[position]])).collect()
    }

    /// For each block, whether it can run more than once in a call.
    pub(crate) fn repeats(&self) -> Vec<bool> {
        let edges = self.successors.iter().enumerate();
        let graph = Graph::new(edges.flat_map(|(from, all)| all.iter().map(move |&to| (from, to))));
        let mut repeats = vec![false; self.blocks.len()];
        graph.cycles([0]).into_iter().flatten().for_each(|block| repeats[block] = true);
        repeats
    }
}
