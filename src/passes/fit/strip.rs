//! `--strip`: removes hints, non-semantic instructions or debug information.
//!
//! Some drivers refuse a module for an extension that does not affect its results. Each pass removes
//! the instructions, decorations and operands of its kind, then their capabilities and extensions.
//! The first two also run if `--forbid` names a feature that they would remove.
//!
//! ```text
//! OpCapability ExpectAssumeKHR
//! %e = OpExpectKHR %bool %c %true   =>
//! OpBranchConditional %e %a %b           OpBranchConditional %c %a %b
//! ```

use rspirv::dr::Operand;
use spirv::{
    Capability, Decoration, ExecutionMode, FPFastMathMode, FunctionControl, MemoryAccess, Op,
};

use crate::builder::Builder;
use crate::diagnostic::{Action, Result, Rewrite};
use crate::module::{ExtSet, Field, IdSet, Inst, Module, Section, Version, Words, encode, grammar};
use crate::options::Strip;
use crate::passes::pass::{Context, Pass};
use crate::target::{Feature, Support, Target};

pub(in crate::passes) const HINTS: Pass = Pass {
    name: "strip-hints",
    is_due: |module, cx| {
        let is_hint = |it: &Feature| hint_features(cx.target).contains(it);
        cx.options.strip.contains(&Strip::Hints) || cx.target.removes_used_feature(module, is_hint)
    },
    run: |module, cx| strip(module, cx, "hints", hints),
};

pub(in crate::passes) const NONSEMANTIC: Pass = Pass {
    name: "strip-nonsemantic",
    is_due: |module, cx| {
        let is_non_semantic = |it: &Feature| NON_SEMANTIC.contains(&it.name().as_str());
        cx.options.strip.contains(&Strip::Nonsemantic)
            || cx.target.removes_used_feature(module, is_non_semantic)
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
const NO_WRAP: &str = "SPV_KHR_no_integer_wrap_decoration";

fn strip(module: &mut Module, cx: &mut Context, what: &str, remove: fn(&Builder)) -> Result<()> {
    let (b, before) = (Builder::new(module, cx.target), module.len());
    remove(&b);
    if !b.is_idle() {
        module.commit(b.finish())?;
        let subject = format!("{} instructions fewer", before.saturating_sub(module.len()));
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

fn drop_declarations(b: &Builder, features: &[Feature]) {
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

/// The capabilities and extensions that serve only hints.
fn hint_features(target: &Target) -> Vec<Feature> {
    use Capability::*;
    let mut capabilities = vec![ExpectAssumeKHR, OptNoneEXT, MemoryAccessAliasingINTEL];
    capabilities.extend([UnstructuredLoopControlsINTEL, FPGALoopControlsALTERA]);
    // In a shader, the fast-math extension forbids optimizations, so it is not a hint.
    if target.supports(Support::IEEE_ARITHMETIC) {
        capabilities.extend([FPFastMathModeINTEL, FloatControls2]);
    }
    let extensions = capabilities.iter().flat_map(|&it| Operand::from(it).required_extensions());
    let extensions =
        extensions.chain(["SPV_INTEL_optnone", "SPV_INTEL_fpga_loop_controls", NO_WRAP]);
    let extensions = extensions.map(|name| Feature::Extension(name.into()));
    extensions.chain(capabilities.iter().copied().map(Feature::Capability)).collect()
}

fn hints(b: &Builder) {
    drop_declarations(b, &hint_features(b.target));
    if b.target.supports(Support::IEEE_ARITHMETIC) {
        fast_math(b);
    }
    // Before 1.4 the no-wrap decorations need the extension, whether the module declares it or not.
    if b.module.version() < Version::new(1, 4) || b.module.extensions().any(|it| it == NO_WRAP) {
        let promises = [Decoration::NoSignedWrap, Decoration::NoUnsignedWrap];
        promises
            .into_iter()
            .flat_map(|it| b.module.decorations(it))
            .for_each(|inst| b.remove(inst));
    }
    b.module.insts().for_each(|inst| strip_hint(b, inst));
    alias_scopes(b);
}

fn strip_hint(b: &Builder, inst: Inst) {
    let optnone = FunctionControl::OPT_NONE_EXT.bits();
    match inst.op() {
        Op::AssumeTrueKHR | Op::LoopControlINTEL => b.substitute(inst, None),
        Op::ExpectKHR => b.substitute(inst, b.value(inst.operand(0))),
        Op::LoopMerge if inst.control() != 0 => {
            b.replace(
                inst,
                &encode(Op::LoopMerge, &[inst.merge_block(), inst.continue_target(), 0]),
            );
        }
        Op::Function if inst.control() & optnone != 0 => {
            b.replace(inst, &inst.with_word(3, inst.control() & !optnone));
        }
        _ => {}
    }
}

/// Removes the alias scopes, and the decorations and memory operands that name them.
pub(in crate::passes) fn alias_scopes(b: &Builder) {
    use Op::*;
    let aliasing = [Decoration::AliasScopeINTEL as u32, Decoration::NoAliasINTEL as u32];
    for inst in b.module.insts() {
        match inst.op() {
            AliasDomainDeclINTEL | AliasScopeDeclINTEL | AliasScopeListDeclINTEL => {
                b.substitute(inst, None)
            }
            Decorate | DecorateId if aliasing.contains(&inst.decoration()) => b.remove(inst),
            Load | Store | CopyMemory | CopyMemorySized => drop_alias_operands(b, inst),
            _ => {}
        }
    }
}

fn drop_alias_operands(b: &Builder, inst: Inst) {
    let aliasing =
        (MemoryAccess::ALIAS_SCOPE_INTEL_MASK | MemoryAccess::NO_ALIAS_INTEL_MASK).bits();
    let is_alias_list = |id| b.module.def(id).is_some_and(|it| it.is(Op::AliasScopeListDeclINTEL));
    let mut operands = Words::new();
    b.module.walk(inst, |field, at| match (field, inst.words[at.start]) {
        (Field::Other(grammar::OperandKind::MemoryAccess), mask) => operands.push(mask & !aliasing),
        (Field::Id, id) if is_alias_list(id) => {}
        _ => operands.extend_from_slice(&inst.words[at]),
    });
    if operands[..] != *inst.from(1) {
        b.replace(inst, &encode(inst.op(), &operands));
    }
}

/// Removes the fast-math flags and modes that need an extension. `FloatControls2` also allows the
/// decoration on more than arithmetic, so under it every such decoration goes.
fn fast_math(b: &Builder) {
    let module = b.module;
    let core = FPFastMathMode::FAST.bits() * 2 - 1;
    let has_controls = module.has_capability(Capability::FloatControls2);
    for inst in module.decorations(Decoration::FPFastMathMode) {
        match inst.decoration_value() & core {
            flags if flags == 0 || has_controls => b.remove(inst),
            flags if flags != inst.decoration_value() => b.replace(inst, &inst.with_word(3, flags)),
            _ => {}
        }
    }
    let mut kernels = IdSet::new(module.bound());
    let modes = module.find_any([Op::ExecutionMode, Op::ExecutionModeId]);
    for mode in modes.filter(|mode| mode.mode() == ExecutionMode::FPFastMathDefault as u32) {
        // The default may have forbidden contraction, which is allowed without it.
        b.substitute(mode, None);
        if kernels.insert(mode.target()) {
            let strict = [mode.target(), ExecutionMode::ContractionOff as u32];
            b.append(Section::EntryPoints, &encode(Op::ExecutionMode, &strict));
        }
    }
}
