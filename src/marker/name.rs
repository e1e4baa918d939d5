//! The spellings of an intrinsic's name.

/// What the in-tree backend makes of `llvm.`; it also turns every other dot into `_`.
const BACKEND_PREFIX: &str = "spirv.llvm_";

pub(crate) fn is_intrinsic(name: &str) -> bool {
    name.starts_with("llvm.")
}

/// Undoes the backend's renaming, as far as that is possible.
pub(crate) fn llvm_spelling(symbol: &str) -> String {
    match symbol.strip_prefix(BACKEND_PREFIX) {
        Some(rest) => format!("llvm.{}", rest.replace('_', ".")),
        None => symbol.into(),
    }
}

/// The one spelling that all spellings of a name share.
pub(crate) fn key(name: &str) -> String {
    let name = llvm_spelling(name);
    if is_intrinsic(&name) { name.replace('_', ".") } else { name }
}

/// What a rule for `key` may be called: the whole of it, then each prefix that only overloaded
/// types follow. So `llvm.memcpy` matches `llvm.memcpy.p0.p0.i64`, but not `llvm.memcpy.inline`.
pub(crate) fn stems(key: &str) -> impl Iterator<Item = &str> {
    let dots = key.rmatch_indices('.').map(|(at, _)| at).filter(|_| is_intrinsic(key));
    let stems = dots.filter(|&at| starts_with_type(&key[at + 1..])).map(|at| &key[..at]);
    std::iter::once(key).chain(stems)
}

/// `name` without the overloaded types at its end.
pub(crate) fn stem(name: &str) -> &str {
    stems(name).last().unwrap_or(name)
}

/// Whether `suffix` starts with a type as LLVM mangles it, such as `p1`, `v4f32` or `sl_i32s`.
fn starts_with_type(suffix: &str) -> bool {
    let first = suffix.split(['.', '_']).next().unwrap_or_default();
    let digits = first.find(|c: char| c.is_ascii_digit());
    match digits.map(|at| &first[..at]) {
        Some(head) => matches!(head, "i" | "f" | "bf" | "ppcf" | "p" | "v" | "nxv" | "a"),
        None => matches!(first, "s" | "sl"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_producer_spelling_has_the_same_stem() {
        for symbol in ["llvm.prefetch.p1", "llvm.prefetch.p1i8", "spirv.llvm_prefetch_p1"] {
            assert_eq!(stem(&key(symbol)), "llvm.prefetch");
        }
        assert_eq!(key("spirv.llvm_clear_cache"), key("llvm.clear_cache"));
    }

    #[test]
    fn a_longer_intrinsic_is_no_overload() {
        let name = "llvm.memcpy.element.unordered.atomic.p0.p0.i32";
        assert!(stems(name).all(|stem| stem != "llvm.memcpy"));
        assert_eq!(stems("acosh.f32").count(), 1);
    }
}
