//! Legalizes the types and address spaces of global variables.
//!
//! A variable with an illegal type or with addresses in its initializer gets a storage type (see
//! `storage.rs`), and `initializers.rs` fills in the addresses. A private or generic variable moves
//! to global memory. Uses get a cast of the new variable.
//!
//! ```text
//! @v = global i24 7   =>   @v = addrspace(1) global [4 x i8] c"\07\00\00\00", align 4
//! ```

use super::context::IrContext;
use super::detect;
use super::initializers::{self, ReplacedVariable};
use super::pass::Pass;
use super::quirks::Quirks;
use super::storage::Storage;
use crate::diagnostic::Result;
use crate::llvm::{Ir, Space, Type};

const QUIRKS: Quirks = Quirks::POINTER_INITIALIZERS.union(Quirks::VARIABLE_SPACES);

pub(crate) const PASS: Pass =
    Pass::prepare("variables", |cx| cx.is_affected_by(QUIRKS) || !cx.type_quirks().is_empty(), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let (illegal, mut replaced) = (cx.illegal(), Vec::new());
    let replaces = |ty: Type| illegal.in_memory(ty) || illegal.types.holds_pointer(ty);
    let storage = Storage { ir, replaces: &replaces };
    for old in Vec::from_iter(ir.variables().filter(|&it| !detect::is_reserved(it))) {
        let (Some(ty), Some(space)) = (old.object_type(), old.ty().space()) else { continue };
        let quirks = cx.producer_has(detect::of_variable(old, &illegal.types) & QUIRKS);
        // The host sets the size of an external array in local memory.
        let is_dynamic = space == Space::LOCAL && old.initializer().is_none();
        if is_dynamic || (quirks.is_empty() && !illegal.in_memory(ty)) {
            continue;
        }
        let space = if quirks.contains(Quirks::VARIABLE_SPACES) { Space::GLOBAL } else { space };
        let align = if old.alignment() == 0 { ir.align_of(ty) } else { old.alignment() };
        let new = ir.variable_for(old, storage.of_type(ty), space, align);
        if let Some((constant, relocations)) = old.initializer().map(|it| storage.of_constant(it)) {
            ir.initialize(new, constant);
            replaced.push(ReplacedVariable { old, new, relocations });
        }
        ir.replace(old, new.as_pointer(old.ty()));
    }
    initializers::fill(ir, cx, &replaced)
}
