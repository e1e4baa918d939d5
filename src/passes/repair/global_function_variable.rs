//! Moves variables of the Function storage class from module scope into functions.
//!
//! Producers map a global in LLVM's address space 0 to that class, which is invalid outside a
//! function. Each function that uses the variable gets its own copy. That is only correct if the
//! variable is never written, or if its one user is a kernel that nothing calls.
//!
//! ```text
//! before                                 after
//! %v = OpVariable %ptr Function %init    %f = OpFunction ...
//! %f = OpFunction ...                    %c = OpVariable %ptr Function %init
//!      OpLoad %int %v                         OpLoad %int %c
//! ```

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op, StorageClass};

use super::addresses::Addresses;
use super::{Context, Repair};
use crate::module::{Field, Id, IdSet, Inst, Linkage, Module, Section, Use, Words};

pub(crate) const REPAIR: Repair = Repair {
    name: "global-function-variable",
    defect: "a variable of the Function storage class lies outside any function",
    cure: "each function that uses it gets its own, if it is only read or one kernel alone uses it",
    basis: "SPIR-V: the Function storage class is only for variables in functions.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    let end = module.section_end(Section::Globals);
    let globals = module.variables().take_while(|inst| inst.at < end);
    let variables =
        Vec::from_iter(globals.filter(|it| it.storage_class() == StorageClass::Function as u32));
    if variables.is_empty() {
        return;
    }
    let addresses = Addresses::new(module);
    let kernels = module.entry_points().map(|entry| entry.function());
    let uncalled_kernels = IdSet::of(module.bound(), kernels.filter(|&it| !module.is_called(it)));
    let starts: FxHashMap<Id, usize> =
        module.functions().map(|it| (it.id, it.body_start())).collect();
    // For each instruction that changes: its function's copy of each variable that it uses.
    let mut changes = BTreeMap::<usize, FxHashMap<Id, Id>>::new();
    for variable in variables {
        let id = variable.id();
        let (entry_points, users): (Vec<Use>, Vec<Use>) =
            module.semantic_uses_of(id).partition(|it| it.inst.is(Op::EntryPoint));
        let mut alignments = module.decorations_of(id);
        alignments.retain(|it| it.decorates(Decoration::Alignment));
        let linkage = module.decoration(id, Decoration::LinkageAttributes).map(Linkage);
        let by_function = Vec::from_iter(users.chunk_by(|a, b| a.function == b.function));
        let is_constant = addresses.is_only_read(id) && linkage.is_none_or(|it| !it.is_import());
        // If the only user is a kernel that nothing calls, the variable is in effect its local.
        let is_local = linkage.is_none()
            && matches!(by_function[..], [only] if uncalled_kernels.contains(only[0].function));
        if users.iter().any(|user| user.function == 0) || !(is_constant || is_local) {
            cx.cannot_repair(variable, format!("%{id} is a Function variable at module scope, and functions may share what it holds"));
            continue;
        }
        for users in by_function {
            let Some(&start) = starts.get(&users[0].function) else { continue };
            let copy = cx.edits.fresh_id();
            cx.edits.insert_after(start, &variable.with_id(copy));
            for alignment in &alignments {
                cx.edits.append(Section::Annotations, &alignment.with_target(copy));
            }
            for user in users {
                changes.entry(user.inst.at).or_default().insert(id, copy);
            }
        }
        cx.edits.remove(variable);
        cx.repaired(variable, format!("%{id} is a Function variable at module scope"));
        for entry in entry_points {
            changes.entry(entry.inst.at).or_default().insert(id, 0);
        }
    }
    for (at, copies) in changes {
        let inst = module.inst(at);
        cx.edits.replace(inst, &with_copies(module, inst, &copies));
    }
}

/// `inst` with each variable replaced by its copy, or left out where the copy is 0.
fn with_copies(module: &Module, inst: Inst, copies: &FxHashMap<Id, Id>) -> Words {
    let mut operands = Words::new();
    module.walk(inst, |field, at| match copies.get(&inst.words[at.start]) {
        Some(&copy) if field == Field::Id => operands.extend((copy != 0).then_some(copy)),
        _ => operands.extend_from_slice(&inst.words[at]),
    });
    operands.insert(0, (operands.len() as u32 + 1) << 16 | inst.words[0] & 0xFFFF);
    operands
}
