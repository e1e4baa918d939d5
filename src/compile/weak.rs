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
use spirv::Op;

use crate::diagnostic::Result;
use crate::ir::GENERIC_SUFFIX;
use crate::module::{Edits, Inst, Linkage, Module, Section, encode, string_words};

const NOTE_PREFIX: &str = "spirv-mend.weak:";

/// Notes those of a unit's exports that are among `weak`.
pub(super) fn note(unit: &mut Module, weak: &[String]) -> Result<()> {
    let weak = FxHashSet::from_iter(weak.iter().map(String::as_str));
    let mut edits = Edits::new(unit);
    for (name, _) in exports(unit) {
        // A function whose pointers became generic has a second symbol.
        if weak.contains(name.strip_suffix(GENERIC_SUFFIX).unwrap_or(&name)) {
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
        for (name, linkage) in exports(unit) {
            if weak.contains(&name) && !defined.insert(name) {
                linkage.make_import(unit, &mut edits);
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
fn exports(unit: &Module) -> impl Iterator<Item = (String, Linkage<'_>)> {
    unit.linkages().filter(|it| !it.is_import()).map(|it| (it.name(), it))
}
