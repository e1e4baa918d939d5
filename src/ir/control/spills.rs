//! Keeps in the frame each value that is needed after its function has resumed.
//!
//! Those are the values that no longer dominate one of their uses. Such a value is stored where it
//! is defined, and loaded at the start of each block with such a use. Other uses keep the register.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::frames::{self, Frame};
use crate::llvm::{Block, Ir, Kind, Value, opcode};

/// `address` is that of the function's frame.
pub(super) fn spill<'ir>(
    ir: &'ir Ir,
    function: Value<'ir>,
    frame: &mut Frame<'ir>,
    address: Value<'ir>,
) {
    let spans = dominator_spans(function);
    let (mut slots, mut loads) = (FxHashMap::default(), FxHashMap::default());
    for user in Vec::from_iter(function.instructions()) {
        for (index, value) in user.operands().enumerate().filter(|it| it.1.is(Kind::Instruction)) {
            let block = user.block_of_use(index);
            let (Some(of_use), Some(of_value)) = (spans.get(&block), spans.get(&value.block()))
            else {
                continue;
            };
            if of_value.contains(&of_use.start) {
                continue;
            }
            let offset = *slots.entry(value).or_insert_with(|| {
                let next = value.next().filter(|_| !value.has_opcode(opcode::PHI));
                let offset = frame.reserve_value(value.ty());
                frames::save(
                    &ir.before(next.unwrap_or(value.block().start())),
                    value,
                    address,
                    offset,
                );
                offset
            });
            let load = loads.entry((value, block)).or_insert_with(|| {
                frames::restore(&ir.before(block.start()), value.ty(), address, offset)
            });
            ir.set_operand(user, index, *load);
        }
    }
}

/// Numbers the reachable blocks in preorder of the dominator tree. Each gets the range of those that
/// it dominates, which starts with its own number.
fn dominator_spans(function: Value<'_>) -> FxHashMap<Block<'_>, Range<usize>> {
    let (cfg, _) = function.cfg();
    let (tree, mut sizes) = (cfg.dominators(), vec![1; cfg.blocks.len()]);
    tree.iter().rev().for_each(|&(block, parent)| sizes[parent] += sizes[block]);
    let mut spans = FxHashMap::from_iter([(cfg.blocks[0], 0..sizes[0])]);
    let mut next_free = vec![1; cfg.blocks.len()];
    for (block, parent) in tree {
        let start = next_free[parent];
        (next_free[parent], next_free[block]) = (start + sizes[block], start + 1);
        spans.insert(cfg.blocks[block], start..start + sizes[block]);
    }
    spans
}
