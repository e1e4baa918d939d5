//! Slices values into bit ranges, for bitcasts, loads and stores. Devices are little-endian.
//!
//! The SPIR-V pass for odd widths does the same for types that the producer can declare. Here the
//! producer cannot, so the slicing has to happen first. Both choose their memory accesses with
//! [`covering_accesses`].

use crate::llvm::{Access, Cursor, Type, Value, opcode};
use crate::target::covering_accesses;

/// The bits of scalar `pieces`, from the lowest up, cut into `count` scalars of type `ty`. Bits
/// that are missing are zero.
pub(super) fn regroup<'ir>(
    at: &Cursor<'ir>,
    pieces: &[Value<'ir>],
    ty: Type<'ir>,
    count: usize,
) -> Vec<Value<'ir>> {
    (0..count as u32).map(|index| take(at, pieces, index * at.ir.bits_of(ty), ty)).collect()
}

/// The scalar of type `ty` that starts at a bit of `pieces`.
pub(super) fn take<'ir>(
    at: &Cursor<'ir>,
    pieces: &[Value<'ir>],
    start: u32,
    ty: Type<'ir>,
) -> Value<'ir> {
    let (ir, length, mut end) = (at.ir, at.ir.bits_of(ty), 0);
    let shift = |opcode, value: Value<'ir>, by: u32| {
        if by == 0 { value } else { at.binary(opcode, value, value.ty().number(by)) }
    };
    let overlapping = pieces.iter().filter_map(|&piece| {
        let from = end;
        end += ir.bits_of(piece.ty());
        (from < start + length && start < end).then(|| {
            let low = shift(
                opcode::LSHR,
                at.reinterpret(piece, ir.int(end - from)),
                start.saturating_sub(from),
            );
            shift(
                opcode::SHL,
                at.resize(low, ir.int(length), opcode::ZEXT),
                from.saturating_sub(start),
            )
        })
    });
    let bits = overlapping.reduce(|sum, part| at.binary(opcode::OR, sum, part));
    bits.map_or(ty.null(), |bits| at.reinterpret(bits, ty))
}

fn accesses<'ir>(at: &Cursor<'ir>, bits: u32) -> impl Iterator<Item = (u32, Type<'ir>)> {
    covering_accesses(bits).map(|(offset, bytes)| (offset, at.ir.int(8 * bytes)))
}

/// Loads the integers that together cover a value of this many bits.
pub(super) fn load<'ir>(
    at: &Cursor<'ir>,
    pointer: Value,
    bits: u32,
    access: Access,
) -> Vec<Value<'ir>> {
    accesses(at, bits).map(|(offset, ty)| at.load(ty, pointer, offset.into(), access)).collect()
}

/// Stores the low `bits` bits of `pieces`. The rest of the last byte becomes zero.
pub(super) fn store<'ir>(
    at: &Cursor<'ir>,
    pieces: &[Value<'ir>],
    pointer: Value,
    bits: u32,
    access: Access,
) {
    for (offset, ty) in accesses(at, bits) {
        let (mut piece, rest) = (take(at, pieces, 8 * offset, ty), bits - 8 * offset);
        if rest < at.ir.bits_of(ty) {
            piece = at.binary(opcode::AND, piece, ty.number(!(u64::MAX << rest)));
        }
        at.store(piece, pointer, offset.into(), access);
    }
}
