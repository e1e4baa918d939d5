//! Storage types: legal types that replace illegal ones in memory.
//!
//! A storage type has the same size as the original, and the same bytes at the same offsets. Its
//! alignment may be lower, so each use must state the original alignment.

use crate::llvm::{Ir, Kind, Shape, Type, Value, opcode};

pub(super) struct Storage<'a, 'ir> {
    pub(super) ir: &'ir Ir,
    /// Whether a type must be replaced, because of itself or of a member.
    pub(super) replaces: &'a dyn Fn(Type) -> bool,
}

/// A place in an initializer whose value only the linker or the runtime knows.
pub(super) struct Relocation<'ir> {
    /// The index in each aggregate around it, from the outside in.
    pub(super) path: Vec<u32>,
    pub(super) offset: u64,
    /// An address, or a constant expression that uses one.
    pub(super) value: Value<'ir>,
    /// The integer that the initializer holds in the meantime.
    pub(super) dummy: Value<'ir>,
}

/// Not zero, so that no enclosing aggregate folds to a null constant, and not a value that a
/// program would store in a pointer.
const DUMMY: u64 = 0x5eed_5107_5eed_5107;

/// A member of the storage type of a struct.
struct Piece<'ir> {
    offset: u64,
    ty: Type<'ir>,
    /// The index of the member that it stands for, unless it is padding.
    member: Option<usize>,
}

impl<'ir> Storage<'_, 'ir> {
    pub(super) fn of_type(&self, ty: Type<'ir>) -> Type<'ir> {
        let (ir, size) = (self.ir, self.ir.size_of(ty) as u32);
        match ty.shape() {
            _ if !(self.replaces)(ty) => ty,
            // An empty type occurs here only as a whole object, where one extra byte is harmless.
            _ if size == 0 => ir.int(8),
            Shape::Pointer(_) => ir.int(8 * size),
            Shape::Array(length) => self.of_type(ty.parts()[0]).array(length),
            Shape::Struct => {
                ir.structure(&Vec::from_iter(self.pieces(ty).iter().map(|it| it.ty)), true)
            }
            _ if self.is_bit_string(ty) => ir.int(8).array(size),
            _ => self.of_type(ty.lane()).array(size / ir.size_of(ty.lane()) as u32),
        }
    }

    /// Whether a scalar or a vector must be stored as bytes, because no array has its layout.
    fn is_bit_string(&self, ty: Type) -> bool {
        let is_number =
            matches!(ty.lane().shape(), Shape::Int(_) | Shape::Float(_) | Shape::ForeignFloat(_));
        (is_number && (self.replaces)(ty.lane()))
            || ty.width().is_some_and(|bits| bits == 1 || !bits.is_power_of_two())
    }

    fn pieces(&self, ty: Type<'ir>) -> Vec<Piece<'ir>> {
        let (ir, mut pieces, mut end) = (self.ir, Vec::new(), 0);
        let padding = |from: u64, to: u64| {
            (to > from).then(|| Piece {
                offset: from,
                ty: ir.int(8).array((to - from) as u32),
                member: None,
            })
        };
        for (index, (offset, member)) in ir.fields(ty).into_iter().enumerate() {
            if ir.size_of(member) > 0 {
                pieces.extend(padding(end, offset));
                pieces.push(Piece { offset, ty: self.of_type(member), member: Some(index) });
                end = offset + ir.size_of(member);
            }
        }
        pieces.extend(padding(end, ir.size_of(ty)));
        pieces
    }

    /// Converts an initializer to its storage type, and lists its relocations.
    pub(super) fn of_constant(&self, constant: Value<'ir>) -> (Value<'ir>, Vec<Relocation<'ir>>) {
        let (ty, mut relocations) = (self.of_type(constant.ty()), Vec::new());
        match constant.kind() {
            Kind::Undefined => (ty.undef(), relocations),
            _ => (self.convert(constant, ty, &mut Vec::new(), 0, &mut relocations), relocations),
        }
    }

    fn convert(
        &self,
        constant: Value<'ir>,
        ty: Type<'ir>,
        path: &mut Vec<u32>,
        offset: u64,
        relocations: &mut Vec<Relocation<'ir>>,
    ) -> Value<'ir> {
        let (ir, old) = (self.ir, constant.ty());
        let source = constant.operands().next().filter(|_| constant.is(Kind::Expression));
        match (constant.opcode(), source) {
            _ if constant.is_null() || constant.is(Kind::Undefined) || ir.size_of(old) == 0 => {
                return ty.null();
            }
            (Some(opcode::ADDRESS_SPACE_CAST), Some(source)) if source.is_null() => {
                return ty.null();
            }
            (Some(opcode::INT_TO_PTR), Some(number))
                if number.ty() == ty && number.is(Kind::Integer) =>
            {
                return number;
            }
            _ if (constant.is_global() || source.is_some())
                && matches!(ty.shape(), Shape::Int(_)) =>
            {
                let dummy = ty.number(DUMMY);
                relocations.push(Relocation { path: path.clone(), offset, value: constant, dummy });
                return dummy;
            }
            _ if old == ty && !constant.is(Kind::Composite) => return constant,
            _ => {}
        }
        let members =
            if old.members().is_empty() { Some(vec![constant]) } else { constant.members() };
        let Some(members) = members else { return self.unknown(constant, ty, relocations) };
        if old != ty && self.is_bit_string(old) {
            return self
                .bytes(&members, ty)
                .unwrap_or_else(|| self.unknown(constant, ty, relocations));
        }
        let pieces = match old.shape() {
            Shape::Struct if old != ty => self.pieces(old),
            _ => {
                let fields = ir.fields(ty).into_iter().enumerate();
                fields
                    .map(|(index, (offset, ty))| Piece { offset, ty, member: Some(index) })
                    .collect()
            }
        };
        let converted = (0..).zip(pieces).map(|(index, piece)| {
            let Some(&member) = piece.member.and_then(|it| members.get(it)) else {
                return piece.ty.null();
            };
            path.push(index);
            let converted =
                self.convert(member, piece.ty, path, offset + piece.offset, relocations);
            path.pop();
            converted
        });
        ty.composite(&Vec::from_iter(converted))
    }

    /// Gives an expression of a non-integer type a relocation that is later reported as an error.
    fn unknown(
        &self,
        value: Value<'ir>,
        ty: Type<'ir>,
        relocations: &mut Vec<Relocation<'ir>>,
    ) -> Value<'ir> {
        relocations.push(Relocation { path: Vec::new(), offset: 0, value, dummy: ty.null() });
        ty.null()
    }

    /// The bits of these numbers, from the lowest up, as an array of bytes.
    fn bytes(&self, lanes: &[Value<'ir>], array: Type<'ir>) -> Option<Value<'ir>> {
        let mut bytes = vec![0u8; self.ir.size_of(array) as usize];
        for (index, lane) in lanes.iter().enumerate().filter(|(_, it)| !it.is(Kind::Undefined)) {
            let width = self.ir.bits_of(lane.ty());
            let (number, width) = (lane.as_integer(self.ir.int(width)).bits()?, width as usize);
            for bit in (0..width).filter(|&bit| number >> bit.min(127) & 1 == 1) {
                let at = index * width + bit;
                bytes[at / 8] |= 1 << (at % 8);
            }
        }
        Some(
            array.composite(&Vec::from_iter(bytes.into_iter().map(|it| self.ir.int(8).number(it)))),
        )
    }
}
