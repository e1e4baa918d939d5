//! Turns constant expressions into instructions.
//!
//! Type legalization and marking rewrite only instructions. So a constant expression is expanded
//! in the entry block if it involves an illegal type, arithmetic on `i1`, or a private pointer that
//! will become generic.
//!
//! ```text
//! load i8, ptr getelementptr (i33, ptr @g, i64 1)   =>   %p = getelementptr i33, ptr @g, i64 1
//!                                                        load i8, ptr %p
//! ```

use rustc_hash::FxHashMap;

use super::context::IrContext;
use super::detect::computes_with_booleans;
use super::pass::Pass;
use super::quirks::Quirks;
use super::types::Types;
use crate::diagnostic::Result;
use crate::llvm::{Cursor, Ir, Kind, Space, Type, Value};

pub(crate) const PASS: Pass = Pass::prepare(
    "expressions",
    |cx| {
        !cx.type_quirks().is_empty()
            || cx.is_affected_by(Quirks::PRIVATE_CASTS | Quirks::BOOLEAN_ARITHMETIC)
    },
    run,
);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let (illegal, has_flat_pointers) = (cx.illegal(), cx.is_affected_by(Quirks::PRIVATE_CASTS));
    let changes = |ty: Type| {
        illegal.in_memory(ty) || (has_flat_pointers && ty.space() == Some(Space::PRIVATE))
    };
    let has_to_change = |constant: Value| {
        let mut expressions =
            constant.referenced_constants().into_iter().filter(|it| !it.is_global());
        expressions.any(|it| Types::around(it).any(changes) || computes_with_booleans(it))
    };
    for function in ir.definitions() {
        let (code, at) = (Vec::from_iter(function.instructions()), ir.at_start(function));
        let mut expander = Expander::new(&at);
        for instruction in code {
            for (index, operand) in instruction.arguments().into_iter().enumerate() {
                if has_to_change(operand) {
                    ir.set_operand(instruction, index, expander.expand(operand));
                }
            }
        }
    }
    Ok(())
}

/// Expands each expression once. None can trap, so all can be hoisted to one place.
pub(super) struct Expander<'a, 'ir> {
    at: &'a Cursor<'ir>,
    expanded: FxHashMap<Value<'ir>, Value<'ir>>,
}

impl<'a, 'ir> Expander<'a, 'ir> {
    pub(super) fn new(at: &'a Cursor<'ir>) -> Self {
        Self::replacing(at, FxHashMap::default())
    }

    /// An expander that also substitutes values for these globals.
    pub(super) fn replacing(
        at: &'a Cursor<'ir>,
        globals: FxHashMap<Value<'ir>, Value<'ir>>,
    ) -> Self {
        Self { at, expanded: globals }
    }

    pub(super) fn expand(&mut self, constant: Value<'ir>) -> Value<'ir> {
        if let Some(&known) = self.expanded.get(&constant) {
            return known;
        }
        if !matches!(constant.kind(), Kind::Expression | Kind::Composite) {
            return constant;
        }
        let (at, ty) = (self.at, constant.ty());
        let operands = Vec::from_iter(constant.operands().map(|it| self.expand(it)));
        let expanded = match constant.kind() {
            Kind::Composite => Some(at.pack(ty, &operands)),
            _ => self.unfolded(operands[0], |first| {
                at.like(constant, ty, &[&[first], &operands[1..]].concat())
            }),
        };
        *self.expanded.entry(constant).or_insert(expanded.unwrap_or(constant))
    }

    /// Calls `write` with a non-constant copy of `value`, so that its result is not
    /// constant-folded.
    pub(super) fn unfolded(
        &self,
        value: Value<'ir>,
        write: impl FnOnce(Value<'ir>) -> Option<Value<'ir>>,
    ) -> Option<Value<'ir>> {
        let opaque = self.at.freeze(value);
        self.at.ir.replace(opaque, value);
        write(opaque)
    }
}
