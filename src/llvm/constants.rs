//! Constants. They belong to no function, so making one changes nothing.

use rustc_hash::FxHashSet;

use super::functions::Ref;
use super::types::{Shape, Type};
use super::value::{Kind, Value, raw_values};

impl<'ir> Type<'ir> {
    fn constant(self, raw: Ref) -> Value<'ir> {
        Value { llvm: self.llvm, raw }
    }

    /// Zero, or the null pointer. A type that has no such value gives an undefined one.
    pub(crate) fn null(self) -> Value<'ir> {
        match self.shape() {
            Shape::Void | Shape::Function | Shape::Metadata | Shape::Other => self.undef(),
            _ => self.constant(llvm!(self.llvm, ConstNull(self.raw))),
        }
    }

    pub(crate) fn undef(self) -> Value<'ir> {
        self.constant(llvm!(self.llvm, GetUndef(self.raw)))
    }

    /// The integer that has the low bits of `bits`.
    pub(crate) fn number(self, bits: impl Into<u128>) -> Value<'ir> {
        assert!(matches!(self.shape(), Shape::Int(_)));
        let bits: u128 = bits.into();
        let words = [bits as u64, (bits >> 64) as u64];
        self.constant(llvm!(self.llvm, ConstIntOfArbitraryPrecision(self.raw, 2, words.as_ptr())))
    }

    /// The struct, array or vector of these constants.
    pub(crate) fn composite(self, members: &[Value]) -> Value<'ir> {
        assert!(members.iter().all(|it| it.is_constant()));
        assert!(members.iter().map(|it| it.ty().raw).eq(self.members().iter().map(|it| it.raw)));
        let (llvm, (mut raw, count)) = (self.llvm, raw_values(members));
        self.constant(match self.shape() {
            Shape::Vector(_) => llvm!(llvm, ConstVector(raw.as_mut_ptr(), count)),
            Shape::Array(_) => {
                llvm!(llvm, ConstArray(self.parts()[0].raw, raw.as_mut_ptr(), count))
            }
            Shape::Struct => llvm!(llvm, ConstNamedStruct(self.raw, raw.as_mut_ptr(), count)),
            _ => return self.undef(),
        })
    }
}

impl<'ir> Value<'ir> {
    pub(crate) fn is_constant(self) -> bool {
        !matches!(self.kind(), Kind::Instruction | Kind::Parameter | Kind::Assembly | Kind::Other)
    }

    /// Whether this is a constant whose bits are all zero.
    pub(crate) fn is_null(self) -> bool {
        llvm!(self.llvm, IsNull(self.raw)) != 0
    }

    /// The signed value of a scalar integer constant. Only its text has more than 64 bits.
    pub(crate) fn decimal(self) -> Option<String> {
        let is_scalar = self.is(Kind::Integer) && self.ty().lanes().is_none();
        Some(is_scalar.then(|| self.printed())?.rsplit(' ').next()?.into())
    }

    /// The bits of a scalar integer constant, sign-extended, if 128 hold them.
    pub(crate) fn bits(self) -> Option<u128> {
        match self.decimal()?.as_str() {
            "true" => Some(u128::MAX),
            "false" => Some(0),
            number => number.parse().ok().map(i128::cast_unsigned),
        }
    }

    /// The members of a constant struct, array or vector, unless it is an expression.
    pub(crate) fn members(self) -> Option<Vec<Self>> {
        self.is_constant().then_some(())?;
        let members = (0..self.ty().members().len() as u32)
            .map(|index| llvm!(self.llvm, GetAggregateElement(self.raw, index)));
        members.map(|raw| (!raw.is_null()).then(|| self.other(raw))).collect()
    }

    /// A constant number, as the integer of type `ty` that has its bits.
    pub(crate) fn as_integer(self, ty: Type<'ir>) -> Self {
        assert!(self.is_constant() && ty.width().is_some());
        self.other(llvm!(self.llvm, ConstBitCast(self.raw, ty.raw)))
    }

    /// A constant address or integer, as a pointer of type `ty`.
    pub(crate) fn as_pointer(self, ty: Type<'ir>) -> Self {
        assert!(self.is_constant() && ty.space().is_some());
        self.other(match self.ty().space() {
            Some(_) => llvm!(self.llvm, ConstPointerCast(self.raw, ty.raw)),
            None => llvm!(self.llvm, ConstIntToPtr(self.raw, ty.raw)),
        })
    }

    /// The expressions, globals and labels that a constant is made of, itself included.
    pub(crate) fn referenced_constants(self) -> Vec<Self> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        let mut seen = FxHashSet::default();
        while let Some(value) = pending.pop() {
            let is_made = matches!(value.kind(), Kind::Expression | Kind::Composite);
            if (is_made || value.is_global() || value.is(Kind::Label)) && seen.insert(value) {
                found.extend((!value.is(Kind::Composite)).then_some(value));
                pending.extend(value.operands().filter(|_| is_made));
            }
        }
        found
    }
}
