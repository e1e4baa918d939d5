//! Rules for the parts of `string.h` that need no locale, heap or state.
//!
//! Each becomes a helper function that all calls share. It takes byte pointers, characters as
//! bytes, and lengths as wide as an address.

mod bytes;
mod copies;
mod searches;

use super::{Call, Effects, Lowering, Rule, rule};
use crate::builder::{Builder, Value};

pub(super) fn rules() -> Vec<Rule> {
    use copies::*;
    use searches::*;
    const ORDER: &str = "C17 7.24.4: bytes compare as unsigned char";
    const POSIX: &str = "POSIX.1-2024";
    let readers = [
        row("memcmp", "i32 (ptr, ptr, int)", memcmp, ORDER).alias("bcmp"),
        row("strcmp", "i32 (ptr, ptr)", strcmp, ORDER),
        row("strncmp", "i32 (ptr, ptr, int)", strncmp, ORDER),
        row("memchr", "ptr (ptr, i32, int)", memchr, "C17 7.24.5.1: reads no byte after the match"),
        row("memrchr", "ptr (ptr, i32, int)", memrchr, "GNU: `memchr` from the end"),
        row("memmem", "ptr (ptr, int, ptr, int)", memmem, POSIX),
        row("strchr", "ptr (ptr, i32)", strchr, "C17 7.24.5.2: the terminator can match"),
        row("strchrnul", "ptr (ptr, i32)", strchrnul, "GNU: the terminator, if nothing matches"),
        row("strrchr", "ptr (ptr, i32)", strrchr, "C17 7.24.5.5: the terminator can match"),
        row("strspn", "int (ptr, ptr)", strspn, "C17 7.24.5.6"),
        row("strcspn", "int (ptr, ptr)", strcspn, "C17 7.24.5.3"),
        row("strpbrk", "ptr (ptr, ptr)", strpbrk, "C17 7.24.5.4"),
        row("strstr", "ptr (ptr, ptr)", strstr, "C17 7.24.5.7: the empty string is found at once"),
        row("strlen", "int (ptr)", |b, [text]| bytes::length(b, text), "C17 7.24.6.3"),
        row(
            "strnlen",
            "int (ptr, int)",
            |b, [text, limit]| bytes::length_within(b, text, limit),
            POSIX,
        ),
    ];
    let writers = [
        row("memccpy", "ptr (ptr, ptr, i32, int)", memccpy, "C23 7.26.2.2"),
        row("strcpy", "ptr (ptr, ptr)", strcpy, "C17 7.24.2.3"),
        row("stpcpy", "ptr (ptr, ptr)", stpcpy, POSIX),
        row("strncpy", "ptr (ptr, ptr, int)", strncpy, "C17 7.24.2.4: pads with zeros"),
        row("stpncpy", "ptr (ptr, ptr, int)", stpncpy, POSIX),
        row("strlcpy", "int (ptr, ptr, int)", strlcpy, POSIX),
        row("strcat", "ptr (ptr, ptr)", strcat, "C17 7.24.3.1"),
        row("strncat", "ptr (ptr, ptr, int)", strncat, "C17 7.24.3.2: always terminates"),
        row("strlcat", "int (ptr, ptr, int)", strlcat, POSIX),
    ];
    readers.map(|row| row.effects(Effects::PURE)).into_iter().chain(writers).collect()
}

/// In `signature`, an `i32` parameter is a character. A returned pointer points into the first
/// argument.
fn row<const N: usize>(
    name: &'static str,
    signature: &'static str,
    body: fn(&Builder, [Value; N]) -> Value,
    basis: &'static str,
) -> Rule {
    let words = Vec::from_iter(signature.split([' ', '(', ',', ')']).filter(|it| !it.is_empty()));
    let lower = move |b: &Builder, call: &Call| {
        let args: [Value; N] = std::array::from_fn(|index| match words[index + 1] {
            "ptr" => b.byte_pointer(call.args[index]),
            "i32" => b.zext(call.args[index], b.int_type(8)),
            _ => b.zext(call.args[index], b.size_type()),
        });
        let call_as = |ty| b.shared(name, ty, args, |args| body(b, args));
        Ok(Lowering::Value(match words[0] {
            "ptr" => call_as(args[0].ty),
            "i32" => call_as(b.int_type(32)),
            _ => b.zext(call_as(b.size_type()), call.result_type),
        }))
    };
    rule(name, signature, lower).only_in_kernels().doc("a shared function with a loop", basis)
}
