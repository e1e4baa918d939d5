//! Moves code out of a loop's continue construct, so that a trap in it can return.
//!
//! Structured control flow forbids a return there. The construct becomes the end of the loop's
//! body, and the loop gets an empty one. The old body goes into a switch with one case, so that
//! each `continue` in it becomes a `break` from that switch.
//!
//! ```text
//! before                  after
//! for (; c; step()) {     for (; ; ) {
//!     if (x) continue;        switch (0) { default:
//!     work();                     if (!c) goto exit;
//! }                               if (x) break;
//!                                 work();
//!                             }
//!                             step();
//!                         }
//! ```

use std::collections::BTreeSet;

use spirv::Op;

use crate::builder::{Builder, merge_last_choice};
use crate::diagnostic::Result;
use crate::module::{Block, Edits, Id, Inst, Module, encode};
use crate::target::Target;

/// Empties each continue construct that contains one of `blocks`. If one cannot be emptied, returns
/// that block.
pub(super) fn open(
    module: &mut Module,
    target: &Target,
    blocks: &BTreeSet<Id>,
) -> Result<Option<Id>> {
    // One at a time, since a loop may lie in another's construct.
    for _ in 0..module.count(Op::LoopMerge) {
        let mut loops = module
            .sites(module.find(Op::LoopMerge))
            .filter_map(|site| Loop::of(module, site.block, site.inst));
        let Some((found, block)) =
            loops.find_map(|it| it.continues_in(module, blocks).map(|block| (it, block)))
        else {
            break;
        };
        if found.continues_from_switch(module) {
            return Ok(Some(block));
        }
        let b = Builder::new(module, target);
        let zero = b.word(0).id;
        let mut rewritten = b.finish();
        found.open(module, zero, &mut rewritten.edits);
        drop(loops);
        module.commit(rewritten)?;
    }
    Ok(None)
}

struct Loop<'m> {
    header: Block<'m>,
    merge: Inst<'m>,
}

/// The blocks that are reached from `start` without passing one of `ends`.
fn reached(module: &Module, start: Id, ends: &[Id]) -> BTreeSet<Id> {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(label) = pending.pop() {
        if !ends.contains(&label) && seen.insert(label) {
            pending.extend(module.block(label).into_iter().flat_map(|it| it.successors()));
        }
    }
    seen
}

impl<'m> Loop<'m> {
    fn of(module: &'m Module, header: Id, merge: Inst<'m>) -> Option<Self> {
        Some(Self { header: module.block(header)?, merge })
    }

    fn construct(&self, module: &Module) -> BTreeSet<Id> {
        reached(
            module,
            self.merge.continue_target(),
            &[self.header.label, self.merge.merge_block()],
        )
    }

    fn continues_in(&self, module: &Module, blocks: &BTreeSet<Id>) -> Option<Id> {
        self.construct(module).intersection(blocks).next().copied()
    }

    /// Whether a switch in the body has a `continue`, which would have to break from two switches.
    fn continues_from_switch(&self, module: &Module) -> bool {
        let (exit, next) = (self.merge.merge_block(), self.merge.continue_target());
        let body = reached(module, self.header.label, &[exit, next]);
        body.iter()
            .filter_map(|&it| module.block(it))
            .filter(|it| it.terminator().is(Op::Switch))
            .any(|switch| {
                let end = module.inst(switch.body_end()).merge_block();
                reached(module, switch.label, &[end, exit, self.header.label]).contains(&next)
            })
    }

    fn open(&self, module: &Module, zero: Id, edits: &mut Edits) {
        let (Self { header, merge }, [switch, body, latch]) =
            (self, [(); 3].map(|()| edits.fresh_id()));
        let label = |id| encode(Op::Label, &[id]);
        let head = [
            merge.with_word(2, latch),
            encode(Op::Branch, &[switch]),
            label(switch),
            encode(Op::SelectionMerge, &[merge.continue_target(), 0]),
            encode(Op::Switch, &[zero, body]),
            label(body),
        ];
        edits.insert(merge.at, &head.concat());
        edits.remove(*merge);
        merge_last_choice(header, edits);
        let mut parents = vec![(header.label, body)];
        for block in self.construct(module).into_iter().filter_map(|it| module.block(it)) {
            let last = block.terminator();
            if block.successors().contains(&header.label) {
                edits.replace(
                    last,
                    &module.with_uses(last, |id| (id == header.label).then_some(latch)),
                );
                edits.insert_after(
                    last.at,
                    &[label(latch), encode(Op::Branch, &[header.label])].concat(),
                );
                parents.push((block.label, latch));
            }
        }
        let successors = BTreeSet::from_iter(header.successors());
        let entered = successors.into_iter().filter_map(|it| module.block(it));
        rename_parents(entered, &parents[..1], edits);
        rename_parents([header.clone()].into_iter(), &parents[1..], edits);
    }
}

fn rename_parents<'m>(
    blocks: impl Iterator<Item = Block<'m>>,
    renamed: &[(Id, Id)],
    edits: &mut Edits,
) {
    for phi in blocks.flat_map(|it| it.phis()) {
        let new_for = |parent| renamed.iter().find(|it| it.0 == parent).map(|it| it.1);
        edits.replace(phi, &phi.with_parents(new_for));
    }
}
