//! Relational, common and integer functions.

use spirv::OpenclStd100Op as Cl;

use super::family;
use crate::builder::{Builder, Value};
use crate::names::overload::{Element, Overload};
use crate::rules::integer::reverse;
use crate::rules::{Call, Effects, Lowering, Outcome, Rule};

/// The functions that take scalars beside a vector, with their instructions for floats, signed and
/// unsigned integers.
const MIXED: [(&str, usize, [Option<Cl>; 3]); 9] = [
    ("clamp", 3, [Some(Cl::fclamp), Some(Cl::s_clamp), Some(Cl::u_clamp)]),
    ("max", 2, [Some(Cl::fmax_common), Some(Cl::s_max), Some(Cl::u_max)]),
    ("min", 2, [Some(Cl::fmin_common), Some(Cl::s_min), Some(Cl::u_min)]),
    ("fmax", 2, [Some(Cl::fmax), None, None]),
    ("fmin", 2, [Some(Cl::fmin), None, None]),
    ("ldexp", 2, [Some(Cl::ldexp), None, None]),
    ("mix", 3, [Some(Cl::mix), None, None]),
    ("step", 2, [Some(Cl::step), None, None]),
    ("smoothstep", 3, [Some(Cl::smoothstep), None, None]),
];

pub(super) fn rules() -> Vec<Rule> {
    const BITS: &str = "cl_khr_extended_bit_ops";
    const DOT: &str = "cl_khr_integer_dot_product";
    let on_integers =
        |it: &Overload| it.parameters.iter().all(|it| it.is_number() && it.element.is_int());
    let mixed = MIXED.map(|(name, ..)| name).join(" ");
    let rows = [
        family(
            "any all",
            "i32 (I)",
            |it| it.first().element.is_signed() && it.first().is_number(),
            test_signs,
        )
        .doc("tests of the top bits", "OpenCL C 6.15.6"),
        family(
            &mixed,
            "T (T, any, ...) | T (any, T) | T (any, any, T)",
            |it| mixed_op(it).is_some(),
            widen_scalars,
        )
        .doc(
            "with scalars beside a vector: OpenCL.std, on vectors alone",
            "OpenCL C 6.15.2 to 6.15.4",
        ),
        family("bit_reverse", "I (I)", on_integers, |b, call, _| {
            Ok(Lowering::Value(reverse(b, call.args[0], 1)))
        })
        .doc("swaps of ever wider groups of bits", BITS),
        family("bitfield_insert", "I (I, I, i32, i32)", on_integers, insert_field)
            .doc("shifts and a mask", BITS),
        family(
            "bitfield_extract_signed bitfield_extract_unsigned",
            "I (I, i32, i32)",
            on_integers,
            extract_field,
        )
        .doc("two shifts", BITS),
        family(
            "dot dot_acc_sat dot_4x8packed_*int dot_acc_sat_4x8packed_*int",
            "i32 (I, I) | i32 (I, I, i32)",
            |it| dot_signs(it).is_some(),
            dot,
        )
        .doc("on integers: products and sums in 32 bits", DOT),
    ];
    rows.map(|row| row.effects(Effects::CONST)).into()
}

fn test_signs(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    let lanes = b.lanes(call.args[0]).into_iter();
    let joined = lanes.reduce(|x, y| if overload.name == "any" { b.or(x, y) } else { b.and(x, y) });
    Ok(Lowering::Value(b.zext(b.slt(joined.unwrap_or(call.args[0]), 0), call.result_type)))
}

fn mixed_op(overload: &Overload) -> Option<Cl> {
    let Overload { name, parameters } = overload;
    let (.., ops) = MIXED.iter().find(|it| (it.0, it.1) == (name, parameters.len()))?;
    let element = overload.first().element;
    let vector = parameters.iter().find(|it| it.lanes > 1)?;
    let expected =
        |index| if *name == "ldexp" && index == 1 { Element::Signed(32) } else { element };
    let fits = parameters.iter().enumerate().all(|(index, it)| {
        it.is_number() && it.element == expected(index) && [1, vector.lanes].contains(&it.lanes)
    });
    let op = ops[if element.is_float() { 0 } else { 2 - usize::from(element.is_signed()) }];
    op.filter(|_| fits && parameters.iter().any(|it| it.lanes == 1))
}

fn widen_scalars(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    let (op, ty) = (mixed_op(overload).ok_or("has no scalar beside a vector")?, call.result_type);
    if ty.lanes == 1 || ty.kind != call.args[0].ty.kind {
        return Err(format!("does not return {ty}"));
    }
    let widen = |&arg: &Value| if arg.ty.lanes == 1 { b.splat(arg, ty.lanes) } else { arg };
    Ok(Lowering::Value(b.opencl(op, ty, &Vec::from_iter(call.args.iter().map(widen)))))
}

/// A scalar number of bits, as a count for shifting `x`. An empty field may ask for the whole width.
fn shift_count(b: &Builder, x: Value, bits: Value) -> Value {
    b.splat(b.zext(b.and(bits, x.ty.bits() - 1), b.lane_type(x.ty)), x.ty.lanes)
}

fn unless_empty(b: &Builder, count: Value, field: Value) -> Value {
    let is_empty = b.splat(b.eq(count, 0), field.ty.lanes);
    b.select(is_empty, b.null(field.ty), field)
}

fn insert_field(b: &Builder, call: &Call, _: &Overload) -> Outcome {
    let [base, field, offset, count] = call.take();
    let ones = b.lshr(b.int(base.ty, u128::MAX), shift_count(b, base, b.neg(count)));
    let offset = shift_count(b, base, offset);
    let mask = b.shl(unless_empty(b, count, ones), offset);
    Ok(Lowering::Value(b.xor(base, b.and(b.xor(base, b.shl(field, offset)), mask))))
}

fn extract_field(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    let [base, offset, count] = call.take();
    let at_top = b.shl(base, shift_count(b, base, b.neg(b.add(offset, count))));
    let down = shift_count(b, base, b.neg(count));
    let is_signed = overload.name.ends_with("_signed");
    let field = if is_signed { b.ashr(at_top, down) } else { b.lshr(at_top, down) };
    Ok(Lowering::Value(unless_empty(b, count, field)))
}

/// Whether the bytes of each factor are signed.
fn dot_signs(Overload { name, parameters }: &Overload) -> Option<[bool; 2]> {
    let &[x, y, ref sum @ ..] = &parameters[..] else { return None };
    let (signs, shape) = match name.split_once("packed_").map(|(_, signs)| signs) {
        None => ([x, y].map(|it| it.element.is_signed()), (8, 4)),
        Some("uu_uint") => ([false, false], (32, 1)),
        Some("us_int") => ([false, true], (32, 1)),
        Some("su_int") => ([true, false], (32, 1)),
        Some("ss_int") => ([true, true], (32, 1)),
        Some(_) => return None,
    };
    let fits = [x, y]
        .iter()
        .all(|it| it.is_number() && it.element.is_int() && (it.element.bits(), it.lanes) == shape);
    (fits && sum.len() == usize::from(name.contains("_acc_"))).then_some(signs)
}

fn dot(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    let (signs, ty) = (dot_signs(overload).ok_or("is no dot product")?, call.result_type);
    let [x, y] = [0, 1].map(|factor| {
        let packed = b.bitcast(call.args[factor], ty);
        let at_top = [24, 16, 8, 0].map(|bits| b.shl(packed, bits));
        at_top.map(|it| if signs[factor] { b.ashr(it, 24) } else { b.lshr(it, 24) })
    });
    let sum = (1..4).fold(b.mul(x[0], y[0]), |sum, lane| b.add(sum, b.mul(x[lane], y[lane])));
    let add = if signs.contains(&true) { Cl::s_add_sat } else { Cl::u_add_sat };
    Ok(Lowering::Value(call.args.get(2).map_or(sum, |&start| b.opencl(add, ty, &[sum, start]))))
}
