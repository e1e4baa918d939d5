//! Sizes and offsets in bytes, by the module's data layout. A type without a size counts as empty.

use super::ffi::{c_string, terminated};
use super::functions::Ref;
use super::ir::Ir;
use super::types::{Shape, Space, Type};
use super::value::Value;

const SPIR: &str =
    "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

impl Ir {
    /// The text of the module's data layout, which is empty if it states none.
    pub(super) fn stated_layout(&self) -> String {
        let text = llvm!(self.llvm, GetDataLayoutStr(self.module));
        // SAFETY: the module owns this C string.
        unsafe { terminated(text) }
    }

    /// Gives a module without a data layout SPIR's, which its runtime will use. From
    /// LLVM 23 on, a shader has one that aligns a vector like its lanes.
    pub(crate) fn settle_layout(&mut self, aligns_by_lane: bool) {
        let stated = self.stated_layout();
        // LLVM's reader adds the address space of globals to a layout that is empty.
        if stated.is_empty() || stated == "G1" {
            let triple = self.triple();
            let is_32 = triple.starts_with("spir-") || triple.starts_with("spirv32");
            let parts = [
                "e",
                if is_32 { "p:32:32" } else { "" },
                if aligns_by_lane { "ve-i64:64" } else { SPIR },
                &stated,
            ];
            let layout =
                c_string(&Vec::from_iter(parts.into_iter().filter(|it| !it.is_empty())).join("-"));
            llvm!(self.llvm, SetDataLayout(self.module, layout.as_ptr()));
        }
    }

    fn layout_of(&self, ty: Type) -> Option<Ref> {
        (llvm!(self.llvm, TypeIsSized(ty.raw)) != 0)
            .then(|| llvm!(self.llvm, GetModuleDataLayout(self.module)))
    }

    /// The distance between two elements of an array.
    pub(crate) fn size_of(&self, ty: Type) -> u64 {
        self.layout_of(ty).map_or(0, |layout| llvm!(self.llvm, ABISizeOfType(layout, ty.raw)))
    }

    /// The bits of a number, a pointer or a vector, without padding.
    pub(crate) fn bits_of(&self, ty: Type) -> u32 {
        let bits = |layout| llvm!(self.llvm, SizeOfTypeInBits(layout, ty.raw)) as u32;
        self.layout_of(ty).map_or(0, bits)
    }

    pub(crate) fn align_of(&self, ty: Type) -> u32 {
        self.layout_of(ty).map_or(1, |layout| llvm!(self.llvm, ABIAlignmentOfType(layout, ty.raw)))
    }

    /// The alignment of the `ty` that a parameter or an argument of `owner` points to.
    pub(crate) fn align_of_pointee(&self, owner: Value, index: usize, ty: Type) -> u32 {
        owner.alignment_of(index).unwrap_or_else(|| self.align_of(ty))
    }

    /// The offset and the type of each member of a struct or an array.
    pub(crate) fn fields<'ir>(&self, ty: Type<'ir>) -> Vec<(u64, Type<'ir>)> {
        let offset = |index: u32, member| match (ty.shape(), self.layout_of(ty)) {
            (Shape::Struct, Some(layout)) => {
                llvm!(self.llvm, OffsetOfElement(layout, ty.raw, index))
            }
            _ => u64::from(index) * self.size_of(member),
        };
        (0..).zip(ty.members()).map(|(index, member)| (offset(index, member), member)).collect()
    }

    /// The integer that holds an address.
    pub(crate) fn size_type(&self) -> Type<'_> {
        self.int(self.bits_of(self.int(8).pointer(Space::GLOBAL)))
    }
}
