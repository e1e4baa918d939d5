//! Names and numbers as they appear in messages.

/// Escapes terminal control characters and bidirectional overrides.
pub(crate) fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || reorders(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe
}

/// The name that the user wrote for a function.
pub(crate) fn demangle(symbol: &str) -> String {
    // Since LLVM 21, clang moves each OpenCL kernel's body into a function with this prefix.
    let symbol = symbol.strip_prefix("__clang_ocl_kern_imp_").unwrap_or(symbol);
    let rust = || Some(format!("{:#}", rustc_demangle::try_demangle(symbol).ok()?));
    let cpp = || cpp_demangle::Symbol::new(symbol).ok()?.demangle().ok();
    let is_mangled = symbol.starts_with("_Z") || symbol.starts_with("_R");
    is_mangled.then(|| rust().or_else(cpp)).flatten().unwrap_or_else(|| symbol.into())
}

/// A count with its noun, such as `1 module` or `2 modules`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as `a, b or c`.
pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>, last_word: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {last_word} {last}", items.join(", ")) }
}

/// At most `width` characters of `text`, with its middle left out: long names differ at both ends.
pub(crate) fn shortened(text: &str, width: usize) -> String {
    let length = text.chars().count();
    if length <= width {
        return text.into();
    }
    let kept = width.saturating_sub(3);
    let (start, end) = (text.chars().take(kept - kept / 3), text.chars().skip(length - kept / 3));
    start.chain("...".chars()).chain(end).collect()
}
