//! Escape analysis: whether a variable is written, and whether its address escapes.
//!
//! Each use of a pointer reads, writes, derives another pointer or escapes. A write or an escape
//! also counts for every pointer that the used one derives from, across calls too.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use crate::module::{Graph, Id, Inst, Module};

/// The pointers that are written through or escape, themselves or by way of a derived pointer.
pub(super) struct Addresses {
    written: FxHashSet<Id>,
    escaping: FxHashSet<Id>,
}

/// What one instruction does with a pointer.
enum Use {
    Reads,
    Writes,
    Derives(Id),
    Escapes,
}

impl Addresses {
    pub(super) fn new(module: &Module) -> Self {
        let (mut derivations, mut written, mut escaping) = (Vec::new(), Vec::new(), Vec::new());
        let mut record = |pointer: Id, usage: &dyn Fn() -> Use| {
            if module.type_of(pointer).is_some_and(|ty| ty.is_pointer()) {
                match usage() {
                    Use::Reads => {}
                    Use::Writes => written.push(pointer),
                    Use::Derives(derived) => derivations.push((pointer, derived)),
                    Use::Escapes => escaping.push(pointer),
                }
            }
        };
        let bodies = module.functions().filter(|it| it.has_body());
        let parameters: FxHashMap<Id, Vec<Id>> =
            bodies.map(|it| (it.id, it.parameters().map(Inst::id).collect())).collect();
        for inst in module.insts().filter(|&it| it.annotated().is_none() && !module.is_debug(it)) {
            match parameters.get(&inst.callee()).filter(|_| inst.is(Op::FunctionCall)) {
                Some(parameters) => {
                    for (&argument, &parameter) in inst.arguments().iter().zip(parameters) {
                        record(argument, &|| Use::Derives(parameter));
                    }
                }
                None => module.for_each_use(inst, |id| record(id, &|| use_of(module, inst, id))),
            }
        }
        let derivations = Graph::new(derivations);
        Self { written: derivations.reaching(written), escaping: derivations.reaching(escaping) }
    }

    /// Whether the address may outlive the call or the loop iteration that took it.
    pub(super) fn escapes(&self, variable: Id) -> bool {
        self.escaping.contains(&variable)
    }

    pub(super) fn is_only_read(&self, variable: Id) -> bool {
        !self.written.contains(&variable) && !self.escapes(variable)
    }
}

fn use_of(module: &Module, user: Inst, pointer: Id) -> Use {
    use Op::*;
    let gives_pointer = || module.ty(user.type_id()).is_pointer();
    match user.op() {
        Load | LifetimeStart | LifetimeStop | EntryPoint => Use::Reads,
        Store if user.stored_value() != pointer => Use::Writes,
        CopyMemory | CopyMemorySized if user.pointer() == pointer => Use::Writes,
        CopyMemory | CopyMemorySized => Use::Reads,
        _ if user.is_access_chain() => Use::Derives(user.id()),
        PtrCastToGeneric | GenericCastToPtr | CopyObject | Select | Bitcast if gives_pointer() => {
            Use::Derives(user.id())
        }
        // Built-ins and intrinsics may write through a pointer, but do not keep it.
        ExtInst if !gives_pointer() => Use::Writes,
        _ => Use::Escapes,
    }
}
