//! The library's entry points.

use rspirv::binary::Assemble;
use rspirv::dr::{self, Operand};
use spirv::{Op, Word};

use crate::diagnostic::{Error, Report};
use crate::driver::check::Checked;
use crate::inspect::Description;
use crate::inspect::disassemble::Style;
use crate::marker;
use crate::module::{ExtSet, Module};
use crate::options::Options;
use crate::validate::Author;

/// Lowers the markers of a module and mends its defects.
///
/// The words may be in either byte order, which the result keeps. A module that needs nothing
/// comes back unchanged. The report warns of recursion, and of imports that no runtime is known to
/// supply.
///
/// # Errors
///
/// If the words are no module, a marker cannot be lowered, or the validator refuses the result.
pub fn fix(words: &[u32], options: &Options) -> Result<(Vec<u32>, Report), Error> {
    let mut module = Module::from_words(words)?;
    let report = mend(&mut module, options)?;
    Ok((module.to_words(), report))
}

fn mend(module: &mut Module, options: &Options) -> Result<Report, Error> {
    let mut report = crate::driver::fix::fix(module, Author::User, options)?;
    report.warnings.extend(crate::driver::fix::unmatched_rules(&report, options));
    Ok(report)
}

/// [`fix`] for a module that was built with rspirv.
///
/// # Errors
///
/// Those of [`fix`].
pub fn fix_module(module: &dr::Module, options: &Options) -> Result<(dr::Module, Report), Error> {
    let mut module = Module::from_words(&module.assemble())?;
    let report = mend(&mut module, options)?;
    let fixed =
        module.to_rspirv().ok_or_else(|| Error::malformed("rspirv cannot hold the result"))?;
    Ok((fixed, report))
}

/// Finds every fault of a module, and tells which of them [`fix`] would cure.
///
/// spirv-val is asked only if the options have a [`Validator`](crate::Validator).
///
/// # Errors
///
/// If the words are no module, or the validator cannot be started. A fault of the module is a
/// finding, and no error.
pub fn check(words: &[u32], options: &Options) -> Result<Checked, Error> {
    crate::driver::check::check(Module::from_words(words)?, options)
}

/// Tells what a module holds. It starts no validator.
///
/// # Errors
///
/// If the words are no module.
pub fn inspect(words: &[u32]) -> Result<Description, Error> {
    crate::inspect::inspect(Module::from_words(words)?)
}

/// A module as text that spirv-as reads. The text is empty if the style selects no function.
///
/// # Errors
///
/// If the words are no module.
pub fn disassemble(words: &[u32], style: &Style) -> Result<String, Error> {
    Ok(crate::inspect::disassemble::disassemble(&Module::from_words(words)?, style))
}

/// The words of a `.spv` file. [`u32::to_le_bytes`] turns them back into the same bytes.
///
/// # Errors
///
/// If the bytes are no module.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>, Error> {
    Ok(Module::from_bytes(bytes)?.to_words())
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
