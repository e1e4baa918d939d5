//! Finds the quirks that affect calls of an OpenCL C built-in.

use std::cmp::Ordering;

use super::quirks::Quirks;
use crate::llvm::{Kind, Value};
use crate::names::overload::{Element, Overload};
use crate::names::symbol;
use crate::rules::built_in;
use crate::rules::opencl::atomics::{ORDER, SCOPE};
use crate::rules::opencl::conversions::Conversion;

/// A quirk, the name patterns of the built-ins that it affects, and a filter on their overloads.
type Row = (Quirks, &'static str, fn(&Overload) -> bool);

const ROWS: [Row; 12] = [
    (Quirks::SIGN_TESTS, "any all", |_| true),
    (Quirks::MIXED_OPERANDS, "clamp *max *min mix *step", |it| it.first().is_number()),
    (Quirks::SCALAR_EXPONENT, "ldexp", |_| true),
    (Quirks::INTEGER_DOT, "dot*", |_| true),
    (Quirks::BIT_FIELDS, "bit*", |_| true),
    (Quirks::ALIGNED_HALVES, "v*a_half3*", |_| true),
    (Quirks::ATOMIC_ORDERS, "atomic_fetch_* atomic_exchange*", |it| {
        it.positions(SCOPE).count() == 0
    }),
    (Quirks::ATOMIC_ORDERS, "atomic_load_explicit", |_| true),
    (Quirks::CHANNEL_TYPE, "get_image_channel_data_type", |_| true),
    (Quirks::BARRIER_SCOPE, "work_group_barrier", |it| it.parameters.len() > 1),
    (Quirks::FLOAT_EXCHANGE, "atomic_compare_exchange_*", |it| it.first().element.is_float()),
    (Quirks::FLOAT_ATOMICS, "atomic_fetch_* __spirv_AtomicF*", |it| it.first().element.is_float()),
];

/// Parses a mangled name, if a rule exists for that overload.
fn overload_of(name: &str) -> Option<Overload<'_>> {
    Overload::parse(name).filter(|_| built_in(name).is_some())
}

pub(super) fn quirks(function: Value) -> Quirks {
    let name = function.name();
    let Some(overload) = overload_of(&name) else { return Quirks::empty() };
    let hits = |(_, names, hits): &&Row| {
        names.split(' ').any(|it| symbol::matches(it, overload.name)) && hits(&overload)
    };
    let mut quirks: Quirks = ROWS.iter().filter(hits).map(|row| row.0).collect();
    quirks.extend(Conversion::of(&overload).map(of_conversion));
    let object = overload.first();
    let is_narrow = object.is_pointer && object.element == Element::Float(16);
    quirks.set(Quirks::NARROW_ATOMICS, is_narrow);
    quirks.set(Quirks::VARIABLE_ORDERS, has_variable_order(function, &overload));
    quirks
}

fn of_conversion(Conversion { from, to, saturates, .. }: Conversion) -> Quirks {
    let keeps_sign = from.is_signed() == to.is_signed();
    match from.bits().cmp(&to.bits()) {
        _ if from.is_float() != to.is_float() || (saturates && !keeps_sign) => Quirks::empty(),
        _ if saturates => Quirks::SATURATING_CONVERSIONS,
        Ordering::Equal => Quirks::EQUAL_CONVERSIONS,
        Ordering::Less if from.is_int() && keeps_sign => Quirks::WIDENING_CONVERSIONS,
        _ => Quirks::empty(),
    }
}

/// Whether any call passes a memory order, a scope or fence flags that are not constant.
fn has_variable_order(function: Value, overload: &Overload) -> bool {
    let is_fence = overload.name.ends_with("barrier") || overload.name.ends_with("_fence");
    let flags = (is_fence && overload.first().is_number()).then_some(0);
    let mut places = overload.positions(ORDER).chain(overload.positions(SCOPE)).chain(flags);
    places.any(|index| {
        let is_variable =
            |call: &Value| call.arguments().get(index).is_some_and(|it| !it.is(Kind::Integer));
        function.users().iter().any(is_variable)
    })
}

/// The suffix of the name of the extension that translates this built-in.
pub(super) fn extension(name: &str) -> Option<&'static str> {
    let overload = overload_of(name)?;
    match ["atomic_fetch_", "__spirv_AtomicF"].iter().find_map(|it| overload.name.strip_prefix(it))
    {
        Some(operation) => {
            float_extension(&operation.get(..3)?.to_lowercase(), overload.first().element.bits())
        }
        None => overload.name.starts_with("bit").then_some("_bit_instructions"),
    }
}

/// The extension that has an atomic instruction for `add`, `sub`, `min` or `max` on floats.
pub(super) fn float_extension(operation: &str, bits: u32) -> Option<&'static str> {
    match operation {
        "add" | "sub" if bits == 16 => Some("_shader_atomic_float16_add"),
        "add" | "sub" => Some("_shader_atomic_float_add"),
        "min" | "max" => Some("_shader_atomic_float_min_max"),
        _ => None,
    }
}
