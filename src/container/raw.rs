//! A bare module among other data. It has no length field, so its end is found by walking it.

use spirv::{MAGIC_NUMBER, Op};

use super::{Content, Parsed, Reader};
use crate::diagnostic::Result;
use crate::module::{HEADER_WORDS, grammar};
use crate::os::files::Bytes;

pub(super) const LITTLE_ENDIAN: [u8; 4] = MAGIC_NUMBER.to_le_bytes();
pub(super) const BIG_ENDIAN: [u8; 4] = MAGIC_NUMBER.to_be_bytes();

/// The most instructions in a row that may pass without evidence that they belong to the module.
const MAX_UNDECIDED: usize = 1024;

pub(super) fn starts_like_module(bytes: &[u8]) -> bool {
    bytes.starts_with(&LITTLE_ENDIAN) || bytes.starts_with(&BIG_ENDIAN)
}

/// Whether `bytes` are one module, valid or not, rather than several in a row.
pub(super) fn is_whole_module(bytes: &[u8]) -> bool {
    let is_followed = |length: usize| {
        let next = bytes[length..].iter().position(|&byte| byte != 0);
        next.is_some_and(|gap| starts_like_module(&bytes[length + gap..]))
    };
    starts_like_module(bytes) && !length(bytes).is_some_and(is_followed)
}

pub(super) fn read(_: &mut Reader, bytes: &Bytes) -> Result<Parsed> {
    let length = length(bytes).ok_or("a SPIR-V magic number is followed by no sound header");
    Ok(length.map(|length| (length, Content::Module)).map_err(Into::into))
}

/// The length of the module at the start of `bytes`.
fn length(bytes: &[u8]) -> Option<usize> {
    let words = bytes.as_chunks::<4>().0;
    let is_big_endian = bytes.starts_with(&BIG_ENDIAN);
    let word = |at: usize| {
        let word = u32::from_le_bytes(*words.get(at)?);
        Some(if is_big_endian { word.swap_bytes() } else { word })
    };
    let (version, bound, schema) = (word(1)?, word(3)?, word(4)?);
    let capability = 2 << 16 | Op::Capability as u32;
    if version & !0x0F00 != 0x1_0000
        || bound == 0
        || schema != 0
        || word(HEADER_WORDS)? != capability
    {
        return None;
    }

    let shapes = grammar::shapes();
    let (mut at, mut end, mut in_function, mut has_functions) =
        (HEADER_WORDS, HEADER_WORDS, false, false);
    let mut undecided = 0;
    while let Some(first) = word(at).filter(|&first| first >> 16 != 0 && first != MAGIC_NUMBER) {
        let (next, shape) = (at + (first >> 16) as usize, &shapes[grammar::slot(first as u16)]);
        let has_sound_result = || match usize::from(shape.result_word) {
            0 => true,
            index => {
                at + index < next && word(at + index).is_some_and(|id| (1..bound).contains(&id))
            }
        };
        match shape.op {
            // An instruction that is cut off stays in, so that the module shows as truncated.
            _ if next > words.len() && !has_functions && shape.entry.is_some() => {
                return Some(bytes.len());
            }
            _ if next > words.len() => break,
            // Without this limit, a long sequence of headers would take quadratic time.
            _ if !in_function && undecided == MAX_UNDECIDED => break,
            Op::FunctionEnd if in_function => (in_function, end) = (false, next),
            _ if in_function => {}
            _ if !has_sound_result() => break,
            Op::Function => (in_function, has_functions) = (true, true),
            Op::Line | Op::NoLine => {}
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => end = next,
            _ if has_functions => break,
            // An unknown opcode belongs to the module only if more of the module follows.
            _ if shape.entry.is_none() => {}
            _ => end = next,
        }
        at = next;
        undecided = if end == next { 0 } else { undecided + 1 };
    }
    // A function without an end stays in, so that the module shows as truncated.
    Some(4 * if in_function { at } else { end })
}
