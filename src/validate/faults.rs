//! Lists every fault that spirv-val can find in a module.
//!
//! spirv-val stops at the first fault. So the body of the faulty function is removed from a copy of
//! the module, and the copy is validated again, which finds one fault for each function.

use rustc_hash::FxHashSet;
use spirv::Op;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::module::{Edits, Function, Module, Symbols, encode};
use crate::spirv_val::{Complaint, Validator};

/// Each costs one more validation of the module.
const MAX_FAULTS: usize = 50;

/// Makes the diagnostic for a complaint about a module, without its location.
pub(super) type Describe<'a> = &'a dyn Fn(&Module, &Complaint) -> Diagnostic;

/// One complaint, with its place in `module`. `judged` is the edited copy that spirv-val saw.
pub(super) fn locate(
    module: &Module,
    judged: &Module,
    complaint: &Complaint,
    describe: Describe,
) -> Diagnostic {
    let diagnostic = describe(judged, complaint);
    match complaint.instruction_in(judged).and_then(|inst| module.counterpart(judged, inst)) {
        Some(inst) => Symbols::new(module).point_at(diagnostic, inst),
        None => diagnostic,
    }
}

/// The faults of `rest`, which is an edited copy of `module`, from its `first` one on.
pub(super) fn all(
    module: &Module,
    mut rest: Module,
    first: Complaint,
    validator: &Validator,
    describe: Describe,
) -> Result<Vec<Diagnostic>> {
    let mut faults = vec![locate(module, &rest, &first, describe)];
    let (mut last, mut set_aside) = (first, FxHashSet::default());
    while let Some(function) = function_of(&rest, &last) {
        set_aside.insert(function.id);
        rest.apply(without_body(&rest, &function))?;
        last = match validator.complaint(&rest) {
            // A complaint without a place may be about what was taken out.
            Ok(Some(next)) if next.position.is_some() => next,
            Ok(_) => break,
            Err(error) => return Ok([faults, error.diagnostics().into()].concat()),
        };
        if function_of(&rest, &last).is_some_and(|it| set_aside.contains(&it.id)) {
            break;
        }
        if faults.len() == MAX_FAULTS {
            let message =
                format!("more functions have faults; the limit is {MAX_FAULTS} for one module");
            faults.push(Diagnostic::warning(Code::Limit, message));
            break;
        }
        faults.push(locate(module, &rest, &last, describe));
    }
    Ok(faults)
}

/// The defined function that a complaint is about.
fn function_of<'m>(module: &'m Module, complaint: &Complaint) -> Option<Function<'m>> {
    let subject = module.subject_of(complaint.instruction_in(module)?);
    module.functions().find(|it| it.range.contains(&subject.at)).filter(Function::has_body)
}

/// The edits that leave a function one block, which is never reached.
fn without_body(module: &Module, function: &Function) -> Edits {
    let (mut edits, end) = (Edits::new(module), function.range.end - 1);
    module.range(function.body_start() + 1..end).for_each(|inst| edits.remove(inst));
    edits.insert(end, &encode(Op::Unreachable, &[]));
    edits
}
