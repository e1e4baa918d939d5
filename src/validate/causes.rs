//! Names the cause of a complaint of spirv-val, where its own words would mislead.
//!
//! Producers implement vendor extensions before Khronos publishes them, and spirv-val checks some
//! published ones by the rules of core SPIR-V. Such a module may well run on its vendor's driver.

use rustc_hash::FxHashSet;
use spirv::{Capability, Decoration, Op};

use crate::diagnostic::{Code, Diagnostic};
use crate::module::grammar::{OperandKind, enumerant};
use crate::module::{Inst, Module, Section};
use crate::spirv_val::Complaint;

/// Gives a message and a note, for the refused instruction and the words of the complaint.
type Cause = fn(&Module, Inst, &str) -> Option<(String, String)>;

const CAUSES: [Cause; 4] =
    [unpublished_enumerant, vendor_declaration, repeatable_decoration, pointer_vector_cast];

/// The decorations that their extensions give once for each cache level or floating-point width.
const REPEATABLE: [Decoration; 5] = [
    Decoration::CacheControlLoadINTEL,
    Decoration::CacheControlStoreINTEL,
    Decoration::FunctionDenormModeINTEL,
    Decoration::FunctionRoundingModeINTEL,
    Decoration::FunctionFloatingPointModeINTEL,
];

pub(super) fn name(module: &Module, complaint: &Complaint) -> Option<Diagnostic> {
    let inst = complaint.instruction_in(module)?;
    let (message, note) = CAUSES.iter().find_map(|cause| cause(module, inst, &complaint.words))?;
    let diagnostic = Diagnostic::error(Code::Invalid, message)
        .note(note)
        .help("the runtime needs the extension; under `--validate new` this is only a warning");
    Some(Diagnostic { complaint: Some(complaint.words.clone()), ..diagnostic })
}

fn unpublished_enumerant(module: &Module, inst: Inst, words: &str) -> Option<(String, String)> {
    let (noun, kind, number) = match inst.op() {
        Op::Capability => ("capability", OperandKind::Capability, inst.capability()),
        Op::Decorate => ("decoration", OperandKind::Decoration, inst.decoration()),
        _ => return None,
    };
    let extensions = Vec::from_iter(module.extensions());
    let is_refused = words == format!("Invalid {noun} operand: {number}");
    (is_refused && enumerant(kind, number).is_none() && !extensions.is_empty()).then(|| {
        (
            format!(
                "{noun} {number} is not in Khronos's grammar, so the module cannot be validated"
            ),
            format!(
                "it may belong to a preview of an extension; the module declares {}",
                extensions.join(", ")
            ),
        )
    })
}

fn vendor_declaration(module: &Module, inst: Inst, words: &str) -> Option<(String, String)> {
    let name = inst.shape().entry?.opname;
    let declares = name.starts_with("Type") || name.starts_with("Constant");
    let is_in_place = inst.at < module.section_end(Section::Globals);
    (declares && is_in_place && words.ends_with("must appear in a block")).then(|| {
        (
            format!("a module with Op{name} cannot be validated"),
            "the declaration is in its place, but the validator takes it for code".into(),
        )
    })
}

fn repeatable_decoration(module: &Module, inst: Inst, words: &str) -> Option<(String, String)> {
    let is_refused = |it: &&Decoration| words.contains(&format!("with {it:?} multiple times"));
    let &decoration = REPEATABLE.iter().find(is_refused)?;
    let mut repeats = module.decorations_of(inst.result()?);
    repeats.retain(|it| it.decorates(decoration));
    let distinct = FxHashSet::from_iter(repeats.iter().map(|it| it.word(3)));
    (distinct.len() == repeats.len()).then(|| {
        (
            format!("a module with several {decoration:?} on one id cannot be validated"),
            "each is for another cache level or width, but the validator allows only one".into(),
        )
    })
}

fn pointer_vector_cast(module: &Module, inst: Inst, words: &str) -> Option<(String, String)> {
    let is_cast = matches!(inst.op(), Op::PtrCastToGeneric | Op::GenericCastToPtr);
    let is_allowed = module.has_capability(Capability::MaskedGatherScatterINTEL)
        && module.def(inst.result_type()?)?.is(Op::TypeVector);
    (is_cast && is_allowed && words.contains("to be a pointer")).then(|| {
        (
            "a module that casts a vector of pointers cannot be validated".into(),
            "the validator allows only one pointer, even with SPV_INTEL_masked_gather_scatter"
                .into(),
        )
    })
}
