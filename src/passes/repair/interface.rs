//! Makes the interface of each entry point list the globals that its SPIR-V version requires.
//!
//! Before 1.4 these are the inputs and outputs that the entry point reaches. From 1.4 on they are
//! all the globals that it reaches, once each. Entries that are not allowed are removed, and
//! missing ones are appended.
//!
//! ```text
//! before                        after
//! OpEntryPoint Kernel %k "k"    OpEntryPoint Kernel %k "k" %global_id
//! ```

use std::cell::LazyCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use spirv::{Op, StorageClass};

use super::{Context, Repair};
use crate::diagnostic::demangle;
use crate::module::{Id, Inst, Reachability, Version};

pub(crate) const REPAIR: Repair = Repair {
    name: "interface",
    defect: "an entry point's interface lacks a global that it uses, or lists one that its version forbids",
    cure: "it lists the inputs and outputs, and from SPIR-V 1.4 on every global, once each",
    basis: "SPIR-V: what OpEntryPoint lists depends on the version.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    if module.count(Op::EntryPoint) == 0 {
        return;
    }
    let lists_all = module.version() >= Version::new(1, 4);
    let belongs = |variable: Inst| match StorageClass::from_u32(variable.storage_class()) {
        Some(StorageClass::Input | StorageClass::Output) => true,
        class => lists_all && class != Some(StorageClass::Function),
    };
    let variables = Vec::from_iter(module.variables().filter(|&it| belongs(it)).map(Inst::id));
    let uses = LazyCell::new(|| {
        Reachability::of_globals(module, |inst| inst.is_variable() && belongs(inst))
    });
    for entry in module.entry_points() {
        let mut listed = FxHashSet::default();
        let kept = entry.interface().iter().copied().filter(|&id| {
            let is_first = listed.insert(id);
            (is_first || !lists_all)
                && module.def(id).filter(|it| it.is_variable()).is_none_or(belongs)
        });
        let mut interface: Vec<Id> = kept.collect();
        if !variables.iter().all(|id| listed.contains(id)) {
            let unlisted = uses.goals_from(entry.function()).filter(|id| !listed.contains(id));
            interface.extend(BTreeSet::from_iter(unlisted));
        }
        if interface != entry.interface() {
            cx.edits.replace(entry.0, &entry.with_interface(&interface));
            cx.repaired(
                entry.0,
                format!(
                    "the interface of `{}` does not match the globals it uses",
                    demangle(&entry.name())
                ),
            );
        }
    }
}
