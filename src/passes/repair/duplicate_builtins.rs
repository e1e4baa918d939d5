//! Merges the variables of a kernel module that are the same built-in.
//!
//! spirv-link keeps one for each input, and runtimes refuse the result. If the declarations are
//! identical, the uses of the later ones are redirected to the first.
//!
//! ```text
//! before                               after
//! OpDecorate %a BuiltIn WorkgroupId    OpDecorate %a BuiltIn WorkgroupId
//! OpDecorate %b BuiltIn WorkgroupId    %x = OpLoad %v3 %a
//! %x = OpLoad %v3 %b
//! ```

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Decoration;

use super::{Context, Repair};
use crate::module::grammar::{OperandKind, name_of};
use crate::module::{Id, IdSet, Inst};

pub(crate) const REPAIR: Repair = Repair {
    name: "duplicate-builtins",
    defect: "two variables of a Kernel module are the same BuiltIn",
    cure: "the uses of both get the first",
    basis: "Two variables of one built-in have the same value, and runtimes take only one.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    // In a shader, each entry point may have its own.
    let decorations = module.decorations(Decoration::BuiltIn).filter(|_| !cx.target.is_shader());
    let variables =
        decorations.filter_map(|it| Some((it.decoration_value(), module.def(it.target())?)));
    let mut variables: Vec<(u32, Inst)> = variables.filter(|(_, it)| it.is_variable()).collect();
    variables.sort_by_key(|(built_in, variable)| (*built_in, variable.at));
    variables.dedup_by_key(|(built_in, variable)| (*built_in, variable.at));

    let mut merged = FxHashMap::<Id, Id>::default();
    for group in variables.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
        let (number, first) = group[0];
        let name = name_of(OperandKind::BuiltIn, number);
        let defect = format!("the built-in {name} has more than one variable");
        let pinned = module.pinned(&IdSet::of(module.bound(), group.iter().map(|it| it.1.id())));
        for &(_, variable) in &group[1..] {
            if variable.with_id(0) != first.with_id(0) || pinned.contains(variable.id()) {
                cx.cannot_repair(variable, format!("{defect}, and they differ"));
            } else if merged.insert(variable.id(), first.id()).is_none() {
                cx.edits.rename(variable.id(), first.id());
                cx.edits.remove(variable);
                cx.repaired(variable, &defect);
            }
        }
    }
    for entry in
        module.entry_points().filter(|it| it.interface().iter().any(|id| merged.contains_key(id)))
    {
        let mut listed = FxHashSet::default();
        let interface = entry.interface().iter().map(|id| *merged.get(id).unwrap_or(id));
        let interface: Vec<Id> = interface.filter(|&id| listed.insert(id)).collect();
        cx.edits.replace(entry.0, &entry.with_interface(&interface));
    }
}
