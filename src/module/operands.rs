//! Tells which words of an instruction are ids, literals or enumerants.

use std::ops::Range;

use rspirv::grammar::{
    self as tables, ExtendedInstruction, LogicalOperand, OperandKind, OperandQuantifier,
};
use spirv::Op;

use super::{Id, IdSet, Inst, Module, Words, grammar};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum ExtSet {
    OpenCl,
    Glsl,
    /// `OpenCL.DebugInfo.100`.
    OpenClDebug,
    /// `DebugInfo`, and the translator's older `SPIRV.debug`.
    LegacyDebug,
    /// `NonSemantic.Shader.DebugInfo.*`.
    ShaderDebug,
    NonSemantic,
    Marker,
    /// A marker set of a version that this build does not know.
    FutureMarker,
    Unknown,
}

impl ExtSet {
    /// The name of the set that markers belong to.
    pub(crate) const MARKER_NAME: &str = "spirv-mend.marker.1";

    pub(super) fn named(name: &str) -> Self {
        match name {
            "OpenCL.std" => Self::OpenCl,
            "GLSL.std.450" => Self::Glsl,
            "OpenCL.DebugInfo.100" => Self::OpenClDebug,
            "DebugInfo" | "SPIRV.debug" => Self::LegacyDebug,
            Self::MARKER_NAME => Self::Marker,
            _ if name.starts_with("spirv-mend.") => Self::FutureMarker,
            _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => Self::ShaderDebug,
            _ if name.starts_with("NonSemantic.") => Self::NonSemantic,
            _ => Self::Unknown,
        }
    }

    pub(crate) fn is_debug(self) -> bool {
        matches!(self, Self::OpenClDebug | Self::LegacyDebug | Self::ShaderDebug)
    }

    pub(crate) fn is_non_semantic(self) -> bool {
        matches!(self, Self::ShaderDebug | Self::NonSemantic)
    }

    pub(crate) fn instruction(self, number: u32) -> Option<&'static ExtendedInstruction<'static>> {
        let table = match self {
            Self::OpenCl => &tables::OPENCL_STD_100_INSTRUCTION_TABLE,
            Self::Glsl => &tables::GLSL_STD_450_INSTRUCTION_TABLE,
            Self::OpenClDebug => &tables::OPENCL_DEBUGINFO_100_INSTRUCTION_TABLE,
            Self::LegacyDebug => &tables::DEBUGINFO_INSTRUCTION_TABLE,
            Self::ShaderDebug => &tables::NONSEMANTIC_SHADER_DEBUGINFO_100_INSTRUCTION_TABLE,
            _ => return None,
        };
        table.lookup_opcode(number)
    }
}

/// What a run of words in an instruction means.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Field {
    Result,
    /// One id that the instruction uses; the result type is one too.
    Id,
    /// A literal or an enumerant.
    Other(OperandKind),
    /// One word that the grammar does not describe. It may be an id, and is never rewritten.
    Opaque,
}

impl Module {
    /// Reports each field of `inst`, with the indices of its words.
    pub(crate) fn walk(&self, inst: Inst, mut visit: impl FnMut(Field, Range<usize>)) {
        let shape = inst.shape();
        if shape.only_ids {
            for index in 1..inst.words.len() {
                let is_result = index == usize::from(shape.result_word);
                visit(if is_result { Field::Result } else { Field::Id }, index..index + 1);
            }
            return;
        }
        let mut walk = Walk { module: self, inst, next: 1, visit };
        if let Some(entry) = shape.entry {
            walk.operands(entry.operands);
        }
        while walk.take(Field::Opaque, 1).is_some() {}
    }

    /// Reports each id that `inst` uses or may use.
    pub(crate) fn for_each_use(&self, inst: Inst, mut visit: impl FnMut(Id)) {
        self.walk(inst, |field, words| {
            if matches!(field, Field::Id | Field::Opaque) {
                visit(inst.words[words.start]);
            }
        });
    }

    /// A copy of `inst` with each used id replaced as `new_for` says.
    pub(crate) fn with_uses(&self, inst: Inst, new_for: impl Fn(Id) -> Option<Id>) -> Words {
        let mut words = Words::from_slice(inst.words);
        self.walk(inst, |field, at| {
            if field == Field::Id
                && let Some(new) = new_for(words[at.start])
            {
                words[at.start] = new;
            }
        });
        words
    }

    /// The instructions that have one of `ids` among their words. Nothing is decoded, so a literal
    /// with the same value matches too.
    pub(crate) fn mentions<'a>(&'a self, ids: &'a IdSet) -> impl Iterator<Item = Inst<'a>> {
        let count = if ids.is_empty() { 0 } else { self.len() };
        self.range(0..count).filter(|inst| ids.contains_any(inst.from(1)))
    }

    /// Those of `ids` that may be used by words that cannot be decoded, and so must stay defined.
    pub(crate) fn pinned(&self, ids: &IdSet) -> IdSet {
        let mut pinned = IdSet::new(self.bound);
        let suspects = self.range(0..if ids.is_empty() { 0 } else { self.len() });
        for inst in suspects.filter(|it| !it.shape().only_ids && ids.contains_any(it.from(1))) {
            self.walk(inst, |field, words| {
                if field == Field::Opaque && ids.contains(inst.words[words.start]) {
                    pinned.insert(inst.words[words.start]);
                }
            });
        }
        pinned
    }

    /// The set of an extended instruction.
    pub(crate) fn set_of(&self, inst: Inst) -> Option<ExtSet> {
        let extended = inst.is(Op::ExtInst) || inst.is(Op::ExtInstWithForwardRefsKHR);
        extended.then(|| self.ext_set(inst.set()))
    }

    /// The instructions of one extended set.
    pub(crate) fn ext_insts(&self, set: ExtSet) -> impl Iterator<Item = Inst<'_>> {
        let is_imported = self.ext_sets.values().any(|&imported| imported == set);
        let all = is_imported.then(|| self.find(Op::ExtInst)).into_iter().flatten();
        all.filter(move |inst| self.ext_set(inst.set()) == set)
    }

    /// Whether `inst` is a line instruction or a debug record.
    pub(crate) fn is_debug(&self, inst: Inst) -> bool {
        inst.is_line() || self.set_of(inst).is_some_and(ExtSet::is_debug)
    }

    /// How many words each case literal of an `OpSwitch` takes.
    pub(crate) fn case_words(&self, switch: Inst) -> Option<usize> {
        let selector = self.def(self.def(switch.selector())?.result_type()?)?;
        let width = if selector.is(Op::TypeInt) { selector.width() } else { 1 };
        Some(width.div_ceil(32).max(1) as usize)
    }
}

/// A walk in progress. Its methods return `None` where the words end or do not match the grammar.
struct Walk<'m, F> {
    module: &'m Module,
    inst: Inst<'m>,
    next: usize,
    visit: F,
}

impl<F: FnMut(Field, Range<usize>)> Walk<'_, F> {
    /// Reports the next `count` words as `field`, and returns the first.
    fn take(&mut self, field: Field, count: usize) -> Option<u32> {
        let words = self.next..self.next + count;
        let first = *self.inst.words.get(words.clone())?.first()?;
        self.next = words.end;
        (self.visit)(field, words);
        Some(first)
    }

    fn operands(&mut self, operands: &[LogicalOperand]) -> Option<()> {
        for operand in operands {
            self.operand(operand.kind)?;
            if operand.quantifier == OperandQuantifier::ZeroOrMore {
                while self.operand(operand.kind).is_some() {}
                return None;
            }
        }
        Some(())
    }

    fn operand(&mut self, kind: OperandKind) -> Option<()> {
        use OperandKind::*;
        let other = Field::Other(kind);
        let rest = self.inst.words.len() - self.next;
        match kind {
            IdResult => self.take(Field::Result, 1)?,
            _ if grammar::is_id(kind) => self.take(Field::Id, 1)?,
            LiteralInteger | LiteralFloat => self.take(other, 1)?,
            LiteralString => self.take(other, self.inst.string_end(self.next) - self.next)?,
            LiteralContextDependentNumber => self.take(other, rest)?,
            PairLiteralIntegerIdRef => {
                self.take(Field::Other(LiteralInteger), self.module.case_words(self.inst)?)?;
                self.take(Field::Id, 1)?
            }
            PairIdRefLiteralInteger => {
                self.take(Field::Id, 1)?;
                self.take(Field::Other(LiteralInteger), 1)?
            }
            LiteralExtInstInteger => {
                let number = self.take(other, 1)?;
                return self.extended(number);
            }
            LiteralSpecConstantOpInteger => {
                let opcode = u16::try_from(self.take(other, 1)?).ok()?;
                let operands = grammar::shapes()[grammar::slot(opcode)].entry?.operands;
                // A nested OpSpecConstantOp is no valid operation, and would recurse without end.
                return self
                    .operands(operands.get(2..).filter(|_| opcode != self.inst.op() as u16)?);
            }
            Debuginfo(_) | OpenclDebuginfo100(_) => self.take(other, 1)?,
            _ => {
                let word = self.take(other, 1)?;
                return self.parameters(kind, word);
            }
        };
        Some(())
    }

    fn parameters(&mut self, kind: OperandKind, word: u32) -> Option<()> {
        // The commonest masks by far: Volatile, Aligned (one literal) and Nontemporal.
        if kind == OperandKind::MemoryAccess && word < 8 {
            return if word & 2 == 0 {
                Some(())
            } else {
                self.operand(OperandKind::LiteralInteger)
            };
        }
        for enumerant in grammar::enumerants(kind, word) {
            self.operands(&enumerant?.additional_operands())?;
        }
        Some(())
    }

    /// The operands of an extended instruction, which end the walk.
    fn extended(&mut self, number: u32) -> Option<()> {
        use spirv::OpenclStd100Op::{vloadn, vstorea_halfn_r};
        let set = self.module.ext_set(self.inst.set());
        let only_ids = match set {
            ExtSet::OpenCl => !(vloadn as u32..=vstorea_halfn_r as u32).contains(&number),
            ExtSet::Glsl | ExtSet::Marker | ExtSet::ShaderDebug | ExtSet::NonSemantic => true,
            _ => false,
        };
        if only_ids {
            while self.take(Field::Id, 1).is_some() {}
        } else {
            self.operands(set.instruction(number)?.operands);
        }
        None
    }
}
