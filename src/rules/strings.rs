//! The parts of `string.h` that clang and the optimizer call on their own.

use super::{Call, Effects, Rule, computed};
use crate::builder::{Access, Builder, Value};

pub(super) fn rules() -> Vec<Rule> {
    let row = |name, signature, lower: fn(&Builder, &Call) -> Value, basis| {
        computed(name, signature, lower)
            .effects(Effects::PURE)
            .doc("a shared function with a loop", basis)
    };
    vec![
        row("memcmp", "i32 (ptr, ptr, int)", memcmp, "C17 7.24.4: bytes compare as unsigned char")
            .alias("bcmp"),
        row("strcmp", "i32 (ptr, ptr)", strcmp, "C17 7.24.4: bytes compare as unsigned char"),
        row("memchr", "ptr (ptr, i32, int)", memchr, "C17 7.24.5.1: reads no byte after the match"),
        row("strlen", "int (ptr)", strlen, "C17 7.24.6.3"),
    ]
}

fn byte(b: &Builder, bytes: Value, index: Value) -> Value {
    b.load(b.int_type(8), b.element(bytes, index), Access::aligned(1))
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

fn memcmp(b: &Builder, call: &Call) -> Value {
    let [x, y, length] = call.take();
    let args = [b.byte_pointer(x), b.byte_pointer(y), b.zext(length, b.size_type())];
    b.shared("memcmp", b.int_type(32), args, |[x, y, length]| {
        let index = scan_within(b, length, |index| b.eq(byte(b, x, index), byte(b, y, index)));
        within(b, index, length, || difference(b, [x, y], index), b.null(b.int_type(32)))
    })
}

fn strcmp(b: &Builder, call: &Call) -> Value {
    b.shared("strcmp", b.int_type(32), call.take().map(|it| b.byte_pointer(it)), |[x, y]| {
        let index = scan(b, |index| {
            let letter = byte(b, x, index);
            b.and(b.eq(letter, byte(b, y, index)), b.ne(letter, 0))
        });
        difference(b, [x, y], index)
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

fn strlen(b: &Builder, call: &Call) -> Value {
    let length = b.shared("strlen", b.size_type(), [b.byte_pointer(call.args[0])], |[text]| {
        scan(b, |index| b.ne(byte(b, text, index), 0))
    });
    b.zext(length, call.result_type)
}
