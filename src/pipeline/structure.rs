//! The checks that need no validator: is this a whole module, made of types that SPIR-V has?

use spirv::{Capability, Op};

use crate::diagnostic::{Code, Diagnostic, Error, Log, Result};
use crate::module::{IdSet, Inst, Module, Symbols};

/// Fails if the module was cut between instructions, or is damaged so that passes would go wrong.
pub(crate) fn check(module: &Module) -> Result<()> {
    let truncated =
        |what: &str| Err(Error::malformed(format!("the module is truncated or damaged: {what}")));
    if module.count(Op::MemoryModel) == 0 {
        return truncated("it has no OpMemoryModel");
    }
    if let Some(id) = module.redefined_id() {
        return Err(Error::malformed(format!("the module is damaged: it defines %{id} twice")));
    }
    let functions = module.functions().count();
    if functions != module.count(Op::Function) || functions != module.count(Op::FunctionEnd) {
        return truncated("a function has no end");
    }
    if functions == 0
        && module.count(Op::EntryPoint) == 0
        && !module.has_capability(Capability::Linkage)
    {
        return truncated("it has neither an entry point nor linkage");
    }
    let is_fully_known = !module.has_unknown_ops();
    let entries = module.entry_points().map(|entry| entry.function());
    let callees = module.find(Op::FunctionCall).map(|call| call.callee());
    let linked = module.linkages().map(|linkage| linkage.target()).filter(|_| is_fully_known);
    match entries.chain(callees).chain(linked).find(|&id| module.def(id).is_none()) {
        Some(id) => truncated(&format!("it refers to %{id}, which it does not define")),
        None => Ok(()),
    }
}

/// Explains the types that producers let through although no runtime can read them.
pub(super) fn report_foreign_types(module: &Module, log: &mut Log) {
    let any_length = [Capability::VectorAnyINTEL, Capability::LongVectorEXT];
    let complaint = |inst: Inst| match (inst.op(), inst.width(), inst.lanes()) {
        (Op::TypeFloat, 128, _) => Some(fp128()),
        (Op::TypeVector, _, 2 | 3 | 4 | 8 | 16) => None,
        (Op::TypeVector, _, lanes) if !any_length.iter().any(|&it| module.has_capability(it)) => {
            Some(odd_vector(lanes))
        }
        _ => None,
    };
    let symbols = Symbols::new(module);
    for inst in module.find_any([Op::TypeFloat, Op::TypeVector]) {
        if let Some(diagnostic) = complaint(inst) {
            let ty = IdSet::of(module.bound(), [inst.id()]);
            let uses = module.mentions(&ty).filter(|it| it.result_type() == Some(inst.id()));
            log.say(match module.sites(uses).find(|site| site.block != 0) {
                Some(site) => symbols.locate(diagnostic, site),
                None => diagnostic,
            });
        }
    }
}

pub(super) fn fp128() -> Diagnostic {
    Diagnostic::error(Code::Type, "SPIR-V has no 128-bit floating-point type (fp128)")
        .note("in OpenCL C, `long double` is fp128")
        .help("use `double`")
}

pub(super) fn odd_vector(lanes: u32) -> Diagnostic {
    Diagnostic::error(Code::Type, format!("SPIR-V has no vector of {lanes} components"))
        .help("use vectors of 2, 3, 4, 8 or 16 components")
}
