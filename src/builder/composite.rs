//! Vectors and structs.

use spirv::Op;

use super::{Builder, Value};
use crate::module::Type;

impl Builder<'_> {
    /// A member of a struct, array or vector.
    pub(crate) fn extract(&self, composite: Value, index: u32) -> Value {
        let ty = self.member_type(composite.ty, index);
        self.define(Op::CompositeExtract, ty, [composite.id, index])
    }

    /// A struct, array or vector of these members.
    pub(crate) fn compose(&self, ty: Type, members: impl IntoIterator<Item = Value>) -> Value {
        // Older Khronos translators read `OpCompositeConstruct` only if its operands are constant.
        (0..).zip(members).fold(self.undef(ty), |partial, (index, member)| {
            let member = self.coerce(member, self.member_type(ty, index)).unwrap_or(member);
            self.define(Op::CompositeInsert, ty, [member.id, partial.id, index])
        })
    }

    /// The lanes of a vector; a scalar itself.
    pub(crate) fn lanes(&self, x: Value) -> Vec<Value> {
        match x.ty.lanes {
            1 => vec![x],
            lanes => (0..lanes).map(|lane| self.extract(x, lane)).collect(),
        }
    }

    /// The inverse of [`lanes`](Self::lanes).
    pub(crate) fn join_lanes(&self, ty: Type, lanes: Vec<Value>) -> Value {
        match lanes[..] {
            [scalar] if ty.lanes == 1 => scalar,
            _ => self.compose(ty, lanes),
        }
    }

    /// The scalar `x` in each of this many lanes.
    pub(crate) fn splat(&self, x: Value, lanes: u32) -> Value {
        let ty = self.type_of(x.ty.kind, lanes);
        match self.constant(x) {
            Some(bits) => self.int(ty, bits),
            None => self.join_lanes(ty, vec![x; lanes as usize]),
        }
    }
}
