//! A block that comes before its dominator.

use super::{Pass, Repair, Stage};
use crate::module::{Cfg, Function, IdSet};

pub(super) const REPAIR: Repair = Repair {
    name: "block-order",
    defect: "a block comes before its dominator",
    cure: "the function's blocks are put in reverse postorder",
    stage: Stage::Layout,
    run,
};

fn run(pass: &mut Pass) {
    let mut reached = IdSet::new(pass.module.bound());
    for function in pass.module.functions() {
        if is_reached_forwards(&function, &mut reached) {
            continue;
        }
        let cfg = Cfg::new(pass.module, &function);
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
            pass.edits.insert(start, inst.words);
            pass.edits.remove(inst);
        }
        let block = &cfg.blocks[early];
        let label = pass.module.inst(block.range.start);
        pass.mended(label, format!("the block %{} comes before its dominator", block.label));
    }
}

/// Whether forward branches alone reach every block. All dominators of a block lie on such a
/// path, so they come before it. This spares most functions the dominator tree.
fn is_reached_forwards(function: &Function, reached: &mut IdSet) -> bool {
    function.blocks().enumerate().all(|(index, block)| {
        let is_reached = index == 0 || reached.contains(block.label);
        for successor in block.successors() {
            reached.insert(successor);
        }
        is_reached
    })
}
