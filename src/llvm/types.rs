//! The types of a module.

use std::ptr::null_mut;

use super::functions::Ref;
use super::library::Llvm;

/// What a type is, apart from its parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Void,
    Int(u32),
    Float(u32),
    Pointer,
    Vector(u32),
    /// A struct or an array.
    Aggregate,
    Metadata,
    Other,
}

#[derive(Clone, Copy)]
pub(crate) struct Type<'ir> {
    pub(super) llvm: &'ir Llvm,
    pub(super) raw: Ref,
}

impl Type<'_> {
    /// Tells types apart.
    pub(crate) fn key(self) -> usize {
        self.raw as usize
    }

    pub(super) fn context(self) -> Ref {
        llvm!(self.llvm, GetTypeContext(self.raw))
    }

    pub(crate) fn shape(self) -> Shape {
        // The numbers are those of `LLVMTypeKind`.
        match llvm!(self.llvm, GetTypeKind(self.raw)) {
            0 => Shape::Void,
            1 => Shape::Float(16),
            2 => Shape::Float(32),
            3 => Shape::Float(64),
            5 => Shape::Float(128),
            8 => Shape::Int(llvm!(self.llvm, GetIntTypeWidth(self.raw))),
            10 | 11 => Shape::Aggregate,
            12 => Shape::Pointer,
            13 => Shape::Vector(llvm!(self.llvm, GetVectorSize(self.raw))),
            14 => Shape::Metadata,
            _ => Shape::Other,
        }
    }

    /// The shape of a vector's lanes; that of any other type itself.
    pub(crate) fn lane(self) -> Shape {
        match self.shape() {
            Shape::Vector(_) => self.parts()[0].shape(),
            shape => shape,
        }
    }

    /// The width of an integer, or of a vector's integers.
    pub(crate) fn width(self) -> Option<u32> {
        if let Shape::Int(bits) = self.lane() { Some(bits) } else { None }
    }

    pub(crate) fn address_space(self) -> Option<u32> {
        (self.shape() == Shape::Pointer).then(|| llvm!(self.llvm, GetPointerAddressSpace(self.raw)))
    }

    /// The types that this one is made of. Those of a function start with its result.
    pub(crate) fn parts(self) -> Vec<Self> {
        let mut parts = vec![null_mut(); llvm!(self.llvm, GetNumContainedTypes(self.raw)) as usize];
        llvm!(self.llvm, GetSubtypes(self.raw, parts.as_mut_ptr()));
        parts.into_iter().map(|raw| Self { raw, ..self }).collect()
    }
}
