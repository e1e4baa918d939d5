//! Turns placeholder functions that have a body back into imports.
//!
//! A placeholder is a function whose name encodes a marker. Where it had to be defined to pass
//! through the producer, its body is removed here, since only calls of imports count as markers.
//! Non-semantic records about a placeholder, such as the translator's copy of its attributes, go
//! too, since they would keep it in use.
//!
//! ```text
//! before                                          after
//! OpDecorate %f LinkageAttributes "..." Export    OpDecorate %f LinkageAttributes "..." Import
//! %f = OpFunction ... OpUnreachable               %f = OpFunction ... (no body)
//! ```

use spirv::Op;

use crate::diagnostic::Result;
use crate::marker::PLACEHOLDER_PREFIX;
use crate::module::{Edits, ExtSet, IdSet, Module};
use crate::passes::pass::Pass;

pub(in crate::passes) const PASS: Pass = Pass {
    name: "declare-placeholders",
    is_due: |module, _| {
        module.has(Op::Unreachable) || module.ext_insts(ExtSet::NonSemantic).next().is_some()
    },
    run: |module, _| declare(module),
};

pub(crate) fn declare(module: &mut Module) -> Result<()> {
    let mut edits = Edits::new(module);
    let placeholders = || module.linkages().filter(|it| it.name_starts_with(PLACEHOLDER_PREFIX));
    let ids = IdSet::of(module.bound(), placeholders().map(|it| it.target()));
    for record in
        module.ext_insts(ExtSet::NonSemantic).filter(|it| ids.contains_any(it.arguments()))
    {
        edits.remove(record);
    }
    for linkage in placeholders().filter(|it| !it.is_import()) {
        if module.function(linkage.target()).is_some() {
            linkage.make_import(module, &mut edits);
        }
    }
    module.apply(edits)
}
