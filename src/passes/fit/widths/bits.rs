//! Slices values into bit ranges and joins them, for bitcasts, loads and stores.
//! Devices are little-endian.

use super::number::{HighBits, Number, is_wide};
use crate::builder::{Access, Builder, Value};
use crate::module::{Kind, Type};
use crate::target::covering_accesses;

/// Pieces of at most 64 bits from the lowest up, each zero-extended to its type, with its length.
type Bits = Vec<(Value, u32)>;

fn of_scalar(b: &Builder, value: Value) -> Bits {
    let value = match value.ty.kind {
        Kind::Float(bits) if b.target.has_width(bits) => b.bits_of(value),
        // If no integer is as wide as the float, the bitcast goes through a vector.
        Kind::Float(16) => {
            let pair = b.compose(b.type_of(value.ty.kind, 2), [value, b.null(value.ty)]);
            return vec![(b.bitcast(pair, b.int_type(32)), 16)];
        }
        Kind::Float(_) => {
            return b
                .lanes(b.bitcast(value, b.int_lanes(32, 2)))
                .into_iter()
                .map(|it| (it, 32))
                .collect();
        }
        _ => value,
    };
    match Number::read(b, value, HighBits::Zero) {
        Number::Narrow(piece) => vec![(piece, value.ty.bits())],
        Number::Wide([low, high]) => {
            vec![(low, low.ty.bits()), (high, value.ty.bits() - low.ty.bits())]
        }
    }
}

/// The `length` bits from `start` on, in an integer of `ty`. Higher bits are unspecified.
fn take(b: &Builder, bits: &Bits, start: u32, length: u32, ty: Type) -> Value {
    let mut end = 0;
    let parts = bits.iter().filter_map(|&(piece, piece_length)| {
        let at = end;
        end = at + piece_length;
        (at < start + length && start < end).then(|| match at.checked_sub(start) {
            Some(0) => b.zext(piece, ty),
            Some(up) => b.shl(b.zext(piece, ty), up),
            None => b.zext(b.lshr(piece, start - at), ty),
        })
    });
    parts.reduce(|sum, part| b.or(sum, part)).unwrap_or_else(|| b.null(ty))
}

fn to_scalar(b: &Builder, bits: &Bits, start: u32, ty: Type) -> Value {
    let piece =
        |start, length| take(b, bits, start, length, b.int_type(b.target.width_for(length)));
    let word = b.target.word_bits();
    let halves =
        || [piece(start, word), take(b, bits, start + word, ty.bits() - word, b.int_type(word))];
    match ty.bits() {
        _ if is_wide(b, ty) => Number::Wide(halves()).write(b, ty),
        length if ty.is_float() && b.target.has_width(length) => {
            b.bitcast(piece(start, length), ty)
        }
        16 if ty.is_float() => b.extract(b.bitcast(piece(start, 32), b.type_of(ty.kind, 2)), 0),
        _ if ty.is_float() => b.bitcast(b.compose(b.int_lanes(32, 2), halves()), ty),
        length => Number::Narrow(piece(start, length)).write(b, ty),
    }
}

/// A bitcast between numbers or vectors, by their lanes.
pub(in crate::passes) fn cast(b: &Builder, value: Value, ty: Type) -> Value {
    let bits: Bits = b.lanes(value).into_iter().flat_map(|lane| of_scalar(b, lane)).collect();
    let lanes = (0..ty.lanes).map(|lane| to_scalar(b, &bits, lane * ty.bits(), b.lane_type(ty)));
    b.join_lanes(ty, lanes.collect())
}

fn accesses(b: &Builder, ty: Type) -> impl Iterator<Item = (u32, Type)> {
    covering_accesses(ty.bits()).map(|(offset, bytes)| (offset, b.int_type(8 * bytes)))
}

pub(super) fn load(b: &Builder, pointer: Value, ty: Type, access: Access) -> Value {
    let bytes = b.byte_pointer(pointer);
    let pieces = accesses(b, ty).map(|(offset, piece)| {
        (
            b.load(piece, b.field(bytes, offset.into(), piece), access.at(offset.into())),
            piece.bits(),
        )
    });
    to_scalar(b, &pieces.collect(), 0, ty)
}

pub(super) fn store(b: &Builder, pointer: Value, value: Value, access: Access) {
    let (bytes, bits) = (b.byte_pointer(pointer), of_scalar(b, value));
    for (offset, piece) in accesses(b, value.ty) {
        let part = take(b, &bits, 8 * offset, piece.bits(), piece);
        b.store(b.field(bytes, offset.into(), piece), part, access.at(offset.into()));
    }
}
