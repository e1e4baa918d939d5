//! Changes to a module, collected against its positions and applied in one pass.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::Op;

use super::{Field, Id, IdSet, Inst, Module, Version, encode};
use crate::diagnostic::{Code, Diagnostic, Error, Result};

/// The parts of a module's logical layout, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Section {
    Capabilities,
    Extensions,
    Imports,
    EntryPoints,
    Strings,
    Names,
    Annotations,
    Globals,
    /// Functions without a body.
    Declarations,
    Definitions,
}

impl Section {
    pub(super) fn of(op: Op) -> Self {
        use Op::*;
        match op {
            Capability | ConditionalCapabilityINTEL => Self::Capabilities,
            Extension | ConditionalExtensionINTEL => Self::Extensions,
            ExtInstImport => Self::Imports,
            MemoryModel | SamplerImageAddressingModeNV | EntryPoint => Self::EntryPoints,
            ConditionalEntryPointINTEL | ExecutionMode | ExecutionModeId => Self::EntryPoints,
            String | SourceExtension | Source | SourceContinued => Self::Strings,
            Name | MemberName => Self::Names,
            ModuleProcessed => Self::Annotations,
            _ if op.is_annotation() => Self::Annotations,
            Function => Self::Definitions,
            _ => Self::Globals,
        }
    }
}

pub(crate) struct Edits {
    bound: u32,
    version: Option<Version>,
    code: Vec<u32>,
    /// New code by position. At one position, `following` comes before `inserted`.
    following: Vec<(usize, Range<usize>)>,
    inserted: Vec<(usize, Range<usize>)>,
    appended: Vec<(Section, Range<usize>)>,
    removed: Vec<usize>,
    renamed: FxHashMap<Id, Id>,
    /// Why these edits must not be applied.
    fault: Option<Box<Diagnostic>>,
}

impl Edits {
    pub(crate) fn new(module: &Module) -> Self {
        Self {
            bound: module.bound.max(1),
            version: None,
            code: Vec::new(),
            following: Vec::new(),
            inserted: Vec::new(),
            appended: Vec::new(),
            removed: Vec::new(),
            renamed: FxHashMap::default(),
            fault: None,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.code.is_empty()
            && self.removed.is_empty()
            && self.renamed.is_empty()
            && self.version.is_none()
            && self.fault.is_none()
    }

    pub(crate) fn fresh_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    /// Makes [`Module::apply`] fail. Only the first reason is kept.
    pub(crate) fn refuse(&mut self, code: Code, message: impl Into<String>) {
        self.fault.get_or_insert_with(|| Diagnostic::error(code, message).into());
    }

    fn store(&mut self, code: &[u32]) -> Range<usize> {
        if code.is_empty() {
            let message = "the rewrite needs an instruction of more than 65,535 words, \
                           which SPIR-V cannot encode";
            self.refuse(Code::Limit, message);
        }
        self.code.extend_from_slice(code);
        self.code.len() - code.len()..self.code.len()
    }

    /// Puts one or more instructions before position `at`, after any that were put there earlier.
    pub(crate) fn insert(&mut self, at: usize, code: &[u32]) {
        let code = self.store(code);
        self.inserted.push((at, code));
    }

    /// Puts one or more instructions right after position `at`, before any that [`Self::insert`] adds there.
    pub(crate) fn insert_after(&mut self, at: usize, code: &[u32]) {
        let code = self.store(code);
        self.following.push((at + 1, code));
    }

    /// Puts one or more instructions at the end of a section.
    pub(crate) fn append(&mut self, section: Section, code: &[u32]) {
        let code = self.store(code);
        self.appended.push((section, code));
    }

    /// Removes an instruction. Unless its result is defined anew, its names and decorations go too.
    pub(crate) fn remove(&mut self, inst: Inst) {
        self.removed.push(inst.at);
    }

    pub(crate) fn replace(&mut self, inst: Inst, code: &[u32]) {
        self.insert(inst.at, code);
        self.remove(inst);
    }

    /// Turns each use of `old`, in old and new code, into a use of `new`. The caller removes the
    /// definition of `old`, having made sure that it is not [pinned](Module::pinned).
    pub(crate) fn rename(&mut self, old: Id, new: Id) {
        self.renamed.insert(old, new);
    }

    pub(crate) fn set_version(&mut self, version: Version) {
        self.version = Some(version);
    }
}

impl Module {
    /// The position before which new members of `section` belong.
    pub(crate) fn section_end(&self, section: Section) -> usize {
        let end = match section {
            Section::Definitions => return self.len(),
            Section::Declarations => {
                self.functions().find(|it| it.has_body()).map(|it| it.range.start)
            }
            Section::Globals => self.find(Op::Function).next().map(|inst| inst.at),
            _ => self.insts().position(|inst| Section::of(inst.op()) > section),
        };
        // A line instruction belongs to what follows it.
        let end = end.unwrap_or(self.len());
        end - self.range(0..end).rev().take_while(|inst| inst.is_line()).count()
    }

    pub(crate) fn apply(&mut self, mut edits: Edits) -> Result<()> {
        if let Some(fault) = edits.fault {
            return Err(Error::unsupported(*fault));
        }
        if edits.is_empty() {
            return Ok(());
        }
        self.drop_annotations(&mut edits);
        let insertions = self.insertions(&mut edits);
        edits.removed.sort_unstable();

        let base = self.words.len();
        let mut starts = Vec::with_capacity(self.len() + edits.code.len() / 3);
        let mut removed = edits.removed.iter().copied().peekable();
        let mut next = 0;
        for (at, code) in insertions.into_iter().chain([(self.len(), 0..0)]) {
            while let Some(gap) = removed.next_if(|&gap| gap < at) {
                starts.extend_from_slice(&self.starts[next.min(gap)..gap]);
                next = gap + 1;
            }
            starts.extend_from_slice(&self.starts[next..at]);
            next = at;
            let mut start = base + code.start;
            for inst in Inst::split(&edits.code[code]) {
                starts.push(start as u32);
                start += inst.words.len();
            }
        }
        self.starts = starts;
        self.words.reserve_exact(edits.code.len());
        self.words.append(&mut edits.code);
        self.bound = edits.bound;
        self.version = edits.version.unwrap_or(self.version);
        self.revision += 1;
        self.index();
        self.rename(edits.renamed);
        Ok(())
    }

    /// All new code in module order. Where sections end at one position, they keep their order,
    /// and come before what was inserted in front of the instruction there.
    fn insertions(&self, edits: &mut Edits) -> Vec<(usize, Range<usize>)> {
        edits.appended.sort_by_key(|(section, _)| *section);
        let mut all = std::mem::take(&mut edits.following);
        for group in edits.appended.chunk_by(|a, b| a.0 == b.0) {
            let end = self.section_end(group[0].0);
            all.extend(group.iter().map(|(_, code)| (end, code.clone())));
        }
        all.append(&mut edits.inserted);
        all.sort_by_key(|(at, _)| *at);
        all
    }

    /// Adds the names and decorations of ids that lose their definition to the removals.
    fn drop_annotations(&self, edits: &mut Edits) {
        let removed = edits.removed.iter().filter_map(|&at| self.inst(at).result());
        let mut gone = IdSet::of(self.bound, removed);
        for id in Inst::split(&edits.code).filter_map(Inst::result) {
            gone.remove(id);
        }
        if gone.is_empty() {
            return;
        }
        for inst in self.range(0..self.section_end(Section::Globals)) {
            if inst.annotated().is_some_and(|target| gone.contains(target)) {
                edits.remove(inst);
            } else if inst.is(Op::GroupDecorate) && gone.contains_any(inst.from(2)) {
                let kept = inst.from(1).iter().copied().filter(|&id| !gone.contains(id));
                edits.replace(inst, &encode(Op::GroupDecorate, &kept.collect::<Vec<_>>()));
            }
        }
    }

    fn rename(&mut self, mut renamed: FxHashMap<Id, Id>) {
        if renamed.is_empty() {
            return;
        }
        shorten_chains(&mut renamed);
        // Decoding needs the types of old ids, so for now they stand for their replacements.
        for (&old, &new) in &renamed {
            *self.definitions.slot(old) = self.definitions.get(new);
        }
        let old_ids = IdSet::of(self.bound, renamed.keys().copied());
        let users: Vec<usize> = self.mentions(&old_ids).map(|inst| inst.at).collect();
        for at in users {
            let inst = self.inst(at);
            let mut uses = SmallVec::<[usize; 4]>::new();
            self.walk(inst, |field, words| {
                if field == Field::Id && old_ids.contains(inst.words[words.start]) {
                    uses.push(words.start);
                }
            });
            let (mut start, length) = (self.starts[at] as usize, inst.words.len());
            if start < self.input_len && !uses.is_empty() {
                self.words.extend_from_within(start..start + length);
                start = self.words.len() - length;
                self.starts[at] = start as u32;
            }
            for index in uses {
                self.words[start + index] = renamed[&self.words[start + index]];
            }
        }
        for &old in renamed.keys() {
            *self.definitions.slot(old) = 0;
        }
    }
}

/// Points each id at the end of its chain of renamings. A cycle, which only an invalid module can
/// cause, ends at one of its members.
fn shorten_chains(renamed: &mut FxHashMap<Id, Id>) {
    let mut chain = Vec::new();
    for first in renamed.keys().copied().collect::<Vec<_>>() {
        let mut end = first;
        while let Some(next) = renamed.remove(&end) {
            chain.push(end);
            end = next;
        }
        renamed.extend(chain.drain(..).map(|id| (id, end)));
    }
}
