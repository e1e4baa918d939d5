//! Lowers copies and fills through physical pointers, in the widest accesses that the alignment
//! allows.

use spirv::StorageClass;

use super::region::{Direction, Region, STRAIGHT_LINE};
use crate::builder::{Access, Builder, Value};
use crate::module::Type;

/// The widest piece, in bytes: a `uint4`.
const WIDEST: u32 = 16;

impl Region {
    fn at(self, b: &Builder, piece: Piece) -> (Value, Access) {
        let pointer = b.element(b.pointer_to(self.start, piece.ty), piece.index);
        (pointer, self.access.at(piece.bytes.into()))
    }
}

pub(super) fn copy(b: &Builder, target: Region, source: Region, length: Value) {
    copy_towards(b, target, source, length, Direction::Up);
}

fn copy_towards(b: &Builder, target: Region, source: Region, length: Value, direction: Direction) {
    let align = target.access.align.min(source.access.align);
    for_each_piece(b, length, align, direction, |piece| {
        let (from, access) = source.at(b, piece);
        let value = b.load(piece.ty, from, access);
        let (to, access) = target.at(b, piece);
        b.store(to, value, access);
    });
}

pub(super) fn copy_overlapping(b: &Builder, target: Region, source: Region, length: Value) {
    use StorageClass::*;
    let types = [target.start.ty, source.start.ty];
    let any = |class| types.iter().any(|ty| ty.points_into(class));
    let same_class = types[0].kind == types[1].kind;
    // Any other two storage classes may alias, as Intel's USM classes do with global memory.
    let is_apart = any(UniformConstant)
        || (!any(Generic) && [Function, Private, Workgroup].into_iter().any(any));
    if (is_apart && !same_class) || b.constant(length) == Some(0) {
        return copy(b, target, source, length);
    }
    let address = |Region { start, .. }| match start {
        _ if same_class => b.address(start),
        _ if any(Generic) => b.address(b.generic(start)),
        _ => b.address(b.without_usm(start)),
    };
    let arm = |direction| {
        copy_towards(b, target, source, length, direction);
        []
    };
    b.if_else(
        b.ule(address(target), address(source)),
        || arm(Direction::Up),
        || arm(Direction::Down),
    );
}

pub(super) fn fill(b: &Builder, target: Region, value: Value, length: Value) {
    const EACH_BYTE: u32 = 0x0101_0101;
    for_each_piece(b, length, target.access.align, Direction::Up, |piece| {
        let pattern = match b.constant(value) {
            Some(bits) => b.int(piece.ty, (bits & 0xff) * u128::from(EACH_BYTE)),
            None => {
                let byte = b.zext(b.zext(value, b.int_type(8)), b.lane_type(piece.ty));
                b.splat(
                    if piece.bytes == 1 { byte } else { b.mul(byte, EACH_BYTE) },
                    piece.ty.lanes,
                )
            }
        };
        let (to, access) = target.at(b, piece);
        b.store(to, pattern, access);
    });
}

/// Element `index` of a block that is seen as an array of `ty`.
#[derive(Clone, Copy)]
struct Piece {
    ty: Type,
    bytes: u32,
    index: Value,
}

/// Covers `length` bytes with pieces, none of them wider than `align`.
fn for_each_piece(
    b: &Builder,
    length: Value,
    align: u32,
    direction: Direction,
    visit: impl Fn(Piece),
) {
    let mut runs = runs(b, length, align.min(WIDEST));
    if direction == Direction::Down {
        runs.reverse();
    }
    for (bytes, from, to) in runs {
        let ty = b.int_lanes(8 * bytes.min(4), bytes.div_ceil(4));
        let visit = |index| visit(Piece { ty, bytes, index });
        match (b.constant(from), b.constant(to), direction) {
            (Some(low), Some(high), _) if high <= low + STRAIGHT_LINE => (low..high)
                .map(
                    |index| {
                        if direction == Direction::Up { index } else { high - 1 - (index - low) }
                    },
                )
                .for_each(|index| visit(b.int(from.ty, index))),
            (.., Direction::Up) => b.for_each(from, to, visit),
            (.., Direction::Down) => {
                let last = b.sub(b.add(from, to), 1);
                b.for_each(from, to, |index| visit(b.sub(last, index)));
            }
        }
    }
}

/// Divides a block into ranges of equal-sized pieces, lowest first: the size, the start and the
/// end.
fn runs(b: &Builder, length: Value, widest: u32) -> Vec<(u32, Value, Value)> {
    let index = |number| b.int(b.size_type(), number);
    let Some(length) = b.constant(length) else {
        let length = b.zext(length, b.size_type());
        if widest == 1 {
            return vec![(1, index(0), length)];
        }
        let whole = (widest, index(0), b.lshr(length, widest.ilog2()));
        return vec![whole, (1, b.and(length, !u128::from(widest - 1)), length)];
    };
    let mut done = 0;
    let sizes = (0..=widest.ilog2()).rev().filter_map(|log| {
        let (from, to) = (done >> log, length >> log);
        done = to << log;
        (from < to).then(|| (1 << log, index(from), index(to)))
    });
    sizes.collect()
}
