//! What the engine asks of a scheme.

use spirv::Op;

use crate::builder::{Builder, Value};
use crate::diagnostic::{Diagnostic, Rewrite};
use crate::module::{Inst, Site, Type};
use crate::target::Replaceable;

/// Why an instruction cannot be rewritten.
pub(crate) type Reason = &'static str;

/// The reason for an instruction that neither the engine nor the scheme knows.
pub(crate) const UNSUPPORTED: Reason = "this operation is not supported";

/// What holds a value of a replaced type.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    /// An integer of this width. A vector stays a vector.
    Int(u32),
    /// A struct of two integers of this width, the low half first. A vector becomes a struct of
    /// such structs.
    Pair(u32),
    /// An array of a vector's lanes, with their stride if it needs an explicit layout.
    Lanes { stride: Option<u32> },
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
    /// The form of `ty`, or of its lanes, as a value. `None` if the type stays.
    fn form(&self, ty: Type) -> Option<Form>;

    /// Refuses a type that no rewritten instruction may declare or use.
    fn check_type(&self, _: Type) -> Result<(), Reason> {
        Ok(())
    }

    /// Refuses a replaced type that cannot lie in memory, alone or in an aggregate.
    fn check_in_memory(&self, _: Type) -> Result<(), Reason> {
        Ok(())
    }

    /// Keeps or replaces a declaration that the engine does not know.
    fn declare(&self, _: &Builder, _: Inst) -> Result<(), Reason> {
        Err(UNSUPPORTED)
    }

    /// Replaces a load or a store of a replaced type, unless memory holds the form as it is.
    fn access(&self, _: &Builder, _: Site) -> Result<(), Reason> {
        Ok(())
    }

    /// An integer that is used as an index or a size, in a type that the target has.
    fn index(&self, _: &Builder, value: Value, _is_signed: bool) -> Value {
        value
    }

    /// Chooses between two lanes of a replaced vector.
    fn select(&self, b: &Builder, condition: Value, yes: Value, no: Value) -> Option<Value> {
        Some(b.select(condition, yes, no))
    }

    /// Replaces an instruction in a block whose effect depends on what its operands mean:
    /// arithmetic, a comparison, a conversion or a switch.
    fn compute(&self, b: &Builder, site: Site) -> Result<(), Reason>;

    /// The diagnostic for a refusal.
    fn error(&self, reason: &str) -> Diagnostic;
}

/// A scheme that is a pass of its own, for types that the target lacks.
pub(crate) trait Replacement: Scheme {
    /// The rule that reports and errors name.
    const NAME: &str;

    /// The extension that declares the types, and is removed with them. `drop-forbidden` removes a
    /// plain capability.
    const FEATURE: Option<Replaceable> = None;

    /// The record of replacing the scalar type that `inst` declares, or what a claimed one works on.
    fn record(&self, inst: Inst) -> Rewrite;
}
