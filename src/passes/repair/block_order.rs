//! Reorders the blocks of a function in which a block precedes its dominator.
//!
//! SPIR-V requires dominators to come first, and LLVM does not. Such a function is put in reverse
//! postorder, with its unreachable blocks last.
//!
//! ```text
//! before                 after
//! %entry: OpBranch %a    %entry: OpBranch %a
//! %b:     OpReturn       %a:     OpBranch %b
//! %a:     OpBranch %b    %b:     OpReturn
//! ```

use super::{Context, Repair};
use crate::module::{Cfg, Function, IdSet};

pub(crate) const REPAIR: Repair = Repair {
    name: "block-order",
    defect: "a block comes before its dominator",
    cure: "the function's blocks are put in reverse postorder",
    basis: "SPIR-V: a block comes before all that it dominates.",
    run,
};

fn run(cx: &mut Context) {
    let mut reached = IdSet::new(cx.module.bound());
    for function in cx.module.functions() {
        if is_reached_forwards(&function, &mut reached) {
            continue;
        }
        let cfg = Cfg::new(cx.module, &function);
        let Some((early, _)) =
            cfg.dominators().into_iter().find(|(block, dominator)| block < dominator)
        else {
            continue;
        };
        let mut order = cfg.reverse_postorder();
        let mut is_placed = vec![false; cfg.blocks.len()];
        order.iter().for_each(|&block| is_placed[block] = true);
        order.extend((0..cfg.blocks.len()).filter(|&block| !is_placed[block]));
        let start = function.body_start();
        for inst in order.into_iter().flat_map(|block| cfg.blocks[block].insts()) {
            cx.edits.insert(start, inst.words);
            cx.edits.remove(inst);
        }
        let block = &cfg.blocks[early];
        let label = cx.module.inst(block.range.start);
        cx.repaired(label, format!("the block %{} comes before its dominator", block.label));
    }
}

/// Whether forward branches alone reach every block. All dominators of a block lie on such a
/// path, so they come before it. So most functions need no dominator tree.
fn is_reached_forwards(function: &Function, reached: &mut IdSet) -> bool {
    function.blocks().enumerate().all(|(index, block)| {
        let is_reached = index == 0 || reached.contains(block.label);
        for successor in block.successors() {
            reached.insert(successor);
        }
        is_reached
    })
}
