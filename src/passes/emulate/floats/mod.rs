//! Emulates doubles and halves on a target that lacks them.
//!
//! Each pass is a scheme for [`retype`]. A number is held in the integer of its width, so buffers,
//! arguments and constants keep their bytes. Instructions that only move numbers stay as they are.
//! Doubles are computed by the builder's soft floats. Halves are computed in floats, and rounded to
//! a half at each step.
//!
//! ```text
//! %t = OpTypeFloat 64            %t = OpTypeInt 64 0
//! %n = OpFNegate %t %x      =>   %n = OpBitwiseXor %t %x %sign_bit
//! %s = OpFAdd %t %n %y           %s = OpFunctionCall %t %add %n %y
//! ```
//!
//! Only the exact operations on doubles are known here. Earlier passes express the others by them.

mod exact;
mod half_memory;
mod interface;
mod matrices;
mod operation;
mod scheme;
mod through_floats;

use half_memory::HalfAccess;
use operation::Floats;

use crate::diagnostic::Result;
use crate::module::{Kind, Module};
use crate::passes::pass::{Context, Pass};
use crate::passes::retype::{self, Replacement};

pub(in crate::passes) const DOUBLES: Pass = pass::<64>();
pub(in crate::passes) const HALVES: Pass = pass::<16>();

const fn pass<const BITS: u32>() -> Pass {
    Pass {
        name: Floats::<BITS>::NAME,
        is_due: |module, cx| cx.target.replaces(module, Kind::Float(BITS)),
        run: run::<BITS>,
    }
}

fn run<const BITS: u32>(module: &mut Module, cx: &mut Context) -> Result<()> {
    interface::check(module, &Floats::<BITS>)?;
    module.apply(interface::without_float_controls(module, BITS))?;
    module.apply(matrices::with_array_strides(module, BITS))?;
    // These may have no operand of a replaced type: only a matrix, or a pointer to halves.
    let claimed = module.insts().filter(|&it| {
        matrices::is_operation(module, it, BITS)
            || (BITS == 16 && HalfAccess::of(module, it).is_some())
    });
    let claimed = Vec::from_iter(claimed.map(|it| it.at));
    retype::run(module, cx, &Floats::<BITS>, &claimed)
}
