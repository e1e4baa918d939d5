//! Adds the decorations and execution modes that Vulkan requires, where only one choice is valid.
//!
//! ```text
//! before                              after
//! %id = OpVariable %ptr_int Input     OpDecorate %id Flat
//!                                     %id = OpVariable %ptr_int Input
//! ```

use rustc_hash::FxHashSet;
use spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use crate::module::{EntryPoint, Inst, Kind, Module, Section, encode};
use crate::passes::repair::{Context, Repair};

pub(crate) const REPAIR: Repair = Repair {
    name: "required-decorations",
    defect: "a tessellation level lacks Patch, a fragment's integer or double input lacks Flat, or a fragment shader lacks OriginUpperLeft or DepthReplacing",
    cure: "it is added",
    basis: "Vulkan 10880, 04744, 04653 and 04216: no other choice is valid.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    if !cx.is_for_vulkan() {
        return;
    }
    for inst in
        module.find_any([Op::Decorate, Op::MemberDecorate]).filter(|&it| lacks_patch(module, it))
    {
        let target = &inst.words[1..inst.words.len() - 2];
        cx.edits.insert_after(
            inst.at,
            &encode(inst.op(), &[target, &[Decoration::Patch as u32]].concat()),
        );
        cx.repaired(inst, "a tessellation level lacks Patch");
    }
    let mut seen = FxHashSet::default();
    for entry in module.entry_points().filter(|it| it.model() == Some(ExecutionModel::Fragment)) {
        let variables = entry.interface().iter().filter_map(|&id| module.def(id));
        for input in variables.filter(|&it| lacks_flat(module, it) && seen.insert(it.id())) {
            // It could never have been interpolated, with perspective or without.
            module
                .decoration(input.id(), Decoration::NoPerspective)
                .into_iter()
                .for_each(|it| cx.edits.remove(it));
            cx.edits.append(
                Section::Annotations,
                &encode(Op::Decorate, &[input.id(), Decoration::Flat as u32]),
            );
            cx.repaired(input, "an input that cannot be interpolated lacks Flat");
        }
        let is_first = seen.insert(entry.function());
        for mode in missing_modes(module, entry).filter(|_| is_first) {
            cx.edits.append(
                Section::EntryPoints,
                &encode(Op::ExecutionMode, &[entry.function(), mode as u32]),
            );
            cx.repaired(entry.0, format!("a fragment shader lacks {mode:?}"));
        }
    }
}

fn lacks_patch(module: &Module, decoration: Inst) -> bool {
    let levels = [BuiltIn::TessLevelInner as u32, BuiltIn::TessLevelOuter as u32];
    let patch = || match decoration.op() {
        Op::Decorate => module.decoration(decoration.target(), Decoration::Patch),
        _ => module.member_decoration(decoration.target(), decoration.member(), Decoration::Patch),
    };
    decoration.decoration() == Decoration::BuiltIn as u32
        && levels.contains(&decoration.decoration_value())
        && patch().is_none()
}

fn lacks_flat(module: &Module, variable: Inst) -> bool {
    let ty = module.pointee(module.ty(variable.type_id()));
    variable.class() == Some(StorageClass::Input)
        && ty.is_some_and(|ty| matches!(ty.kind, Kind::Int(_) | Kind::Float(64)))
        && module.decoration(variable.id(), Decoration::Flat).is_none()
}

fn missing_modes(
    module: &Module,
    entry: EntryPoint,
) -> impl Iterator<Item = ExecutionMode> + use<> {
    use ExecutionMode::*;
    let modes = module.find(Op::ExecutionMode).filter(|it| it.target() == entry.function());
    let modes = Vec::from_iter(modes.filter_map(|it| ExecutionMode::from_u32(it.mode())));
    let lacks_origin = !modes.contains(&OriginUpperLeft) && !modes.contains(&OriginLowerLeft);
    // With the mode, a depth that is never written would be undefined.
    let lacks_depth = !modes.contains(&DepthReplacing) && writes_depth(module, entry);
    lacks_origin.then_some(OriginUpperLeft).into_iter().chain(lacks_depth.then_some(DepthReplacing))
}

fn writes_depth(module: &Module, entry: EntryPoint) -> bool {
    let is_depth = |&&id: &&u32| {
        let built_in = module.decoration(id, Decoration::BuiltIn);
        built_in.is_some_and(|it| it.decoration_value() == BuiltIn::FragDepth as u32)
    };
    entry.interface().iter().find(is_depth).is_some_and(|&depth| {
        let reached = module.call_graph().reached_from([entry.function()]);
        module.uses_of(depth).any(|it| it.inst.is(Op::Store) && reached.contains(&it.function))
    })
}
