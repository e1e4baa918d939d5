//! Views of functions and blocks, and the context of an instruction within them.

use std::ops::Range;

use smallvec::SmallVec;
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op};

use super::{Id, Inst, Module};

#[derive(Clone)]
pub(crate) struct Function<'m> {
    module: &'m Module,
    pub(crate) id: Id,
    /// From `OpFunction` up to and including `OpFunctionEnd`.
    pub(crate) range: Range<usize>,
}

#[derive(Clone)]
pub(crate) struct Block<'m> {
    module: &'m Module,
    pub(crate) label: Id,
    /// From the label up to the next one, or up to `OpFunctionEnd`.
    pub(crate) range: Range<usize>,
}

/// An instruction with its function, block and debug location. Outside a function or block those ids are 0.
#[derive(Clone, Copy)]
pub(crate) struct Site<'m> {
    pub(crate) inst: Inst<'m>,
    pub(crate) function: Id,
    pub(crate) block: Id,
    /// The `OpLine` that applies.
    pub(crate) line: Option<Inst<'m>>,
    /// The `DebugScope` and the `DebugLine` that apply.
    pub(crate) records: [Option<Inst<'m>>; 2],
}

impl Module {
    pub(crate) fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        let mut open = None;
        self.find_any([Op::Function, Op::FunctionEnd]).filter_map(move |inst| {
            if inst.is(Op::Function) {
                open = Some(inst);
                return None;
            }
            let start = open.take()?;
            Some(Function { module: self, id: start.id(), range: start.at..inst.at + 1 })
        })
    }

    /// The position of the first of `ops` at or after `from`, or the end of the module.
    pub(super) fn next_of(&self, ops: [Op; 2], from: usize) -> usize {
        let wanted = |&opcode: &u16| opcode == ops[0] as u16 || opcode == ops[1] as u16;
        self.opcodes[from..].iter().position(wanted).map_or(self.len(), |offset| from + offset)
    }

    pub(crate) fn function(&self, id: Id) -> Option<Function<'_>> {
        let start = self.def(id).filter(|inst| inst.is(Op::Function))?.at;
        let end = self.next_of([Op::FunctionEnd, Op::Function], start + 1);
        (end < self.len()).then_some(Function { module: self, id, range: start..end + 1 })
    }

    pub(crate) fn block(&self, label: Id) -> Option<Block<'_>> {
        let start = self.def(label).filter(|inst| inst.is(Op::Label))?.at;
        Some(self.block_at(start))
    }

    fn block_at(&self, start: usize) -> Block<'_> {
        let end = self.next_of([Op::Label, Op::FunctionEnd], start + 1);
        Block { module: self, label: self.inst(start).id(), range: start..end }
    }

    /// The site of each instruction. They must be in module order, since this makes one scan.
    pub(crate) fn sites<'m>(
        &'m self,
        insts: impl Iterator<Item = Inst<'m>>,
    ) -> impl Iterator<Item = Site<'m>> {
        let record =
            if self.ext_sets.values().any(|set| set.is_debug()) { Op::ExtInst } else { Op::Nop };
        let landmarks = [Op::Function, Op::FunctionEnd, Op::Label, Op::Line, Op::NoLine, record];
        let mut landmarks = self.find_any(landmarks).peekable();
        let (mut function, mut block, mut line, mut records) = (0, 0, None, [None; 2]);
        insts.map(move |inst| {
            while let Some(mark) = landmarks.next_if(|mark| mark.at <= inst.at) {
                match mark.op() {
                    Op::Function => (function, block, line) = (mark.id(), 0, None),
                    Op::FunctionEnd => (function, block, line) = (0, 0, None),
                    Op::Label => (block, line, records) = (mark.id(), None, [None; 2]),
                    Op::Line => line = Some(mark),
                    Op::NoLine => line = None,
                    _ if !self.is_debug(mark) => {}
                    // All debug sets give the scope instructions the same numbers.
                    _ => match Debug::from_u32(mark.number()) {
                        Some(Debug::DebugScope | Debug::DebugNoScope) => records[0] = Some(mark),
                        Some(Debug::DebugLine | Debug::DebugNoLine) => records[1] = Some(mark),
                        _ => {}
                    },
                }
            }
            Site { inst, function, block, line, records }
        })
    }
}

impl<'m> Function<'m> {
    /// The `OpFunction`.
    pub(crate) fn head(&self) -> Inst<'m> {
        self.module.inst(self.range.start)
    }

    pub(crate) fn insts(&self) -> impl Iterator<Item = Inst<'m>> + use<'m> {
        self.module.range(self.range.clone())
    }

    pub(crate) fn parameters(&self) -> impl Iterator<Item = Inst<'m>> + use<'m> {
        let head = self.insts().take_while(|inst| !inst.is(Op::Label));
        head.filter(|inst| inst.is(Op::FunctionParameter))
    }

    /// The position of the first label, or of `OpFunctionEnd` if there is no body.
    pub(crate) fn body_start(&self) -> usize {
        self.module.next_of([Op::Label, Op::FunctionEnd], self.range.start)
    }

    pub(crate) fn has_body(&self) -> bool {
        self.body_start() + 1 < self.range.end
    }

    pub(crate) fn blocks(&self) -> impl Iterator<Item = Block<'m>> + use<'m> {
        let (module, end, mut next) = (self.module, self.range.end - 1, self.body_start());
        std::iter::from_fn(move || {
            let block = (next < end).then(|| module.block_at(next))?;
            next = block.range.end;
            Some(block)
        })
    }
}

impl<'m> Block<'m> {
    pub(crate) fn insts(&self) -> impl DoubleEndedIterator<Item = Inst<'m>> + use<'m> {
        self.module.range(self.range.clone())
    }

    /// The position after the label and the phis.
    pub(crate) fn body_start(&self) -> usize {
        self.phis().last().map_or(self.range.start, |phi| phi.at) + 1
    }

    /// The position of the terminator, or of the merge instruction before it.
    pub(crate) fn body_end(&self) -> usize {
        let merge = self.insts().rfind(|it| it.merge_block() != 0);
        merge.unwrap_or(self.terminator()).at
    }

    pub(crate) fn phis(&self) -> impl Iterator<Item = Inst<'m>> + use<'m> {
        let module = self.module;
        let head = self.insts().skip(1).take_while(|it| it.is(Op::Phi) || module.is_debug(*it));
        head.filter(|inst| inst.is(Op::Phi))
    }

    pub(crate) fn terminator(&self) -> Inst<'m> {
        let last = self.insts().rfind(|inst| !self.module.is_debug(*inst));
        last.unwrap_or(self.module.inst(self.range.start))
    }

    /// The labels that the terminator may go to, repeats included.
    pub(crate) fn successors(&self) -> SmallVec<[Id; 2]> {
        let last = self.terminator();
        match last.op() {
            Op::Branch => SmallVec::from_slice(&[last.word(1)]),
            Op::BranchConditional => SmallVec::from_slice(&[last.word(2), last.word(3)]),
            Op::Switch => {
                let stride = self.module.case_words(last).unwrap_or(1) + 1;
                last.from(2).iter().step_by(stride).copied().collect()
            }
            _ => SmallVec::new(),
        }
    }
}
