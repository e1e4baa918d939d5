//! Decodes placeholder calls into odd widths and initializers, and restores hidden names.
//!
//! The passes on LLVM IR encode these because the producer cannot translate them. Afterwards the
//! module has only ordinary markers.

mod initializers;
mod names;
mod slots;
mod widths;

pub(crate) use initializers::NAME as INITIALIZE;
pub(crate) use widths::write_marker;

use crate::marker::PLACEHOLDER_PREFIX;
use crate::module::Module;
use crate::passes::pass::Pass;
use crate::{diagnostic::Result, target::Target};

pub(in crate::passes) const NAMES: Pass = Pass {
    name: "restore-names",
    is_due: |module, _| names::hidden(module).next().is_some(),
    run: |module, _| names::run(module),
};

pub(in crate::passes) const WIDTHS: Pass = Pass {
    name: "restore-widths",
    is_due: |module, _| has_placeholder(module, ";widths="),
    run: |module, cx| widths::run(module, cx.target),
};

pub(in crate::passes) const INITIALIZERS: Pass = Pass {
    name: "restore-initializers",
    is_due: |module, _| has_placeholder(module, initializers::NAME),
    run: |module, cx| initializers::run(module, cx.target),
};

fn has_placeholder(module: &Module, with: &str) -> bool {
    module.linkages().any(|it| it.name_starts_with(PLACEHOLDER_PREFIX) && it.name().contains(with))
}

/// All of these passes, for a module that keeps its markers.
pub(crate) fn all(module: &mut Module, target: &Target) -> Result<()> {
    names::run(module)?;
    widths::run(module, target)?;
    initializers::run(module, target)
}
