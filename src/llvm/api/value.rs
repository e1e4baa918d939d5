//! The values and types of a module.

use std::ffi::c_uint;
use std::path::Path;
use std::ptr::null_mut;

use super::{Functions, Ir, Ref, chain, counted, opcode, sized, terminated};
use crate::diagnostic::Location;

const FUNCTION_INDEX: c_uint = c_uint::MAX;
const SPIR_KERNEL: c_uint = 76;

#[derive(Clone, Copy)]
pub(crate) struct Value<'ir> {
    pub(super) ir: &'ir Ir,
    pub(super) raw: Ref,
}

impl<'ir> Value<'ir> {
    fn functions(&self) -> &Functions {
        self.ir.functions()
    }

    /// Tells values apart, for as long as they live.
    pub(crate) fn key(self) -> usize {
        self.raw as usize
    }

    pub(crate) fn name(self) -> String {
        let mut length = 0;
        let text = llvm!(self, GetValueName2(self.raw, &raw mut length));
        String::from_utf8_lossy(&sized(text, length).unwrap_or_default()).into()
    }

    pub(crate) fn ty(self) -> Type<'ir> {
        Type { ir: self.ir, raw: llvm!(self, TypeOf(self.raw)) }
    }

    /// The type of what a global, an `alloca` or a `getelementptr` addresses.
    pub(crate) fn object_type(self) -> Option<Type<'ir>> {
        let raw = match self.opcode() {
            Some(opcode::ALLOCA) => llvm!(self, GetAllocatedType(self.raw)),
            Some(opcode::GET_ELEMENT_PTR) => llvm!(self, GetGEPSourceElementType(self.raw)),
            None if !llvm!(self, IsAGlobalValue(self.raw)).is_null() => {
                llvm!(self, GlobalGetValueType(self.raw))
            }
            _ => return None,
        };
        Some(Type { ir: self.ir, raw })
    }

    pub(crate) fn is_used(self) -> bool {
        !llvm!(self, GetFirstUse(self.raw)).is_null()
    }

    pub(crate) fn is_constant_int(self) -> bool {
        !llvm!(self, IsAConstantInt(self.raw)).is_null()
    }

    pub(super) fn is_function(self) -> bool {
        !llvm!(self, IsAFunction(self.raw)).is_null()
    }

    pub(crate) fn is_kernel(self) -> bool {
        self.is_function() && llvm!(self, GetFunctionCallConv(self.raw)) == SPIR_KERNEL
    }

    /// The instructions of a function.
    pub(crate) fn instructions(self) -> impl Iterator<Item = Self> {
        let first =
            if self.is_function() { llvm!(self, GetFirstBasicBlock(self.raw)) } else { null_mut() };
        let blocks = chain(first, move |block| llvm!(self, GetNextBasicBlock(block)));
        let instructions = blocks.flat_map(move |block| {
            chain(llvm!(self, GetFirstInstruction(block)), move |it| {
                llvm!(self, GetNextInstruction(it))
            })
        });
        instructions.map(move |raw| self.ir.value(raw))
    }

    pub(crate) fn has_body(self) -> bool {
        self.instructions().next().is_some()
    }

    pub(crate) fn has_attribute(self, name: &str) -> bool {
        let kind = self.ir.llvm.attribute_kind(name);
        self.is_function()
            && !llvm!(self, GetEnumAttributeAtIndex(self.raw, FUNCTION_INDEX, kind)).is_null()
    }

    /// Adds or removes a function attribute that takes no value.
    pub(crate) fn set_attribute(self, name: &str, present: bool) {
        assert!(self.is_function());
        let kind = self.ir.llvm.attribute_kind(name);
        if present {
            let attribute = llvm!(self, CreateEnumAttribute(self.ir.context, kind, 0));
            llvm!(self, AddAttributeAtIndex(self.raw, FUNCTION_INDEX, attribute));
        } else {
            llvm!(self, RemoveEnumAttributeAtIndex(self.raw, FUNCTION_INDEX, kind));
        }
    }

    /// The `LLVMOpcode` of an instruction.
    pub(crate) fn opcode(self) -> Option<i32> {
        (!llvm!(self, IsAInstruction(self.raw)).is_null())
            .then(|| llvm!(self, GetInstructionOpcode(self.raw)))
    }

    /// The predicate of an integer comparison.
    pub(crate) fn predicate(self) -> Option<&'static str> {
        // `LLVMIntPredicate` counts from 32.
        const NAMES: [&str; 10] =
            ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
        let number =
            (self.opcode()? == opcode::ICMP).then(|| llvm!(self, GetICmpPredicate(self.raw)))?;
        NAMES.get(usize::try_from(number - 32).ok()?).copied()
    }

    /// The signed value of a scalar integer constant. Only its text has more than 64 bits.
    pub(crate) fn decimal(self) -> Option<String> {
        let is_scalar = self.is_constant_int() && matches!(self.ty().shape(), Shape::Int(_));
        let printed = is_scalar.then(|| llvm!(self, PrintValueToString(self.raw)))?;
        let text = terminated(printed);
        llvm!(self, DisposeMessage(printed));
        Some(text.rsplit(' ').next()?.into())
    }

    pub(crate) fn set_operand(self, index: usize, new: Value) {
        assert!(
            self.opcode().is_some()
                && self.operands().nth(index).is_some_and(|old| old.ty().raw == new.ty().raw)
        );
        llvm!(self, SetOperand(self.raw, index as c_uint, new.raw));
    }

    /// The operands of an instruction or a constant. Those of a call are its arguments.
    pub(crate) fn operands(self) -> impl Iterator<Item = Self> {
        let count = match self.opcode() {
            Some(opcode::CALL) => llvm!(self, GetNumArgOperands(self.raw)),
            _ if llvm!(self, IsAUser(self.raw)).is_null() => 0,
            _ => llvm!(self, GetNumOperands(self.raw)) as c_uint,
        };
        (0..count).map(move |index| self.ir.value(llvm!(self, GetOperand(self.raw, index))))
    }

    /// The function that this instruction calls directly.
    pub(crate) fn callee(self) -> Option<Self> {
        let callee =
            (self.opcode()? == opcode::CALL).then(|| llvm!(self, GetCalledValue(self.raw)))?;
        Some(self.ir.value(callee)).filter(|callee| callee.is_function())
    }

    /// The `align` attribute of a call's argument.
    pub(crate) fn argument_alignment(self, index: usize) -> Option<u64> {
        self.callee()?;
        let kind = self.ir.llvm.attribute_kind("align");
        let attribute = llvm!(self, GetCallSiteEnumAttribute(self.raw, index as c_uint + 1, kind));
        (!attribute.is_null()).then(|| llvm!(self, GetEnumAttributeValue(attribute)))
    }

    pub(crate) fn metadata_string(self) -> Option<String> {
        counted(|length| llvm!(self, GetMDString(self.raw, length)))
    }

    /// Where an instruction is in the source. The file is relative only if that works from here.
    pub(crate) fn location(self) -> Option<Location> {
        self.opcode()?;
        let line = Some(llvm!(self, GetDebugLocLine(self.raw))).filter(|&line| line != 0)?;
        let file = counted(|length| llvm!(self, GetDebugLocFilename(self.raw, length)))?;
        let directory = counted(|length| llvm!(self, GetDebugLocDirectory(self.raw, length)));
        let path = Path::new(&directory.unwrap_or_default()).join(file);
        let here = std::env::current_dir().unwrap_or_default();
        let file = path.strip_prefix(here).unwrap_or(&path).display().to_string();
        Some(Location { file, line, column: llvm!(self, GetDebugLocColumn(self.raw)) })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Int(u32),
    Vector(u32),
    Fp128,
    Metadata,
    Other,
}

#[derive(Clone, Copy)]
pub(crate) struct Type<'ir> {
    pub(super) ir: &'ir Ir,
    pub(super) raw: Ref,
}

impl Type<'_> {
    fn functions(&self) -> &Functions {
        self.ir.functions()
    }

    /// Tells types apart.
    pub(crate) fn key(self) -> usize {
        self.raw as usize
    }

    pub(crate) fn shape(self) -> Shape {
        // The numbers are those of `LLVMTypeKind`.
        match llvm!(self, GetTypeKind(self.raw)) {
            5 => Shape::Fp128,
            8 => Shape::Int(llvm!(self, GetIntTypeWidth(self.raw))),
            13 => Shape::Vector(llvm!(self, GetVectorSize(self.raw))),
            14 => Shape::Metadata,
            _ => Shape::Other,
        }
    }

    /// The types that this one is made of.
    pub(crate) fn parts(self) -> Vec<Self> {
        let mut parts = vec![null_mut(); llvm!(self, GetNumContainedTypes(self.raw)) as usize];
        llvm!(self, GetSubtypes(self.raw, parts.as_mut_ptr()));
        parts.into_iter().map(|raw| Self { ir: self.ir, raw }).collect()
    }
}
