//! Replaces generic pointers for a target that lacks them.
//!
//! Each generic pointer type becomes a global one under its old id. Such a *carrier* holds an address
//! with a tag for its storage class, so memory keeps its layout, and chains and comparisons work as
//! they are. Most pointers need no tag, because inference finds their class:
//!
//! 1. `constants` moves the constant casts of local and private addresses into code.
//! 2. `versions` copies a function for each combination of classes that it is called with.
//! 3. `inference` finds the classes that each value may have.
//! 4. `values` gives a value of one class a pointer type of that class, and adds the tags.
//! 5. `accesses` branches on the tag where a carrier may point into several classes.
//!
//! ```text
//! before                                 after
//! %a = OpPtrCastToGeneric %generic %own  %a = %own plus the private tag
//! %b = OpPtrCastToGeneric %generic %out  %b = OpBitcast %carrier %out
//! %p = OpSelect %generic %c %a %b        %p = OpSelect %carrier %c %a %b
//! OpStore %p %x                          if %p has the private tag: OpStore (%p minus the tag) %x
//! OpStore %a %y                          else: OpStore %p %x
//!                                        OpStore %own %y
//! ```

mod accesses;
mod classes;
mod constants;
mod inference;
mod roles;
mod tags;
mod values;
mod versions;

use spirv::{Capability, NonsemanticShaderDebuginfo100Op as Debug, Op, StorageClass};

use crate::diagnostic::{Action, Code, Diagnostic, Error, Result, Rewrite};
use crate::module::{Edits, ExtSet, Id, Inst, Module, Symbols};
use crate::passes::pass::{Context, Pass};

const NAME: &str = "generic-pointers";

pub(in crate::passes) const PASS: Pass = Pass {
    name: NAME,
    is_due: |module, cx| {
        cx.target.has_limits()
            && cx.target.lacks(Capability::GenericPointer)
            && cx.target.can_emulate(Capability::GenericPointer)
            && generic_types(module).next().is_some()
    },
    run,
};

fn run(module: &mut Module, cx: &mut Context) -> Result<()> {
    check_declarations(module)?;
    constants::move_into_code(module)?;
    let is_library = cx.options.is_for_linking || !module.has(Op::EntryPoint);
    let has_tags = cx.target.address_bits == Some(tags::ADDRESS_BITS);
    let inferred = versions::specialize(module, is_library && has_tags)?;
    values::retype(module, cx.target, &inferred)?;
    let branches = accesses::resolve(module, cx.target, &inferred)?;
    module.apply(declare_carriers(module))?;
    let subject = match branches {
        0 => "generic pointers, with the address space of each access inferred".into(),
        _ => format!("generic pointers, with a test of the tag at {branches} of the accesses"),
    };
    cx.log.rewrites.push(Rewrite::new(Action::Emulated, NAME, subject));
    Ok(())
}

fn generic_types(module: &Module) -> impl Iterator<Item = Inst<'_>> {
    let pointers = module.find_any([Op::TypePointer, Op::TypeUntypedPointerKHR]);
    pointers.filter(|it| it.class() == Some(StorageClass::Generic))
}

/// Whether `id` is a generic pointer, or a function that returns one.
fn is_generic(module: &Module, id: Id) -> bool {
    let ty = module.def(id).and_then(|def| module.def(def.result_type()?));
    ty.is_some_and(|it| it.is(Op::TypePointer) && it.class() == Some(StorageClass::Generic))
}

/// Fails if there is any fault. Each is an instruction, with what it does that cannot be emulated.
fn refuse<'m>(module: &'m Module, faults: Vec<(Inst<'m>, String)>) -> Result<()> {
    let symbols = Symbols::new(module);
    let diagnostics = faults.into_iter().map(|(inst, cause)| {
        let message = format!("generic pointers cannot be emulated: {cause}");
        symbols.point_at(Diagnostic::error(Code::Emulation, message), inst)
    });
    Error::unless_empty(diagnostics.collect())
}

fn check_declarations(module: &Module) -> Result<()> {
    let mut faults = Vec::new();
    for untyped in generic_types(module).filter(|it| it.is(Op::TypeUntypedPointerKHR)) {
        faults.push((untyped, "they are untyped; forbid UntypedPointersKHR too".into()));
    }
    for vector in module.find(Op::TypeVector) {
        if module.ty(vector.id()).points_into(StorageClass::Generic) {
            faults.push((vector, "they are the lanes of a vector".into()));
        }
    }
    for import in module.imported_functions().filter(|it| module.is_called(it.target())) {
        if let Some(function) = module.function(import.target())
            && function.insts().any(|it| is_generic(module, it.id()))
        {
            let cause = format!("the imported function `{}` takes or returns one", import.name());
            faults.push((function.head(), cause));
        }
    }
    refuse(module, faults)
}

/// Makes the generic types global. The constant casts that are left are those of global addresses.
fn declare_carriers(module: &Module) -> Edits {
    let mut edits = Edits::new(module);
    for inst in module.find_any([Op::TypePointer, Op::TypeForwardPointer]) {
        if inst.word(2) == StorageClass::Generic as u32 {
            edits.replace(inst, &inst.with_word(2, StorageClass::CrossWorkgroup as u32));
        }
    }
    // These two debug sets name a pointer's storage class, which needs its capability.
    let records = [ExtSet::OpenClDebug, ExtSet::LegacyDebug].map(|set| module.ext_insts(set));
    for record in records.into_iter().flatten() {
        if record.number() == Debug::DebugTypePointer as u32
            && record.word(6) == StorageClass::Generic as u32
        {
            edits.replace(record, &record.with_word(6, StorageClass::CrossWorkgroup as u32));
        }
    }
    for cast in module.find(Op::SpecConstantOp).filter(|it| constants::is_cast(*it)) {
        edits.replace(cast, &cast.with_word(3, Op::Bitcast as u32));
    }
    edits
}
