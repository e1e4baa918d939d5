//! An entry point whose interface does not list the globals that its version asks for.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use spirv::{Op, StorageClass};

use super::{Mending, Repair};
use crate::diagnostic::demangle;
use crate::module::{Id, IdSet, Inst, Module, Section, Shortcuts, Version};

pub(crate) const REPAIR: Repair = Repair {
    name: "interface",
    defect: "an entry point's interface lacks a global that it uses, or lists one that its version forbids",
    cure: "it lists the inputs and outputs, and from SPIR-V 1.4 on every global, once each",
    run,
};

fn run(mending: &mut Mending) {
    let module = mending.module;
    if module.count(Op::EntryPoint) == 0 {
        return;
    }
    let lists_all = module.version() >= Version::new(1, 4);
    let belongs = |variable: Inst| match StorageClass::from_u32(variable.storage_class()) {
        Some(StorageClass::Input | StorageClass::Output) => true,
        class => lists_all && class != Some(StorageClass::Function),
    };
    let variables = Vec::from_iter(module.variables().filter(|&it| belongs(it)).map(Inst::id));
    let uses = LazyCell::new(|| uses_of(module, |inst| inst.is_variable() && belongs(inst)));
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
            mending.edits.replace(entry.0, &entry.with_interface(&interface));
            mending.mended(
                entry.0,
                format!(
                    "the interface of `{}` does not match the globals it uses",
                    demangle(&entry.name())
                ),
            );
        }
    }
}

/// Leads from a function to the wanted variables that it uses, through calls and other globals.
fn uses_of(module: &Module, is_wanted: impl Fn(Inst) -> bool) -> Shortcuts {
    let end = module.section_end(Section::Globals);
    let (mut variables, mut tracked) = (FxHashSet::default(), IdSet::new(module.bound()));
    let mut uses = Vec::new();
    let mut record = |inst: Inst, user: Id, tracked: &IdSet| {
        let before = uses.len();
        module.for_each_use(inst, |id| uses.extend(tracked.contains(id).then_some((user, id))));
        uses.len() > before
    };
    for global in module.range(0..end).filter(|&inst| !module.is_debug(inst)) {
        let Some(id) = global.result() else { continue };
        let carries = tracked.contains_any(global.from(3)) && record(global, id, &tracked);
        if (is_wanted(global) && variables.insert(id)) || carries {
            tracked.insert(id);
        }
    }
    let code =
        module.mentions(&tracked).filter(|inst| inst.at >= end && inst.shape().entry.is_some());
    for site in module.sites(code) {
        record(site.inst, site.function, &tracked);
    }
    if !uses.is_empty() {
        uses.extend(module.calls());
    }
    Shortcuts::new(uses, variables)
}
