//! The library's entry points.

use rspirv::binary::Assemble;
use rspirv::dr::{self, Operand};
use spirv::{Op, Word};

use crate::diagnostic::{Error, Report};
use crate::gate::Author;
use crate::marker;
use crate::module::{ExtSet, Module};
use crate::options::Options;
use crate::passes::repairs;

/// Lowers the markers of a module and mends its defects.
///
/// The words may be in either byte order, which the result keeps. A module that needs nothing
/// comes back unchanged.
///
/// # Errors
///
/// If the words are no module, a marker cannot be lowered, or the validator refuses the result.
pub fn fix(words: &[u32], options: &Options) -> Result<(Vec<u32>, Report), Error> {
    let mut module = Module::from_words(words)?;
    let report = crate::fix::fix(&mut module, Author::User, options)?;
    Ok((module.to_words(), report))
}

/// [`fix`] for a module that was built with rspirv.
///
/// # Errors
///
/// Those of [`fix`].
pub fn fix_module(module: &dr::Module, options: &Options) -> Result<(dr::Module, Report), Error> {
    let mut module = Module::from_words(&module.assemble())?;
    let report = crate::fix::fix(&mut module, Author::User, options)?;
    let fixed =
        module.to_rspirv().ok_or_else(|| Error::malformed("rspirv cannot hold the result"))?;
    Ok((fixed, report))
}

/// Writes a marker for a call of `name` at the end of the selected block, and returns its result.
///
/// `name` is that of an LLVM intrinsic or a C function, and may carry facts, as in
/// `llvm.memcpy.inline;align0=16;align1=4`. The arguments come in LLVM's order, without metadata.
///
/// # Errors
///
/// If no block is selected.
pub fn write_marker(
    builder: &mut dr::Builder,
    result_type: Word,
    name: &str,
    args: &[Word],
) -> Result<Word, dr::Error> {
    if builder.selected_block().is_none() {
        return Err(dr::Error::DetachedInstruction(None));
    }
    let find = |declared: &[dr::Instruction], op: Op, text: &str| {
        let holds_text = |inst: &&dr::Instruction| {
            inst.class.opcode == op
                && matches!(&inst.operands[..], [Operand::LiteralString(it)] if it == text)
        };
        declared.iter().find(holds_text)?.result_id
    };
    let set = find(&builder.module_ref().ext_inst_imports, Op::ExtInstImport, ExtSet::MARKER_NAME)
        .unwrap_or_else(|| builder.ext_inst_import(ExtSet::MARKER_NAME));
    let name = find(&builder.module_ref().debug_string_source, Op::String, name)
        .unwrap_or_else(|| builder.string(name));
    let operands = [name].into_iter().chain(args.iter().copied()).map(Operand::IdRef);
    builder.ext_inst(result_type, None, set, marker::CALL, operands)
}

// These name rows of the table of passes, which `Options` itself does not know.
impl Options {
    /// Turns off the repair of this name.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Usage`](crate::ErrorKind::Usage) if there is no such repair.
    pub fn without_repair(mut self, name: &str) -> Result<Self, Error> {
        let mut names = repairs().map(|repair| repair.name);
        let all = names.clone().collect::<Vec<_>>().join(", ");
        let unknown =
            || Error::usage(format!("there is no repair `{name}`; the repairs are {all}"));
        self.skipped_repairs.push(names.find(|&known| known == name).ok_or_else(unknown)?);
        Ok(self)
    }

    /// Turns off every repair.
    #[must_use]
    pub fn without_repairs(self) -> Self {
        Self { skipped_repairs: repairs().map(|repair| repair.name).collect(), ..self }
    }
}
