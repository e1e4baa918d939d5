//! Gives the producer only variables of plain data, in address spaces that can have variables.

use super::causes;
use super::context::IrContext;
use super::initializers::{self, Holder};
use super::pass::Pass;
use super::quirks::Quirks;
use super::stand_in::StandIn;
use crate::diagnostic::Result;
use crate::llvm::{Ir, Space, Type};

const OWN: Quirks = Quirks::POINTER_INITIALIZERS.union(Quirks::VARIABLE_SPACES);

pub(crate) const PASS: Pass =
    Pass::prepare("variables", |cx| cx.meets(OWN) || !cx.retypes().is_empty(), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let (unfit, mut holders) = (cx.unfit(), Vec::new());
    let replaces = |ty: Type| unfit.in_memory(ty) || unfit.types.holds_pointer(ty);
    let stand_in = StandIn { ir, replaces: &replaces };
    for old in Vec::from_iter(ir.variables().filter(|&it| !causes::is_reserved(it))) {
        let (Some(ty), Some(space)) = (old.object_type(), old.ty().space()) else { continue };
        let quirks = cx.producer_has(causes::of_variable(old, &unfit.types) & OWN);
        // Such an array gets its size from outside.
        let is_dynamic = space == Space::LOCAL && old.initializer().is_none();
        if is_dynamic || (quirks.is_empty() && !unfit.in_memory(ty)) {
            continue;
        }
        let space = if quirks.contains(Quirks::VARIABLE_SPACES) { Space::GLOBAL } else { space };
        let align = if old.alignment() == 0 { ir.align_of(ty) } else { old.alignment() };
        let new = ir.variable_for(old, stand_in.of_type(ty), space, align);
        if let Some((constant, slots)) = old.initializer().map(|it| stand_in.of_constant(it)) {
            ir.initialize(new, constant);
            holders.push(Holder { old, new, slots });
        }
        ir.replace(old, new.as_pointer(old.ty()));
    }
    initializers::fill(ir, cx, &holders)
}
