//! Restores the names of functions that were renamed to hide them from the producer.
//!
//! A producer treats some names as its own built-ins, so the passes on LLVM IR put a prefix before
//! the identifier. This pass removes it from `OpName`, `OpString` and linkage names.
//!
//! ```text
//! before: OpName %f "_Z<length><prefix>fmaxff"
//! after:  OpName %f "_Z4fmaxff"
//! ```

use spirv::Op;

use crate::diagnostic::Result;
use crate::module::{Edits, Inst, Module, encode, string_words};
use crate::names::symbol;

/// Each instruction that holds a hidden name, with the word where that starts and the original name.
pub(super) fn hidden(module: &Module) -> impl Iterator<Item = (Inst<'_>, usize, String)> {
    let names = module.find_any([Op::Name, Op::String]).map(|inst| (inst, 2));
    names.chain(module.linkages().map(|linkage| (linkage.0, 3))).filter_map(|(inst, start)| {
        // Reading every name would slow down the modules that have none of these.
        let head = [start, start + 1].map(|index| inst.word(index).to_le_bytes());
        let head = head.as_flattened().strip_prefix(b"_Z")?;
        head.windows(3).any(|it| it == b"spi").then_some(())?;
        Some((inst, start, symbol::without_hidden_prefix(&inst.string(start))?))
    })
}

pub(super) fn run(module: &mut Module) -> Result<()> {
    let mut edits = Edits::new(module);
    for (inst, start, name) in hidden(module) {
        let parts =
            [&inst.words[1..start], &string_words(&name), inst.from(inst.string_end(start))];
        edits.replace(inst, &encode(inst.op(), &parts.concat()));
    }
    module.apply(edits)
}
