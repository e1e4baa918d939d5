//! Splits integers of more than 128 bits into 64-bit limbs.
//!
//! clang creates such integers for long runs of bit-fields, and the SPIR-V pass for odd widths
//! stops at 128 bits. Only what bit-fields need is supported: loads, stores, casts, bitwise
//! operations, equality, and shifts by constants.
//!
//! ```text
//! and i192 %a, %b   =>   and i64 %a0, %b0;  and i64 %a1, %b1;  and i64 %a2, %b2
//! ```

use super::bits;
use super::driver::{self, Parts, Scheme, Site};
use crate::ir::pass::Pass;
use crate::ir::quirks::Quirks;
use crate::llvm::{Cursor, Ir, Shape, Type, Value, opcode};
use crate::target::Target;

pub(crate) const PASS: Pass = Pass::prepare(
    "split-long-integers",
    |cx| cx.type_quirks().contains(Quirks::LONG_INTEGERS),
    |ir, cx| {
        cx.affected_functions(ir, Quirks::LONG_INTEGERS)
            .into_iter()
            .for_each(|it| driver::run(ir, it, &Limbs(ir)));
        Ok(())
    },
);

/// The widest integer that is split. It bounds the code for one instruction.
const LONGEST: u32 = 4096;

struct Limbs<'ir>(&'ir Ir);

impl<'ir> Limbs<'ir> {
    /// The types of the limbs. The last may be narrower than 64 bits.
    fn covering(&self, bits: u32) -> impl Iterator<Item = Type<'ir>> {
        let ir = self.0;
        (0..bits).step_by(64).map(move |start| ir.int((bits - start).min(64)))
    }

    /// The parts of the `ty` that starts at a bit of `pieces`.
    fn cut(
        &self,
        at: &Cursor<'ir>,
        pieces: &[Value<'ir>],
        start: u32,
        ty: Type<'ir>,
    ) -> Parts<'ir> {
        let types = (start..).step_by(64).zip(self.part_types(ty));
        types.map(|(start, part)| bits::take(at, pieces, start, part)).collect()
    }

    /// `pieces`, followed by this many copies of their highest bit.
    fn with_sign(&self, at: &Cursor<'ir>, mut pieces: Parts<'ir>, bits: u32) -> Option<Parts<'ir>> {
        let (last, word) = (*pieces.last()?, self.0.int(64));
        let sign = at.binary(opcode::ASHR, last, last.ty().number(last.ty().width()? - 1));
        pieces.extend(std::iter::repeat_n(
            at.resize(sign, word, opcode::SEXT),
            bits.div_ceil(64) as usize,
        ));
        Some(pieces)
    }
}

impl<'ir> Scheme<'ir> for Limbs<'ir> {
    fn splits(&self, ty: Type<'ir>) -> bool {
        matches!(ty.shape(), Shape::Int(bits) if bits > Target::WIDEST && bits <= LONGEST)
    }

    fn part_types(&self, ty: Type<'ir>) -> Vec<Type<'ir>> {
        if self.splits(ty) { self.covering(self.0.bits_of(ty)).collect() } else { vec![ty] }
    }

    fn split(&self, at: &Cursor<'ir>, whole: Value<'ir>) -> Parts<'ir> {
        if self.splits(whole.ty()) { self.cut(at, &[whole], 0, whole.ty()) } else { vec![whole] }
    }

    fn join(&self, at: &Cursor<'ir>, ty: Type<'ir>, parts: &[Value<'ir>]) -> Value<'ir> {
        if self.splits(ty) { bits::take(at, parts, 0, ty) } else { parts[0] }
    }

    fn rewrite(
        &self,
        site @ &Site { instruction, ref at, .. }: &Site<'_, 'ir>,
    ) -> Option<Parts<'ir>> {
        let (ty, opcode) = (instruction.ty(), instruction.opcode()?);
        let access = || instruction.access().filter(|it| !it.is_atomic());
        let count = || {
            u32::try_from(instruction.operand(1).bits()?).ok().filter(|&it| Some(it) < ty.width())
        };
        let pairs = || site.operand(0).into_iter().zip(site.operand(1));
        Some(match opcode {
            opcode::LOAD => {
                self.cut(at, &bits::load(at, instruction.operand(0), ty.width()?, access()?), 0, ty)
            }
            opcode::STORE => {
                let bits = instruction.operand(0).ty().width()?;
                bits::store(at, &site.operand(0), instruction.operand(1), bits, access()?);
                Vec::new()
            }
            opcode::AND | opcode::OR | opcode::XOR => {
                pairs().map(|(x, y)| at.binary(opcode, x, y)).collect()
            }
            opcode::TRUNC | opcode::ZEXT => self.cut(at, &site.operand(0), 0, ty),
            opcode::SEXT => self.cut(at, &self.with_sign(at, site.operand(0), ty.width()?)?, 0, ty),
            opcode::LSHR => self.cut(at, &site.operand(0), count()?, ty),
            opcode::ASHR => {
                self.cut(at, &self.with_sign(at, site.operand(0), count()?)?, count()?, ty)
            }
            opcode::SHL => {
                let zeros = self.covering(count()?).map(Type::null);
                self.cut(at, &Vec::from_iter(zeros.chain(site.operand(0))), 0, ty)
            }
            opcode::ICMP => {
                let is_negated =
                    instruction.predicate().filter(|it| ["eq", "ne"].contains(it))? == "ne";
                let agree = pairs().map(|(x, y)| at.equals(x, y));
                let all = agree.reduce(|all, one| at.binary(opcode::AND, all, one))?;
                vec![if is_negated { at.binary(opcode::XOR, all, ty.number(1u8)) } else { all }]
            }
            _ => return None,
        })
    }
}
