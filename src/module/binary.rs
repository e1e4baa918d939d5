//! Reads a module from words or bytes, and writes it back.

use std::convert::Infallible;
use std::io::{self, Write};

use rustc_hash::FxHashMap;
use spirv::MAGIC_NUMBER;

use super::{Definitions, HEADER_WORDS, Id, Module, Version};
use crate::diagnostic::{Code, Diagnostic, Error};

/// The universal limit of the specification. A larger bound is accepted only in a module of as many words.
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
    #[error("there is not enough memory")]
    NoMemory,
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::NoMemory => Self::io("read the module", error),
            _ => Self::malformed(error),
        }
    }
}

impl Module {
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
        Self::read(words, u32::from_le_bytes)
    }

    pub(crate) fn from_words(words: &[u32]) -> Result<Self, ReadError> {
        Self::read(words, |word| word)
    }

    fn read<W: Copy>(input: &[W], to_word: impl Fn(W) -> u32) -> Result<Self, ReadError> {
        let big_endian = byte_order(to_word(*input.first().ok_or(ReadError::Empty)?))?;
        if input.len() < HEADER_WORDS {
            return Err(ReadError::Truncated("the header"));
        }
        if input.len() > MAX_MODULE_BYTES / 4 {
            return Err(ReadError::TooLarge);
        }
        // The last instruction may end in zeros, but no more than fit in one instruction.
        let last = input.iter().rposition(|&word| to_word(word) != 0).unwrap_or(0);
        let meant = &input[..input.len().min(last + 0xFFFF)];
        let mut words = Vec::new();
        words.try_reserve_exact(meant.len()).map_err(|_| ReadError::NoMemory)?;
        words.extend(meant.iter().map(|&word| to_word(word)));
        if big_endian {
            words.iter_mut().for_each(|word| *word = word.swap_bytes());
        }
        let (starts, end) = instruction_starts(&words)?;
        words.truncate(end);
        let (bound, padding) = (words[3], input.len() - end);
        if !is_within_limit(bound, words.len()) {
            return Err(ReadError::BoundTooLarge(bound));
        }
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
            occurrences: Default::default(),
            present: Vec::new(),
            definitions: Definitions::default(),
            redefined: None,
            ext_sets: FxHashMap::default(),
            analyses: Default::default(),
        };
        match module.index() {
            Some(id) => Err(ReadError::IdOutOfBounds { id, bound }),
            None => Ok(module),
        }
    }

    pub(crate) fn version_as_read(&self) -> Version {
        Version(self.words[1])
    }

    /// Feeds the header and the instructions to `sink`, in runs that are as long as possible.
    fn emit_instructions<E>(&self, mut sink: impl FnMut(&[u32]) -> Result<(), E>) -> Result<(), E> {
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
        sink(&self.words[run])
    }

    fn emit_words<E>(&self, mut sink: impl FnMut(&[u32]) -> Result<(), E>) -> Result<(), E> {
        const ZEROS: [u32; 256] = [0; 256];
        self.emit_instructions(&mut sink)?;
        let mut runs = (0..self.padding).step_by(ZEROS.len());
        runs.try_for_each(|done| sink(&ZEROS[..ZEROS.len().min(self.padding - done)]))
    }

    /// Fails if edits made the module too large to be read again.
    pub(crate) fn check_bound(&self) -> Result<(), Error> {
        let words = || HEADER_WORDS + self.insts().map(|inst| inst.words.len()).sum::<usize>();
        if self.bound <= MAX_ID_BOUND || is_within_limit(self.bound, words()) {
            return Ok(());
        }
        let message = format!(
            "the mended module would have an id bound of {}, over the limit of {MAX_ID_BOUND}",
            self.bound
        );
        let help = "`spirv-opt --skip-validation --compact-ids` makes room if ids are unused";
        Err(Error::unsupported(Diagnostic::error(Code::Limit, message).help(help)))
    }

    /// Little-endian, since spirv-val misreads other strings. One trailing zero word gets the same
    /// verdict as many.
    pub(crate) fn to_bytes_for_validator(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(4 * self.words.len() + 4);
        let Ok(()) = self.emit_instructions::<Infallible>(|run| {
            bytes.extend(run.iter().flat_map(|word| word.to_le_bytes()));
            Ok(())
        });
        bytes.resize(bytes.len() + 4 * self.padding.min(1), 0);
        bytes
    }

    /// The words in the byte order that they came in.
    pub(crate) fn to_words(&self) -> Vec<u32> {
        let mut words = Vec::with_capacity(self.input_len);
        let Ok(()) = self.emit_words::<Infallible>(|run| {
            words.extend(run.iter().map(|&w| if self.big_endian { w.swap_bytes() } else { w }));
            Ok(())
        });
        words
    }

    /// Writes the module in the byte order that it came in.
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

fn is_within_limit(bound: u32, words: usize) -> bool {
    bound <= MAX_ID_BOUND || bound as usize <= words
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

/// Where each instruction starts, and where the last one ends. Only zeros may follow it.
fn instruction_starts(words: &[u32]) -> Result<(Vec<u32>, usize), ReadError> {
    let mut starts = Vec::new();
    starts.try_reserve(words.len() / 4).map_err(|_| ReadError::NoMemory)?;
    let mut at = HEADER_WORDS;
    while let Some(first) = words.get(at) {
        match first >> 16 {
            0 if words[at..].iter().all(|&word| word == 0) => break,
            0 => return Err(ReadError::ZeroLength(at)),
            length => {
                starts.try_reserve(1).map_err(|_| ReadError::NoMemory)?;
                starts.push(at as u32);
                at += length as usize;
            }
        }
    }
    if at > words.len() { Err(ReadError::Truncated("an instruction")) } else { Ok((starts, at)) }
}
