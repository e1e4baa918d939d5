//! A place in a buffer of words: a byte offset, and the type that the shader sees there.

use spirv::{Decoration, Op, StorageClass};

use crate::builder::{Builder, Value};
use crate::module::Id;
use crate::passes::retype::{Reason, UNSUPPORTED};

/// How a block holds its words.
#[derive(Clone, Copy)]
pub(super) enum Words {
    Unsized,
    /// An array that begins at this byte.
    Fixed {
        start: u32,
    },
    /// Vectors of four, since an array in a uniform buffer has a stride of 16 bytes.
    Quads,
}

#[derive(Clone, Copy)]
pub(super) enum Memory {
    Variable {
        variable: Value,
        block: Id,
        words: Words,
        /// Whether it is an array of buffers, of which `descriptor` picks one.
        is_array: bool,
        descriptor: Option<Value>,
    },
    /// A physical storage buffer, from this address on: the low and the high word.
    Address([Value; 2]),
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) memory: Memory,
    pub(super) ty: Id,
    /// The part of the offset that is known only at run time.
    pub(super) computed: Option<Value>,
    /// Whether `computed` is a multiple of 4.
    pub(super) is_aligned: bool,
    pub(super) constant: u32,
    /// The stride of the enclosing matrix, and whether it is row-major.
    matrix: Option<(u32, bool)>,
    /// Whether invocations may reach different buffers.
    is_non_uniform: bool,
}

impl Place {
    pub(super) fn of(memory: Memory, ty: Id) -> Self {
        Self {
            memory,
            ty,
            computed: None,
            is_aligned: true,
            constant: 0,
            matrix: None,
            is_non_uniform: false,
        }
    }

    /// The place that an address points to. Its low bits become the offset.
    pub(super) fn at_address(b: &Builder, pointer: Value) -> Option<Self> {
        let ty = b
            .module
            .pointee(pointer.ty)
            .filter(|_| pointer.ty.points_into(StorageClass::PhysicalStorageBuffer))?;
        let halves = b.bitcast(pointer, b.int_lanes(32, 2));
        let [low, high] = [0, 1].map(|it| b.extract(halves, it));
        let is_aligned = b.layout().scalar_alignment(ty) >= 4;
        let (start, computed) =
            if is_aligned { (low, None) } else { (b.and(low, !3u32), Some(b.and(low, 3))) };
        Some(Self { computed, is_aligned, ..Self::of(Memory::Address([start, high]), ty.id) })
    }

    /// The place that the indices of the access chain `chain` lead to.
    pub(super) fn follow(mut self, b: &Builder, chain: Id, indices: &[Id]) -> Result<Self, Reason> {
        let is_non_uniform = |&id: &Id| b.module.decoration(id, Decoration::NonUniform).is_some();
        self.is_non_uniform |= indices.iter().chain([&chain]).any(is_non_uniform);
        for index in b.values(indices).ok_or(UNSUPPORTED)? {
            if let Memory::Variable { is_array: true, descriptor: descriptor @ None, .. } =
                &mut self.memory
            {
                *descriptor = Some(index);
                self.ty = b.module.def(self.ty).ok_or(UNSUPPORTED)?.operand(0);
                continue;
            }
            self = match b.constant(index) {
                Some(index) => self.member(b, index as u32)?,
                None => {
                    let (element, stride) =
                        (self.member(b, 0)?, self.stride(b).ok_or(UNSUPPORTED)?);
                    let bytes = b.mul(b.sext(index, b.int_type(32)), stride);
                    let computed = Some(self.computed.map_or(bytes, |before| b.add(before, bytes)));
                    Self {
                        computed,
                        is_aligned: self.is_aligned && stride.is_multiple_of(4),
                        ..element
                    }
                }
            };
        }
        Ok(self)
    }

    /// The place of a member, an element, a column or a lane.
    pub(super) fn member(self, b: &Builder, index: u32) -> Result<Self, Reason> {
        const UNPLACED: Reason = "a part of it has no offset or stride";
        let def = b.module.def(self.ty).ok_or(UNSUPPORTED)?;
        if !def.is(Op::TypeStruct) {
            let offset = self.stride(b).ok_or(UNPLACED)?.wrapping_mul(index);
            return Ok(Self {
                ty: def.operand(0),
                constant: self.constant.wrapping_add(offset),
                ..self
            });
        }
        let value = |decoration| {
            Some(b.module.member_decoration(self.ty, index, decoration)?.decoration_value())
        };
        Ok(Self {
            ty: def.operand(index as usize),
            constant: self.constant.wrapping_add(value(Decoration::Offset).ok_or(UNPLACED)?),
            matrix: value(Decoration::MatrixStride)
                .map(|stride| (stride, value(Decoration::RowMajor).is_some())),
            ..self
        })
    }

    /// The bytes from one element, column or lane to the next.
    pub(super) fn stride(self, b: &Builder) -> Option<u32> {
        let def = b.module.def(self.ty)?;
        match (def.op(), self.matrix) {
            (Op::TypeMatrix, Some((stride, false))) | (Op::TypeVector, Some((stride, true))) => {
                Some(stride)
            }
            (Op::TypeMatrix, Some(_)) | (Op::TypeVector, _) => {
                Some(b.ty(def.operand(0)).bits() / 8)
            }
            _ => Some(b.module.decoration(self.ty, Decoration::ArrayStride)?.decoration_value()),
        }
    }

    /// The offset in bytes.
    pub(super) fn offset(self, b: &Builder) -> Value {
        self.computed
            .map_or_else(|| b.word(self.constant), |computed| b.add(computed, self.constant))
    }

    /// The address as a vector of two words, if this is in a physical storage buffer.
    pub(super) fn address(self, b: &Builder) -> Option<Value> {
        let Memory::Address(start) = self.memory else { return None };
        Some(advance(b, start, self.offset(b)))
    }

    pub(super) fn is_shared(self) -> bool {
        matches!(self.memory, Memory::Variable { variable, .. } if variable.ty.points_into(StorageClass::Workgroup))
    }

    /// A pointer to the word that holds the byte `ahead` bytes from here.
    pub(super) fn word_pointer(self, b: &Builder, ahead: u32) -> Result<Value, Reason> {
        let word = b.int_type(32);
        let quotient = |back: u32, shift: u32| {
            let constant = self.constant.wrapping_add(ahead).wrapping_sub(back);
            self.computed
                .map_or_else(|| b.word(constant >> shift), |it| b.lshr(b.add(it, constant), shift))
        };
        let path = match self.memory {
            Memory::Address(start) => {
                let pointer = b.pointer_type(StorageClass::PhysicalStorageBuffer as u32, word);
                return Ok(b.bitcast(advance(b, start, b.shl(quotient(0, 2), 2)), pointer));
            }
            Memory::Variable { words: Words::Unsized, .. } => vec![b.word(0), quotient(0, 2)],
            Memory::Variable { words: Words::Fixed { start }, .. } => {
                vec![b.word(0), quotient(start, 2)]
            }
            Memory::Variable { words: Words::Quads, .. } => {
                vec![b.word(0), quotient(0, 4), b.and(quotient(0, 2), 3)]
            }
        };
        self.chain(b, &path, word.id)
    }

    /// A pointer into this place's block, or to the block if `path` is empty.
    pub(super) fn chain(self, b: &Builder, path: &[Value], ty: Id) -> Result<Value, Reason> {
        let Memory::Variable { variable, is_array, descriptor, .. } = self.memory else {
            return Err(UNSUPPORTED);
        };
        if is_array && descriptor.is_none() {
            return Err("a whole array of buffers is accessed");
        }
        let pointer = b.access_chain(
            variable,
            &Vec::from_iter(descriptor.into_iter().chain(path.iter().copied())),
            b.ty(ty),
        );
        if self.is_non_uniform && is_array {
            b.decorate(pointer, Decoration::NonUniform, &[]);
        }
        Ok(pointer)
    }
}

fn advance(b: &Builder, [low, high]: [Value; 2], bytes: Value) -> Value {
    let sum = b.add(low, bytes);
    b.compose(b.int_lanes(32, 2), [sum, b.add(high, b.zext(b.ult(sum, low), high.ty))])
}
