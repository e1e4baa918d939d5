//! Whose fault it is that spirv-val refuses a result.

use spirv::Op;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::marker;
use crate::module::Module;
use crate::validator::{Complaint, Validator};

/// Where a module came from.
#[derive(Clone, Copy)]
pub(crate) enum Author<'a> {
    User,
    /// The producer of this name, which spirv-mend ran.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `emit` runs a producer"))]
    Producer(&'a str),
}

pub(crate) fn refusal(validator: &Validator, message: &str, complaint: &Complaint) -> Diagnostic {
    Diagnostic::error(Code::Invalid, message).note(format!(
        "{}: {}",
        validator.version(),
        complaint.0
    ))
}

/// What spirv-val says of the module as it was read. It refuses markers, so they are left out.
pub(crate) fn input_complaint(module: &Module, validator: &Validator) -> Result<Option<Complaint>> {
    let mut input = module.original();
    marker::blank(&mut input)?;
    validator.complaint(&input)
}

/// Says who made the thing that `complaint` is about.
pub(super) fn blame(
    module: &Module,
    author: Author,
    was_valid: bool,
    validator: &Validator,
    complaint: &Complaint,
) -> Diagnostic {
    let say = |message: &str| refusal(validator, message, complaint);
    match (added_declaration(module, complaint), author) {
        (Some(added), _) => say(&format!("spirv-mend added {added}, which spirv-val refuses"))
            .note("the result needs it, for what the module uses or for the code of a rule")
            .help("choose a `--target-env` that has it, or avoid what needs it"),
        _ if was_valid => say("the rewrite made a valid module invalid").help(
            "unless a rule of your own is at fault, this is a bug in spirv-mend; please report it",
        ),
        (None, Author::User) => say("the input is invalid in a way that spirv-mend cannot mend"),
        (None, Author::Producer(name)) => say(&format!(
            "`{name}` wrote a module that is invalid in a way that spirv-mend cannot mend"
        )),
    }
}

/// The capability or extension that `complaint` is about, if the input lacked it.
fn added_declaration(module: &Module, complaint: &Complaint) -> Option<String> {
    let inst = module.inst(complaint.position().filter(|&at| at < module.len())?);
    let name = match inst.op() {
        Op::Capability => {
            format!("the capability {:?}", spirv::Capability::from_u32(inst.capability())?)
        }
        Op::Extension => format!("the extension {}", inst.string(1)),
        _ => return None,
    };
    module.original().find(inst.op()).all(|old| old.words != inst.words).then_some(name)
}
