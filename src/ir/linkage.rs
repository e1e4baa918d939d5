//! Gives symbols a linkage that the producer translates correctly.
//!
//! Hidden visibility keeps a symbol inside the linked program, but the backend takes it for
//! internal linkage. `available_externally` has no counterpart in SPIR-V: a function or a constant
//! becomes a private copy, and a variable whose identity matters becomes an import.
//!
//! ```text
//! @n = external hidden global i32            =>   @n = external global i32
//! @c = available_externally constant i32 1   =>   @c = internal constant i32 1
//! @v = available_externally global i32 1     =>   @v = external global i32
//! ```

use super::context::IrContext;
use super::detect;
use super::pass::Pass;
use super::quirks::Quirks;
use crate::diagnostic::Result;
use crate::llvm::{Ir, Kind};

pub(crate) const HIDDEN: Pass = Pass::prepare(
    "hidden-symbols",
    |cx| cx.is_affected_by(Quirks::HIDDEN_IMPORTS | Quirks::HIDDEN_EXPORTS),
    expose,
);

pub(crate) const COPIES: Pass = Pass::prepare(
    "available-externally",
    |cx| cx.is_affected_by(Quirks::AVAILABLE_EXTERNALLY),
    settle_copies,
);

/// The backend writes variables while it visits a function, so a unit of data gets an empty one.
pub(crate) const DATA_ONLY: Pass = Pass::prepare(
    "data-only",
    |cx| cx.is_affected_by(Quirks::DATA_ONLY),
    |ir, _| {
        if let Some(function) = ir.declare("spirv-mend.empty", ir.void(), &[]) {
            ir.define(function).ret(None);
            ir.make_internal(function);
        }
        Ok(())
    },
);

fn expose(ir: &Ir, cx: &IrContext) -> Result<()> {
    // A whole program needs no exports.
    let is_unit = cx.is_for_linking
        || cx.survey.all.contains(Quirks::HIDDEN_IMPORTS)
        || !ir.definitions().into_iter().any(|it| it.is_kernel());
    let wanted = if is_unit { Quirks::all() } else { Quirks::empty() };
    let quirks = cx.producer_has(wanted & (Quirks::HIDDEN_IMPORTS | Quirks::HIDDEN_EXPORTS));
    for global in ir.functions().chain(ir.variables()) {
        if detect::of_linkage(global).intersects(quirks) {
            ir.expose(global);
        }
    }
    Ok(())
}

fn settle_copies(ir: &Ir, cx: &IrContext) -> Result<()> {
    for copy in ir.functions().chain(ir.variables()).filter(|it| it.is_available_externally()) {
        if copy.is_writable() || (copy.is(Kind::Variable) && cx.is_for_linking) {
            ir.make_import(copy);
        } else {
            ir.make_internal(copy);
        }
    }
    Ok(())
}

/// The symbols whose definitions give way to one in another unit.
pub(crate) fn weak_definitions(ir: &Ir) -> Vec<String> {
    let globals = ir.functions().chain(ir.variables());
    globals.filter(|it| it.is_weak_definition()).map(|it| it.name()).collect()
}
