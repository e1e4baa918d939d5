//! A view of one instruction, and the encoding of new ones.

use smallvec::SmallVec;
use spirv::Op;

use super::{Id, grammar};

/// The words of one short instruction or operand list.
pub(crate) type Words = SmallVec<[u32; 8]>;

/// One instruction. Word 0 holds the opcode, as in the tables of the specification.
///
/// Reading past the end gives 0 or nothing, and 0 is never an id. So a damaged instruction
/// matches no pattern, and reaches the validator as it was.
#[derive(Clone, Copy)]
pub(crate) struct Inst<'m> {
    pub(crate) words: &'m [u32],
    /// The position among the module's instructions.
    pub(crate) at: usize,
}

impl<'m> Inst<'m> {
    /// Splits freshly encoded code into instructions.
    pub(crate) fn split(mut code: &'m [u32]) -> impl Iterator<Item = Self> {
        (0..).map_while(move |at| {
            let words = code.split_off(..(*code.first()? >> 16) as usize)?;
            Some(Self { words, at })
        })
    }

    #[inline]
    pub(crate) fn shape(self) -> &'static grammar::Shape {
        &grammar::shapes()[grammar::slot(self.words[0] as u16)]
    }

    /// The opcode; `Nop` for one that the grammar lacks.
    #[inline]
    pub(crate) fn op(self) -> Op {
        self.shape().op
    }

    #[inline]
    pub(crate) fn is(self, op: Op) -> bool {
        self.words[0] as u16 == op as u16
    }

    #[inline]
    pub(crate) fn word(self, index: usize) -> u32 {
        self.words.get(index).copied().unwrap_or(0)
    }

    /// The words from `index` on.
    #[inline]
    pub(crate) fn from(self, index: usize) -> &'m [u32] {
        self.words.get(index..).unwrap_or(&[])
    }

    pub(crate) fn result(self) -> Option<Id> {
        let index = usize::from(self.shape().result_word);
        self.words.get(index).copied().filter(|_| index != 0)
    }

    pub(crate) fn result_type(self) -> Option<Id> {
        (self.shape().result_word == 2).then(|| self.word(1))
    }

    /// The string literal that starts at word `index`.
    pub(crate) fn string(self, index: usize) -> String {
        let words = self.words.get(index..self.string_end(index)).unwrap_or_default();
        let mut bytes =
            Vec::from_iter(words.iter().map(|word| word.to_le_bytes())).into_flattened();
        let last_word = bytes.len().saturating_sub(4);
        let end = bytes[last_word..].iter().position(|&byte| byte == 0);
        bytes.truncate(end.map_or(bytes.len(), |end| last_word + end));
        String::from_utf8(bytes).unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into())
    }

    /// The index of the word after the string literal that starts at word `index`.
    pub(crate) fn string_end(self, index: usize) -> usize {
        let last = self.from(index).iter().position(|word| word.to_le_bytes().contains(&0));
        last.map_or(self.words.len(), |last| index + last + 1)
    }

    /// A copy with one word changed.
    pub(crate) fn with_word(self, index: usize, word: u32) -> Words {
        let mut words = Words::from_slice(self.words);
        if let Some(slot) = words.get_mut(index) {
            *slot = word;
        }
        words
    }

    pub(crate) fn is_line(self) -> bool {
        self.is(Op::Line) || self.is(Op::NoLine)
    }
}

/// The most operand words that the 16-bit word count allows.
pub(crate) const MAX_OPERANDS: usize = 0xFFFE;

/// Encodes an instruction. Operands past the format's limit give an empty encoding, which
/// [`Edits`](super::Edits) refuses.
pub(crate) fn encode(op: Op, operands: &[u32]) -> Words {
    let mut words = Words::new();
    if operands.len() <= MAX_OPERANDS {
        words.push((operands.len() as u32 + 1) << 16 | op as u32);
        words.extend_from_slice(operands);
    }
    words
}

/// Encodes a string literal.
pub(crate) fn string_words(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((text.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}
