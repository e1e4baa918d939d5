//! Result ids, and tables of them whose size depends on the ids in use, not on the bound.

use rustc_hash::FxHashMap;

pub(crate) type Id = spirv::Word;

/// A set of ids below a module's bound. Any word may be looked up, which makes it a cheap filter
/// for instructions that are worth decoding.
#[derive(Clone, Default)]
pub(crate) struct IdSet {
    bits: Vec<u64>,
    len: usize,
    bound: u32,
}

impl IdSet {
    pub(crate) fn new(bound: u32) -> Self {
        Self { bits: Vec::new(), len: 0, bound }
    }

    pub(crate) fn of(bound: u32, ids: impl IntoIterator<Item = Id>) -> Self {
        let mut set = Self::new(bound);
        for id in ids {
            set.insert(id);
        }
        set
    }

    #[inline]
    pub(crate) fn contains(&self, id: Id) -> bool {
        self.bits.get(id as usize / 64).is_some_and(|bits| bits >> (id % 64) & 1 == 1)
    }

    #[inline]
    pub(crate) fn contains_any(&self, words: &[u32]) -> bool {
        words.iter().any(|&word| self.contains(word))
    }

    /// Returns whether `id` is new. An id past the bound is left out.
    pub(crate) fn insert(&mut self, id: Id) -> bool {
        let new = !self.contains(id) && id < self.bound;
        if new {
            self.bits.resize(self.bits.len().max(id as usize / 64 + 1), 0);
            self.bits[id as usize / 64] |= 1 << (id % 64);
            self.len += 1;
        }
        new
    }

    /// Returns whether `id` was there.
    pub(crate) fn remove(&mut self, id: Id) -> bool {
        let present = self.contains(id);
        if present {
            self.bits[id as usize / 64] &= !(1 << (id % 64));
            self.len -= 1;
        }
        present
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }
}

/// For each id: one more than the position of its definition, or 0.
#[derive(Clone, Default)]
pub(super) struct Definitions {
    low: Vec<u32>,
    /// The few ids of a module that numbers them sparsely.
    high: FxHashMap<Id, u32>,
}

impl Definitions {
    /// The ids below `dense` are the quickest to find.
    pub(super) fn new(dense: usize) -> Self {
        Self { low: vec![0; dense], high: FxHashMap::default() }
    }

    #[inline]
    pub(super) fn get(&self, id: Id) -> u32 {
        self.low.get(id as usize).or_else(|| self.high.get(&id)).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn slot(&mut self, id: Id) -> &mut u32 {
        self.low.get_mut(id as usize).unwrap_or_else(|| self.high.entry(id).or_default())
    }
}
