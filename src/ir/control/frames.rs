//! The layout of a frame on the explicit stack, and how values are kept in one.
//!
//! ```text
//! | caller's offset | state | parameters, and in the end the result | locals | spilled values |
//! ```

use crate::llvm::{Access, Cursor, Ir, Shape, Type, Value, opcode};

/// The offsets of the header's two words.
pub(super) const CALLER: u64 = 0;
pub(super) const STATE: u64 = 4;
const HEADER_SIZE: u64 = 8;

/// A value's slot is not aligned beyond this, to keep frames small.
const MAX_VALUE_ALIGNMENT: u32 = 16;

/// A frame so far.
#[derive(Clone)]
pub(super) struct Frame<'ir> {
    ir: &'ir Ir,
    pub(super) size: u64,
    /// The offset of each parameter, and the type of the object there if it is passed `byval`.
    pub(super) parameters: Vec<(u64, Option<Type<'ir>>)>,
}

impl<'ir> Frame<'ir> {
    /// The part of a function's frame that its callers know.
    pub(super) fn of(ir: &'ir Ir, function: Value<'ir>) -> Self {
        let mut frame = Self { ir, size: HEADER_SIZE, parameters: Vec::new() };
        for (index, parameter) in function.parameters().enumerate() {
            let object = function.pointee_of(index, "byval");
            let offset = match object {
                Some(ty) => frame.reserve(ir.size_of(ty), ir.align_of_pointee(function, index, ty)),
                None => frame.reserve_value(parameter.ty()),
            };
            frame.parameters.push((offset, object));
        }
        let result = result_type(function);
        frame.size = frame.size.max(result_offset(ir, result) + ir.size_of(result));
        frame
    }

    /// Returns the offset of a new slot. An empty object still gets an address of its own.
    pub(super) fn reserve(&mut self, size: u64, align: u32) -> u64 {
        let offset = self.size.next_multiple_of(align.into());
        self.size = offset.saturating_add(size.max(1)).min(u32::MAX.into());
        offset
    }

    pub(super) fn reserve_value(&mut self, ty: Type) -> u64 {
        self.reserve(self.ir.size_of(ty), value_alignment(self.ir, ty))
    }

    /// Writes the arguments of a call into the frame at `address`.
    pub(super) fn pass(&self, at: &Cursor<'ir>, address: Value<'ir>, args: &[Value<'ir>]) {
        for (&(offset, object), &arg) in self.parameters.iter().zip(args) {
            match object {
                Some(ty) => at.copy(at.offset(address, offset), arg, self.ir.size_of(ty), 1),
                None => save(at, arg, address, offset),
            }
        }
    }
}

/// What every frame of a function must be aligned to.
pub(super) fn alignment(ir: &Ir, function: Value) -> u32 {
    let objects = function.pointees().into_iter().filter(|it| it.1 == "byval");
    let objects = objects.map(|(index, _, ty)| ir.align_of_pointee(function, index, ty));
    let allocas = function.instructions().filter(|it| it.has_opcode(opcode::ALLOCA));
    let types = function.parameters().chain(function.instructions()).map(Value::ty);
    let values = types.chain([result_type(function)]).map(|ty| value_alignment(ir, ty));
    objects.chain(allocas.map(Value::alignment)).chain(values).fold(8, u32::max)
}

fn value_alignment(ir: &Ir, ty: Type) -> u32 {
    ir.align_of(ty).min(MAX_VALUE_ALIGNMENT)
}

pub(super) fn result_type(function: Value<'_>) -> Type<'_> {
    function.object_type().map_or(function.ty(), |ty| ty.parts()[0])
}

/// This depends only on the type, so a tail call leaves its result where the caller expects it.
pub(super) fn result_offset(ir: &Ir, ty: Type) -> u64 {
    HEADER_SIZE.next_multiple_of(value_alignment(ir, ty).into())
}

/// Stores a value in its slot. A boolean has no layout in SPIR-V, so it goes as a byte.
pub(super) fn save<'ir>(at: &Cursor<'ir>, value: Value<'ir>, address: Value<'ir>, offset: u64) {
    let (ir, ty) = (at.ir, value.ty());
    match ty.shape() {
        Shape::Void => {}
        Shape::Int(1) => save(at, at.cast(opcode::ZEXT, value, ir.int(8)), address, offset),
        Shape::Struct | Shape::Array(_) => {
            for ((inner, _), member) in ir.fields(ty).into_iter().zip(at.unpack(value)) {
                save(at, member, address, offset + inner);
            }
        }
        _ => at.store(value, address, offset, Access::aligned(value_alignment(ir, ty))),
    }
}

/// The inverse of [`save`].
pub(super) fn restore<'ir>(
    at: &Cursor<'ir>,
    ty: Type<'ir>,
    address: Value<'ir>,
    offset: u64,
) -> Value<'ir> {
    let ir = at.ir;
    match ty.shape() {
        Shape::Void => ty.undef(),
        Shape::Int(1) => at.cast(opcode::TRUNC, restore(at, ir.int(8), address, offset), ty),
        Shape::Struct | Shape::Array(_) => {
            let members = ir
                .fields(ty)
                .into_iter()
                .map(|(inner, ty)| restore(at, ty, address, offset + inner));
            at.pack(ty, &Vec::from_iter(members))
        }
        _ => at.load(ty, address, offset, Access::aligned(value_alignment(ir, ty))),
    }
}

/// Whether a value can lie in a frame. An image, a sampler or an event has no bytes.
pub(super) fn can_hold(ir: &Ir, ty: Type) -> bool {
    match ty.shape() {
        Shape::Other => false,
        // With typed pointers, such an object is a pointer to an opaque struct.
        Shape::Pointer(_) => {
            !ty.parts().iter().any(|&it| it.shape() == Shape::Struct && ir.size_of(it) == 0)
        }
        _ => ty.parts().into_iter().all(|it| can_hold(ir, it)),
    }
}
