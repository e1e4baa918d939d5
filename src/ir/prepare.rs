//! Workarounds that run one of LLVM's own passes.
//!
//! Each expands a construct that producers refuse into simpler IR, and runs only if the survey
//! found that construct.
//!
//! ```text
//! invoke                      =>   call
//! llvm.objectsize             =>   a constant
//! llvm.masked.*               =>   a branch and a scalar access for each lane
//! llvm.matrix.*               =>   vector arithmetic
//! switch on i1 or odd widths  =>   comparisons and branches
//! ```

use std::ffi::CStr;

use super::context::{IrContext, at_first_instruction};
use super::pass::{Pass, Role};
use super::quirks::{GATHER_EXTENSION, Quirks};
use super::types::IllegalTypes;
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::llvm::{Ir, Value};
use crate::names::symbol;

pub(crate) const LINE_TABLES: Pass = Pass {
    name: "line-tables",
    role: Role::Retry {
        loss: Some((
            Code::DebugInfo,
            "dropped the debug records of variables and types; line information is kept",
        )),
    },
    is_due: |cx| cx.is_affected_by(Quirks::DEBUG_EXPRESSIONS),
    run: |ir, _| everywhere(ir, &[c"strip-nonlinetable-debuginfo"]),
};

/// Folds `llvm.objectsize` on the IR, where the sizes of objects are still known.
pub(crate) const OBJECT_SIZES: Pass = Pass::prepare(
    "object-sizes",
    |cx| {
        let is_users = |name: &&str| cx.options.rules.own(name).is_some();
        cx.survey.calls(|name| symbol::stem(name) == "llvm.objectsize")
            && !cx.target.takes_intrinsics()
            && !["llvm.objectsize", "llvm.is.constant"].iter().any(is_users)
    },
    |ir, _| everywhere(ir, &[c"lower-constant-intrinsics"]),
);

/// Nothing in SPIR-V can throw, so no landing pad is ever reached. The later passes know only
/// plain calls, so this runs for any producer.
pub(crate) const UNWINDING: Pass = Pass::prepare(
    "unwinding",
    |cx| cx.survey.all.contains(Quirks::UNWINDING),
    |ir, cx| {
        const PIPELINES: &[&CStr] = &[c"lower-invoke,simplifycfg", c"lowerinvoke,simplifycfg"];
        ir.run_passes(PIPELINES, |function| {
            cx.survey.in_function(function).contains(Quirks::UNWINDING)
        });
        Ok(())
    },
);

pub(crate) const MASKED_ACCESSES: Pass = Pass::prepare(
    "masked-accesses",
    |cx| has_refused_masked_access(cx) || has_illegal_call(cx, "llvm.masked."),
    masked_accesses,
);

fn has_refused_masked_access(cx: &IrContext) -> bool {
    let is_enabled = |name: &str| {
        matches!(symbol::stem(name), "llvm.masked.gather" | "llvm.masked.scatter")
            && cx.target.enables(GATHER_EXTENSION)
    };
    cx.is_affected_by(Quirks::MASKED_ACCESSES)
        && cx.survey.calls(|name| name.starts_with("llvm.masked.") && !is_enabled(name))
}

fn masked_accesses(ir: &Ir, cx: &IrContext) -> Result<()> {
    let masked = Vec::from_iter(ir.functions().filter(|it| it.name().starts_with("llvm.masked.")));
    let calls = Vec::from_iter(masked.iter().flat_map(|it| it.users()));
    // LLVM's pass assumes one allocation size for each lane, which is wrong for packed lanes.
    let is_packed = |call: &&Value| {
        let lane = if call.ty().is_void() { call.operand(0).ty() } else { call.ty() }.lane();
        u64::from(ir.bits_of(lane)) != 8 * ir.size_of(lane)
    };
    let faults = calls.iter().filter(is_packed).map(|call| {
        let message = "a masked access has lanes that are packed in memory";
        at_first_instruction(Diagnostic::error(Code::Width, message), &[*call])
            .help("use lanes of 8, 16, 32 or 64 bits")
    });
    Error::unless_empty(faults.collect())?;
    let is_users = masked.iter().any(|it| cx.options.rules.own(&it.name()).is_some());
    if is_users { Ok(()) } else { everywhere(ir, &[c"scalarize-masked-mem-intrin"]) }
}

/// The matrix rules need whole vectors, so calls on vectors that will be split are expanded here.
pub(crate) const MATRICES: Pass = Pass::prepare(
    "matrices",
    |cx| has_illegal_call(cx, "llvm.matrix."),
    |ir, _| everywhere(ir, &[c"lower-matrix-intrinsics<minimal>"]),
);

pub(crate) const SWITCHES: Pass = Pass::prepare(
    "switches",
    |cx| !switches_to_lower(cx).is_empty(),
    |ir, cx| {
        let picks =
            |function: Value| cx.survey.in_function(function).intersects(switches_to_lower(cx));
        ir.run_passes(&[c"lower-switch", c"lowerswitch"], picks);
        Ok(())
    },
);

fn switches_to_lower(cx: &IrContext) -> Quirks {
    let present = cx.survey.all & (Quirks::BOOLEAN_SWITCH | Quirks::ODD_SWITCH);
    if cx.type_quirks().contains(Quirks::ODD_WIDTHS) { present } else { cx.producer_has(present) }
}

/// Whether an intrinsic whose name starts with `family` is called with illegal types.
fn has_illegal_call(cx: &IrContext, family: &str) -> bool {
    let mut called =
        cx.survey.declarations.iter().filter(|it| it.is_used && it.name.starts_with(family));
    called.any(|it| it.quirks.intersects(cx.type_quirks()))
}

/// Removes the unused declarations and casts that still name an illegal type.
pub(super) fn remove_leftovers(ir: &Ir, illegal: &IllegalTypes) {
    let is_illegal = |it: Value| it.object_type().is_some_and(|ty| illegal.as_value(ty));
    ir.functions()
        .filter(|&it| !it.has_body() && is_illegal(it))
        .for_each(|it| ir.erase_unused(it));
    remove_dead_casts(ir);
}

/// Removes unused casts, since a typed pointer makes the producer translate its pointee type.
pub(super) fn remove_dead_casts(ir: &Ir) {
    if ir.has_typed_pointers() {
        ir.run_passes(&[c"dce"], |_| true);
    }
}

fn everywhere(ir: &Ir, pipeline: &'static [&'static CStr]) -> Result<()> {
    ir.run_passes(pipeline, |_| true);
    Ok(())
}
