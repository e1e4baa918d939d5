//! An entry point whose interface does not list the globals that its version asks for.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Op, StorageClass};

use super::{Mending, Repair};
use crate::diagnostic::demangle;
use crate::module::{Id, IdSet, Inst, Module, Section, Version};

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
    let uses = Uses::new(module, |inst| inst.is_variable() && belongs(inst));
    let calls = (!uses.by_user.is_empty()).then(|| module.call_graph());
    for entry in module.entry_points() {
        let mut listed = FxHashSet::default();
        let kept = entry.interface().iter().copied().filter(|&id| {
            let is_first = listed.insert(id);
            (is_first || !lists_all)
                && module.def(id).filter(|it| it.is_variable()).is_none_or(belongs)
        });
        let mut interface: Vec<Id> = kept.collect();
        let functions = calls.iter().flat_map(|calls| calls.reached_from([entry.function()]));
        interface.extend(uses.reached(functions).into_iter().filter(|id| !listed.contains(id)));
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

/// Which functions and globals use which variables, directly or through other globals.
struct Uses {
    variables: IdSet,
    by_user: FxHashMap<Id, Vec<Id>>,
}

impl Uses {
    fn new(module: &Module, is_wanted: impl Fn(Inst) -> bool) -> Self {
        let end = module.section_end(Section::Globals);
        let (mut variables, mut tracked) = (IdSet::new(module.bound()), IdSet::new(module.bound()));
        let mut by_user = FxHashMap::<Id, Vec<Id>>::default();
        let mut record = |inst: Inst, user: Id, tracked: &IdSet| {
            let mut uses_any = false;
            module.for_each_use(inst, |id| {
                if tracked.contains(id) {
                    by_user.entry(user).or_default().push(id);
                    uses_any = true;
                }
            });
            uses_any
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
        Self { variables, by_user }
    }

    fn reached(&self, functions: impl Iterator<Item = Id>) -> BTreeSet<Id> {
        let (mut seen, mut pending) = (BTreeSet::new(), functions.collect::<Vec<_>>());
        while let Some(user) = pending.pop() {
            pending.extend(
                self.by_user.get(&user).into_iter().flatten().filter(|&&id| seen.insert(id)),
            );
        }
        seen.retain(|&id| self.variables.contains(id));
        seen
    }
}
