//! Inserts new code before existing instructions. If that splits a block, its uses, phis and loop
//! header are updated.

use std::collections::{BTreeMap, BTreeSet};

use spirv::Op;

use super::{Builder, Value};
use crate::diagnostic::{Code, Result};
use crate::module::{Block, Edits, Id, IdSet, Inst, Module, Section, Site, Words, encode};

/// The code that is being written, and where it will run.
#[derive(Default)]
pub(super) struct Cursor {
    pub(super) code: Vec<u32>,
    pub(super) function: Id,
    pub(super) block: Id,
    /// The `OpLine` to repeat in each new block, since a label ends its effect.
    pub(super) line: Words,
}

#[derive(Default)]
pub(super) struct Splices {
    /// For each block that was split, the label of its last piece.
    tails: BTreeMap<Id, Id>,
    /// For each loop header that was split, the label of the piece after its phis.
    loop_bodies: Vec<(Id, Id)>,
    /// The position of each replaced instruction whose result another value takes over.
    results: Vec<(usize, Value)>,
    maybe_unused: Vec<Id>,
}

/// The plain [`Edits`], for changes that are encoded already.
impl Builder<'_> {
    pub(crate) fn insert(&self, at: usize, code: &[u32]) {
        self.edits.borrow_mut().insert(at, code);
    }

    pub(crate) fn insert_after(&self, at: usize, code: &[u32]) {
        self.edits.borrow_mut().insert_after(at, code);
    }

    pub(crate) fn append(&self, section: Section, code: &[u32]) {
        self.edits.borrow_mut().append(section, code);
    }

    pub(crate) fn replace(&self, inst: Inst, code: &[u32]) {
        self.edits.borrow_mut().replace(inst, code);
    }

    pub(crate) fn remove(&self, inst: Inst) {
        self.edits.borrow_mut().remove(inst);
    }

    /// Whether nothing has been changed so far.
    pub(crate) fn is_idle(&self) -> bool {
        self.edits.borrow().is_empty()
    }
}

impl Builder<'_> {
    /// Puts what `write` writes in front of the instruction at `site`. Calls for one block must
    /// come in module order.
    pub(crate) fn before<R>(&self, site: Site, write: impl FnOnce() -> R) -> R {
        let block = self.splices.borrow().tails.get(&site.block).copied().unwrap_or(site.block);
        {
            let mut cursor = self.cursor.borrow_mut();
            (cursor.function, cursor.block) = (site.function, block);
            cursor.line = Words::from_slice(site.line.map_or(&[], |line| line.words));
        }
        let result = write();
        let merge = || self.module.block(site.block).and_then(|it| loop_merge(&it));
        if self.target.is_structured()
            && self.cursor.borrow().block != block
            && merge().is_some_and(|it| it.continue_target() == site.block)
        {
            // The last piece becomes the continue target, which cannot be a merge block as well.
            self.move_to(self.fresh_id());
        }
        let mut cursor = self.cursor.borrow_mut();
        if cursor.block != block && !site.inst.is(Op::Unreachable) {
            // A label ends a scope too, and runtimes refuse a call that has lost its scope.
            for record in site.records.into_iter().flatten() {
                cursor.code.extend(record.with_id(self.fresh_id()));
            }
        }
        if !cursor.code.is_empty() {
            self.insert(site.inst.at, &cursor.code);
            cursor.code.clear();
        }
        if cursor.block != block {
            self.splices.borrow_mut().tails.insert(site.block, cursor.block);
        }
        result
    }

    /// Whether the current splice has written any code.
    pub(crate) fn has_written(&self) -> bool {
        !self.cursor.borrow().code.is_empty()
    }

    /// Prepares to end the current block, and returns the label for its successors' phis.
    pub(super) fn leave_block(&self) -> Id {
        let label = self.cursor.borrow().block;
        if self.module.block(label).and_then(|block| loop_merge(&block)).is_none() {
            return label;
        }
        let body = self.fresh_id();
        self.splices.borrow_mut().loop_bodies.push((label, body));
        self.cursor.borrow_mut().block = body;
        body
    }

    /// Removes `inst`. Its uses get `value`, and operands that become unused are removed too.
    pub(crate) fn substitute(&self, inst: Inst, value: Option<Value>) {
        let mut splices = self.splices.borrow_mut();
        self.module.for_each_use(inst, |id| splices.maybe_unused.push(id));
        if let Some(value) = value {
            splices.results.push((inst.at, value));
            splices.maybe_unused.push(value.id);
        }
        self.remove(inst);
    }

    pub(crate) fn drop_if_unused(&self, id: Id) {
        self.splices.borrow_mut().maybe_unused.push(id);
    }

    /// A refusal that no pass has taken makes the edits fail when they are applied.
    pub(crate) fn finish(self) -> Rewritten {
        self.declare_variables();
        self.extend_interfaces();
        let Splices { tails, loop_bodies, results, maybe_unused } = self.splices.into_inner();
        let mut edits = self.edits.into_inner();
        if let Some(reason) = self.refusal.take() {
            edits.refuse(Code::Unsupported, format!("the rewrite {reason}"));
        }
        replace_results(self.module, &results, &mut edits);
        let split = tails.keys().filter_map(|&label| self.module.block(label));
        let successors: BTreeSet<Id> = split.flat_map(|block| block.successors()).collect();
        for (header, body) in loop_bodies {
            if let Some(block) = self.module.block(header) {
                keep_loop_header(&block, body, tails[&header], &mut edits);
                if self.target.is_structured() {
                    merge_last_choice(&block, &mut edits);
                }
            }
        }
        for phi in
            successors.iter().filter_map(|&it| self.module.block(it)).flat_map(|it| it.phis())
        {
            edits.replace(phi, &phi.with_parents(|parent| tails.get(&parent).copied()));
        }
        Rewritten { edits, maybe_unused, removable: self.functions.into_inner().removable }
    }
}

/// All that a [`Builder`] wrote, free of the borrow of its module.
pub(crate) struct Rewritten {
    pub(crate) edits: Edits,
    maybe_unused: Vec<Id>,
    removable: Vec<Id>,
}

impl Module {
    /// Applies what a builder wrote, then removes what it left unused.
    pub(crate) fn commit(&mut self, rewritten: Rewritten) -> Result<()> {
        self.apply(rewritten.edits)?;
        if rewritten.maybe_unused.is_empty() {
            return Ok(());
        }
        self.apply(self.sweep(rewritten.maybe_unused, &rewritten.removable))
    }
}

fn replace_results(module: &Module, results: &[(usize, Value)], edits: &mut Edits) {
    let result = |at: usize| module.inst(at).id();
    let pinned = module.pinned(&IdSet::of(module.bound(), results.iter().map(|it| result(it.0))));
    for &(at, value) in results {
        match result(at) {
            // Only as a last resort: the Khronos translator reads a copy as a fresh stack slot.
            old if pinned.contains(old) => {
                edits.insert(at, &encode(Op::CopyObject, &[value.ty.id, old, value.id]));
            }
            old => edits.rename(old, value.id),
        }
    }
}

fn loop_merge<'m>(block: &Block<'m>) -> Option<Inst<'m>> {
    block.insts().rfind(|inst| inst.is(Op::LoopMerge))
}

/// Keeps the `OpLoopMerge` of a split block in the piece that the back edge goes to.
fn keep_loop_header(header: &Block, body: Id, tail: Id, edits: &mut Edits) {
    let Some(merge) = loop_merge(header) else { return };
    let is_own_latch = merge.continue_target() == header.label;
    let body_start = header.body_start();
    let mut code = merge.with_word(2, if is_own_latch { tail } else { merge.continue_target() });
    code.extend(encode(Op::Branch, &[body]));
    code.extend(encode(Op::Label, &[body]));
    for debug in
        header.insts().skip(1).take_while(|it| it.at < body_start).filter(|it| !it.is(Op::Phi))
    {
        code.extend(if debug.is_line() {
            debug.words.into()
        } else {
            debug.with_id(edits.fresh_id())
        });
    }
    edits.remove(merge);
    edits.insert_after(body_start - 1, &code);
}

/// A loop header may choose between two blocks of its body without a merge instruction of its own.
/// Once it is split, that choice needs one, although the arms need not meet.
pub(crate) fn merge_last_choice(header: &Block, edits: &mut Edits) {
    let (Some(merge), last) = (loop_merge(header), header.terminator()) else { return };
    let exits = [merge.merge_block(), merge.continue_target(), header.label];
    if matches!(header.successors()[..], [yes, no] if yes != no && !exits.contains(&yes) && !exits.contains(&no))
    {
        let never = edits.fresh_id();
        edits.insert(last.at, &encode(Op::SelectionMerge, &[never, 0]));
        edits.insert_after(
            last.at,
            &[encode(Op::Label, &[never]), encode(Op::Unreachable, &[])].concat(),
        );
    }
}
