//! Integer functions at any width. Vulkan counts bits only in 32-bit integers.

use spirv::{GlslStd450Op as Glsl, Op, OpenclStd100Op as Cl};

use crate::builder::{Builder, Value};
use crate::target::Support;

pub(super) fn function(b: &Builder, op: Cl, args: &[Value]) -> Option<Value> {
    Some(match (op, args) {
        (Cl::popcount, &[x]) => b.zext(count_ones(b, x), x.ty),
        (Cl::clz, &[x]) => b.zext(leading_zeros(b, x), x.ty),
        (Cl::ctz, &[x]) => b.zext(trailing_zeros(b, x), x.ty),
        (Cl::u_mul_hi, &[x, y]) => high_product(b, x, y),
        (Cl::s_mul_hi, &[x, y]) => {
            // Read as unsigned, a negative factor is 2^width too large.
            let excess = |factor, other| b.select(b.slt(factor, 0), other, 0);
            b.sub(b.sub(high_product(b, x, y), excess(x, y)), excess(y, x))
        }
        _ => return None,
    })
}

/// The 32-bit words of `x` from the lowest up, each with the index of its first bit.
fn words(b: &Builder, x: Value) -> Vec<(u32, Value)> {
    let word =
        |first| b.zext(if first == 0 { x } else { b.lshr(x, first) }, b.int_lanes(32, x.ty.lanes));
    (0..x.ty.bits()).step_by(32).map(|first| (first, word(first))).collect()
}

pub(super) fn count_ones(b: &Builder, x: Value) -> Value {
    let counts = words(b, x).into_iter().map(|(_, word)| b.op(Op::BitCount, word.ty, &[word]));
    counts.reduce(|sum, count| b.add(sum, count)).unwrap_or(x)
}

/// The position of a set bit as `find` picks it from the last of `words` that has one; else `none`.
fn position(
    b: &Builder,
    find: Glsl,
    words: impl Iterator<Item = (u32, Value)>,
    none: Value,
) -> Value {
    words.fold(none, |found, (first, word)| {
        b.select(b.eq(word, 0), found, b.add(b.glsl(find, &[word]), first))
    })
}

fn leading_zeros(b: &Builder, x: Value) -> Value {
    let ty = b.int_lanes(32, x.ty.lanes);
    let highest = position(b, Glsl::FindUMsb, words(b, x).into_iter(), b.int(ty, u128::MAX));
    b.sub(b.int(ty, (x.ty.bits() - 1).into()), highest)
}

fn trailing_zeros(b: &Builder, x: Value) -> Value {
    let width = b.int(b.int_lanes(32, x.ty.lanes), x.ty.bits().into());
    position(b, Glsl::FindILsb, words(b, x).into_iter().rev(), width)
}

fn high_product(b: &Builder, x: Value, y: Value) -> Value {
    let (bits, ty) =
        (x.ty.bits(), b.int_lanes(x.ty.bits().next_power_of_two().max(32), x.ty.lanes));
    // With one factor at the top of a wider type, the high half is that of the narrower.
    let spare = ty.bits() - bits;
    let [left, right] = [x, y].map(|it| b.zext(it, ty));
    let left = if spare == 0 { left } else { b.shl(left, spare) };
    if ty.bits() == 32 && b.target.supports(Support::EXTENDED_ARITHMETIC) {
        return b.zext(
            b.extract(b.op(Op::UMulExtended, b.pair_type([ty, ty]), &[left, right]), 1),
            x.ty,
        );
    }
    let half = ty.bits() / 2;
    let halves = |it| [b.and(it, ty.unsigned_max() >> half), b.lshr(it, half)];
    let ([x0, x1], [y0, y1]) = (halves(left), halves(right));
    let [low, high] = halves(b.add(b.mul(x1, y0), b.lshr(b.mul(x0, y0), half)));
    let carry = b.lshr(b.add(b.mul(x0, y1), low), half);
    b.zext(b.add(b.add(b.mul(x1, y1), high), carry), x.ty)
}
