//! Numbers and strings as spirv-as reads them.

use std::fmt::Debug;
use std::num::FpCategory;

use spirv::Op;

use crate::diagnostic::printable;
use crate::module::{Inst, literal_bits, string_words};

pub(crate) enum Literal {
    /// Text that gives the same words again.
    Exact(String),
    /// There is no such text. This is what the words mean, if that is known.
    Raw(Option<String>),
}

impl Literal {
    fn new(text: String, is_exact: bool) -> Self {
        if is_exact { Self::Exact(text) } else { Self::Raw(Some(text)) }
    }

    pub(crate) fn meaning(self) -> Option<String> {
        match self {
            Self::Exact(text) => Some(text),
            Self::Raw(meaning) => meaning,
        }
    }
}

/// The assembler has no escape for a control character, so only harmless ones can stand in quotes.
/// A line break is harmless only in source text: in a name it could pass for another instruction.
pub(in crate::module) fn string(words: &[u32], is_source: bool) -> Literal {
    let text = Inst { words, at: 0 }.string(0);
    let visible = text.replace('\t', "");
    let visible = if is_source { visible.replace("\r\n", "").replace('\n', "") } else { visible };
    let quoted = format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    Literal::new(quoted, printable(&visible) == visible && string_words(&text) == words)
}

/// A number of the type that `ty` declares.
pub(crate) fn number(ty: Option<Inst>, words: &[u32]) -> Literal {
    let fits = |ty: &Inst| ty.width().div_ceil(32) as usize == words.len() && ty.width() > 0;
    let Some(ty) = ty.filter(fits) else { return Literal::Raw(None) };
    let (bits, is_ieee) = (literal_bits(words), ty.words.len() == 3);
    match (ty.op(), ty.width()) {
        (Op::TypeInt, width @ ..=128) => integer(bits, width, ty.signedness() != 0),
        (Op::TypeFloat, 16) if is_ieee && bits >> 16 == 0 => {
            float(half::f16::from_bits(bits as u16).to_f32())
        }
        (Op::TypeFloat, 32) if is_ieee => float(f32::from_bits(bits as u32)),
        (Op::TypeFloat, 64) if is_ieee => {
            let value = f64::from_bits(bits as u64);
            decimal(value, value.classify())
        }
        _ => Literal::Raw(None),
    }
}

/// The assembler fills the last word with the sign, and knows no more than 64 bits.
fn integer(bits: u128, width: u32, is_signed: bool) -> Literal {
    let extended = |width: u32| match is_signed {
        true => (((bits << (128 - width)) as i128) >> (128 - width)).to_string(),
        false => (bits << (128 - width) >> (128 - width)).to_string(),
    };
    let text = extended(width);
    let is_exact = width <= 64 && text == extended(width.next_multiple_of(32));
    Literal::new(text, is_exact)
}

pub(in crate::module) fn float(value: f32) -> Literal {
    decimal(value, value.classify())
}

fn decimal(value: impl Debug, category: FpCategory) -> Literal {
    Literal::new(format!("{value:?}"), matches!(category, FpCategory::Zero | FpCategory::Normal))
}
