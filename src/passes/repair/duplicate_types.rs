//! Merges repeated declarations of the types that SPIR-V requires to be unique.
//!
//! Types are hashed in order, with their operands already merged, so one pass also finds the
//! repeats that merging creates. Aggregates may be repeated and are left alone. So are pointers,
//! except in a kernel where merging made them equal.
//!
//! ```text
//! before                    after
//! %a = OpTypeInt 32 0       %a = OpTypeInt 32 0
//! %b = OpTypeInt 32 0       %v = OpTypeVector %a 4
//! %v = OpTypeVector %b 4
//! ```

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use spirv::Op;

use super::{Context, Repair};
use crate::diagnostic::Result;
use crate::module::{Edits, Field, Id, IdSet, Inst, Module, Section, Words};
use crate::target::Target;

pub(crate) const REPAIR: Repair = Repair {
    name: "duplicate-types",
    defect: "a type that must be unique is declared twice",
    cure: "its uses get the first declaration",
    basis: "SPIR-V: types other than aggregates and pointers are declared once.",
    run,
};

fn run(cx: &mut Context) {
    if cx.module.extensions().any(|name| name == "SPV_VALIDATOR_ignore_type_decl_unique") {
        return;
    }
    for inst in merge(cx.module, cx.target, &mut cx.edits) {
        cx.repaired(inst, format!("%{} repeats an earlier Op{:?}", inst.id(), inst.op()));
    }
}

/// Merges the types that a rewrite has repeated.
pub(crate) fn merge_all(module: &mut Module, target: &Target) -> Result<()> {
    let mut edits = Edits::new(module);
    merge(module, target, &mut edits);
    module.apply(edits)
}

/// Merges the repeated types, and returns their declarations.
fn merge<'m>(module: &'m Module, target: &Target, edits: &mut Edits) -> Vec<Inst<'m>> {
    let mut first = FxHashMap::<Words, Id>::default();
    let mut merged = FxHashMap::<Id, Id>::default();
    let mut repeats = Vec::new();
    for inst in module.range(0..module.section_end(Section::Globals)).filter(|it| is_mergeable(*it))
    {
        let mut key = inst.with_id(0);
        let mut is_affected = false;
        if !merged.is_empty() {
            module.walk(inst, |field, at| {
                if let (Field::Id, Some(&kept)) = (field, merged.get(&key[at.start])) {
                    (key[at.start], is_affected) = (kept, true);
                }
            });
        }
        match first.entry(key) {
            Entry::Vacant(entry) => drop(entry.insert(inst.id())),
            // Equal pointers are allowed, and in a shader their decorations tell them apart.
            Entry::Occupied(_)
                if inst.is(Op::TypePointer) && (!is_affected || target.is_shader()) => {}
            Entry::Occupied(entry) => {
                merged.insert(inst.id(), *entry.get());
                repeats.push(inst);
            }
        }
    }
    let pinned = module.pinned(&IdSet::of(module.bound(), merged.keys().copied()));
    repeats.retain(|inst| !pinned.contains(inst.id()) && module.def(inst.id()).is_some());
    for &inst in &repeats {
        edits.rename(inst.id(), merged[&inst.id()]);
        edits.remove(inst);
    }
    repeats
}

fn is_mergeable(inst: Inst) -> bool {
    use Op::*;
    inst.op().is_type()
        && inst.result().is_some()
        && !matches!(inst.op(), TypeArray | TypeRuntimeArray | TypeStruct)
        && !matches!(inst.op(), TypeUntypedPointerKHR | TypeNodePayloadArrayAMDX)
}
