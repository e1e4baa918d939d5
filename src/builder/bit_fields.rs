//! Bit counts, searches and fields at any width, from shifts and the 32-bit instructions.

use spirv::{GlslStd450Op as Glsl, Op, OpenclStd100Op as Cl};

use super::{Builder, Value};

impl Builder<'_> {
    /// What `OpBitCount`, `OpBitReverse` or an `OpBitField*` gives, in the type of its first operand.
    pub(crate) fn bit_operation(&self, op: Op, operands: &[Value]) -> Option<Value> {
        let &base = operands.first().filter(|it| it.ty.is_int())?;
        let (ty, bits) = (base.ty, base.ty.bits());
        let like_base = |x: Value| self.zext(self.splat(x, ty.lanes), ty);
        // A shift by the whole width is undefined. Only an empty field would need one.
        let unless_empty = |count, field, empty| self.select(self.eq(count, 0), empty, field);
        let spare = |count| self.sub(self.int(ty, bits.into()), count);
        Some(match (op, &operands[1..]) {
            (Op::BitCount, []) => self.opencl(Cl::popcount, ty, &[base]),
            (Op::BitReverse, []) => self.reverse_words(base),
            (Op::BitFieldUExtract | Op::BitFieldSExtract, &[offset, count]) => {
                let [offset, count] = [offset, count].map(like_base);
                let raised = self.shl(base, self.sub(spare(count), offset));
                let field = match op {
                    Op::BitFieldSExtract => self.ashr(raised, spare(count)),
                    _ => self.lshr(raised, spare(count)),
                };
                unless_empty(count, field, self.null(ty))
            }
            (Op::BitFieldInsert, &[insert, offset, count]) => {
                let [offset, count] = [offset, count].map(like_base);
                let mask = self.shl(self.lshr(self.int(ty, u128::MAX), spare(count)), offset);
                let change = self.and(self.xor(base, self.shl(insert, offset)), mask);
                unless_empty(count, self.xor(base, change), base)
            }
            _ => return None,
        })
    }

    /// What GLSL's `FindILsb`, `FindUMsb` or `FindSMsb` gives: a position, or -1.
    pub(crate) fn find_bit(&self, op: Glsl, x: Value) -> Option<Value> {
        let highest = |x: Value| {
            let top = self.int(x.ty, (x.ty.bits() - 1).into());
            self.sub(top, self.opencl(Cl::clz, x.ty, &[x]))
        };
        Some(match op {
            _ if !x.ty.is_int() => return None,
            Glsl::FindUMsb => highest(x),
            Glsl::FindSMsb => highest(self.xor(x, self.ashr(x, x.ty.bits() - 1))),
            Glsl::FindILsb => highest(self.and(x, self.neg(x))),
            _ => return None,
        })
    }

    fn reverse_words(&self, x: Value) -> Value {
        let (word, bits) = (self.int_lanes(32, x.ty.lanes), x.ty.bits());
        let parts = (0..bits).step_by(32).map(|first| {
            let reversed = self.op(Op::BitReverse, word, &[self.zext(self.lshr(x, first), word)]);
            match (bits - first).checked_sub(32) {
                Some(up) => self.shl(self.zext(reversed, x.ty), up),
                None => self.zext(self.lshr(reversed, 32 - (bits - first)), x.ty),
            }
        });
        parts.reduce(|all, part| self.or(all, part)).unwrap_or(x)
    }
}
