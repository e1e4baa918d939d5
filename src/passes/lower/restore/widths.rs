//! Turns placeholder calls on widened integers into markers on the original odd widths.
//!
//! The producer cannot carry a type such as `i24`, so the value travels in a wider carrier type,
//! and the placeholder's name records the widths. The arguments are truncated, and the result is
//! extended to its carrier again.
//!
//! ```text
//! before                                      after
//! %r = OpFunctionCall %i32 %placeholder %x    %a = OpUConvert %i24 %x
//!                                             %b = OpExtInst %i24 %markers CALL "..." %a
//!                                             %r = OpUConvert %i32 %b
//! ```

use spirv::Op;

use crate::builder::{Builder, Value};
use crate::diagnostic::Result;
use crate::marker::{self, Facts, Marker, Origin};
use crate::module::{ExtSet, Id, Module, Type};
use crate::target::Target;

pub(super) fn run(module: &mut Module, target: &Target) -> Result<()> {
    let b = Builder::new(module, target);
    for marker in marker::find(module, |_| false)? {
        if marker.callee.origin == Origin::Placeholder && !marker.callee.facts.widths.is_empty() {
            let value = b.before(marker.site, || restore(&b, &marker));
            b.substitute(marker.site.inst, Some(value).filter(|it| !it.ty.is_void()));
        }
    }
    module.commit(b.finish())
}

fn restore(b: &Builder, Marker { site, callee, args }: &Marker) -> Value {
    let Facts { widths, member, .. } = &callee.facts;
    let odd = |index: usize| {
        widths
            .get(index)
            .filter(|bits| (2..=Target::WIDEST).contains(bits))
            .map(|&bits| b.int_type(bits))
    };
    let args = (1..).zip(*args).map(|(index, &id)| match (b.value(id), odd(index)) {
        (Some(carrier), Some(ty)) => {
            b.zext(b.bitcast(carrier, as_one_integer(b, carrier.ty)), ty).id
        }
        _ => id,
    });
    let args = Vec::from_iter(args);
    let carrier = b.ty(site.inst.type_id());
    let text =
        Facts { widths: Vec::new(), member: None, ..callee.facts.clone() }.join(&callee.symbol);
    let write = |ty| write_marker(b, Value { id: b.fresh_id(), ty }, &text, &args);
    // Only the overflow intrinsics take an odd width and return a struct.
    let result = match member.zip(odd(1)) {
        Some((member, int)) => {
            let pair = b.pair_type([int, b.int_type(1)]);
            b.extract(write(pair), member.min(1))
        }
        None => write(odd(0).unwrap_or(carrier)),
    };
    if odd(0).is_some() {
        b.bitcast(b.zext(result, as_one_integer(b, carrier)), carrier)
    } else {
        result
    }
}

/// The integer type that holds all the bits of a carrier.
fn as_one_integer(b: &Builder, carrier: Type) -> Type {
    b.int_type(carrier.bits().saturating_mul(carrier.lanes).max(8))
}

/// Writes a marker that defines `result`, and returns that.
pub(crate) fn write_marker(b: &Builder, result: Value, text: &str, args: &[Id]) -> Value {
    let set = b.ext_inst_import(ExtSet::MARKER_NAME);
    b.emit(
        Op::ExtInst,
        &[&[result.ty.id, result.id, set, marker::CALL, b.string(text)], args].concat(),
    );
    result
}
