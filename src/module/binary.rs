//! From words or bytes to a module, and back.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use spirv::MAGIC_NUMBER;

use super::{HEADER_WORDS, Id, Module, Version};
use crate::diagnostic::Error;

/// The universal limit of the specification. A larger bound needs as many words to back it.
const MAX_ID_BOUND: u32 = 0x3F_FFFF;

/// Keeps offsets within 32 bits, with room for what edits append.
const MAX_MODULE_BYTES: usize = 1 << 30;

/// Why some bytes are not a module.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub(crate) enum ReadError {
    #[error("the input is empty")]
    Empty,
    #[error("this is LLVM bitcode, not SPIR-V; `spirv-mend emit` turns bitcode into SPIR-V")]
    Bitcode,
    #[error("not SPIR-V: the magic number is missing")]
    NotSpirv,
    #[error("the module is truncated: it ends inside {0}")]
    Truncated(&'static str),
    #[error("the module is damaged: the instruction at word {0} has a length of 0")]
    ZeroLength(usize),
    #[error("the id bound {0} is over the limit of {MAX_ID_BOUND}")]
    BoundTooLarge(u32),
    #[error("the module is damaged: it defines %{id}, outside its id bound of {bound}")]
    IdOutOfBounds { id: Id, bound: u32 },
    #[error("the module is over the size limit of 1 GiB")]
    TooLarge,
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Self::malformed(error)
    }
}

impl Module {
    #[cfg(feature = "cli")]
    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, ReadError> {
        let (words, rest) = bytes.as_chunks::<4>();
        match words.first() {
            None if rest.is_empty() => return Err(ReadError::Empty),
            None => return Err(ReadError::NotSpirv),
            Some(&magic) => byte_order(u32::from_le_bytes(magic))?,
        };
        if !rest.is_empty() {
            return Err(ReadError::Truncated("a word"));
        }
        if bytes.len() > MAX_MODULE_BYTES {
            return Err(ReadError::TooLarge);
        }
        Self::from_words(words.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }

    pub(crate) fn from_words(mut words: Vec<u32>) -> Result<Self, ReadError> {
        let big_endian = byte_order(*words.first().ok_or(ReadError::Empty)?)?;
        if big_endian {
            words.iter_mut().for_each(|word| *word = word.swap_bytes());
        }
        if words.len() < HEADER_WORDS {
            return Err(ReadError::Truncated("the header"));
        }
        if words.len() > MAX_MODULE_BYTES / 4 {
            return Err(ReadError::TooLarge);
        }
        let bound = words[3];
        if bound > MAX_ID_BOUND && bound as usize > words.len() {
            return Err(ReadError::BoundTooLarge(bound));
        }
        let (starts, padding) = instruction_starts(&words)?;
        let mut module = Self {
            input_len: words.len(),
            padding,
            big_endian,
            revision: 0,
            version: Version(words[1]),
            bound,
            words,
            starts,
            opcodes: Vec::new(),
            census: Vec::new(),
            present: Vec::new(),
            definitions: Vec::new(),
            redefined: None,
            ext_sets: FxHashMap::default(),
        };
        match module.index() {
            Some(id) => Err(ReadError::IdOutOfBounds { id, bound }),
            None => Ok(module),
        }
    }

    /// Feeds the module's words to `sink`, in runs that are as long as possible.
    fn emit_words<E>(&self, mut sink: impl FnMut(&[u32]) -> Result<(), E>) -> Result<(), E> {
        sink(&[MAGIC_NUMBER, self.version.0, self.words[2], self.bound, self.words[4]])?;
        let mut run = 0..0;
        for &start in &self.starts {
            let start = start as usize;
            if start != run.end {
                sink(&self.words[run])?;
                run = start..start;
            }
            run.end += (self.words[start] >> 16) as usize;
        }
        sink(&self.words[run])?;
        sink(&self.words[self.input_len - self.padding..self.input_len])
    }

    /// The words in the byte order that they came in.
    pub(crate) fn to_words(&self) -> Vec<u32> {
        let mut words = Vec::with_capacity(self.input_len);
        let Ok(()) = self.emit_words::<std::convert::Infallible>(|run| {
            words.extend(run.iter().map(|&w| if self.big_endian { w.swap_bytes() } else { w }));
            Ok(())
        });
        words
    }

    /// Writes the module in the byte order that it came in.
    #[cfg(feature = "cli")]
    pub(crate) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_as(self.big_endian, out)
    }

    pub(crate) fn write_little_endian(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_as(false, out)
    }

    fn write_as(&self, big_endian: bool, out: &mut dyn Write) -> io::Result<()> {
        const CHUNK_WORDS: usize = 1 << 14;
        let mut buffer: Vec<[u8; 4]> = Vec::with_capacity(2 * CHUNK_WORDS);
        self.emit_words(|run| {
            for chunk in run.chunks(CHUNK_WORDS) {
                match big_endian {
                    true => buffer.extend(chunk.iter().map(|word| word.to_be_bytes())),
                    false => buffer.extend(chunk.iter().map(|word| word.to_le_bytes())),
                }
                if buffer.len() >= CHUNK_WORDS {
                    out.write_all(buffer.as_flattened())?;
                    buffer.clear();
                }
            }
            io::Result::Ok(())
        })?;
        out.write_all(buffer.as_flattened())
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.to_words().into_iter().flat_map(u32::to_le_bytes).collect()
    }
}

/// Whether a module that starts with `first` is big-endian.
fn byte_order(first: u32) -> Result<bool, ReadError> {
    match first {
        MAGIC_NUMBER => Ok(false),
        _ if first.swap_bytes() == MAGIC_NUMBER => Ok(true),
        _ if is_bitcode(&first.to_le_bytes()) => Err(ReadError::Bitcode),
        _ => Err(ReadError::NotSpirv),
    }
}

/// Whether `bytes` start like LLVM bitcode, bare or wrapped.
pub(crate) fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xc0\xde") || bytes.starts_with(b"\xde\xc0\x17\x0b")
}

/// Where each instruction starts, and how many zero words follow the last one.
fn instruction_starts(words: &[u32]) -> Result<(Vec<u32>, usize), ReadError> {
    let mut starts = Vec::with_capacity(words.len() / 4);
    let mut at = HEADER_WORDS;
    while let Some(first) = words.get(at) {
        match first >> 16 {
            0 if words[at..].iter().all(|&word| word == 0) => break,
            0 => return Err(ReadError::ZeroLength(at)),
            length => {
                starts.push(at as u32);
                at += length as usize;
            }
        }
    }
    let padding = words.len().checked_sub(at).ok_or(ReadError::Truncated("an instruction"))?;
    Ok((starts, padding))
}
