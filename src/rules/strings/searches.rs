//! Comparing and searching.

use super::bytes::{byte, found, length, scan, scan_within, within};
use crate::builder::{Builder, Value};

fn difference(b: &Builder, [x, y]: [Value; 2], index: Value) -> Value {
    let [x, y] = [x, y].map(|bytes| b.zext(byte(b, bytes, index), b.int_type(32)));
    b.sub(x, y)
}

/// Whether two strings have the same character at `index`, and it is not the terminator.
fn agree(b: &Builder, [x, y]: [Value; 2], index: Value) -> Value {
    let letter = byte(b, x, index);
    b.and(b.eq(letter, byte(b, y, index)), b.ne(letter, 0))
}

pub(super) fn memcmp(b: &Builder, [x, y, length]: [Value; 3]) -> Value {
    let index = scan_within(b, length, |index| b.eq(byte(b, x, index), byte(b, y, index)));
    within(b, index, length, || difference(b, [x, y], index), b.word(0))
}

pub(super) fn strcmp(b: &Builder, texts: [Value; 2]) -> Value {
    difference(b, texts, scan(b, |index| agree(b, texts, index)))
}

pub(super) fn strncmp(b: &Builder, [x, y, length]: [Value; 3]) -> Value {
    let index = scan_within(b, length, |index| agree(b, [x, y], index));
    within(b, index, length, || difference(b, [x, y], index), b.word(0))
}

pub(super) fn memchr(b: &Builder, [start, wanted, length]: [Value; 3]) -> Value {
    let index = scan_within(b, length, |index| b.ne(byte(b, start, index), wanted));
    found(b, b.ult(index, length), start, index)
}

pub(super) fn memrchr(b: &Builder, [start, wanted, length]: [Value; 3]) -> Value {
    let from_end = |back| b.sub(b.sub(length, back), 1);
    let back = scan_within(b, length, |back| b.ne(byte(b, start, from_end(back)), wanted));
    found(b, b.ult(back, length), start, from_end(back))
}

pub(super) fn memmem(b: &Builder, [start, length, wanted, size]: [Value; 4]) -> Value {
    let places = b.select(b.ule(size, length), b.add(b.sub(length, size), 1), 0);
    let index =
        scan_within(b, places, |index| b.ne(memcmp(b, [b.element(start, index), wanted, size]), 0));
    found(b, b.ult(index, places), start, index)
}

pub(super) fn strchrnul(b: &Builder, [text, wanted]: [Value; 2]) -> Value {
    b.element(text, letter_or_end(b, text, wanted))
}

pub(super) fn strchr(b: &Builder, [text, wanted]: [Value; 2]) -> Value {
    let index = letter_or_end(b, text, wanted);
    found(b, b.eq(byte(b, text, index), wanted), text, index)
}

pub(super) fn strrchr(b: &Builder, [text, wanted]: [Value; 2]) -> Value {
    memrchr(b, [text, wanted, b.add(length(b, text), 1)])
}

pub(super) fn strspn(b: &Builder, [text, set]: [Value; 2]) -> Value {
    scan(b, |index| is_in(b, set, byte(b, text, index)))
}

pub(super) fn strcspn(b: &Builder, [text, set]: [Value; 2]) -> Value {
    scan(b, |index| {
        let letter = byte(b, text, index);
        b.and(b.ne(letter, 0), b.not(is_in(b, set, letter)))
    })
}

pub(super) fn strpbrk(b: &Builder, [text, set]: [Value; 2]) -> Value {
    let index = strcspn(b, [text, set]);
    found(b, b.ne(byte(b, text, index), 0), text, index)
}

pub(super) fn strstr(b: &Builder, [text, wanted]: [Value; 2]) -> Value {
    memmem(b, [text, length(b, text), wanted, length(b, wanted)])
}

fn letter_or_end(b: &Builder, text: Value, wanted: Value) -> Value {
    scan(b, |index| {
        let letter = byte(b, text, index);
        b.and(b.ne(letter, wanted), b.ne(letter, 0))
    })
}

/// Whether the string `set` contains a character. Its terminator does not count.
fn is_in(b: &Builder, set: Value, letter: Value) -> Value {
    b.ne(byte(b, set, letter_or_end(b, set, letter)), 0)
}
