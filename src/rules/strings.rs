//! The parts of `string.h` that need no locale, heap or state.

use super::{Call, Effects, Rule, computed};
use crate::builder::{Access, Builder, Value};

pub(super) fn rules() -> Vec<Rule> {
    let row = |name, signature, lower: fn(&Builder, &Call) -> Value, basis| {
        computed(name, signature, lower)
            .effects(Effects::PURE)
            .doc("a shared function with a loop", basis)
    };
    let writer = |name, signature, lower, basis| {
        row(name, signature, lower, basis).effects(Effects::empty())
    };
    const ORDER: &str = "C17 7.24.4: bytes compare as unsigned char";
    vec![
        row("memcmp", "i32 (ptr, ptr, int)", memcmp, ORDER).alias("bcmp"),
        row("strcmp", "i32 (ptr, ptr)", strcmp, ORDER),
        row("strncmp", "i32 (ptr, ptr, int)", strncmp, ORDER),
        row("memchr", "ptr (ptr, i32, int)", memchr, "C17 7.24.5.1: reads no byte after the match"),
        row("strchr", "ptr (ptr, i32)", strchr, "C17 7.24.5.2: the terminator can match"),
        row("strrchr", "ptr (ptr, i32)", strrchr, "C17 7.24.5.5: the terminator can match"),
        row("strlen", "int (ptr)", strlen, "C17 7.24.6.3"),
        writer("strcpy", "ptr (ptr, ptr)", strcpy, "C17 7.24.2.3"),
        writer("stpcpy", "ptr (ptr, ptr)", stpcpy, "POSIX: returns the address of the terminator"),
        writer("strncpy", "ptr (ptr, ptr, int)", strncpy, "C17 7.24.2.4: pads with zeros"),
        writer("strcat", "ptr (ptr, ptr)", strcat, "C17 7.24.3.1"),
    ]
}

fn byte(b: &Builder, bytes: Value, index: Value) -> Value {
    b.load(b.int_type(8), b.element(bytes, index), Access::aligned(1))
}

fn set_byte(b: &Builder, bytes: Value, index: Value, value: Value) {
    b.store(b.element(bytes, index), value, Access::aligned(1));
}

/// The first index at which `goes_on` fails.
fn scan(b: &Builder, goes_on: impl FnOnce(Value) -> Value) -> Value {
    b.while_loop([b.null(b.size_type())], |[index]| goes_on(index), |[index]| [b.add(index, 1)])[0]
}

/// `inside` if `index` is below `length`, else `beyond`, without evaluating the other.
fn within(
    b: &Builder,
    index: Value,
    length: Value,
    inside: impl FnOnce() -> Value,
    beyond: Value,
) -> Value {
    b.if_else(b.ult(index, length), || [inside()], || [beyond])[0]
}

/// The first index below `length` at which `goes_on` fails; else `length`.
fn scan_within(b: &Builder, length: Value, goes_on: impl FnOnce(Value) -> Value) -> Value {
    scan(b, |index| within(b, index, length, || goes_on(index), b.null(b.int_type(1))))
}

fn difference(b: &Builder, [x, y]: [Value; 2], index: Value) -> Value {
    let [x, y] = [x, y].map(|bytes| b.zext(byte(b, bytes, index), b.int_type(32)));
    b.sub(x, y)
}

fn two_and_length(b: &Builder, call: &Call) -> [Value; 3] {
    let [x, y, length] = call.take();
    [b.byte_pointer(x), b.byte_pointer(y), b.zext(length, b.size_type())]
}

fn text_and_letter(b: &Builder, call: &Call) -> [Value; 2] {
    [b.byte_pointer(call.args[0]), b.zext(call.args[1], b.int_type(8))]
}

fn memcmp(b: &Builder, call: &Call) -> Value {
    b.shared("memcmp", b.int_type(32), two_and_length(b, call), |[x, y, length]| {
        let index = scan_within(b, length, |index| b.eq(byte(b, x, index), byte(b, y, index)));
        within(b, index, length, || difference(b, [x, y], index), b.null(b.int_type(32)))
    })
}

/// Whether two strings have the same letter at `index`, and go on.
fn agree(b: &Builder, [x, y]: [Value; 2], index: Value) -> Value {
    let letter = byte(b, x, index);
    b.and(b.eq(letter, byte(b, y, index)), b.ne(letter, 0))
}

fn strcmp(b: &Builder, call: &Call) -> Value {
    b.shared("strcmp", b.int_type(32), call.take().map(|it| b.byte_pointer(it)), |texts| {
        difference(b, texts, scan(b, |index| agree(b, texts, index)))
    })
}

fn strncmp(b: &Builder, call: &Call) -> Value {
    b.shared("strncmp", b.int_type(32), two_and_length(b, call), |[x, y, length]| {
        let index = scan_within(b, length, |index| agree(b, [x, y], index));
        within(b, index, length, || difference(b, [x, y], index), b.null(b.int_type(32)))
    })
}

fn memchr(b: &Builder, call: &Call) -> Value {
    let [start, wanted, length] = call.take();
    let args =
        [b.byte_pointer(start), b.zext(wanted, b.int_type(8)), b.zext(length, b.size_type())];
    b.shared("memchr", args[0].ty, args, |[start, wanted, length]| {
        let index = scan_within(b, length, |index| b.ne(byte(b, start, index), wanted));
        within(b, index, length, || b.element(start, index), b.null(start.ty))
    })
}

fn strchr(b: &Builder, call: &Call) -> Value {
    let args = text_and_letter(b, call);
    b.shared("strchr", args[0].ty, args, |[text, wanted]| {
        let index = scan(b, |index| {
            let letter = byte(b, text, index);
            b.and(b.ne(letter, wanted), b.ne(letter, 0))
        });
        b.select(b.eq(byte(b, text, index), wanted), b.element(text, index), b.null(text.ty))
    })
}

fn strrchr(b: &Builder, call: &Call) -> Value {
    let args = text_and_letter(b, call);
    b.shared("strrchr", args[0].ty, args, |[text, wanted]| {
        let differs = |index| b.ne(byte(b, text, index), wanted);
        let [index] = b.while_loop(
            [length(b, text)],
            |[index]| b.and(differs(index), b.ne(index, 0)),
            |[index]| [b.sub(index, 1)],
        );
        b.select(differs(index), b.null(text.ty), b.element(text, index))
    })
}

fn length(b: &Builder, text: Value) -> Value {
    scan(b, |index| b.ne(byte(b, text, index), 0))
}

fn strlen(b: &Builder, call: &Call) -> Value {
    let args = [b.byte_pointer(call.args[0])];
    b.zext(b.shared("strlen", b.size_type(), args, |[text]| length(b, text)), call.result_type)
}

/// Copies the byte at `index`, and tells whether the string goes on.
fn copy_letter(b: &Builder, [to, from]: [Value; 2], index: Value) -> Value {
    let letter = byte(b, from, index);
    set_byte(b, to, index, letter);
    b.ne(letter, 0)
}

fn stpcpy(b: &Builder, call: &Call) -> Value {
    let args = call.take().map(|it| b.byte_pointer(it));
    b.shared("stpcpy", args[0].ty, args, |texts| {
        b.element(texts[0], scan(b, |index| copy_letter(b, texts, index)))
    })
}

fn strcpy(b: &Builder, call: &Call) -> Value {
    stpcpy(b, call);
    call.args[0]
}

fn strncpy(b: &Builder, call: &Call) -> Value {
    let args = two_and_length(b, call);
    b.shared("strncpy", args[0].ty, args, |[to, from, length]| {
        let end = scan_within(b, length, |index| copy_letter(b, [to, from], index));
        b.for_each(end, length, |index| set_byte(b, to, index, b.null(b.int_type(8))));
        to
    })
}

fn strcat(b: &Builder, call: &Call) -> Value {
    let args = call.take().map(|it| b.byte_pointer(it));
    b.shared("strcat", args[0].ty, args, |[to, from]| {
        let end = b.element(to, length(b, to));
        scan(b, |index| copy_letter(b, [end, from], index));
        to
    })
}
