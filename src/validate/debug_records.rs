//! Finds the debug records that spirv-val refuses. It names one at a time, so that one is dropped
//! and it is asked again.

use spirv::{Op, OpenclDebuginfo100Op as Debug};

use crate::diagnostic::Result;
use crate::module::{Field, Inst, Module};
use crate::passes::repair;
use crate::spirv_val::{Complaint, Validator};

/// Each round costs a validation. So many faults are a producer's habit, and from then on a record
/// takes all of the same shape with it.
const SINGLE_ROUNDS: usize = 50;

/// A valid module, and how many records it lost. `None` if a complaint is about no single record,
/// as when spirv-val does not know their instruction set, or if no compilation unit is left.
pub(super) fn without_faulty(
    module: &Module,
    first: &Complaint,
    validator: &Validator,
) -> Result<Option<(Module, usize)>> {
    let (mut module, mut complaint) = (module.clone(), Some(first.clone()));
    let (mut rounds, mut lost) = (0, 0);
    while let Some(current) = complaint {
        let is_record = |it: &Inst| module.is_debug(*it) && !it.is_line();
        let Some(record) = current.instruction_in(&module).filter(is_record) else {
            return Ok(None);
        };
        let mut faulty = vec![record.id()];
        if rounds >= SINGLE_ROUNDS {
            let wanted = shape(&module, record);
            let alike = module.find(record.op()).filter(is_record);
            faulty.extend(alike.filter(|&it| shape(&module, it) == wanted).map(Inst::id));
        }
        let (edits, count) = repair::without_debug_records(&module, faulty);
        module.apply(edits)?;
        (rounds, lost) = (rounds + 1, lost + count);
        complaint = validator.complaint(&module)?;
    }
    // The translator's reader crashes on records that belong to no unit.
    let is_unit =
        |it: Inst| module.is_debug(it) && it.number() == Debug::DebugCompilationUnit as u32;
    let has_unit = module.find(Op::ExtInst).any(is_unit);
    Ok(has_unit.then_some((module, lost)))
}

/// The kind of a record, and of each instruction that it refers to.
fn shape(module: &Module, record: Inst) -> Vec<Option<(Op, u32)>> {
    let kind = |inst: Inst| (inst.op(), inst.number());
    let mut shape = vec![Some(kind(record))];
    module.walk(record, |field, at| {
        shape.extend((field == Field::Id).then(|| module.def(record.word(at.start)).map(kind)));
    });
    shape
}
