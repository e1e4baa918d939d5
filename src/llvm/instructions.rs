//! The properties of instructions other than their operands, such as alignment and predicates.

use std::ffi::c_int;

use super::opcode;
use super::types::Type;
use super::value::{Kind, Value};

/// The attributes of a load or a store.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub(crate) align: u32,
    pub(super) is_volatile: bool,
    /// An `LLVMAtomicOrdering`.
    pub(super) ordering: c_int,
}

impl Access {
    pub(crate) fn aligned(align: u32) -> Self {
        Self { align, is_volatile: false, ordering: 0 }
    }

    pub(crate) fn is_atomic(self) -> bool {
        self.ordering != 0
    }

    pub(crate) fn is_plain(self) -> bool {
        !self.is_volatile && !self.is_atomic()
    }

    /// The same access, `offset` bytes on.
    pub(crate) fn at(self, offset: u64) -> Self {
        Self { align: 1 << (u64::from(self.align) | offset).trailing_zeros(), ..self }
    }
}

impl<'ir> Value<'ir> {
    /// The function that an instruction lies in.
    pub(crate) fn function(self) -> Option<Self> {
        let block =
            self.is(Kind::Instruction).then(|| llvm!(self.llvm, GetInstructionParent(self.raw)))?;
        Some(self.other(llvm!(self.llvm, GetBasicBlockParent(block))))
    }

    /// The instruction after this one in its block.
    pub(crate) fn next(self) -> Option<Self> {
        let next =
            self.is(Kind::Instruction).then(|| llvm!(self.llvm, GetNextInstruction(self.raw)))?;
        (!next.is_null()).then(|| self.other(next))
    }

    /// The predicate of a comparison.
    pub(crate) fn predicate(self) -> Option<&'static str> {
        const OF_FLOATS: &str =
            "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";
        // `LLVMIntPredicate` counts from 32.
        const OF_INTEGERS: &str = "eq ne ugt uge ult ule sgt sge slt sle";
        let (names, index) = match self.opcode()? {
            opcode::ICMP => (OF_INTEGERS, llvm!(self.llvm, GetICmpPredicate(self.raw)) - 32),
            opcode::FCMP => (OF_FLOATS, llvm!(self.llvm, GetFCmpPredicate(self.raw))),
            _ => return None,
        };
        names.split(' ').nth(index.try_into().ok()?)
    }

    /// The alignment that a variable, a function, an `alloca`, a load or a store states; else 0.
    pub(crate) fn alignment(self) -> u32 {
        let has_one = matches!(self.kind(), Kind::Variable | Kind::Function)
            || matches!(self.opcode(), Some(opcode::ALLOCA | opcode::LOAD | opcode::STORE));
        if has_one { llvm!(self.llvm, GetAlignment(self.raw)) } else { 0 }
    }

    pub(crate) fn access(self) -> Option<Access> {
        matches!(self.opcode(), Some(opcode::LOAD | opcode::STORE)).then(|| Access {
            align: self.alignment(),
            is_volatile: llvm!(self.llvm, GetVolatile(self.raw)) != 0,
            ordering: llvm!(self.llvm, GetOrdering(self.raw)),
        })
    }

    /// The indices of an `extractvalue` or an `insertvalue`.
    pub(crate) fn indices(self) -> Vec<u32> {
        if !matches!(self.opcode(), Some(opcode::EXTRACT_VALUE | opcode::INSERT_VALUE)) {
            return Vec::new();
        }
        let first = llvm!(self.llvm, GetIndices(self.raw));
        let count = llvm!(self.llvm, GetNumIndices(self.raw));
        // SAFETY: the instruction owns that many, and at least one.
        unsafe { std::slice::from_raw_parts(first, count as usize) }.to_vec()
    }

    /// For each lane of a shuffle, the one that it picks, if it says.
    pub(crate) fn shuffle_mask(self) -> Vec<Option<usize>> {
        let is_shuffle = self.is(Kind::Instruction) && self.has_opcode(opcode::SHUFFLE_VECTOR);
        let count = if is_shuffle { llvm!(self.llvm, GetNumMaskElements(self.raw)) } else { 0 };
        (0..count)
            .map(|lane| llvm!(self.llvm, GetMaskValue(self.raw, lane)).try_into().ok())
            .collect()
    }

    pub(crate) fn is_call(self) -> bool {
        matches!(self.opcode(), Some(opcode::CALL | opcode::INVOKE | opcode::CALL_BRANCH))
    }

    pub(crate) fn is_must_tail_call(self) -> bool {
        // The C API has no way to read this before LLVM 18.
        self.is_call() && self.printed().contains("musttail call ")
    }

    /// The arguments of a call; the operands of anything else.
    pub(crate) fn arguments(self) -> Vec<Self> {
        let count = self.is_call().then(|| llvm!(self.llvm, GetNumArgOperands(self.raw)) as usize);
        self.operands().take(count.unwrap_or(usize::MAX)).collect()
    }

    /// What a call calls: a function, a pointer or assembly.
    pub(crate) fn called(self) -> Option<Self> {
        self.is_call().then(|| self.other(llvm!(self.llvm, GetCalledValue(self.raw))))
    }

    /// The function type that a call assumes.
    pub(crate) fn called_type(self) -> Option<Type<'ir>> {
        self.is_call().then(|| self.other_type(llvm!(self.llvm, GetCalledFunctionType(self.raw))))
    }

    /// The function that this instruction calls directly.
    pub(crate) fn callee(self) -> Option<Self> {
        self.called().filter(|callee| callee.is(Kind::Function))
    }

    /// The instructions that call this function directly.
    pub(crate) fn direct_calls(self) -> impl Iterator<Item = Self> {
        self.users().into_iter().filter(move |it| it.callee() == Some(self))
    }

    /// The text and the constraints of the assembly that a call calls, with IR's escapes.
    pub(crate) fn assembly(self) -> Option<(String, String)> {
        // The C API has no way to read them before LLVM 18.
        let printed = self.called().filter(|it| it.is(Kind::Assembly))?.printed();
        let mut strings = printed.rsplit('"').skip(1).step_by(2);
        let constraints = strings.next()?.into();
        Some((strings.next()?.into(), constraints))
    }
}
