//! The types of a module.

use std::ffi::c_uint;
use std::ptr::null_mut;

use super::functions::Ref;
use super::library::Llvm;

/// The kind of a type, without its element types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Void,
    Int(u32),
    /// An IEEE 754 binary format of this width.
    Float(u32),
    /// Another format, by its name in LLVM.
    ForeignFloat(&'static str),
    Pointer(Space),
    Vector(u32),
    Array(u32),
    Struct,
    Function,
    Metadata,
    Other,
}

/// An address space, as SPIR numbers them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Space(pub(super) c_uint);

impl Space {
    pub(crate) const PRIVATE: Self = Self(0);
    pub(crate) const GLOBAL: Self = Self(1);
    pub(crate) const CONSTANT: Self = Self(2);
    pub(crate) const LOCAL: Self = Self(3);
    pub(crate) const GENERIC: Self = Self(4);
}

#[derive(Clone, Copy)]
pub(crate) struct Type<'ir> {
    pub(super) llvm: &'ir Llvm,
    pub(super) raw: Ref,
}

impl PartialEq for Type<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}

impl Type<'_> {
    fn other(self, raw: Ref) -> Self {
        Self { raw, ..self }
    }

    /// A key that is unique to this type.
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
            4 => Shape::ForeignFloat("x86_fp80"),
            5 => Shape::Float(128),
            6 => Shape::ForeignFloat("ppc_fp128"),
            8 => Shape::Int(llvm!(self.llvm, GetIntTypeWidth(self.raw))),
            9 => Shape::Function,
            10 => Shape::Struct,
            11 => Shape::Array(llvm!(self.llvm, GetArrayLength(self.raw))),
            12 => Shape::Pointer(Space(llvm!(self.llvm, GetPointerAddressSpace(self.raw)))),
            13 => Shape::Vector(llvm!(self.llvm, GetVectorSize(self.raw))),
            14 => Shape::Metadata,
            18 => Shape::ForeignFloat("bfloat"),
            _ => Shape::Other,
        }
    }

    pub(crate) fn is_void(self) -> bool {
        self.shape() == Shape::Void
    }

    pub(crate) fn is_aggregate(self) -> bool {
        matches!(self.shape(), Shape::Array(_) | Shape::Struct)
    }

    /// The length of a vector.
    pub(crate) fn lanes(self) -> Option<u32> {
        if let Shape::Vector(lanes) = self.shape() { Some(lanes) } else { None }
    }

    /// The type of a vector's lanes; any other type itself.
    pub(crate) fn lane(self) -> Self {
        if self.lanes().is_some() { self.parts()[0] } else { self }
    }

    /// The width of an integer, or of a vector's integers.
    pub(crate) fn width(self) -> Option<u32> {
        if let Shape::Int(bits) = self.lane().shape() { Some(bits) } else { None }
    }

    /// The address space of a pointer.
    pub(crate) fn space(self) -> Option<Space> {
        if let Shape::Pointer(space) = self.shape() { Some(space) } else { None }
    }

    pub(crate) fn is_variadic(self) -> bool {
        self.shape() == Shape::Function && llvm!(self.llvm, IsFunctionVarArg(self.raw)) != 0
    }

    /// The types that this one is made of. Those of a function start with its result.
    pub(crate) fn parts(self) -> Vec<Self> {
        let mut parts = vec![null_mut(); llvm!(self.llvm, GetNumContainedTypes(self.raw)) as usize];
        llvm!(self.llvm, GetSubtypes(self.raw, parts.as_mut_ptr()));
        parts.into_iter().map(|raw| self.other(raw)).collect()
    }

    /// The type of each member of a struct, an array or a vector.
    pub(crate) fn members(self) -> Vec<Self> {
        match self.shape() {
            Shape::Array(count) | Shape::Vector(count) => self.parts().repeat(count as usize),
            Shape::Struct => self.parts(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn vector(self, lanes: u32) -> Self {
        self.other(llvm!(self.llvm, VectorType(self.raw, lanes)))
    }

    pub(crate) fn array(self, length: u32) -> Self {
        self.other(llvm!(self.llvm, ArrayType(self.raw, length)))
    }

    /// A pointer to this type, or to anything if pointers are not typed.
    pub(crate) fn pointer(self, space: Space) -> Self {
        self.other(llvm!(self.llvm, PointerType(self.raw, space.0)))
    }

    /// A pointer like this one, into another address space.
    pub(crate) fn moved_to(self, space: Space) -> Self {
        self.parts().first().unwrap_or(&self).pointer(space)
    }

    /// The type of a function that has this result.
    pub(crate) fn function(self, parameters: &[Self], is_variadic: bool) -> Self {
        let (mut raw, count) = raw_types(parameters);
        self.other(llvm!(
            self.llvm,
            FunctionType(self.raw, raw.as_mut_ptr(), count, is_variadic.into())
        ))
    }
}

pub(super) fn raw_types(types: &[Type]) -> (Vec<Ref>, c_uint) {
    (types.iter().map(|ty| ty.raw).collect(), types.len() as c_uint)
}
