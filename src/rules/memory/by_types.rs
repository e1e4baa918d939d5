//! Lowers copies and fills in a shader, where logical pointers can access only whole scalars.
//!
//! Each scalar of the destination is assembled from the scalars of the source that it overlaps.
//! This pattern repeats after some number of bytes, the period. A loop copies whole periods, and
//! the remainder follows.

use std::ops::Range;

use spirv::Decoration;

use super::elements::Elements;
use super::region::{Direction, Region, STRAIGHT_LINE};
use crate::builder::{Builder, Value};
use crate::module::{Leaf, Type};

/// The most scalars in one period, which bounds the size of the code.
const MAX_SCALARS: u64 = 4096;

/// A scalar within a period.
struct Slot<'a> {
    run: &'a Elements,
    leaf: &'a Leaf,
    /// Its element's index in the period, and the number of elements in one.
    element: [u32; 2],
    bytes: Range<u64>,
}

impl<'a> Slot<'a> {
    fn all(run: &'a Elements, period: u64) -> Option<Vec<Self>> {
        let count = period.div_ceil(run.stride);
        (count.checked_mul(run.leaves.len().max(1) as u64)? <= MAX_SCALARS).then_some(())?;
        let slots = (0..count).flat_map(|index| {
            run.leaves.iter().map(move |leaf| {
                let start = index * run.stride;
                Self {
                    run,
                    leaf,
                    element: [index as u32, count as u32],
                    bytes: start + leaf.offset..start + leaf.end(),
                }
            })
        });
        Some(slots.collect())
    }

    fn index(&self, b: &Builder, round: Value) -> Value {
        let [index, count] = self.element;
        match b.constant(round) {
            Some(round) => b.word((round as u32).wrapping_mul(count).wrapping_add(index)),
            None if count == 1 => round,
            None => b.add(b.mul(round, count), index),
        }
    }

    fn load(&self, b: &Builder, round: Value) -> Value {
        self.run.load(b, self.index(b, round), self.leaf)
    }
}

/// How many bytes of a period are to be written.
#[derive(Clone, Copy)]
enum Limit {
    Known(u64),
    AtRunTime(Value),
}

impl Limit {
    /// Runs `code` if the byte at `offset` is within the limit, and otherwise returns `otherwise`.
    fn reaching<const N: usize>(
        self,
        b: &Builder,
        offset: u64,
        code: impl FnOnce() -> [Value; N],
        otherwise: [Value; N],
    ) -> [Value; N] {
        match self {
            Self::Known(bytes) if offset < bytes => code(),
            Self::Known(_) => otherwise,
            Self::AtRunTime(bytes) => b.if_else(b.ugt(bytes, offset), code, || otherwise),
        }
    }
}

/// The integer type in which a scalar of type `ty` is assembled.
fn word_for(b: &Builder, ty: Type) -> Type {
    b.int_type(ty.bits().max(32))
}

fn to_word(b: &Builder, x: Value, word: Type) -> Value {
    b.zext(if x.ty.is_float() { b.bits_of(x) } else { x }, word)
}

fn out_of_word(b: &Builder, word: Value, ty: Type) -> Value {
    if ty.is_float() {
        b.bitcast(b.zext(word, b.int_type(ty.bits())), ty)
    } else {
        b.zext(word, ty)
    }
}

/// Computes the new value of a scalar of the destination.
type Supply<'a> = &'a dyn Fn(&Slot, Value, Limit) -> Value;

/// Writes the bytes of one period that are within the limit, and preserves the others.
fn write_period(
    b: &Builder,
    slots: &[Slot],
    round: Value,
    limit: Limit,
    direction: Direction,
    supply: Supply,
) {
    let mut slots = Vec::from_iter(slots);
    if direction == Direction::Down {
        slots.reverse();
    }
    for slot @ Slot { leaf, bytes, .. } in slots {
        let write = || {
            let (mut value, word) = (supply(slot, round, limit), || word_for(b, leaf.ty));
            let kept = match limit {
                Limit::Known(end) if end >= bytes.end => None,
                Limit::Known(end) => Some(b.int(word(), u128::MAX << (8 * (end - bytes.start)))),
                Limit::AtRunTime(end) => {
                    let bits = b.zext(b.mul(b.sub(end, bytes.start), 8), word());
                    Some(b.select(b.ult(end, bytes.end), b.shl(b.int(word(), u128::MAX), bits), 0))
                }
            };
            if let Some(kept) = kept {
                let [new, old] = [value, slot.load(b, round)].map(|it| to_word(b, it, kept.ty));
                value = out_of_word(b, b.xor(new, b.and(b.xor(new, old), kept)), leaf.ty);
            }
            slot.run.store(b, slot.index(b, round), leaf, value);
            []
        };
        limit.reaching(b, bytes.start, write, []);
    }
}

fn write_all(
    b: &Builder,
    slots: &[Slot],
    period: u64,
    length: Value,
    direction: Direction,
    supply: Supply,
) {
    let (rounds, rest) = match known(b, length) {
        Some(length) => (b.word((length / period) as u32), Limit::Known(length % period)),
        None => {
            let length = b.zext(length, b.int_type(32));
            (b.udiv(length, period), Limit::AtRunTime(b.urem(length, period)))
        }
    };
    let write = |round, limit| write_period(b, slots, round, limit, direction, supply);
    let whole = |round| write(round, Limit::Known(period));
    if direction == Direction::Down {
        write(rounds, rest);
    }
    match (b.constant(rounds), direction) {
        (Some(count @ ..=STRAIGHT_LINE), Direction::Up) => {
            (0..count as u32).map(|it| b.word(it)).for_each(whole)
        }
        (Some(count @ ..=STRAIGHT_LINE), Direction::Down) => {
            (0..count as u32).rev().map(|it| b.word(it)).for_each(whole)
        }
        (_, Direction::Up) => b.for_each(b.word(0), rounds, whole),
        (_, Direction::Down) => {
            b.for_each(b.word(0), rounds, |done| whole(b.sub(b.sub(rounds, done), 1)))
        }
    }
    if direction == Direction::Up {
        write(rounds, rest);
    }
}

fn known(b: &Builder, length: Value) -> Option<u64> {
    b.constant(length).map(|it| it.min(u32::MAX.into()) as u64)
}

pub(super) fn fill(b: &Builder, target: Region, value: Value, length: Value) -> Result<(), String> {
    if known(b, length) == Some(0) {
        return Ok(());
    }
    let run = Elements::of(b, target, known(b, length))?;
    let slots = Slot::all(&run, run.stride).ok_or("has too many numbers to fill")?;
    let supply = |slot: &Slot, _, _| {
        let (ty, each_byte) = (slot.leaf.ty, u128::MAX / 0xff);
        b.constant(value).map(|byte| b.int(ty, (byte & 0xff) * each_byte)).unwrap_or_else(|| {
            out_of_word(b, b.mul(b.and(b.zext(value, word_for(b, ty)), 0xff), each_byte), ty)
        })
    };
    write_all(b, &slots, run.stride, length, Direction::Up, &supply);
    Ok(())
}

pub(super) fn copy(
    b: &Builder,
    target: Region,
    source: Region,
    length: Value,
    may_overlap: bool,
) -> Result<(), String> {
    let size = known(b, length);
    if size == Some(0) {
        return Ok(());
    }
    let (to, from) = (Elements::of(b, target, size)?, Elements::of(b, source, size)?);
    let misfit = |reason: &str| {
        let [to, from] = [&to, &from].map(|run| b.module.spell(run.element.id));
        format!("cannot copy from {from} to {to}: {reason}")
    };
    let singles = [&to, &from].into_iter().filter(|run| run.first.is_none());
    let period = singles
        .map(|run| run.stride)
        .min()
        .unwrap_or(least_common_multiple(to.stride, from.stride));
    let period = period.min(size.unwrap_or(period));
    let slots = Slot::all(&to, period).zip(Slot::all(&from, period));
    let (slots, sources) = slots.ok_or_else(|| misfit("they line up too seldom"))?;
    if covered(&slots, period) != covered(&sources, period) {
        return Err(misfit("one has padding where the other has a number"));
    }
    let supply = |slot: &Slot, round, limit| gather(b, slot, &sources, round, limit);
    let arm = |direction| {
        write_all(b, &slots, period, length, direction, &supply);
        []
    };
    if !may_overlap || are_apart(b, &to, &from) {
        arm(Direction::Up);
    } else if to.element != from.element || !(to.root == from.root || to.is_in_own_memory()) {
        return Err(misfit("they may overlap, and a shader cannot tell which comes first"));
    } else if let Some((to, from)) = to.first.zip(from.first) {
        // Either both are in one array, or the direction does not matter.
        b.if_else(b.ule(to, from), || arm(Direction::Up), || arm(Direction::Down));
    } else {
        arm(Direction::Up);
    }
    Ok(())
}

fn least_common_multiple(x: u64, y: u64) -> u64 {
    let (mut divisor, mut rest) = (x, y);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    x / divisor * y
}

/// The byte ranges of a period that are not padding.
fn covered(slots: &[Slot], period: u64) -> Vec<Range<u64>> {
    let mut ranges =
        Vec::from_iter(slots.iter().map(|it| it.bytes.start..it.bytes.end.min(period)));
    ranges.retain(|it| !it.is_empty());
    ranges.sort_by_key(|it| it.start);
    ranges.dedup_by(|next, last| {
        let adjoins = next.start <= last.end;
        last.end = if adjoins { last.end.max(next.end) } else { last.end };
        adjoins
    });
    ranges
}

fn are_apart(b: &Builder, x: &Elements, y: &Elements) -> bool {
    let is_own = |run: &Elements| {
        b.module.def(run.root.id).is_some_and(|it| it.is_variable())
            && b.module.decoration(run.root.id, Decoration::Aliased).is_none()
    };
    (x.root != y.root && is_own(x) && is_own(y))
        || (x.root.ty.kind != y.root.ty.kind && (x.is_in_own_memory() || y.is_in_own_memory()))
}

fn gather(b: &Builder, slot: &Slot, sources: &[Slot], round: Value, limit: Limit) -> Value {
    let (ty, wanted) = (slot.leaf.ty, &slot.bytes);
    let sources = Vec::from_iter(
        sources.iter().filter(|it| it.bytes.start < wanted.end && wanted.start < it.bytes.end),
    );
    if let [source] = sources[..]
        && source.bytes == *wanted
    {
        return b.bitcast(source.load(b, round), ty);
    }
    let word = word_for(b, ty);
    let parts = sources.iter().map(|source| {
        let (start, value) = (source.bytes.start, || source.load(b, round));
        let part = || match start.checked_sub(wanted.start) {
            Some(up) => [b.shl(to_word(b, value(), word), 8 * up)],
            None => [b.zext(
                b.lshr(
                    to_word(b, value(), word_for(b, source.leaf.ty)),
                    8 * (wanted.start - start),
                ),
                word,
            )],
        };
        limit.reaching(b, start, part, [b.null(word)])[0]
    });
    out_of_word(b, parts.fold(b.null(word), |sum, part| b.or(sum, part)), ty)
}
