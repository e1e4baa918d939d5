//! The values of a module.

use std::ffi::c_uint;
use std::path::Path;
use std::ptr::null_mut;

use super::ffi::{chain, counted, sized, terminated};
use super::functions::Ref;
use super::library::Llvm;
use super::opcode;
use super::types::{Shape, Type};
use crate::diagnostic::Location;

const FUNCTION_INDEX: c_uint = c_uint::MAX;
const SPIR_KERNEL: c_uint = 76;

/// `'ir` is the borrow of the module that it belongs to.
#[derive(Clone, Copy)]
pub(crate) struct Value<'ir> {
    pub(super) llvm: &'ir Llvm,
    pub(super) raw: Ref,
}

impl<'ir> Value<'ir> {
    fn other(self, raw: Ref) -> Self {
        Self { raw, ..self }
    }

    /// Tells values apart, for as long as they live.
    pub(crate) fn key(self) -> usize {
        self.raw as usize
    }

    /// Zero, or the null pointer. `None` for a type that has no values.
    pub(crate) fn null(ty: Type<'ir>) -> Option<Self> {
        let has_values = !matches!(ty.shape(), Shape::Void | Shape::Metadata | Shape::Other);
        has_values.then(|| Self { llvm: ty.llvm, raw: llvm!(ty.llvm, ConstNull(ty.raw)) })
    }

    pub(crate) fn name(self) -> String {
        let mut length = 0;
        let text = llvm!(self.llvm, GetValueName2(self.raw, &raw mut length));
        String::from_utf8_lossy(&sized(text, length).unwrap_or_default()).into()
    }

    pub(crate) fn ty(self) -> Type<'ir> {
        Type { llvm: self.llvm, raw: llvm!(self.llvm, TypeOf(self.raw)) }
    }

    /// The type of what a global, an `alloca` or a `getelementptr` addresses.
    pub(crate) fn object_type(self) -> Option<Type<'ir>> {
        let raw = match self.opcode() {
            Some(opcode::ALLOCA) => llvm!(self.llvm, GetAllocatedType(self.raw)),
            Some(opcode::GET_ELEMENT_PTR) => llvm!(self.llvm, GetGEPSourceElementType(self.raw)),
            None if !llvm!(self.llvm, IsAGlobalValue(self.raw)).is_null() => {
                llvm!(self.llvm, GlobalGetValueType(self.raw))
            }
            _ => return None,
        };
        Some(Type { llvm: self.llvm, raw })
    }

    pub(crate) fn is_used(self) -> bool {
        !llvm!(self.llvm, GetFirstUse(self.raw)).is_null()
    }

    pub(crate) fn is_constant_int(self) -> bool {
        !llvm!(self.llvm, IsAConstantInt(self.raw)).is_null()
    }

    pub(super) fn is_function(self) -> bool {
        !llvm!(self.llvm, IsAFunction(self.raw)).is_null()
    }

    pub(crate) fn is_kernel(self) -> bool {
        self.is_function() && llvm!(self.llvm, GetFunctionCallConv(self.raw)) == SPIR_KERNEL
    }

    /// The instructions of a function.
    pub(crate) fn instructions(self) -> impl Iterator<Item = Self> {
        let first = if self.is_function() {
            llvm!(self.llvm, GetFirstBasicBlock(self.raw))
        } else {
            null_mut()
        };
        let blocks = chain(first, move |block| llvm!(self.llvm, GetNextBasicBlock(block)));
        let instructions = blocks.flat_map(move |block| {
            chain(llvm!(self.llvm, GetFirstInstruction(block)), move |it| {
                llvm!(self.llvm, GetNextInstruction(it))
            })
        });
        instructions.map(move |raw| self.other(raw))
    }

    pub(crate) fn has_body(self) -> bool {
        self.instructions().next().is_some()
    }

    pub(crate) fn has_attribute(self, name: &str) -> bool {
        let kind = self.llvm.attribute_kind(name);
        self.is_function()
            && !llvm!(self.llvm, GetEnumAttributeAtIndex(self.raw, FUNCTION_INDEX, kind)).is_null()
    }

    /// Whether this is a function, and one of its parameters has this attribute.
    pub(crate) fn has_parameter_with(self, name: &str) -> bool {
        let kind = self.llvm.attribute_kind(name);
        let count = if self.is_function() { llvm!(self.llvm, CountParams(self.raw)) } else { 0 };
        (1..=count).any(|index| {
            !llvm!(self.llvm, GetEnumAttributeAtIndex(self.raw, index, kind)).is_null()
        })
    }

    /// Adds or removes a function attribute that takes no value.
    pub(crate) fn set_attribute(self, name: &str, present: bool) {
        assert!(self.is_function());
        let kind = self.llvm.attribute_kind(name);
        if present {
            let attribute = llvm!(self.llvm, CreateEnumAttribute(self.ty().context(), kind, 0));
            llvm!(self.llvm, AddAttributeAtIndex(self.raw, FUNCTION_INDEX, attribute));
        } else {
            llvm!(self.llvm, RemoveEnumAttributeAtIndex(self.raw, FUNCTION_INDEX, kind));
        }
    }

    /// The `LLVMOpcode` of an instruction.
    pub(crate) fn opcode(self) -> Option<i32> {
        (!llvm!(self.llvm, IsAInstruction(self.raw)).is_null())
            .then(|| llvm!(self.llvm, GetInstructionOpcode(self.raw)))
    }

    /// The predicate of an integer comparison.
    pub(crate) fn predicate(self) -> Option<&'static str> {
        // `LLVMIntPredicate` counts from 32.
        const NAMES: [&str; 10] =
            ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
        let number = (self.opcode()? == opcode::ICMP)
            .then(|| llvm!(self.llvm, GetICmpPredicate(self.raw)))?;
        NAMES.get(usize::try_from(number - 32).ok()?).copied()
    }

    /// The signed value of a scalar integer constant. Only its text has more than 64 bits.
    pub(crate) fn decimal(self) -> Option<String> {
        let is_scalar = self.is_constant_int() && matches!(self.ty().shape(), Shape::Int(_));
        let printed = is_scalar.then(|| llvm!(self.llvm, PrintValueToString(self.raw)))?;
        let text = terminated(printed);
        llvm!(self.llvm, DisposeMessage(printed));
        Some(text.rsplit(' ').next()?.into())
    }

    /// The operands of an instruction or a constant. Those of a call are its arguments.
    pub(crate) fn operands(self) -> impl Iterator<Item = Self> {
        let count = match self.opcode() {
            Some(opcode::CALL) => llvm!(self.llvm, GetNumArgOperands(self.raw)),
            _ if llvm!(self.llvm, IsAUser(self.raw)).is_null() => 0,
            _ => llvm!(self.llvm, GetNumOperands(self.raw)) as c_uint,
        };
        (0..count).map(move |index| self.other(llvm!(self.llvm, GetOperand(self.raw, index))))
    }

    /// The function that this instruction calls directly.
    pub(crate) fn callee(self) -> Option<Self> {
        let callee =
            (self.opcode()? == opcode::CALL).then(|| llvm!(self.llvm, GetCalledValue(self.raw)))?;
        Some(self.other(callee)).filter(|callee| callee.is_function())
    }

    /// The `align` attribute of a call's argument.
    pub(crate) fn argument_alignment(self, index: usize) -> Option<u64> {
        self.callee()?;
        let kind = self.llvm.attribute_kind("align");
        let attribute =
            llvm!(self.llvm, GetCallSiteEnumAttribute(self.raw, index as c_uint + 1, kind));
        (!attribute.is_null()).then(|| llvm!(self.llvm, GetEnumAttributeValue(attribute)))
    }

    pub(crate) fn metadata_string(self) -> Option<String> {
        counted(|length| llvm!(self.llvm, GetMDString(self.raw, length)))
    }

    /// Where an instruction is in the source. The file is relative only if that works from here.
    pub(crate) fn location(self) -> Option<Location> {
        self.opcode()?;
        let line = Some(llvm!(self.llvm, GetDebugLocLine(self.raw))).filter(|&line| line != 0)?;
        let file = counted(|length| llvm!(self.llvm, GetDebugLocFilename(self.raw, length)))?;
        let directory = counted(|length| llvm!(self.llvm, GetDebugLocDirectory(self.raw, length)));
        let path = Path::new(&directory.unwrap_or_default()).join(file);
        let here = std::env::current_dir().unwrap_or_default();
        let file = path.strip_prefix(here).unwrap_or(&path).display().to_string();
        Some(Location { file, line, column: llvm!(self.llvm, GetDebugLocColumn(self.raw)) })
    }
}
