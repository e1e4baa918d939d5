//! Removes the rounding mode from conversions between integers.
//!
//! Producers write one for calls such as `convert_int_rte(long)`. It has no effect, and is invalid.
//!
//! ```text
//! before                              after
//! OpDecorate %y FPRoundingMode RTE    %y = OpSConvert %int %x
//! %y = OpSConvert %int %x
//! ```

use spirv::{Decoration, Op};

use super::{Context, Repair};

pub(crate) const REPAIR: Repair = Repair {
    name: "integer-rounding",
    defect: "a conversion between integers has a rounding mode",
    cure: "the decoration is removed",
    basis: "SPIR-V: rounding modes are for conversions from or to floating point.",
    run,
};

fn run(cx: &mut Context) {
    use Op::*;
    let module = cx.module;
    for decoration in module.decorations(Decoration::FPRoundingMode) {
        let target = module.def(decoration.target()).map(|it| it.op());
        if matches!(target, Some(UConvert | SConvert | SatConvertSToU | SatConvertUToS)) {
            cx.edits.remove(decoration);
            cx.repaired(decoration, REPAIR.defect);
        }
    }
}
