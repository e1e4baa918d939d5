//! Repairs merge instructions that are misplaced or share a merge block.
//!
//! One that is not directly before its branch is moved there. A kernel needs no structured control
//! flow, so there any other invalid merge instruction is dropped.
//!
//! ```text
//! before                                after
//! OpLoopMerge %exit %next Unroll        %c = OpULessThan %bool %i %n
//! %c = OpULessThan %bool %i %n          OpLoopMerge %exit %next Unroll
//! OpBranchConditional %c %body %exit    OpBranchConditional %c %body %exit
//! ```

use spirv::Op;

use super::{Context, Repair};
use crate::module::IdSet;

pub(crate) const REPAIR: Repair = Repair {
    name: "merge-hints",
    defect: "two loops share a merge block, or a merge instruction is not right before its branch",
    cure: "it moves to its branch, or in a Kernel module is dropped",
    basis: "SPIR-V: a kernel needs no merge instructions.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    let is_kernel = !cx.target.is_shader() && !module.has_capability(spirv::Capability::Shader);
    let (mut merge_blocks, mut headers) = (IdSet::new(module.bound()), IdSet::new(module.bound()));
    let is_label = |id| module.def(id).is_some_and(|def| def.is(Op::Label));
    for site in module.sites(module.find_any([Op::LoopMerge, Op::SelectionMerge])) {
        let (merge, target) = (site.inst, site.inst.merge_block());
        let branch = (!headers.contains(site.block)).then(|| module.block(site.block)).flatten();
        let branch = branch.map(|block| block.terminator()).filter(|branch| match merge.op() {
            Op::LoopMerge => {
                matches!(branch.op(), Op::Branch | Op::BranchConditional)
                    && is_label(merge.continue_target())
                    && ![site.block, merge.continue_target()].contains(&target)
            }
            _ => matches!(branch.op(), Op::BranchConditional | Op::Switch),
        });
        match branch.filter(|_| is_label(target)) {
            Some(branch) if merge_blocks.insert(target) => {
                headers.insert(site.block);
                if branch.at != merge.at + 1 {
                    cx.edits.remove(merge);
                    cx.edits.insert(branch.at, merge.words);
                    cx.repaired(merge, "a merge instruction is not right before its branch");
                }
            }
            _ if !is_kernel => {}
            branch => {
                cx.edits.remove(merge);
                cx.repaired(
                    merge,
                    match branch {
                        Some(_) => format!("%{target} is the merge block of two headers"),
                        None => "a merge instruction does not fit its branch".into(),
                    },
                );
            }
        }
    }
}
