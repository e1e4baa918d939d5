//! Copies and fills, as loops of plain loads and stores.

use spirv::{MemoryAccess, Op, StorageClass};

use super::{Call, Effects, Lowering, Outcome, Rule, computed, rule};
use crate::builder::{Access, Builder, Value};
use crate::module::Type;

/// The widest piece, in bytes: a `uint4`.
const WIDEST: u32 = 16;

/// Up to this many pieces of one size need no loop.
const STRAIGHT_LINE: u128 = 4;

pub(super) fn rules() -> Vec<Rule> {
    const COPY: &str = "void (ptr, ptr, int, const i1)";
    const FILL: &str = "void (ptr, i8, int, const i1)";
    const LOOP: &str = "a loop over the widest unit that the alignment allows, and a tail";
    const EITHER_WAY: &str = "such a loop, run backwards if the target lies after the source";
    const INLINE: &str = "LangRef: the plain intrinsic, without a call of an external function";
    vec![
        rule("llvm.memcpy.inline", COPY, |b, call| transfer(b, call, copy)).doc(LOOP, INLINE),
        rule("llvm.memcpy", COPY, |b, call| transfer(b, call, copy))
            .native()
            .doc(LOOP, "LangRef: the blocks are equal or do not overlap"),
        rule("llvm.memmove", COPY, |b, call| transfer(b, call, copy_overlapping))
            .doc(EITHER_WAY, "LangRef: the blocks may overlap"),
        rule("llvm.memset.inline", FILL, set).doc(LOOP, INLINE),
        rule("llvm.memset", FILL, set).doc(LOOP, "LangRef: fills the block with the byte"),
        rule("memcpy", "ptr (ptr, ptr, int)", |b, call| transfer(b, call, copy))
            .doc(LOOP, "C17 7.24.2.1"),
        rule("memmove", "ptr (ptr, ptr, int)", |b, call| transfer(b, call, copy_overlapping))
            .doc(EITHER_WAY, "C17 7.24.2.2"),
        rule("memset", "ptr (ptr, int, int)", set).doc(LOOP, "C17 7.24.6.1"),
        rule("mempcpy", "ptr (ptr, ptr, int)", |b, call| {
            transfer(b, call, copy)?;
            let length = b.zext(call.args[2], b.size_type());
            Ok(Lowering::Value(b.element(b.byte_pointer(call.args[0]), length)))
        })
        .doc(LOOP, "GNU: `memcpy`, but returns the end of the target"),
        rule("bzero", "void (ptr, int)", |b, call| {
            fill(b, Region::argument(b, call, 0), b.word(0), call.args[1]);
            Ok(Lowering::Erase)
        })
        .doc(LOOP, "POSIX.1-2001: `memset` with 0"),
        rule("bcopy", "void (ptr, ptr, int)", |b, call| {
            let [source, target] = [0, 1].map(|index| Region::argument(b, call, index));
            copy_overlapping(b, target, source, call.args[2]);
            Ok(Lowering::Erase)
        })
        .doc(EITHER_WAY, "POSIX.1-2001: `memmove`, with the source first"),
        computed("llvm.load.relative", "ptr (ptr, int)", load_relative)
            .effects(Effects::PURE)
            .doc("the pointer, moved by the distance that it loads", "LangRef: defined as that"),
    ]
}

fn load_relative(b: &Builder, call: &Call) -> Value {
    let ([table, offset], word) = (call.take(), b.int_type(32));
    let bytes = b.byte_pointer(table);
    let moved = |by| b.op(Op::PtrAccessChain, bytes.ty, &[bytes, b.sext(by, b.size_type())]);
    moved(b.load(word, b.pointer_to(moved(offset), word), Access::aligned(1)))
}

/// A block of memory, and how to touch it.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub(crate) start: Value,
    pub(crate) access: Access,
}

impl Region {
    fn argument(b: &Builder, call: &Call, index: usize) -> Self {
        let mut access = Access::aligned(call.alignment(index));
        access.flags.set(MemoryAccess::VOLATILE, call.args.len() > 3 && call.immediate(b, 3) == 1);
        Self { start: call.args[index], access }
    }

    fn at(self, b: &Builder, piece: Piece) -> (Value, Access) {
        let pointer = b.element(b.pointer_to(self.start, piece.ty), piece.index);
        (pointer, self.access.at(piece.bytes.into()))
    }
}

fn transfer(b: &Builder, call: &Call, how: fn(&Builder, Region, Region, Value)) -> Outcome {
    how(b, Region::argument(b, call, 0), Region::argument(b, call, 1), call.args[2]);
    Ok(result(call))
}

fn set(b: &Builder, call: &Call) -> Outcome {
    fill(b, Region::argument(b, call, 0), call.args[1], call.args[2]);
    Ok(result(call))
}

/// The C functions return their target; the intrinsics return nothing.
fn result(call: &Call) -> Lowering {
    if call.result_type.is_void() { Lowering::Erase } else { Lowering::Value(call.args[0]) }
}

pub(crate) fn copy(b: &Builder, target: Region, source: Region, length: Value) {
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

fn copy_overlapping(b: &Builder, target: Region, source: Region, length: Value) {
    use StorageClass::*;
    let types = [target.start.ty, source.start.ty];
    let any = |class| types.iter().any(|ty| ty.points_into(class));
    let same_class = types[0].kind == types[1].kind;
    // Any other two classes may be views of one memory, as Intel's USM classes are of global memory.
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

/// Fills `target` with the low byte of `value`.
pub(crate) fn fill(b: &Builder, target: Region, value: Value, length: Value) {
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Up,
    Down,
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

/// The runs that make up a block, lowest first: a piece size, and a range of such pieces.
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
