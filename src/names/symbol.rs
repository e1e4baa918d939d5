//! The names of functions, as LLVM, its backend and C++ spell them.

use crate::diagnostic::demangle;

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

/// The canonical form of a name, which is the same for every producer's spelling.
pub(crate) fn key(name: &str) -> String {
    let name = llvm_spelling(name);
    if is_intrinsic(&name) { name.replace('_', ".") } else { name }
}

/// The keys that a rule for `symbol` may have: its own, then each prefix that only overloaded types
/// follow. So `llvm.memcpy` matches `llvm.memcpy.p0.p0.i64`, but not `llvm.memcpy.inline`.
pub(crate) fn keys(symbol: &str) -> impl Iterator<Item = String> {
    let key = key(symbol);
    stem_lengths(&llvm_spelling(symbol)).into_iter().map(move |length| key[..length].to_owned())
}

/// `name` without the overloaded types at its end.
pub(crate) fn stem(name: &str) -> &str {
    &name[..stem_lengths(name).pop().unwrap_or(name.len())]
}

/// The length of `name`, then that of each prefix that only types follow, longest first.
fn stem_lengths(name: &str) -> Vec<usize> {
    let (mut lengths, mut end, mut only_types) = (vec![name.len()], name.len(), true);
    for (dot, _) in name.rmatch_indices('.').filter(|_| is_intrinsic(name)) {
        only_types = match mangled_type(&name[dot + 1..end]) {
            Some(Mangled::Whole) => only_types,
            Some(Mangled::StartOfStruct) => true,
            None => false,
        };
        lengths.extend(only_types.then_some(dot));
        end = dot;
    }
    lengths
}

enum Mangled {
    /// Such as `i32`, `p1` or `v4f32`.
    Whole,
    /// Such as `sl_i32s` or `p1s_struct`. A struct's name may hold dots, so anything may follow.
    StartOfStruct,
}

/// What the text between two dots is, if it is a type as LLVM mangles it.
fn mangled_type(part: &str) -> Option<Mangled> {
    fn after_number<'a>(letters: &str, text: &'a str) -> Option<&'a str> {
        let digits = text.strip_prefix(letters)?;
        Some(digits.trim_start_matches(|c: char| c.is_ascii_digit())).filter(|it| *it != digits)
    }
    let unwrap = |text| {
        let mut wrappers = ["p", "v", "nxv", "a"].into_iter();
        wrappers.find_map(|wrapper| Some((wrapper, after_number(wrapper, text)?)))
    };
    let layers = std::iter::successors(Some(("", part)), |&(_, inner)| unwrap(inner));
    match layers.last()? {
        ("p", "") | (_, "f16" | "bf16" | "f32" | "f64" | "f80" | "f128" | "ppcf128") => {
            Some(Mangled::Whole)
        }
        (_, element) if after_number("i", element) == Some("") => Some(Mangled::Whole),
        // The backend's spelling has lost the underscore, and a bare `s` is a word of many names.
        ("", "s") => None,
        (_, element) => {
            matches!(element.split('_').next(), Some("s" | "sl")).then_some(Mangled::StartOfStruct)
        }
    }
}

/// The name of a function in the global namespace, from its Itanium mangling.
pub(crate) fn unmangled(symbol: &str) -> Option<&str> {
    let rest = symbol.strip_prefix("_Z")?;
    let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    rest.get(..length.parse().ok()?)
}

/// Goes before the identifier of a function that a producer must not take for a built-in.
pub(crate) const HIDDEN_PREFIX: &str = "spirv-mend.own.";

/// Prefixes the identifier in a mangled name. The parameters stay, since producers read their
/// types.
pub(crate) fn with_prefix(symbol: &str, prefix: &str) -> Option<String> {
    with_identifier(symbol, &format!("{prefix}{}", unmangled(symbol)?))
}

/// A mangled name without its [`HIDDEN_PREFIX`], if it has that.
pub(crate) fn without_hidden_prefix(symbol: &str) -> Option<String> {
    with_identifier(symbol, unmangled(symbol)?.strip_prefix(HIDDEN_PREFIX)?)
}

fn with_identifier(symbol: &str, identifier: &str) -> Option<String> {
    let (_, parameters) = symbol.split_once(unmangled(symbol)?)?;
    Some(format!("_Z{}{identifier}{parameters}", identifier.len()))
}

/// Whether a pattern matches a part of a symbol, mangled or not.
pub(crate) fn mentions(symbol: &str, pattern: &str) -> bool {
    let pattern = format!("*{pattern}*");
    matches(&pattern, symbol) || matches(&pattern, &demangle(symbol))
}

/// Whether a pattern matches a kernel's symbol, its demangled name, or that without the parameters.
pub(crate) fn matches_kernel(pattern: &str, symbol: &str) -> bool {
    matches(pattern, symbol) || {
        let name = demangle(symbol);
        matches(pattern, &name) || name.split_once('(').is_some_and(|it| matches(pattern, it.0))
    }
}

/// Whether a pattern, in which `*` is any text, matches all of a name.
pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|it| it.strip_suffix(end));
    between
        .and_then(|it| {
            middle.split('*').try_fold(it, |rest, piece| Some(rest.split_once(piece)?.1))
        })
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_producer_spelling_has_the_same_stem() {
        for symbol in [
            "llvm.prefetch.p1",
            "llvm.prefetch.p1i8",
            "llvm.prefetch.p1s_struct.pairs",
            "llvm.prefetch.sl_i32f32s",
            "spirv.llvm_prefetch_p1",
            "spirv.llvm_prefetch_sl_i32f32s",
        ] {
            assert_eq!(keys(symbol).last().unwrap(), "llvm.prefetch");
        }
        assert_eq!(key("spirv.llvm_clear_cache"), key("llvm.clear_cache"));
    }

    #[test]
    fn a_pattern_matches_a_whole_name() {
        assert!(["a*b*c", "*", "abbc", "*bb*", "ab*bc"].iter().all(|it| matches(it, "abbc")));
        assert!(!["bb", "abb*bc", "*b", "a*c*b*", ""].iter().any(|it| matches(it, "abbc")));
    }

    #[test]
    fn only_types_are_cut() {
        for name in [
            "llvm.amdgcn.s.sleep",
            "llvm.amdgcn.mfma.f32.16x16x4f32",
            "llvm.amdgcn.cvt.f32.bf8",
            "llvm.nvvm.load.v2",
            "acosh.f32",
        ] {
            assert_eq!(stem(name), name);
        }
        assert_eq!(keys("spirv.llvm_amdgcn_s_sleep").count(), 1);
        let atomic_copy = "llvm.memcpy.element.unordered.atomic";
        assert_eq!(stem(&format!("{atomic_copy}.p0.p0.i32")), atomic_copy);
    }
}
