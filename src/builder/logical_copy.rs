//! Copies between aggregates that differ only in their decorations.

use spirv::Op;

use super::{Access, Builder, Value};
use crate::module::{Kind, Type, Version};

/// A longer array is copied in a loop.
const MAX_UNROLLED: u128 = 16;

/// SPIR-V's limit on the nesting of structs.
const MAX_DEPTH: u32 = 255;

impl Builder<'_> {
    /// Whether two types are the same, or are aggregates whose members match in turn.
    pub(crate) fn match_logically(&self, a: Type, b: Type) -> bool {
        let (mut pending, mut seen) = (vec![(a, b, 0)], rustc_hash::FxHashSet::default());
        while let Some((a, b, depth)) = pending.pop() {
            if a == b || !seen.insert((a, b, depth)) {
                continue;
            }
            let (left, right) = (self.type_operands(a), self.type_operands(b));
            let members = match (a.kind, b.kind, &left[..], &right[..]) {
                _ if depth == MAX_DEPTH => return false,
                (Kind::Struct, Kind::Struct, ..) if left.len() == right.len() => left.len(),
                (Kind::Array, Kind::Array, &[_, m], &[_, n]) if self.is_same_length(m, n) => 1,
                _ => return false,
            };
            let pairs = left.iter().zip(&right).take(members);
            pending.extend(pairs.map(|(&a, &b)| (self.ty(a), self.ty(b), depth + 1)));
        }
        true
    }

    fn is_same_length(&self, a: u32, b: u32) -> bool {
        a == b || self.module.constant(a).is_some_and(|it| Some(it) == self.module.constant(b))
    }

    /// The value as one of `ty`, which must [match](Self::match_logically) its type.
    pub(crate) fn copy_logically(&self, source: Value, ty: Type) -> Value {
        if source.ty == ty {
            return source;
        }
        if self.module.version() >= Version::new(1, 4) {
            return self.op(Op::CopyLogical, ty, &[source]);
        }
        self.shared("copy_logically", ty, [source], |[source]| {
            let operands = self.type_operands(ty);
            let count = match ty.kind {
                Kind::Array => self.module.constant(operands[1]).filter(|&it| it <= MAX_UNROLLED),
                _ => Some(operands.len() as u128),
            };
            let member = |index| {
                self.copy_logically(self.extract(source, index), self.member_type(ty, index))
            };
            match (count, self.value(*operands.last().unwrap_or(&0))) {
                (None, Some(length)) => self.copy_elements(source, ty, length),
                _ => self.compose(ty, (0..count.unwrap_or(0) as u32).map(member)),
            }
        })
    }

    /// Only memory can be indexed at run time, so both arrays pass through variables.
    fn copy_elements(&self, source: Value, ty: Type, length: Value) -> Value {
        let (from, to, access) = (self.scratch(source.ty), self.scratch(ty), Access::aligned(1));
        let [old, new] = [source.ty, ty].map(|it| self.member_type(it, 0));
        self.store(from, source, access);
        self.for_each(self.null(length.ty), length, |index| {
            let element = self.load(old, self.access_chain(from, &[index], old), access);
            let copy = self.copy_logically(element, new);
            self.store(self.access_chain(to, &[index], new), copy, access);
        });
        self.load(ty, to, access)
    }
}
