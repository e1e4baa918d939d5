//! Pads a module to a given size with instructions that have no effect.
//!
//! Trailing zeros make a module invalid. So does an `OpNop` outside a function, and runtimes refuse
//! an `OpNoLine` there although spirv-val accepts it.

use spirv::Op;

use crate::diagnostic::Result;
use crate::module::{Edits, Module, Section, encode, string_words};

/// The most words in one `OpSourceExtension`, well below the limit on a string's length.
const LONGEST: usize = 0x3000;

/// Pads `module` to `size` bytes. `None` if exactly one word is missing and there is no function to
/// put it in.
pub(super) fn padded(module: &[u8], size: usize) -> Result<Option<Vec<u8>>> {
    let mut spare = (size - module.len()) / 4;
    let mut module = Module::from_bytes(module)?;
    let mut edits = Edits::new(&module);
    if spare == 1 {
        let Some(block) = module.functions().find_map(|it| it.blocks().last()) else {
            return Ok(None);
        };
        edits.insert(block.body_end(), &encode(Op::Nop, &[]));
    }
    while spare > 1 {
        let words = if spare == LONGEST + 1 { 2 } else { spare.min(LONGEST) };
        let blanks = string_words(&" ".repeat(4 * words - 5));
        edits.append(Section::Strings, &encode(Op::SourceExtension, &blanks));
        spare -= words;
    }
    module.apply(edits)?;
    Ok(Some(module.to_bytes()))
}
