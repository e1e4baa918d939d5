//! A SPIR-V module as its original words, an index of instructions and the edits made so far.
//!
//! A pass reads a [`Module`], collects [`Edits`] (directly or through a builder) and applies
//! them. Words that no edit names are never decoded and encoded again, so they cannot be damaged.

mod accessors;
mod analysis;
mod binary;
pub(crate) mod builtins;
mod copy;
mod edit;
mod export;
mod flow;
mod generator;
pub(crate) mod grammar;
mod ids;
mod inst;
mod integrity;
mod occurrences;
mod operands;
mod symbols;
pub(crate) mod text;
mod types;
mod version;

use rustc_hash::FxHashMap;
use spirv::Op;

pub(crate) use crate::module::analysis::cfg::Cfg;
pub(crate) use crate::module::analysis::graph::Graph;
pub(crate) use crate::module::analysis::layout::{Layout, Leaf, StatedLayout};
pub(crate) use crate::module::analysis::reachability::Reachability;
pub(crate) use crate::module::analysis::uses::Use;
pub(crate) use crate::module::text::disassemble::Listing;
pub(crate) use binary::is_bitcode;
pub(crate) use copy::Copier;
pub(crate) use edit::{Edits, Section};
pub(crate) use flow::{Block, Function, Site};
use ids::Definitions;
pub(crate) use ids::{Id, IdSet};
pub(crate) use inst::{Inst, Words, encode, string_words};
pub(crate) use operands::{ExtSet, Field};
pub(crate) use symbols::{EntryPoint, Linkage, Symbols};
pub use types::Type;
pub(crate) use types::{Kind, constant_bits, literal_bits};
pub(crate) use version::Version;

pub(crate) const HEADER_WORDS: usize = 5;

#[derive(Clone)]
pub(crate) struct Module {
    /// The input, which is never overwritten, followed by the instructions that edits added.
    words: Vec<u32>,
    input_len: usize,
    /// Zero words after the last instruction, as some containers leave them. They are not in `words`.
    padding: usize,
    big_endian: bool,
    /// How many times edits were applied.
    revision: u32,
    version: Version,
    bound: u32,
    /// For each instruction in module order: where it starts in `words`, and its opcode.
    starts: Vec<u32>,
    opcodes: Vec<u16>,
    occurrences: occurrences::Occurrences,
    /// The opcodes that occur and that the grammar knows, in ascending order.
    present: Vec<Op>,
    definitions: Definitions,
    redefined: Option<Id>,
    ext_sets: FxHashMap<Id, ExtSet>,
    analyses: analysis::Cache,
}

impl Module {
    /// Rebuilds the indexes from `starts`. Returns a result id that is out of bounds, if there is one.
    fn index(&mut self) -> Option<Id> {
        let shapes = grammar::shapes();
        let mut stray = None;
        self.redefined = None;
        self.analyses = analysis::Cache::default();
        self.occurrences.reset(self.starts.len());
        // The old table is freed first, so that there are never two.
        self.definitions = Definitions::default();
        self.definitions = Definitions::new(self.words.len().min(self.bound as usize));
        self.present.clear();
        self.opcodes.clear();
        self.opcodes.reserve_exact(self.starts.len());
        for (at, &start) in self.starts.iter().enumerate() {
            let first = self.words[start as usize];
            self.opcodes.push(first as u16);
            let slot = grammar::slot(first as u16);
            if self.occurrences.push(slot) {
                self.present.extend(shapes[slot].entry.map(|entry| entry.opcode));
            }
            let result_word = u32::from(shapes[slot].result_word);
            if result_word == 0 || result_word >= first >> 16 {
                continue;
            }
            let id = self.words[(start + result_word) as usize];
            match (1..self.bound).contains(&id).then(|| self.definitions.slot(id)) {
                Some(slot @ 0) => *slot = at as u32 + 1,
                Some(_) => self.redefined = Some(id),
                None => stray = Some(id),
            }
        }
        self.present.sort_unstable();
        let imports = self.find(Op::ExtInstImport);
        self.ext_sets = imports.map(|it| (it.id(), ExtSet::named(&it.string(2)))).collect();
        stray
    }

    /// The module as it was read, before any edit.
    pub(crate) fn original(&self) -> Self {
        let mut original =
            Self::from_words(&self.words[..self.input_len]).expect("these words were read before");
        (original.big_endian, original.padding) = (self.big_endian, self.padding);
        original
    }

    /// The size of the input, in bytes.
    pub(crate) fn size_as_read(&self) -> usize {
        4 * (self.input_len + self.padding)
    }

    /// The instruction of this module that corresponds to `inst` of an edited copy. `None` if an edit
    /// of the copy created it.
    pub(crate) fn counterpart(&self, copy: &Self, inst: Inst) -> Option<Inst<'_>> {
        let at = self.starts.iter().position(|&start| start == copy.starts[inst.at])?;
        Some(self.inst(at))
    }

    pub(crate) fn is_edited(&self) -> bool {
        self.revision > 0
    }

    /// A counter that grows each time edits are applied.
    pub(crate) fn revision(&self) -> u32 {
        self.revision
    }

    pub(crate) fn version(&self) -> Version {
        self.version
    }

    /// The producer's registered tool number and its own version.
    pub(crate) fn generator(&self) -> (u16, u16) {
        ((self.words[2] >> 16) as u16, self.words[2] as u16)
    }

    pub(crate) fn bound(&self) -> u32 {
        self.bound
    }

    /// An id that two instructions define.
    pub(crate) fn redefined_id(&self) -> Option<Id> {
        self.redefined
    }

    /// The number of instructions.
    pub(crate) fn len(&self) -> usize {
        self.starts.len()
    }

    #[inline]
    pub(crate) fn inst(&self, at: usize) -> Inst<'_> {
        let start = self.starts[at] as usize;
        Inst { words: &self.words[start..start + (self.words[start] >> 16) as usize], at }
    }

    pub(crate) fn insts(&self) -> impl Iterator<Item = Inst<'_>> {
        self.range(0..self.len())
    }

    pub(crate) fn range(
        &self,
        positions: std::ops::Range<usize>,
    ) -> impl DoubleEndedIterator<Item = Inst<'_>> + Clone {
        positions.map(|at| self.inst(at))
    }

    pub(crate) fn count(&self, op: Op) -> usize {
        self.occurrences.count(op)
    }

    pub(crate) fn has(&self, op: Op) -> bool {
        self.count(op) > 0
    }

    pub(crate) fn ops(&self) -> impl Iterator<Item = Op> {
        self.present.iter().copied()
    }

    /// Whether some opcode is newer than the grammar, so that what it defines is unknown.
    pub(crate) fn has_unknown_ops(&self) -> bool {
        self.ops().map(|op| self.count(op)).sum::<usize>() != self.len()
    }

    /// The instructions with this opcode, in order.
    pub(crate) fn find(&self, op: Op) -> impl Iterator<Item = Inst<'_>> {
        self.find_any([op])
    }

    /// The instructions with any of these opcodes, in order.
    pub(crate) fn find_any<const N: usize>(&self, ops: [Op; N]) -> impl Iterator<Item = Inst<'_>> {
        self.occurrences.positions(ops).map(|at| self.inst(at))
    }

    /// The instruction that defines `id`.
    #[inline]
    pub(crate) fn def(&self, id: Id) -> Option<Inst<'_>> {
        let position = self.definitions.get(id).checked_sub(1)?;
        Some(self.inst(position as usize))
    }

    /// The extended instruction set that `id` imports.
    pub(crate) fn ext_set(&self, id: Id) -> ExtSet {
        self.ext_sets.get(&id).copied().unwrap_or(ExtSet::Unknown)
    }
}
