//! Keeps a runtime from fusing or reordering operations that must each be rounded.
//!
//! A kernel that reaches such an operation gets the execution mode `ContractionOff`, and the
//! operations next to an arithmetic fence lose their fast-math flags.

use rustc_hash::FxHashSet;
use spirv::{Decoration, ExecutionMode, Op};

use crate::builder::Builder;
use crate::module::{Id, Inst, Section, encode};
use crate::target::Support;

#[derive(Default)]
pub(super) struct Rounding {
    /// The functions that a kernel's execution mode applies to. Computed on first use.
    reached_by_kernels: Option<FxHashSet<Id>>,
    unfused: FxHashSet<Id>,
    /// The results and the arguments of the fences.
    fenced: FxHashSet<Id>,
}

impl Rounding {
    /// Turns off fusing in a function. Returns false if no kernel reaches it, since only a kernel can
    /// carry the execution mode. A shader needs none: the builder marks its code `NoContraction`.
    pub(super) fn forbid_fusing_in(&mut self, b: &Builder, function: Id) -> bool {
        if !b.target.supports(Support::IEEE_ARITHMETIC) {
            return true;
        }
        let kernels = b.module.entry_points().map(|it| it.function());
        let covered = self
            .reached_by_kernels
            .get_or_insert_with(|| b.module.call_graph().reached_from(kernels));
        self.unfused.extend(covered.get(&function));
        covered.contains(&function)
    }

    pub(super) fn fence(&mut self, ids: impl IntoIterator<Item = Id>) {
        self.fenced.extend(ids);
    }

    pub(super) fn finish(self, b: &Builder) {
        // PoCL sees through a volatile variable, so the fence alone is not enough.
        let is_beside_fence = |it: &Inst| it.from(2).iter().any(|id| self.fenced.contains(id));
        let flags =
            b.module.decorations(Decoration::FPFastMathMode).filter(|_| !self.fenced.is_empty());
        flags
            .filter(|it| b.module.def(it.target()).is_some_and(|it| is_beside_fence(&it)))
            .for_each(|it| b.remove(it));
        self.turn_off_contraction(b);
    }

    fn turn_off_contraction(self, b: &Builder) {
        if self.unfused.is_empty() {
            return;
        }
        let mut lacking = b.module.call_graph().reaching(self.unfused);
        for mode in b.module.find_any([Op::ExecutionMode, Op::ExecutionModeId]) {
            // A module may not combine the two, and the second says for itself what may be fused.
            let settled = [ExecutionMode::ContractionOff, ExecutionMode::FPFastMathDefault];
            if settled.iter().any(|&settled| mode.mode() == settled as u32) {
                lacking.remove(&mode.target());
            }
        }
        for kernel in
            b.module.entry_points().map(|it| it.function()).filter(|id| lacking.remove(id))
        {
            let mode = encode(Op::ExecutionMode, &[kernel, ExecutionMode::ContractionOff as u32]);
            b.append(Section::EntryPoints, &mode);
        }
    }
}
