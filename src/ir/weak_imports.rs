//! Gives a weak function or variable that nothing defines the null address.
//!
//! SPIR-V has no weak imports: a runtime refuses the module, or the address is not null. So
//! `if (hook) hook();` becomes `if (null) trap();`. If another module may still define the symbol,
//! nothing can say what its address is.

use super::context::{IrContext, at_first_instruction};
use super::detect::is_tested_weak_import;
use super::pass::Pass;
use super::placeholder;
use super::quirks::Quirks;
use crate::diagnostic::{Code, Diagnostic, Error, Result, demangle};
use crate::llvm::{Ir, Value, opcode};

pub(crate) const PASS: Pass =
    Pass::prepare("weak-imports", |cx| cx.is_affected_by(Quirks::WEAK_IMPORTS), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let is_undefined = |global: &Value| {
        is_tested_weak_import(*global)
            && !cx.has_rule(*global)
            && cx.target.supplier(&global.name()).is_none()
    };
    let imports = Vec::from_iter(ir.functions().chain(ir.variables()).filter(is_undefined));
    if cx.is_for_linking {
        return Error::unless_empty(imports.into_iter().map(unknown_address).collect());
    }
    for import in imports {
        let is_call = |it: &Value| it.has_opcode(opcode::CALL) && it.callee() == Some(import);
        for call in import.users().into_iter().filter(is_call) {
            placeholder::call_intrinsic(&ir.before(call), "llvm.trap", ir.void(), &[]);
            ir.erase(call);
        }
        ir.replace(import, import.ty().null());
        let name = demangle(&import.name());
        let message = format!("`{name}` is weak and not defined, so its address is null");
        cx.say(Diagnostic::warning(Code::Import, message).about(&import.name()));
    }
    Ok(())
}

fn unknown_address(import: Value) -> Diagnostic {
    let name = demangle(&import.name());
    let message = format!("the program tests whether the weak `{name}` is defined");
    at_first_instruction(Diagnostic::error(Code::Unsupported, message), &import.users())
        .note("SPIR-V has no weak imports, so its linker cannot answer that")
        .help("link the bitcode first, or give the symbol a weak definition")
}
