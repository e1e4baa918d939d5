//! Response files, which LLVM's programs read arguments from when they are given `@FILE`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use crate::os::files;

/// Limits the expansion of a file that includes itself. The program then reports that.
const MAX_DEPTH: usize = 16;

/// The arguments, with the contents of each response file in its place.
pub(super) struct Expanded {
    pub(super) args: Vec<OsString>,
    /// Whether a pipe was read. The program then needs `args`, since the pipe is empty now.
    pub(super) drained_a_pipe: bool,
}

pub(super) fn expand(args: &[OsString]) -> Expanded {
    let mut expanded = Expanded { args: Vec::new(), drained_a_pipe: false };
    expanded.extend(args, 0);
    expanded
}

impl Expanded {
    fn extend(&mut self, args: &[OsString], depth: usize) {
        for arg in args {
            let file = file_of(arg).filter(|_| depth < MAX_DEPTH);
            match file.and_then(|path| Some((path, std::fs::read(path).ok()?))) {
                Some((path, bytes)) => {
                    self.drained_a_pipe |= is_stream(path);
                    self.extend(&split(&decode(bytes)), depth + 1);
                }
                None => self.args.push(arg.clone()),
            }
        }
    }
}

/// The path in `@FILE`.
pub(super) fn file_of(arg: &OsStr) -> Option<&Path> {
    arg.as_bytes().strip_prefix(b"@").map(|name| Path::new(OsStr::from_bytes(name)))
}

/// Whether a second reader may not get what the first did, as with a pipe or standard input.
pub(super) fn is_stream(path: &Path) -> bool {
    files::descriptor(path).is_some()
        || path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// The contents of a response file that holds these arguments.
pub(super) fn join<'a>(args: impl Iterator<Item = &'a OsStr>) -> Vec<u8> {
    let mut text = Vec::new();
    for arg in args {
        text.push(b'"');
        for &byte in arg.as_bytes() {
            text.extend(b"\"\\".contains(&byte).then_some(b'\\'));
            text.push(byte);
        }
        text.extend(b"\"\n");
    }
    text
}

/// LLVM heeds the byte-order marks of UTF-8 and UTF-16.
fn decode(bytes: Vec<u8>) -> Vec<u8> {
    let utf16 = |text: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = Vec::from_iter(text.as_chunks().0.iter().copied().map(unit));
        String::from_utf16_lossy(&units).into_bytes()
    };
    match &bytes[..] {
        [0xff, 0xfe, text @ ..] => utf16(text, u16::from_le_bytes),
        [0xfe, 0xff, text @ ..] => utf16(text, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, text @ ..] => text.into(),
        _ => bytes,
    }
}

/// GNU's quoting. Unlike in a shell, a backslash escapes inside both kinds of quotes, and `#`
/// starts no comment.
fn split(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut quote) = (vec![Vec::new()], None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        let last = words.len() - 1;
        match (byte, quote) {
            (b'\\', _) => words[last].push(bytes.next().unwrap_or(byte)),
            (b'"' | b'\'', None) => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            (b' ' | b'\t' | b'\r' | b'\n', None) => words.push(Vec::new()),
            _ => words[last].push(byte),
        }
    }
    words.into_iter().filter(|word| !word.is_empty()).map(OsString::from_vec).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoting_is_gnus() {
        let words = split(b"-DA='x\\'y' #b\r\n\"c d\"e\\ f");
        assert_eq!(words, ["-DA=x'y", "#b", "c de f"]);
        let odd = ["a\"b", "c\\", "d\ne'"].map(OsStr::new);
        assert_eq!(split(&join(odd.into_iter())), odd);
    }
}
