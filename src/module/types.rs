//! Types and constants, decoded as far as rewriting needs.

use std::fmt;

use spirv::{Op, StorageClass};

use super::{Id, IdSet, Inst, Module};

/// The kind of a type, or of each lane of a vector.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Kind {
    Void,
    Bool,
    Int(u32),
    /// An IEEE 754 binary format of this width.
    Float(u32),
    /// A pointer into this storage class.
    Pointer(u32),
    Struct,
    Array,
    Other,
}

/// A type of the module that is being rewritten.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type {
    pub(crate) id: Id,
    pub(crate) kind: Kind,
    pub(crate) lanes: u32,
}

impl Type {
    /// Longer vectors count as unsupported, which bounds the code that lane-wise rules write.
    const MAX_LANES: u32 = 1024;

    pub(crate) fn decode<'a>(id: Id, def: impl Fn(Id) -> Option<Inst<'a>>) -> Self {
        let scalar = |id| {
            def(id).map_or(Kind::Other, |inst| match inst.op() {
                Op::TypeVoid => Kind::Void,
                Op::TypeBool => Kind::Bool,
                Op::TypeInt if inst.width() > 0 => Kind::Int(inst.width()),
                // A fourth word names another encoding, such as bfloat16.
                Op::TypeFloat if inst.words.len() == 3 && matches!(inst.width(), 16 | 32 | 64) => {
                    Kind::Float(inst.width())
                }
                Op::TypePointer | Op::TypeUntypedPointerKHR => Kind::Pointer(inst.storage_class()),
                Op::TypeStruct => Kind::Struct,
                Op::TypeArray => Kind::Array,
                _ => Kind::Other,
            })
        };
        match def(id).filter(|inst| inst.is(Op::TypeVector)) {
            None => Self { id, kind: scalar(id), lanes: 1 },
            Some(vector) => match (scalar(vector.element_type()), vector.lanes()) {
                (
                    kind @ (Kind::Bool | Kind::Int(_) | Kind::Float(_) | Kind::Pointer(_)),
                    lanes @ 2..=Self::MAX_LANES,
                ) => Self { id, kind, lanes },
                _ => Self { id, kind: Kind::Other, lanes: 1 },
            },
        }
    }

    /// The width of a number, or of each lane of a vector; 1 for booleans, and 0 for the rest.
    pub fn bits(self) -> u32 {
        match self.kind {
            Kind::Bool => 1,
            Kind::Int(bits) | Kind::Float(bits) => bits,
            _ => 0,
        }
    }

    /// The length of a vector; 1 for any other type.
    pub fn lanes(self) -> u32 {
        self.lanes
    }

    /// Whether this is an integer or a vector of them. As in LLVM, a boolean is a 1-bit integer.
    pub fn is_int(self) -> bool {
        matches!(self.kind, Kind::Bool | Kind::Int(_))
    }

    /// Whether this is a floating-point number or a vector of them.
    pub fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float(_))
    }

    pub(crate) fn is_bool(self) -> bool {
        self.kind == Kind::Bool
    }

    pub(crate) fn is_void(self) -> bool {
        self.kind == Kind::Void
    }

    pub(crate) fn is_pointer(self) -> bool {
        matches!(self.kind, Kind::Pointer(_)) && self.lanes == 1
    }

    pub(crate) fn points_into(self, class: StorageClass) -> bool {
        self.kind == Kind::Pointer(class as u32)
    }

    /// All ones: the largest unsigned value of an integer type.
    pub(crate) fn unsigned_max(self) -> u128 {
        u128::MAX >> 128u32.saturating_sub(self.bits()).min(127)
    }

    /// The sign bit alone: the smallest signed value.
    pub(crate) fn signed_min(self) -> u128 {
        self.signed_max() + 1
    }

    pub(crate) fn signed_max(self) -> u128 {
        self.unsigned_max() >> 1
    }

    /// The number of stored fraction bits of a floating-point type.
    pub(crate) fn fraction_bits(self) -> u32 {
        match self.bits() {
            16 => 10,
            32 => 23,
            _ => 52,
        }
    }
}

/// Spells the type as LLVM does, since signatures come from the LangRef.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalar = match self.kind {
            Kind::Void => "void".into(),
            Kind::Bool | Kind::Int(_) => format!("i{}", self.bits()),
            Kind::Float(16) => "half".into(),
            Kind::Float(32) => "float".into(),
            Kind::Float(_) => "double".into(),
            Kind::Pointer(_) => "ptr".into(),
            Kind::Struct => "a struct".into(),
            Kind::Array => "an array".into(),
            Kind::Other => "an unsupported type".into(),
        };
        match self.lanes {
            1 => f.write_str(&scalar),
            lanes => write!(f, "<{lanes} x {scalar}>"),
        }
    }
}

/// The bits of a scalar constant, zero-extended. Specialization constants have none.
pub(crate) fn constant_bits(inst: Inst, ty: Type) -> Option<u128> {
    let bits = match inst.op() {
        _ if ty.lanes != 1 || ty.bits() == 0 => return None,
        Op::ConstantNull | Op::ConstantFalse => 0,
        Op::ConstantTrue => 1,
        Op::Constant => literal_bits(inst.operands()),
        _ => return None,
    };
    Some(bits & ty.unsigned_max())
}

/// The low 128 bits of a literal number.
pub(crate) fn literal_bits(words: &[u32]) -> u128 {
    words.iter().take(4).rev().fold(0, |bits, &word| bits << 32 | u128::from(word))
}

impl Module {
    pub(crate) fn ty(&self, id: Id) -> Type {
        Type::decode(id, |id| self.def(id))
    }

    /// The type of a value.
    pub(crate) fn type_of(&self, value: Id) -> Option<Type> {
        Some(self.ty(self.def(value)?.result_type()?))
    }

    /// The bits of a scalar constant, zero-extended.
    pub(crate) fn constant(&self, id: Id) -> Option<u128> {
        constant_bits(self.def(id)?, self.type_of(id)?)
    }

    /// The value of an integer constant, or the default of a specialization constant.
    pub(crate) fn default_value(&self, id: Id) -> Option<u64> {
        let def = self.def(id).filter(|it| it.is(Op::Constant) || it.is(Op::SpecConstant))?;
        literal_bits(def.operands()).try_into().ok()
    }

    /// The innermost element type of nested arrays, and the lengths that are known, from the outermost in.
    pub(crate) fn without_arrays(&self, ty: Id) -> (Option<Inst<'_>>, Vec<Option<u64>>) {
        const MOST_DIMENSIONS: usize = 8;
        let (mut def, mut lengths) = (self.def(ty), Vec::new());
        while let Some(array) = def.filter(|it| it.is(Op::TypeArray) || it.is(Op::TypeRuntimeArray))
            && lengths.len() < MOST_DIMENSIONS
        {
            lengths.push(self.default_value(array.operand(1)));
            def = self.def(array.operand(0));
        }
        (def, lengths)
    }

    /// The type that a typed pointer points to.
    pub(crate) fn pointee(&self, pointer: Type) -> Option<Type> {
        let def = self.def(pointer.id).filter(|def| def.is(Op::TypePointer))?;
        Some(self.ty(def.pointee()))
    }

    /// Whether two types are different pointers into one storage class.
    pub(crate) fn differ_in_pointee(&self, a: Id, b: Id) -> bool {
        a != b && self.ty(a).is_pointer() && self.ty(a).kind == self.ty(b).kind
    }

    /// The type that these indices lead to in a composite, unless one of them names no member.
    pub(crate) fn member_at(&self, ty: Id, path: &[u32]) -> Option<Id> {
        path.iter().try_fold(ty, |ty, &index| {
            let def = self.def(ty)?;
            let length = match def.op() {
                Op::TypeStruct => return def.operands().get(index as usize).copied(),
                Op::TypeVector | Op::TypeMatrix => Some(def.operand(1).into()),
                Op::TypeArray => self.constant(def.operand(1)),
                Op::TypeRuntimeArray => None,
                _ => return None,
            };
            length.is_none_or(|length| u128::from(index) < length).then(|| def.operand(0))
        })
    }

    /// `types`, and their members and elements at any depth. Pointers are not followed.
    pub(crate) fn with_members(&self, types: impl IntoIterator<Item = Id>) -> IdSet {
        let (mut all, mut pending) = (IdSet::new(self.bound), Vec::from_iter(types));
        while let Some(ty) = pending.pop() {
            if all.insert(ty) {
                pending.extend(self.def(ty).map_or(&[][..], Inst::member_types));
            }
        }
        all
    }

    /// The type that each typed pointer into these storage classes points to.
    pub(crate) fn pointees(
        &self,
        is_picked: impl Fn(StorageClass) -> bool,
    ) -> impl Iterator<Item = Id> {
        let pointers = self.find(Op::TypePointer);
        pointers.filter(move |it| it.class().is_some_and(&is_picked)).map(Inst::pointee)
    }

    /// The type that the indices of an access chain lead to from `ty`.
    pub(crate) fn indexed(&self, ty: Id, indices: &[Id]) -> Option<Id> {
        indices.iter().try_fold(ty, |ty, &index| {
            let def = self.def(ty)?;
            let member = if def.is(Op::TypeStruct) { self.constant(index)? } else { 0 };
            def.member_types().get(usize::try_from(member).ok()?).copied()
        })
    }

    /// The pointer that `id` was cast from, through any number of casts that keep the address.
    pub(crate) fn uncast(&self, mut id: Id) -> Id {
        while let Some(cast) = self.def(id)
            && let Some(source) = self.cast_source(cast)
            // Going backwards ends the search even in a module with a cycle of casts.
            && self.def(source).is_some_and(|def| def.at < cast.at)
            && self.type_of(source).is_some_and(Type::is_pointer)
        {
            id = source;
        }
        id
    }

    fn cast_source(&self, inst: Inst) -> Option<Id> {
        use Op::*;
        let (op, operands) = match inst.op() {
            SpecConstantOp => (Op::from_u32(inst.operation())?, inst.from(4)),
            // The base comes after the type of the memory.
            _ if inst.is_access_chain() && inst.data_type() != 0 => (AccessChain, inst.from(4)),
            op => (op, inst.operands()),
        };
        let keeps_address = match op {
            Bitcast | PtrCastToGeneric | GenericCastToPtr | CopyObject => true,
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => {
                operands.iter().skip(1).all(|&index| self.constant(index) == Some(0))
            }
            _ => false,
        };
        operands.first().copied().filter(|_| keeps_address)
    }
}
