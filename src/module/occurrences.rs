//! Where each opcode occurs, so that a pass visits only the instructions that it asks for.

use spirv::Op;

use super::grammar;

/// Ends a chain.
const END: u32 = u32::MAX;

/// The instructions of one opcode.
#[derive(Clone, Copy)]
struct Chain {
    count: u32,
    first: u32,
    last: u32,
}

#[derive(Clone, Default)]
pub(super) struct Occurrences {
    /// For each slot of the grammar, its index in `chains`. The first chain is empty.
    indices: Vec<u16>,
    chains: Vec<Chain>,
    /// For each instruction, the position of the next with its opcode.
    next: Vec<u32>,
}

impl Occurrences {
    /// Forgets everything, and makes room for this many instructions.
    pub(super) fn reset(&mut self, instructions: usize) {
        self.indices.clear();
        self.indices.resize(grammar::shapes().len(), 0);
        self.chains = vec![Chain { count: 0, first: END, last: END }];
        self.next.clear();
        self.next.reserve_exact(instructions);
    }

    /// Adds the next instruction, and tells whether it is the first with its opcode.
    #[inline]
    pub(super) fn push(&mut self, slot: usize) -> bool {
        let (at, index) = (self.next.len() as u32, usize::from(self.indices[slot]));
        self.next.push(END);
        if index == 0 {
            self.indices[slot] = self.chains.len() as u16;
            self.chains.push(Chain { count: 1, first: at, last: at });
        } else {
            let chain = &mut self.chains[index];
            self.next[chain.last as usize] = at;
            (chain.count, chain.last) = (chain.count + 1, at);
        }
        index == 0
    }

    fn chain(&self, op: Op) -> Chain {
        self.chains[usize::from(self.indices[op as usize])]
    }

    pub(super) fn count(&self, op: Op) -> usize {
        self.chain(op).count as usize
    }

    /// The positions of the instructions with any of these opcodes, in order.
    pub(super) fn positions<const N: usize>(&self, ops: [Op; N]) -> impl Iterator<Item = usize> {
        let (mut heads, mut live) = ([END; N], 0);
        for first in ops.map(|op| self.chain(op).first) {
            if first != END && !heads[..live].contains(&first) {
                heads[live] = first;
                live += 1;
            }
        }
        std::iter::from_fn(move || {
            let head = heads[..live].iter_mut().min().filter(|it| **it != END)?;
            Some(std::mem::replace(head, self.next[*head as usize]) as usize)
        })
    }
}
