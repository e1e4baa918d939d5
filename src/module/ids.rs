//! Result ids and dense sets of them.

pub(crate) type Id = spirv::Word;

/// A set of ids below a module's bound. Any word may be looked up, which makes it a cheap filter
/// for instructions that are worth decoding.
#[derive(Clone, Default)]
pub(crate) struct IdSet {
    bits: Vec<u64>,
    len: usize,
}

impl IdSet {
    pub(crate) fn new(bound: u32) -> Self {
        Self { bits: vec![0; bound.div_ceil(64) as usize], len: 0 }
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
        let new = !self.contains(id) && (id as usize / 64) < self.bits.len();
        if new {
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
