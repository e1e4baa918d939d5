//! Turns a complaint of spirv-val into a diagnostic that says who caused the fault.

use super::causes;
use crate::diagnostic::{Code, Diagnostic};
use crate::module::Module;
use crate::spirv_val::{Complaint, Validator};
use crate::target::{Feature, Target};

/// Where a module came from.
#[derive(Clone, Copy)]
pub(crate) enum Author<'a> {
    User,
    /// The producer of this name, which spirv-mend ran.
    Producer(&'a str),
}

/// The diagnostic that blames nobody.
pub(super) fn refusal(validator: &Validator, complaint: &Complaint) -> Diagnostic {
    quoting(validator, "spirv-val refuses the module", complaint)
}

fn quoting(validator: &Validator, message: &str, complaint: &Complaint) -> Diagnostic {
    let diagnostic = Diagnostic::error(Code::Invalid, message).note(format!(
        "{}: {}",
        validator.version(),
        complaint.words
    ));
    Diagnostic { complaint: Some(complaint.words.clone()), ..diagnostic }
}

/// The diagnostic that blames the author or a rewrite. `was_valid` is the verdict on the input.
pub(super) fn blame(
    module: &Module,
    author: Author,
    was_valid: bool,
    target: &Target,
    validator: &Validator,
    complaint: &Complaint,
) -> Diagnostic {
    let say = |message: &str| {
        let (fault, old, new) =
            (quoting(validator, message, complaint), module.version_as_read(), module.version());
        if new <= old {
            return fault;
        }
        fault.note(format!(
            "spirv-mend raised the version from {old} to {new}, whose rules may be stricter; \
             `--max-version {old}` keeps it"
        ))
    };
    let added = added_declaration(module, complaint);
    if let Some(named) = causes::name(module, complaint).filter(|_| added.is_none() && !was_valid) {
        return named;
    }
    match (added, author) {
        (Some(added), _) => say(&format!("spirv-mend added {added}, which spirv-val refuses"))
            .note("the result needs it, for what the module uses or for the code of a rule")
            .help("choose a `--target-env` that has it, or avoid what needs it"),
        _ if was_valid && !target.breaches(&module.original()).is_empty() => {
            say("the module is invalid without a forbidden feature, or at the lower version")
        }
        _ if was_valid => say("the rewrite made a valid module invalid").help(
            "unless a rule of your own is at fault, this is a bug in spirv-mend; please report it",
        ),
        (None, Author::Producer(name)) if Complaint::admits_ignorance(&complaint.words) => say(
            &format!("the validator does not know a capability or an operand that `{name}` wrote"),
        )
        .help("use a newer spirv-val, or pass `--validate off` if the runtime has the extension"),
        (None, Author::User) => say("the input is invalid in a way that spirv-mend cannot mend"),
        (None, Author::Producer(name)) => say(&format!(
            "`{name}` wrote a module that is invalid in a way that spirv-mend cannot mend"
        )),
    }
}

/// The capability or extension that `complaint` is about, if the input lacked it.
fn added_declaration(module: &Module, complaint: &Complaint) -> Option<String> {
    let inst = complaint.instruction_in(module)?;
    let name = Feature::declared_by(inst)?.to_string();
    module.original().find(inst.op()).all(|old| old.words != inst.words).then_some(name)
}
