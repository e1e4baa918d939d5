//! Copying and appending.

use super::bytes::{byte, found, length, length_within, scan, scan_within, set_byte};
use crate::builder::{Builder, Value};

/// Copies the byte at `index`, and gives it.
fn copy_byte(b: &Builder, [to, from]: [Value; 2], index: Value) -> Value {
    let letter = byte(b, from, index);
    set_byte(b, to, index, letter);
    letter
}

/// Copies at most `limit` characters and returns their number. At `limit`, no terminator is
/// written.
fn copy_within(b: &Builder, texts: [Value; 2], limit: Value) -> Value {
    scan_within(b, limit, |index| b.ne(copy_byte(b, texts, index), 0))
}

fn terminate(b: &Builder, text: Value, index: Value) {
    set_byte(b, text, index, b.null(b.int_type(8)));
}

pub(super) fn memccpy(b: &Builder, [to, from, last, length]: [Value; 4]) -> Value {
    let index = scan_within(b, length, |index| b.ne(copy_byte(b, [to, from], index), last));
    found(b, b.ult(index, length), to, b.add(index, 1))
}

pub(super) fn stpcpy(b: &Builder, texts: [Value; 2]) -> Value {
    b.element(texts[0], scan(b, |index| b.ne(copy_byte(b, texts, index), 0)))
}

pub(super) fn strcpy(b: &Builder, texts: [Value; 2]) -> Value {
    stpcpy(b, texts);
    texts[0]
}

pub(super) fn stpncpy(b: &Builder, [to, from, size]: [Value; 3]) -> Value {
    let end = copy_within(b, [to, from], size);
    b.for_each(end, size, |index| terminate(b, to, index));
    b.element(to, end)
}

pub(super) fn strncpy(b: &Builder, args: [Value; 3]) -> Value {
    stpncpy(b, args);
    args[0]
}

pub(super) fn strlcpy(b: &Builder, [to, from, size]: [Value; 3]) -> Value {
    let copy = || {
        terminate(b, to, copy_within(b, [to, from], b.sub(size, 1)));
        []
    };
    b.if_else(b.ne(size, 0), copy, || []);
    length(b, from)
}

pub(super) fn strcat(b: &Builder, [to, from]: [Value; 2]) -> Value {
    stpcpy(b, [b.element(to, length(b, to)), from]);
    to
}

pub(super) fn strncat(b: &Builder, [to, from, limit]: [Value; 3]) -> Value {
    let end = b.element(to, length(b, to));
    terminate(b, end, copy_within(b, [end, from], limit));
    to
}

pub(super) fn strlcat(b: &Builder, [to, from, size]: [Value; 3]) -> Value {
    let used = length_within(b, to, size);
    b.add(used, strlcpy(b, [b.element(to, used), from, b.sub(size, used)]))
}
