//! Modules written out as numbers: arrays in C headers, and hex dumps.

use std::borrow::Cow;

use spirv::MAGIC_NUMBER;

use super::budget::MAX_NAME;
use super::{Content, Part, Reader, raw};
use crate::diagnostic::Result;
use crate::os::files::Bytes;

/// `None` if `bytes` are not text.
pub(super) fn read(reader: &mut Reader, bytes: &Bytes) -> Result<Option<Content>> {
    let Some(text) = decode(bytes) else { return Ok(None) };
    let text = text.trim_start_matches('\u{feff}');
    // The text column of a dump can look like a comment or a brace, so dumps come first.
    let lists = dump(text).map_or_else(|| in_source(text), |list| vec![(None, list)]);
    let several = lists.len() > 1;
    let parts = (1..).zip(lists).map(|(number, (symbol, list))| {
        let label = if several { format!("array {number}") } else { String::new() };
        let part = match list {
            Ok(decoded) => reader.member(Bytes::new(decoded), label),
            Err(reason) => reader.damaged(bytes, label, &reason),
        };
        Ok(Part { symbol, ..part? })
    });
    Ok(Some(Content::ReadOnly(parts.collect::<Result<_>>()?)))
}

/// Text is UTF-8, unless a byte order mark says UTF-16, as PowerShell writes it.
fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let to_unit = match bytes {
        [0xFF, 0xFE, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] => u16::from_be_bytes,
        _ => return memchr::memchr(0, bytes).is_none().then(|| String::from_utf8_lossy(bytes)),
    };
    let units = Vec::from_iter(bytes.as_chunks().0.iter().map(|&pair| to_unit(pair)));
    (!units.contains(&0)).then(|| String::from_utf16_lossy(&units).into())
}

/// The bytes of a list that starts like a module, or what is wrong with the rest of it.
type List = Result<Vec<u8>, String>;

/// The lists in source code and in its macros, each with its name.
fn in_source(text: &str) -> Vec<(Option<String>, List)> {
    let text = without_comments(&text.replace("\\\r\n", " ").replace("\\\n", " "));
    let (mut code, mut macros) = (String::with_capacity(text.len()), Vec::new());
    for line in text.split(['\n', '\r']) {
        // Outside C, `#` starts a comment.
        let (before, directive) = line.split_once('#').unwrap_or((line, ""));
        code.extend([before, " "]);
        let definition = directive.trim_start().strip_prefix("define").map(str::trim_start);
        if let Some((name, body)) = definition.and_then(|it| it.split_once(char::is_whitespace)) {
            let name = Some(name).filter(|it| it.len() <= MAX_NAME);
            macros.extend(
                arrays(body).into_iter().map(|(own, list)| (own.or(name.map(Into::into)), list)),
            );
        }
    }
    let lists = plain_hex(&code).map_or_else(|| arrays(&code), |list| vec![(None, list)]);
    [lists, macros].concat()
}

/// Removes C's comments, and empties its string and character literals.
fn without_comments(text: &str) -> String {
    let (mut kept, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find(['/', '"', '\'']) {
        kept.push_str(&rest[..at]);
        let (filler, after) = match &rest[at..] {
            comment if comment.starts_with("/*") => {
                (" ", comment[2..].split_once("*/").map_or("", |it| it.1))
            }
            comment if comment.starts_with("//") => {
                (" ", comment.find(['\n', '\r']).map_or("", |end| &comment[end..]))
            }
            slash if slash.starts_with('/') => (" ", &slash[1..]),
            literal => ("\"\"", after_literal(literal)),
        };
        kept.push_str(filler);
        rest = after;
    }
    kept + rest
}

/// What follows the literal that `text` starts with. One that is not closed ends with its line.
fn after_literal(text: &str) -> &str {
    let mut chars = text.char_indices();
    let quote = chars.next().map(|it| it.1);
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '\n' | '\r' => return &text[at..],
            _ if Some(c) == quote => return &text[at + 1..],
            _ => {}
        }
    }
    ""
}

/// The tokens of a list in C, without the casts around its numbers.
fn c_tokens(text: &str) -> impl Iterator<Item = &str> + Clone {
    const CASTS: &str =
        "char signed unsigned int int8_t uint8_t int32_t uint32_t byte BYTE static_cast";
    let is_cast = |token: &str| {
        !token.starts_with(['0', '-'])
            && CASTS.split(' ').any(|it| it == token.trim_start_matches("std::"))
    };
    tokens(text)
        .flat_map(|it| it.split(['(', ')', '<', '>']))
        .filter(move |it| !it.is_empty() && !is_cast(it))
}

fn tokens(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|c: char| c == ',' || c == '\\' || c.is_whitespace())
        .filter(|token| !token.is_empty())
}

/// Each innermost pair of braces that holds a module, with the name of the array.
fn arrays(text: &str) -> Vec<(Option<String>, List)> {
    if !text.contains('{') {
        return Vec::from_iter(numbers(c_tokens(text), c_number).map(|list| (None, list)));
    }
    let arrays = text.split('{').zip(text.split('{').skip(1)).filter_map(|(before, rest)| {
        let list = numbers(c_tokens(rest.split('}').next().unwrap_or(rest)), c_number)?;
        Some((declared_name(before), list))
    });
    arrays.collect()
}

/// The `k` of a text that ends in `k[2] =`.
fn declared_name(text: &str) -> Option<String> {
    let declarator = text.trim_end().strip_suffix('=')?.trim_end();
    let declarator = match declarator.strip_suffix(']') {
        Some(rest) => rest.rsplit_once('[')?.0.trim_end(),
        None => declarator,
    };
    let name = declarator.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()?;
    (1..=MAX_NAME).contains(&name.len()).then(|| name.into())
}

/// A negative number gives its two's complement.
fn c_number(token: &str) -> Option<u32> {
    if let Some(size) = token.strip_prefix('-').filter(|it| !it.starts_with('-')) {
        return c_number(size).filter(|&it| it <= 1 << 31).map(u32::wrapping_neg);
    }
    let token = token.trim_end_matches(['u', 'U', 'l', 'L']);
    match token.strip_prefix("0x").or_else(|| token.strip_prefix("0X")) {
        Some(hex) => u32::from_str_radix(hex, 16).ok(),
        None => u32::from_str_radix(token, if token.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

/// A list of words or of bytes, whichever gives the magic number.
fn numbers<'a>(
    tokens: impl Iterator<Item = &'a str> + Clone,
    parse: fn(&str) -> Option<u32>,
) -> Option<List> {
    let start: Vec<u32> = tokens.clone().take(4).map_while(parse).collect();
    let first_bytes: Vec<u8> =
        start.iter().map_while(|&number| u8::try_from(number).ok()).collect();
    let size = match *start.first()? {
        first if first == MAGIC_NUMBER || first.swap_bytes() == MAGIC_NUMBER => 4,
        _ if raw::starts_like_module(&first_bytes) => 1,
        _ => return None,
    };
    let mut bytes = Vec::new();
    for token in tokens {
        let fits_byte = |number: u32| {
            number <= 0xFF || (token.starts_with('-') && number.wrapping_neg() <= 0x80)
        };
        match parse(token).filter(|&number| size == 4 || fits_byte(number)) {
            Some(number) => bytes.extend(&number.to_le_bytes()[..size]),
            None => {
                return Some(Err(format!(
                    "`{token:.40}` in the list of numbers is no {}-bit number",
                    8 * size
                )));
            }
        }
    }
    Some(Ok(bytes))
}

/// Hex digits without `0x`: words, or bytes in any grouping.
fn plain_hex(text: &str) -> Option<List> {
    if tokens(text).next()? == "07230203" {
        return numbers(tokens(text), |token| u32::from_str_radix(token, 16).ok());
    }
    let pairs = tokens(text).flat_map(|token| token.as_bytes().chunks(2));
    let pairs =
        pairs.map(|pair| str::from_utf8(pair).ok().filter(|it| it.len() == 2).unwrap_or("?"));
    numbers(pairs, |pair| u32::from_str_radix(pair, 16).ok())
}

/// The output of `xxd`, `hexdump -C` or `od -Ax -tx1`: an offset, hex digits, and maybe text.
fn dump(text: &str) -> Option<List> {
    let is_offset =
        |it: &str| it.len() >= 6 && it.trim_end_matches(':').bytes().all(|byte| byte == b'0');
    let mut lines = text
        .lines()
        .skip_while(|line| !line.split_whitespace().next().is_some_and(is_offset))
        .peekable();
    lines.peek()?;
    let (mut digits, mut is_abridged) = (String::new(), false);
    for line in lines {
        is_abridged |= line.trim() == "*";
        let (offset, rest) = line.trim_start().split_once(' ').unwrap_or_default();
        let end = if offset.ends_with(':') { rest.find("  ") } else { rest.find(['|', '>']) };
        digits.extend([&rest[..end.unwrap_or(rest.len())], " "]);
    }
    let list = plain_hex(&digits)?;
    Some(if is_abridged {
        Err("the dump leaves out repeated lines (`*`); make it with `-v`".into())
    } else {
        list
    })
}
