//! What LLVM's own passes can do for a producer.

use std::ffi::CStr;

use super::context::IrContext;
use crate::diagnostic::{Code, Result};
use crate::llvm::Ir;
use crate::passes::pass::{Pass, Stage, Work};
use crate::quirks::Quirks;
use crate::symbol;

pub(crate) const LINE_TABLES: Pass = Pass {
    name: "line-tables",
    stage: Stage::Retry {
        loss: Some((
            Code::DebugInfo,
            "dropped the debug records of variables and types; line information is kept",
        )),
    },
    work: Work::OnIr {
        is_due: |cx| cx.meets(Quirks::DEBUG_EXPRESSIONS),
        run: |ir, _| everywhere(ir, &[c"strip-nonlinetable-debuginfo"]),
    },
};

/// Lets LLVM answer `llvm.objectsize`, while it still knows the objects.
pub(crate) const OBJECT_SIZES: Pass = Pass {
    name: "object-sizes",
    stage: Stage::Prepare,
    work: Work::OnIr {
        is_due: |cx| {
            let mut called = cx.survey.declarations.iter().filter(|it| it.is_used);
            let is_users = |name: &&str| cx.options.rules.own(name).is_some();
            called.any(|it| symbol::stem(&it.name) == "llvm.objectsize")
                && !cx.target.takes_intrinsics()
                && !["llvm.objectsize", "llvm.is.constant"].iter().any(is_users)
        },
        run: |ir, _| everywhere(ir, &[c"lower-constant-intrinsics"]),
    },
};

const OF_VECTORS: Quirks = Quirks::ODD_VECTORS.union(Quirks::ODD_LANES);

pub(crate) const VECTORS: Pass = Pass {
    name: "scalarize",
    stage: Stage::Prepare,
    work: Work::OnIr {
        is_due: |cx| cx.meets(OF_VECTORS),
        // Only newer LLVMs split memory accesses too.
        run: |ir, cx| cure(ir, cx, OF_VECTORS, &[c"scalarizer<load-store>,dce", c"scalarizer,dce"]),
    },
};

const OF_SWITCHES: Quirks = Quirks::BOOLEAN_SWITCH.union(Quirks::ODD_SWITCH);

pub(crate) const SWITCHES: Pass = Pass {
    name: "switches",
    stage: Stage::Prepare,
    work: Work::OnIr {
        is_due: |cx| cx.meets(OF_SWITCHES),
        run: |ir, cx| cure(ir, cx, OF_SWITCHES, &[c"lower-switch", c"lowerswitch"]),
    },
};

fn everywhere(ir: &Ir, pipeline: &'static [&'static CStr]) -> Result<()> {
    ir.run_passes(pipeline, |_| true);
    Ok(())
}

fn cure(ir: &Ir, cx: &IrContext, quirks: Quirks, pipeline: &'static [&'static CStr]) -> Result<()> {
    ir.run_passes(pipeline, |function| cx.meets_in(function, quirks));
    Ok(())
}
