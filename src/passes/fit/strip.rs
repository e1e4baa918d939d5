//! `--strip`: removes non-semantic instructions or debug information.
//!
//! Each pass removes the instructions of its kind, then their extensions. The first also runs if the
//! consumer may lack the extension for them.

use spirv::Op;

use crate::builder::Builder;
use crate::diagnostic::{Action, Result, Rewrite};
use crate::module::{ExtSet, IdSet, Module, Version};
use crate::options::Strip;
use crate::passes::pass::{Context, Pass};
use crate::target::Feature;

pub(in crate::passes) const NONSEMANTIC: Pass = Pass {
    name: "strip-nonsemantic",
    is_due: |module, cx| {
        let has_any =
            || module.find(Op::ExtInstImport).any(|it| module.ext_set(it.id()).is_non_semantic());
        let is_in_core = module.version().min(cx.target.max_version()) >= Version::new(1, 6);
        let is_lacking = |name: &&str| {
            let needs_it = if *name == NON_SEMANTIC[0] {
                !is_in_core
            } else {
                module.has(Op::ExtInstWithForwardRefsKHR)
            };
            needs_it && cx.target.may_lack(&Feature::Extension((*name).into()))
        };
        cx.options.strip.contains(&Strip::Nonsemantic)
            || (cx.target.has_limits() && has_any() && NON_SEMANTIC.iter().any(is_lacking))
    },
    run: |module, cx| strip(module, cx, "nonsemantic", non_semantic),
};

pub(in crate::passes) const DEBUG: Pass = Pass {
    name: "strip-debug",
    is_due: |_, cx| cx.options.strip.contains(&Strip::Debug),
    run: |module, cx| strip(module, cx, "debug", debug),
};

const NON_SEMANTIC: [&str; 2] =
    ["SPV_KHR_non_semantic_info", "SPV_KHR_relaxed_extended_instruction"];

pub(super) fn strip(
    module: &mut Module,
    cx: &mut Context,
    what: &str,
    remove: impl FnOnce(&Builder),
) -> Result<()> {
    let (b, before) = (Builder::new(module, cx.target), module.len());
    remove(&b);
    if !b.is_idle() {
        module.commit(b.finish())?;
    }
    if module.len() < before {
        let subject = format!("{} instructions fewer", before - module.len());
        cx.log.rewrites.push(Rewrite::new(Action::Stripped, what, subject));
    }
    Ok(())
}

fn non_semantic(b: &Builder) {
    drop_instruction_sets(b, ExtSet::is_non_semantic);
}

/// Removes the extended instruction sets that `picks` selects, with all their instructions.
pub(crate) fn drop_instruction_sets(b: &Builder, picks: fn(ExtSet) -> bool) {
    let module = b.module;
    let mut needs_extension = false;
    for import in module.find(Op::ExtInstImport) {
        match module.ext_set(import.id()) {
            set if picks(set) => b.remove(import),
            set => needs_extension |= set.is_non_semantic(),
        }
    }
    // Other non-semantic instructions may refer to the ones that go.
    let mut gone = IdSet::new(module.bound());
    for inst in module.find_any([Op::ExtInst, Op::ExtInstWithForwardRefsKHR]) {
        let set = module.ext_set(inst.set());
        if picks(set) || (set.is_non_semantic() && gone.contains_any(inst.arguments())) {
            gone.insert(inst.id());
            b.substitute(inst, None);
        }
    }
    if !needs_extension {
        drop_declarations(b, &NON_SEMANTIC.map(|name| Feature::Extension(name.into())));
    }
}

pub(super) fn drop_declarations(b: &Builder, features: &[Feature]) {
    let all = b.module.find_any([Op::Capability, Op::Extension]);
    all.filter(|&inst| Feature::declared_by(inst).is_some_and(|it| features.contains(&it)))
        .for_each(|inst| b.remove(inst));
}

fn debug(b: &Builder) {
    use Op::*;
    drop_instruction_sets(b, ExtSet::is_debug);
    for inst in b.module.insts().filter(|inst| inst.op().is_debug()) {
        match inst.op() {
            // Other instruction sets keep text in strings too.
            String => b.drop_if_unused(inst.id()),
            _ => b.remove(inst),
        }
    }
}
