//! What the engine asks of a scheme.

use spirv::Op;

use crate::builder::{Access, Builder, Value};
use crate::diagnostic::Diagnostic;
use crate::module::{Inst, Site, Type};
use crate::target::Replaceable;

/// Why an instruction cannot be rewritten.
pub(crate) type Reason = &'static str;

/// The reason for an instruction that neither the engine nor the scheme knows.
pub(crate) const UNSUPPORTED: Reason = "this operation is not supported at such a width";

/// What holds a scalar of a replaced type.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    /// An integer of this width. A vector stays a vector.
    Int(u32),
    /// A struct of two integers of this width, the low half first. A vector becomes a struct of
    /// such structs.
    Pair(u32),
}

impl Form {
    /// The width of each integer in the form.
    pub(super) fn part_bits(self) -> u32 {
        let (Self::Int(bits) | Self::Pair(bits)) = self;
        bits
    }
}

/// The halves of a scalar whose form is a pair of `half`.
pub(crate) fn split_pair(b: &Builder, value: Value, half: Type) -> [Value; 2] {
    [0, 1].map(|index| b.define(Op::CompositeExtract, half, [value.id, index]))
}

/// The inverse of [`split_pair`].
pub(crate) fn join_pair(b: &Builder, ty: Type, halves: [Value; 2]) -> Value {
    (0..).zip(halves).fold(b.undef(ty), |partial, (index, half)| {
        b.define(Op::CompositeInsert, ty, [half.id, partial.id, index])
    })
}

/// One way to replace a family of scalar types.
///
/// Every [`Type`] and [`Value`] that a scheme is given describes the module before the rewrite,
/// and so must the values that it returns. A type keeps its id, which then names its form.
pub(crate) trait Scheme {
    /// The rule that reports and errors name.
    const NAME: &str;

    /// What declares the types, and is removed with them.
    const FEATURE: Replaceable;

    /// The form of `ty`, or of its lanes, as a value. `None` if the type stays.
    fn form(&self, ty: Type) -> Option<Form>;

    /// Refuses a type that no rewritten instruction may declare or use.
    fn check_type(&self, ty: Type) -> Result<(), Reason>;

    /// Refuses a replaced type that cannot lie in memory, alone or in an aggregate.
    fn check_in_memory(&self, ty: Type) -> Result<(), Reason>;

    /// Reads a value of a replaced type from its form in memory.
    fn load(&self, b: &Builder, pointer: Value, ty: Type, access: Access) -> Value;

    /// Writes a value of a replaced type in its form in memory.
    fn store(&self, b: &Builder, pointer: Value, value: Value, access: Access);

    /// An integer that is used as an index or a size, in a type that the target has.
    fn index(&self, b: &Builder, value: Value, is_signed: bool) -> Value;

    /// Chooses between two scalars of a replaced type.
    fn select(&self, b: &Builder, condition: Value, yes: Value, no: Value) -> Option<Value>;

    /// Replaces an instruction in a block whose effect depends on what its operands mean:
    /// arithmetic, a comparison, a conversion or a switch.
    fn compute(&self, b: &Builder, site: Site) -> Result<(), Reason>;

    /// The report's name for a replaced scalar type, or for what a claimed instruction works on.
    fn subject(&self, inst: Inst) -> String;

    /// What `check` says of a module that has a [`subject`](Self::subject).
    fn fault(&self, subject: &str) -> String;

    /// The error for a refusal.
    fn error(&self, reason: &str) -> Diagnostic;
}
