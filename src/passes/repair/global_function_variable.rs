//! A variable at module scope in the Function storage class, where LLVM's address space 0 ends up.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op, StorageClass};

use super::addresses::Addresses;
use super::{Mending, Repair};
use crate::module::{Field, Id, Inst, Module, Section, Site, Words};

pub(crate) const REPAIR: Repair = Repair {
    name: "global-function-variable",
    defect: "a variable of the Function storage class lies outside any function",
    cure: "each function that uses it gets its own, if it is only read or one kernel alone uses it",
    run,
};

fn run(mending: &mut Mending) {
    let module = mending.module;
    let end = module.section_end(Section::Globals);
    let globals = module.variables().take_while(|inst| inst.at < end);
    let addresses = LazyCell::new(|| Addresses::new(module));
    // For each instruction that changes: its function's copy of each variable that it uses.
    let mut changes = BTreeMap::<usize, FxHashMap<Id, Id>>::new();
    for variable in globals.filter(|inst| inst.storage_class() == StorageClass::Function as u32) {
        let id = variable.id();
        let users = addresses.users(id).iter().copied().filter(|it| !it.is(Op::EntryPoint));
        let users: Vec<Site> = module.sites(users).collect();
        let mut functions: Vec<Id> = users.iter().map(|user| user.function).collect();
        functions.dedup();
        let usage = addresses.usage(id);
        let is_imported = module.linkages().any(|it| it.is_import() && it.target() == id);
        let is_constant = !usage.is_written && !usage.escapes && !is_imported;
        if functions.contains(&0) || !(is_constant || is_private_to_kernel(module, id, &functions))
        {
            mending.cannot_mend(variable, format!("%{id} is a Function variable at module scope, and functions may share what it holds"));
            continue;
        }
        for users in users.chunk_by(|a, b| a.function == b.function) {
            let Some(function) = module.function(users[0].function) else { continue };
            let copy = mending.edits.fresh_id();
            mending.edits.insert_after(function.body_start(), &variable.with_id(copy));
            for alignment in
                module.decorations(Decoration::Alignment).filter(|it| it.target() == id)
            {
                mending.edits.append(Section::Annotations, &alignment.with_target(copy));
            }
            for user in users {
                changes.entry(user.inst.at).or_default().insert(id, copy);
            }
        }
        mending.edits.remove(variable);
        mending.mended(variable, format!("%{id} is a Function variable at module scope"));
        for entry in module.entry_points().filter(|it| it.interface().contains(&id)) {
            changes.entry(entry.0.at).or_default().insert(id, 0);
        }
    }
    for (at, copies) in changes {
        let inst = module.inst(at);
        mending.edits.replace(inst, &with_copies(module, inst, &copies));
    }
}

/// Whether the only user is a kernel that nothing calls, so that the variable is its local anyway.
fn is_private_to_kernel(module: &Module, variable: Id, functions: &[Id]) -> bool {
    let &[function] = functions else { return false };
    module.entry_points().any(|entry| entry.function() == function)
        && module.find(Op::FunctionCall).all(|call| call.callee() != function)
        && module.linkages().all(|linkage| linkage.target() != variable)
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
