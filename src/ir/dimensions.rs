//! Guards the work-item functions against a dimension past the third.
//!
//! OpenCL C gives 1 for a size there and 0 for an id, but a producer may index a vector of three.
//! `get_local_size(d)` becomes `d < 3 ? get_local_size(d < 3 ? d : 0) : 1`.

use super::context::IrContext;
use super::detect::{calls_past_dimensions, value_past_dimensions};
use super::pass::Pass;
use super::quirks::Quirks;
use crate::diagnostic::Result;
use crate::llvm::Ir;

pub(crate) const PASS: Pass =
    Pass::prepare("dimensions", |cx| cx.is_affected_by(Quirks::DIMENSIONS), run);

fn run(ir: &Ir, _: &IrContext) -> Result<()> {
    for function in ir.functions() {
        let Some(default) = value_past_dimensions(&function.name()) else { continue };
        for call in calls_past_dimensions(function) {
            let (at, dimension) = (ir.before(call), call.operand(0));
            let exists = at.is_below(dimension, dimension.ty().number(3u32));
            let value = at.call(function, &[at.select(exists, dimension, dimension.ty().null())]);
            ir.replace(call, at.select(exists, value, call.ty().number(default)));
        }
    }
    Ok(())
}
