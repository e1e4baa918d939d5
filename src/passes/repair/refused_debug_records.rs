//! The second half of the repair `debug-records`: it drops the records that spirv-val refuses.
//!
//! Only spirv-val knows every rule for debug records, so the driver runs this after validation, and
//! only on a module that is valid without them. spirv-val names one record at a time. That one is
//! dropped, with those that need it, and the module is validated again. If that leads nowhere, all
//! records are dropped. `OpLine` always stays.
//!
//! ```text
//! %const = DebugTypeQualifier %source ConstType    ; refused, since %source is not a type
//! ```
//!
//! Afterwards `%const` is an unspecified type, so the variables that have it can stay.

use spirv::{Op, OpenclDebuginfo100Op as Debug};

use super::debug_records::{self, NAME};
use crate::builder::Builder;
use crate::diagnostic::{Action, Code, Diagnostic, Report, Result, Rewrite, counted};
use crate::module::{ExtSet, Field, Inst, Module};
use crate::passes::fit::strip::drop_instruction_sets;
use crate::spirv_val::Complaint;
use crate::target::Target;

/// Runs spirv-val, and gives its complaint if it has one.
type Validate<'a> = &'a dyn Fn(&Module) -> Result<Option<Complaint>>;

/// Each round costs a validation. After this many, the producer's fault is taken to be systematic,
/// and each round drops all records that have the shape of the refused one.
const SINGLE_ROUNDS: usize = 50;

/// Makes `module` valid. `first` is spirv-val's complaint about it.
pub(crate) fn repair(
    module: &mut Module,
    target: &Target,
    first: &Complaint,
    validate: Validate,
    report: &mut Report,
) -> Result<()> {
    let (mended, lost) = match without_faulty(module, first, validate)? {
        Some((mended, count)) => {
            (Some(mended), (count > 0).then(|| counted(count, "debug record")))
        }
        None => (without_any(module, target)?, Some("all debug records".into())),
    };
    if let Some(mended) = mended {
        *module = mended;
    }
    if let Some(lost) = lost {
        let message = format!("dropped {lost} to satisfy spirv-val; line information is kept");
        report.warnings.push(Diagnostic::warning(Code::DebugInfo, message).note(&first.words));
    }
    let defect = "spirv-val refuses the debug records";
    report.rewrites.push(Rewrite::new(Action::Repaired, NAME, defect));
    Ok(())
}

/// A copy of the module without debug records. `None` if it has none.
pub(crate) fn without_any(module: &Module, target: &Target) -> Result<Option<Module>> {
    let b = Builder::new(module, target);
    drop_instruction_sets(&b, ExtSet::is_debug);
    if b.is_idle() {
        return Ok(None);
    }
    let mut stripped = module.clone();
    stripped.commit(b.finish())?;
    Ok(Some(stripped))
}

/// A valid module, and how many records it lost. `None` if a complaint is about no single record,
/// as when spirv-val does not know their instruction set, or if no compilation unit is left.
fn without_faulty(
    module: &Module,
    first: &Complaint,
    validate: Validate,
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
        let (edits, count) = debug_records::drop_faulty(&module, faulty);
        module.apply(edits)?;
        (rounds, lost) = (rounds + 1, lost + count);
        complaint = validate(&module)?;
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
