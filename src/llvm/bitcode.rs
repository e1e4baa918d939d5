//! Reads a bitcode file's declarations and types, and skips its function bodies.
//!
//! Most modules have nothing to mark. libLLVM can read lazily too, but does not list a module's
//! types, and takes longer to load than this takes to answer.

use super::api::Shape;
use super::survey::{Cause, oddity};

const MODULE_BLOCK: u64 = 8;
const TYPE_BLOCK: u64 = 17;
const STRING_TABLE_BLOCK: u64 = 23;

#[derive(Default)]
pub(super) struct Outline {
    /// The functions that have no body.
    pub(super) declarations: Vec<String>,
    pub(super) oddities: Vec<Cause>,
}

/// `None` for anything unexpected, which is then libLLVM's to read.
pub(super) fn outline(bytes: &[u8]) -> Option<Outline> {
    let mut stream = Stream { bytes: bytes.strip_prefix(b"BC\xc0\xde")?, at: 0 };
    let (mut outline, mut names, mut strings) = (Outline::default(), Vec::new(), None);
    stream.read_block(None, 2, &mut |block, record, blob| match (block, record) {
        (TYPE_BLOCK, &[7, bits]) => outline.oddities.extend(oddity(Shape::Int(bits as u32))),
        (TYPE_BLOCK, &[12, lanes, ..]) => {
            outline.oddities.extend(oddity(Shape::Vector(lanes as u32)))
        }
        // A function: its name's place, its type, its convention, and whether it is a declaration.
        (MODULE_BLOCK, &[8, offset, size, _, _, 1, ..]) => {
            names.push((offset as usize, size as usize))
        }
        (STRING_TABLE_BLOCK, [1]) => strings = blob,
        _ => {}
    })?;
    let strings = strings?;
    for (offset, size) in names {
        outline
            .declarations
            .push(String::from_utf8_lossy(strings.get(offset..)?.get(..size)?).into());
    }
    Some(outline)
}

/// How an abbreviation encodes one field of a record.
#[derive(Clone, Copy)]
enum Field {
    Literal(u64),
    Fixed(u64),
    Variable(u64),
    Array,
    Blob,
}

/// Gets the block, the record with its code first, and its blob if it has one.
type Visit<'v, 'a> = dyn FnMut(u64, &[u64], Option<&'a [u8]>) + 'v;

/// LLVM's bitstream format.
struct Stream<'a> {
    bytes: &'a [u8],
    /// In bits.
    at: usize,
}

impl<'a> Stream<'a> {
    fn fixed(&mut self, bits: u64) -> Option<u64> {
        let end = self.at + usize::try_from(bits).ok().filter(|&bits| bits <= 32)?;
        let bytes = self.bytes.get(self.at / 8..end.div_ceil(8))?;
        let window = bytes.iter().rev().fold(0, |window, &byte| window << 8 | u64::from(byte));
        Some(window >> (std::mem::replace(&mut self.at, end) % 8) & ((1 << bits) - 1))
    }

    /// A number in chunks, each with a top bit that says whether another follows.
    fn variable(&mut self, bits: u64) -> Option<u64> {
        let payload = bits.checked_sub(1).filter(|&payload| payload > 0)?;
        let mut number = 0;
        for shift in (0..64).step_by(payload as usize) {
            let chunk = self.fixed(bits)?;
            number |= (chunk & !(1 << payload)) << shift;
            if chunk >> payload == 0 {
                return Some(number);
            }
        }
        None
    }

    /// The next `count` bytes, from one 32-bit boundary to another.
    fn aligned_bytes(&mut self, count: u64) -> Option<&'a [u8]> {
        let start = self.at.next_multiple_of(32) / 8;
        let bytes = self.bytes.get(start..)?.get(..usize::try_from(count).ok()?)?;
        self.at = (8 * (start + bytes.len())).next_multiple_of(32);
        Some(bytes)
    }

    fn read_block(
        &mut self,
        block: Option<u64>,
        id_bits: u64,
        visit: &mut Visit<'_, 'a>,
    ) -> Option<()> {
        const UNABBREVIATED: [Field; 3] = [Field::Variable(6), Field::Array, Field::Variable(6)];
        let mut abbreviations = Vec::new();
        while block.is_some() || self.at / 8 + 8 < self.bytes.len() {
            match self.fixed(id_bits)? {
                0 => return block.map(drop),
                1 => {
                    let (inner, id_bits) = (self.variable(8)?, self.variable(4)?);
                    let words = u32::from_le_bytes(self.aligned_bytes(4)?.try_into().ok()?);
                    let bytes = self.aligned_bytes(4 * u64::from(words))?;
                    if let (None, MODULE_BLOCK | STRING_TABLE_BLOCK)
                    | (Some(MODULE_BLOCK), TYPE_BLOCK) = (block, inner)
                    {
                        Self { bytes, at: 0 }.read_block(Some(inner), id_bits, visit)?;
                    }
                }
                2 => abbreviations.push(self.abbreviation()?),
                3 => self.record(&UNABBREVIATED, block?, visit)?,
                id => self.record(abbreviations.get(id as usize - 4)?, block?, visit)?,
            }
        }
        Some(())
    }

    fn abbreviation(&mut self) -> Option<Vec<Field>> {
        let fields = (0..self.variable(5)?).map(|_| {
            Some(match if self.fixed(1)? == 1 { 0 } else { self.fixed(3)? } {
                0 => Field::Literal(self.variable(8)?),
                1 => Field::Fixed(self.variable(5)?),
                2 => Field::Variable(self.variable(5)?),
                3 => Field::Array,
                4 => Field::Fixed(6),
                _ => Field::Blob,
            })
        });
        fields.collect()
    }

    fn record(&mut self, fields: &[Field], block: u64, visit: &mut Visit<'_, 'a>) -> Option<()> {
        let (mut record, mut blob, mut fields) = (Vec::new(), None, fields.iter().copied());
        while let Some(field) = fields.next() {
            match field {
                Field::Blob => {
                    blob = Some(self.variable(6).and_then(|length| self.aligned_bytes(length))?)
                }
                Field::Array => {
                    let element = fields
                        .next()
                        .filter(|it| !matches!(it, Field::Literal(_) | Field::Fixed(0)))?;
                    for _ in 0..self.variable(6)? {
                        record.push(self.scalar(element)?);
                    }
                }
                _ => record.push(self.scalar(field)?),
            }
        }
        visit(block, &record, blob);
        Some(())
    }

    fn scalar(&mut self, field: Field) -> Option<u64> {
        match field {
            Field::Literal(number) => Some(number),
            Field::Fixed(bits) => self.fixed(bits),
            Field::Variable(bits) => self.variable(bits),
            Field::Array | Field::Blob => None,
        }
    }
}
