//! Removes hints: what tells an optimizer or a tool something, and changes no result.
//!
//! Some drivers refuse a module for such an extension. Each row of the table goes if the consumer may
//! lack one of its features, or if `--strip hints` covers it.
//!
//! ```text
//! OpCapability ExpectAssumeKHR
//! %e = OpExpectKHR %bool %c %true   =>
//! OpBranchConditional %e %a %b           OpBranchConditional %c %a %b
//! ```

use spirv::{Capability, Decoration, ExecutionMode, FPFastMathMode, FunctionControl};
use spirv::{LinkageType, MemoryAccess, Op};

use super::strip::{drop_declarations, strip};
use crate::builder::Builder;
use crate::module::{Field, IdSet, Inst, Module, Section, Version, Words, encode, grammar};
use crate::options::Strip;
use crate::passes::pass::{Context, Pass};
use crate::target::needs::is_in_core;
use crate::target::{Feature, Support};

pub(in crate::passes) const PASS: Pass = Pass {
    name: "strip-hints",
    is_due: |module, cx| HINTS.iter().any(|hint| hint.is_due(module, cx)),
    run: |module, cx| {
        let due = Vec::from_iter(HINTS.iter().filter(|hint| hint.is_due(module, cx)));
        strip(module, cx, "hints", |b| {
            drop_declarations(b, &Vec::from_iter(due.iter().flat_map(|it| it.features())));
            due.iter().for_each(|hint| (hint.remove)(b));
        })
    },
};

struct Hint {
    capabilities: &'static [Capability],
    extensions: &'static [&'static str],
    /// Whether it is only a hint in this module.
    applies: fn(&Module, &Context) -> bool,
    /// Whether `--strip hints` covers it.
    is_for_optimizer: bool,
    remove: fn(&Builder),
}

const fn hint(
    capabilities: &'static [Capability],
    extensions: &'static [&'static str],
    remove: fn(&Builder),
) -> Hint {
    Hint { capabilities, extensions, applies: |_, _| true, is_for_optimizer: true, remove }
}

const NO_WRAP: &str = "SPV_KHR_no_integer_wrap_decoration";

const HINTS: &[Hint] = {
    use Capability::*;
    &[
        hint(&[ExpectAssumeKHR], &["SPV_KHR_expect_assume"], assumptions),
        hint(&[OptNoneEXT], &["SPV_EXT_optnone", "SPV_INTEL_optnone"], optnone),
        hint(&[MemoryAccessAliasingINTEL], &["SPV_INTEL_memory_access_aliasing"], alias_scopes),
        hint(
            &[UnstructuredLoopControlsINTEL, FPGALoopControlsALTERA],
            &[
                "SPV_INTEL_unstructured_loop_controls",
                "SPV_INTEL_fpga_loop_controls",
                "SPV_ALTERA_fpga_loop_controls",
            ],
            loop_controls,
        ),
        hint(&[CacheControlsINTEL], &["SPV_INTEL_cache_controls"], |b| {
            drop_decorations(
                b,
                &[Decoration::CacheControlLoadINTEL, Decoration::CacheControlStoreINTEL],
            );
        }),
        Hint {
            // From 1.4 on, the decorations are in the core.
            applies: |module, _| {
                module.version() < Version::new(1, 4) || module.extensions().any(|it| it == NO_WRAP)
            },
            ..hint(&[], &[NO_WRAP], |b| {
                drop_decorations(b, &[Decoration::NoSignedWrap, Decoration::NoUnsignedWrap])
            })
        },
        Hint {
            // In a shader these extensions forbid optimizations, so they are no hints.
            applies: |_, cx| cx.target.supports(Support::IEEE_ARITHMETIC),
            ..hint(
                &[FPFastMathModeINTEL, FloatControls2],
                &["SPV_INTEL_fp_fast_math_mode", "SPV_KHR_float_controls2"],
                fast_math,
            )
        },
        Hint {
            is_for_optimizer: false,
            ..hint(
                &[],
                &[
                    "SPV_GOOGLE_user_type",
                    "SPV_GOOGLE_hlsl_functionality1",
                    "SPV_GOOGLE_decorate_string",
                ],
                |b| {
                    drop_decorations(
                        b,
                        &[
                            Decoration::UserTypeGOOGLE,
                            Decoration::UserSemantic,
                            Decoration::CounterBuffer,
                        ],
                    );
                },
            )
        },
        Hint {
            // How definitions merge matters only to a later link.
            applies: |module, cx| module.has(Op::EntryPoint) && !cx.options.is_for_linking,
            is_for_optimizer: false,
            ..hint(&[], &["SPV_KHR_linkonce_odr"], plain_exports)
        },
    ]
};

/// Whether a producer loses only hints if it is denied this extension.
#[allow(dead_code, reason = "only the command line runs producers")]
pub(crate) fn is_only_for_hints(extension: &str) -> bool {
    HINTS.iter().any(|hint| hint.is_for_optimizer && hint.extensions.contains(&extension))
}

impl Hint {
    fn features(&self) -> impl Iterator<Item = Feature> {
        let extensions = self.extensions.iter().map(|&name| Feature::Extension(name.into()));
        extensions.chain(self.capabilities.iter().copied().map(Feature::Capability))
    }

    fn is_due(&self, module: &Module, cx: &Context) -> bool {
        let declared =
            module.find_any([Op::Capability, Op::Extension]).filter_map(Feature::declared_by);
        let mut own = declared.filter(|it| self.features().any(|own| own == *it));
        let is_in_the_way = |feature: Feature| {
            let is_too_new = || cx.target.removes_used_feature(module, |it| *it == feature);
            (cx.target.may_lack(&feature) && !is_in_core(&feature.name(), module.version()))
                || is_too_new()
        };
        let is_asked_for = self.is_for_optimizer && cx.options.strip.contains(&Strip::Hints);
        // A module may lack the declaration of this extension, which a repair would then add.
        let lacks_wrap = || {
            self.extensions == [NO_WRAP]
                && cx.target.profile().lacks(&Feature::Extension(NO_WRAP.into()))
        };
        (is_asked_for || (cx.target.has_limits() && (own.any(is_in_the_way) || lacks_wrap())))
            && (self.applies)(module, cx)
    }
}

fn drop_decorations(b: &Builder, decorations: &[Decoration]) {
    use Op::*;
    let all = b.module.find_any([
        Decorate,
        DecorateId,
        DecorateString,
        MemberDecorate,
        MemberDecorateString,
    ]);
    all.filter(|inst| decorations.iter().any(|&it| it as u32 == inst.decoration()))
        .for_each(|inst| b.remove(inst));
}

fn assumptions(b: &Builder) {
    for inst in b.module.find_any([Op::AssumeTrueKHR, Op::ExpectKHR]) {
        b.substitute(inst, b.value(inst.operand(0)).filter(|_| inst.is(Op::ExpectKHR)));
    }
}

fn optnone(b: &Builder) {
    let optnone = FunctionControl::OPT_NONE_EXT.bits();
    for inst in b.module.find(Op::Function).filter(|it| it.control() & optnone != 0) {
        b.replace(inst, &inst.with_word(3, inst.control() & !optnone));
    }
}

fn loop_controls(b: &Builder) {
    b.module.find(Op::LoopControlINTEL).for_each(|inst| b.substitute(inst, None));
    for inst in b.module.find(Op::LoopMerge).filter(|it| it.control() != 0) {
        b.replace(inst, &encode(Op::LoopMerge, &[inst.merge_block(), inst.continue_target(), 0]));
    }
}

fn plain_exports(b: &Builder) {
    for linkage in b
        .module
        .linkages()
        .filter(|it| it.0.words.last() == Some(&(LinkageType::LinkOnceODR as u32)))
    {
        b.replace(linkage.0, &linkage.with_type(LinkageType::Export));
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
