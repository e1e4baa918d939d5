//! A rounding mode on a conversion that does not round, as `convert_int_rte` of an integer gets.

use spirv::{Decoration, Op};

use super::{Mending, Repair};

pub(crate) const REPAIR: Repair = Repair {
    name: "integer-rounding",
    defect: "a conversion between integers has a rounding mode",
    cure: "the decoration is removed",
    run,
};

fn run(mending: &mut Mending) {
    use Op::*;
    let module = mending.module;
    for decoration in module.decorations(Decoration::FPRoundingMode) {
        let target = module.def(decoration.target()).map(|it| it.op());
        if matches!(target, Some(UConvert | SConvert | SatConvertSToU | SatConvertUToS)) {
            mending.edits.remove(decoration);
            mending.mended(decoration, REPAIR.defect);
        }
    }
}
