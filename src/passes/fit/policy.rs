//! `--lower-version` and `--forbid`: fits a module to a consumer that lacks a version or a feature.
//!
//! `lower-version` changes the header, and drops the hints that the older version lacks.
//! `drop-forbidden` removes each forbidden declaration that nothing uses. The repairs and `--strip`
//! rewrite the instructions. The judge reports every use that is left as an error.
//!
//! ```text
//! OpCapability Kernel           --forbid Float64
//! OpCapability Float64                 =>          OpCapability Kernel
//! %unused = OpTypeFloat 64
//! ```

use spirv::{Capability, Decoration, Op};

use super::older_forms;
use crate::diagnostic::{Action, Code, Diagnostic, Result, Rewrite};
use crate::module::{Edits, Inst, Module, Section, Version, encode};
use crate::passes::pass::{Context, Pass};
use crate::passes::repair::version::drop_hints;
use crate::target::{Feature, capabilities_of, extensions, implied, since};

pub(in crate::passes) const LOWER_VERSION: Pass = Pass {
    name: "lower-version",
    is_due: |module, cx| cx.target.required_version().is_some_and(|it| module.version() > it),
    run: lower_version,
};

pub(in crate::passes) const DROP_UNUSED: Pass =
    Pass { name: "drop-forbidden", is_due: |_, cx| cx.target.has_limits(), run: drop_unused };

fn lower_version(module: &mut Module, cx: &mut Context) -> Result<()> {
    let (old, new) = (module.version(), cx.target.required_version().unwrap_or(module.version()));
    let mut edits = Edits::new(module);
    edits.set_version(new);
    // Below 1.4 the no-wrap decorations need an extension, which an older driver may lack as well.
    let is_wrap = |inst: Inst| {
        inst.decorates(Decoration::NoSignedWrap) || inst.decorates(Decoration::NoUnsignedWrap)
    };
    for inst in module.insts() {
        if (new < Version::new(1, 4) && is_wrap(inst)) || since::of_instruction(module, inst) > new
        {
            drop_hints(module, inst, &mut edits);
        }
    }
    older_forms::helper_invocation_queries(module, &mut edits);
    let unknown = module.extensions().filter(|name| !extensions::is_known(name)).map(|name| {
        let message =
            format!("the extension {name} is unknown, and may need more than SPIR-V {new}");
        Diagnostic::error(Code::Version, message).about(&name)
    });
    for error in unknown.chain(older_forms::literal_modes(module, new, &mut edits)) {
        cx.log.say(error);
    }
    let subject = format!("SPIR-V {old} became {new}");
    cx.log.rewrites.push(Rewrite::new(Action::Expanded, LOWER_VERSION.name, subject));
    let has_subgroups = capabilities_of(module).any(|it| it == Capability::GroupNonUniform);
    if old >= Version::new(1, 6) && has_subgroups && cx.target.is_shader() {
        let message =
            "below SPIR-V 1.6, Vulkan gives full subgroups only if the pipeline asks for them";
        cx.log.say(Diagnostic::warning(Code::Caveat, message));
    }
    module.apply(edits)
}

fn drop_unused(module: &mut Module, cx: &mut Context) -> Result<()> {
    let uses =
        Vec::from_iter(cx.target.refused_features(module).into_iter().flat_map(|it| it.uses));
    let dependents = module.dependents(&uses);
    let maybe_unused =
        module.insts().filter_map(Inst::result).filter(|&id| dependents.contains(id));
    module.apply(module.sweep(maybe_unused.collect(), &[]))?;

    let (mut edits, mut lost) = (Edits::new(module), Vec::new());
    let mut kept = Vec::from_iter(capabilities_of(module));
    for breach in cx.target.refused_features(module).iter().filter(|it| it.is_idle()) {
        breach.loss.declarations().for_each(|inst| edits.remove(inst));
        lost.extend(breach.loss.lost.iter().cloned());
        let subject = format!("{}, which nothing uses", breach.feature());
        cx.log.rewrites.push(Rewrite::new(Action::Stripped, &breach.feature().name(), subject));
    }
    module.apply(edits)?;

    // A dropped capability may have implied others that are still in use, so declare those.
    kept.retain(|&it| !lost.contains(&Feature::Capability(it)));
    let (mut edits, mut declared) = (Edits::new(module), Vec::from_iter(capabilities_of(module)));
    for capability in kept {
        if !declared.contains(&capability) {
            declared.extend(implied(capability));
            edits.append(Section::Capabilities, &encode(Op::Capability, &[capability as u32]));
        }
    }
    module.apply(edits)
}
