//! Loops over bytes.

use crate::builder::{Access, Builder, Value};

pub(super) fn byte(b: &Builder, bytes: Value, index: Value) -> Value {
    b.load(b.int_type(8), b.element(bytes, index), Access::aligned(1))
}

pub(super) fn set_byte(b: &Builder, bytes: Value, index: Value, value: Value) {
    b.store(b.element(bytes, index), value, Access::aligned(1));
}

/// The first index at which `goes_on` fails.
pub(super) fn scan(b: &Builder, goes_on: impl FnOnce(Value) -> Value) -> Value {
    b.while_loop([b.null(b.size_type())], |[index]| goes_on(index), |[index]| [b.add(index, 1)])[0]
}

/// `inside` if `index` is below `length`, else `beyond`. Only the chosen one is evaluated.
pub(super) fn within(
    b: &Builder,
    index: Value,
    length: Value,
    inside: impl FnOnce() -> Value,
    beyond: Value,
) -> Value {
    b.if_else(b.ult(index, length), || [inside()], || [beyond])[0]
}

/// The first index below `length` at which `goes_on` fails; else `length`.
pub(super) fn scan_within(
    b: &Builder,
    length: Value,
    goes_on: impl FnOnce(Value) -> Value,
) -> Value {
    scan(b, |index| within(b, index, length, || goes_on(index), b.null(b.int_type(1))))
}

pub(super) fn length(b: &Builder, text: Value) -> Value {
    scan(b, |index| b.ne(byte(b, text, index), 0))
}

/// The length of a string, or `limit` if that is less.
pub(super) fn length_within(b: &Builder, text: Value, limit: Value) -> Value {
    scan_within(b, limit, |index| b.ne(byte(b, text, index), 0))
}

/// The address of the byte at `index` if `condition` holds; else null.
pub(super) fn found(b: &Builder, condition: Value, bytes: Value, index: Value) -> Value {
    b.if_else(condition, || [b.element(bytes, index)], || [b.null(bytes.ty)])[0]
}
