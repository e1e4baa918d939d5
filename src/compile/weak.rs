//! Chooses one definition of each weak symbol among the units of a link.
//!
//! Core SPIR-V has only strong exports, so spirv-link refuses two definitions of a template, or
//! keeps both copies of an inline variable. A unit for linking therefore notes its weak symbols.
//! Before the link, a strong definition wins, or else the first; the others become imports.
//!
//! ```text
//! before                                          after
//! OpSourceExtension "spirv-mend.weak:f"
//! OpDecorate %f LinkageAttributes "f" Export      OpDecorate %f LinkageAttributes "f" Import
//! %f = OpFunction ... with a body                 %f = OpFunction ... without one
//! ```

use rustc_hash::FxHashSet;
use spirv::{LinkageType, Op};

use crate::diagnostic::Result;
use crate::module::{Edits, Id, Inst, Module, Section, encode, string_words};

const NOTE_PREFIX: &str = "spirv-mend.weak:";

/// Notes those of a unit's exports that are among `weak`.
pub(super) fn note(unit: &mut Module, weak: &[String]) -> Result<()> {
    let weak = FxHashSet::from_iter(weak.iter().map(String::as_str));
    let mut edits = Edits::new(unit);
    for (name, _) in exports(unit) {
        // A function whose pointers became generic has a second symbol.
        if weak.contains(name.strip_suffix(".generic").unwrap_or(&name)) {
            let text = string_words(&format!("{NOTE_PREFIX}{name}"));
            edits.append(Section::Strings, &encode(Op::SourceExtension, &text));
        }
    }
    unit.apply(edits)
}

/// Leaves one definition of each weak symbol, and removes the notes.
pub(super) fn resolve(units: &mut [Module]) -> Result<()> {
    let weak: Vec<FxHashSet<String>> =
        units.iter().map(|unit| notes(unit).map(|(name, _)| name).collect()).collect();
    let mut defined = FxHashSet::default();
    for (unit, weak) in units.iter().zip(&weak) {
        defined.extend(exports(unit).map(|(name, _)| name).filter(|name| !weak.contains(name)));
    }
    for (unit, weak) in units.iter_mut().zip(&weak) {
        let mut edits = Edits::new(unit);
        notes(unit).for_each(|(_, note)| edits.remove(note));
        for (name, decoration) in exports(unit) {
            if weak.contains(&name) && !defined.insert(name) {
                let last = decoration.words.len() - 1;
                edits.replace(decoration, &decoration.with_word(last, LinkageType::Import as u32));
                drop_definition(unit, decoration.target(), &mut edits);
            }
        }
        unit.apply(edits)?;
    }
    Ok(())
}

fn notes(unit: &Module) -> impl Iterator<Item = (String, Inst<'_>)> {
    let all = unit.find(Op::SourceExtension);
    all.filter_map(|inst| Some((inst.string(1).strip_prefix(NOTE_PREFIX)?.to_owned(), inst)))
}

/// The name and the decoration of each symbol that a unit defines.
fn exports(unit: &Module) -> impl Iterator<Item = (String, Inst<'_>)> {
    unit.linkages().filter(|it| !it.is_import()).map(|it| (it.name(), it.0))
}

/// Removes the body of a function, or the initializer of a variable.
fn drop_definition(unit: &Module, symbol: Id, edits: &mut Edits) {
    if let Some(function) = unit.function(symbol) {
        unit.range(function.range.clone()).for_each(|inst| edits.remove(inst));
        for inst in [function.head()].into_iter().chain(function.parameters()) {
            edits.append(Section::Declarations, inst.words);
        }
        edits.append(Section::Declarations, &encode(Op::FunctionEnd, &[]));
    } else if let Some(variable) = unit.def(symbol).filter(|it| it.is_variable()) {
        let kept = if variable.is(Op::Variable) { 3 } else { 4 };
        let operands = Vec::from_iter(variable.from(1).iter().copied().take(kept));
        edits.replace(variable, &encode(variable.op(), &operands));
    }
}
