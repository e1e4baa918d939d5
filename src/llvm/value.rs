//! An LLVM value, and the queries that apply to any kind of value.

use std::ffi::c_uint;
use std::hash::{Hash, Hasher};
use std::path::Path;

use super::ffi::{chain, counted, sized};
use super::functions::Ref;
use super::library::Llvm;
use super::opcode;
use super::types::Type;
use crate::diagnostic::Location;

/// `'ir` is the borrow of the module that it belongs to.
#[derive(Clone, Copy)]
pub(crate) struct Value<'ir> {
    pub(super) llvm: &'ir Llvm,
    pub(super) raw: Ref,
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}

impl Eq for Value<'_> {}

impl Hash for Value<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.raw.hash(state);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Instruction,
    Parameter,
    Function,
    Variable,
    Alias,
    /// A constant that is computed from others.
    Expression,
    /// A constant struct, array or vector that has its members as operands.
    Composite,
    Integer,
    /// `undef` or `poison`.
    Undefined,
    /// The address of a block.
    Label,
    /// Any other constant.
    Data,
    Assembly,
    Other,
}

impl<'ir> Value<'ir> {
    pub(super) fn other(self, raw: Ref) -> Self {
        Self { raw, ..self }
    }

    pub(super) fn other_type(self, raw: Ref) -> Type<'ir> {
        Type { llvm: self.llvm, raw }
    }

    /// A key that is unique while the value lives.
    pub(crate) fn key(self) -> usize {
        self.raw as usize
    }

    pub(crate) fn kind(self) -> Kind {
        // The numbers are those of `LLVMValueKind`. LLVM 23 changed the ones above 18.
        match llvm!(self.llvm, GetValueKind(self.raw)) {
            0 => Kind::Parameter,
            5 => Kind::Function,
            6 => Kind::Alias,
            8 => Kind::Variable,
            9 => Kind::Label,
            10 => Kind::Expression,
            11..=13 => Kind::Composite,
            18 => Kind::Integer,
            _ if !llvm!(self.llvm, IsAInstruction(self.raw)).is_null() => Kind::Instruction,
            _ if !llvm!(self.llvm, IsAUndefValue(self.raw)).is_null() => Kind::Undefined,
            _ if !llvm!(self.llvm, IsAConstant(self.raw)).is_null() => Kind::Data,
            _ if !llvm!(self.llvm, IsAInlineAsm(self.raw)).is_null() => Kind::Assembly,
            _ => Kind::Other,
        }
    }

    pub(crate) fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    pub(crate) fn is_global(self) -> bool {
        matches!(self.kind(), Kind::Function | Kind::Variable | Kind::Alias)
    }

    pub(crate) fn name(self) -> String {
        String::from_utf8_lossy(&self.name_bytes()).into()
    }

    pub(super) fn name_bytes(self) -> Vec<u8> {
        let mut length = 0;
        let text = llvm!(self.llvm, GetValueName2(self.raw, &raw mut length));
        // SAFETY: the value owns its name, which has this length.
        unsafe { sized(text, length) }.unwrap_or_default()
    }

    /// The value as IR text.
    pub(super) fn printed(self) -> String {
        let text = llvm!(self.llvm, PrintValueToString(self.raw));
        // SAFETY: LLVM made this string for the caller.
        unsafe { self.llvm.take_message(text) }
    }

    pub(crate) fn ty(self) -> Type<'ir> {
        self.other_type(llvm!(self.llvm, TypeOf(self.raw)))
    }

    /// The `LLVMOpcode` of an instruction or a constant expression.
    pub(crate) fn opcode(self) -> Option<i32> {
        match self.kind() {
            Kind::Instruction => Some(llvm!(self.llvm, GetInstructionOpcode(self.raw))),
            Kind::Expression => Some(llvm!(self.llvm, GetConstOpcode(self.raw))),
            _ => None,
        }
    }

    pub(crate) fn has_opcode(self, opcode: i32) -> bool {
        self.opcode() == Some(opcode)
    }

    /// The type of what a global, an `alloca` or a `getelementptr` addresses.
    pub(crate) fn object_type(self) -> Option<Type<'ir>> {
        Some(self.other_type(match self.opcode() {
            Some(opcode::ALLOCA) => llvm!(self.llvm, GetAllocatedType(self.raw)),
            Some(opcode::GET_ELEMENT_PTR) => llvm!(self.llvm, GetGEPSourceElementType(self.raw)),
            None if self.is_global() => llvm!(self.llvm, GlobalGetValueType(self.raw)),
            _ => return None,
        }))
    }

    /// The operands of an instruction or a constant, the initializer of a variable, or what an alias
    /// stands for. The last of a call is what it calls.
    pub(crate) fn operands(self) -> impl Iterator<Item = Self> {
        (0..self.operand_count()).map(move |index| self.operand_at(index))
    }

    pub(super) fn operand_count(self) -> usize {
        use Kind::*;
        match self.kind() {
            Instruction | Variable | Alias | Expression | Composite => {
                llvm!(self.llvm, GetNumOperands(self.raw)) as usize
            }
            _ => 0,
        }
    }

    fn operand_at(self, index: usize) -> Self {
        self.other(llvm!(self.llvm, GetOperand(self.raw, index as c_uint)))
    }

    /// An operand that the opcode guarantees.
    pub(crate) fn operand(self, index: usize) -> Self {
        assert!(index < self.operand_count(), "LLVM's reader checks the number of operands");
        self.operand_at(index)
    }

    /// The users of this value, once for each use.
    pub(crate) fn users(self) -> Vec<Self> {
        let uses =
            chain(llvm!(self.llvm, GetFirstUse(self.raw)), |it| llvm!(self.llvm, GetNextUse(it)));
        uses.map(|it| self.other(llvm!(self.llvm, GetUser(it)))).collect()
    }

    pub(crate) fn is_used(self) -> bool {
        !llvm!(self.llvm, GetFirstUse(self.raw)).is_null()
    }

    pub(crate) fn metadata_string(self) -> Option<String> {
        let get = |length| llvm!(self.llvm, GetMDString(self.raw, length));
        // SAFETY: this gives null, or a string of the context with its length.
        unsafe { counted(get) }
    }

    /// Where an instruction, a function or a variable is in the source. The file is relative only
    /// if that works from here.
    pub(crate) fn location(self) -> Option<Location> {
        matches!(self.kind(), Kind::Instruction | Kind::Function | Kind::Variable).then_some(())?;
        let line = Some(llvm!(self.llvm, GetDebugLocLine(self.raw))).filter(|&line| line != 0)?;
        let file = |length| llvm!(self.llvm, GetDebugLocFilename(self.raw, length));
        let directory = |length| llvm!(self.llvm, GetDebugLocDirectory(self.raw, length));
        // SAFETY: each gives null, or a string of the context with its length.
        let (file, directory) = unsafe { (counted(file)?, counted(directory)) };
        let path = Path::new(&directory.unwrap_or_default()).join(file);
        let here = std::env::current_dir().unwrap_or_default();
        let file = path.strip_prefix(here).unwrap_or(&path).display().to_string();
        Some(Location { file, line, column: llvm!(self.llvm, GetDebugLocColumn(self.raw)) })
    }
}

pub(super) fn raw_values(values: &[Value]) -> (Vec<Ref>, c_uint) {
    (values.iter().map(|value| value.raw).collect(), values.len() as c_uint)
}
