//! Expands reductions of vectors that are split into lanes.
//!
//! `rules/vector.rs` lowers reductions of legal vectors. An illegal vector cannot pass through the
//! producer, even as the argument of a placeholder, so its lanes are combined here, in the same
//! order and with the same operations. `spirv-fixtures/rules/vector.calls` checks that both agree.

use super::driver::Site;
use crate::ir::placeholder;
use crate::llvm::{Shape, Value, opcode};

enum Step {
    Instruction(i32),
    Intrinsic(&'static str),
}

pub(super) fn write<'ir>(
    site @ &Site { instruction, ref at, .. }: &Site<'_, 'ir>,
    name: &str,
) -> Option<Value<'ir>> {
    use Step::*;
    let ty = instruction.ty();
    let step = match name.strip_prefix("llvm.vector.reduce.").unwrap_or(name) {
        "llvm.experimental.cttz.elts" => return Some(first_set(site)),
        "add" => Instruction(opcode::ADD),
        "mul" => Instruction(opcode::MUL),
        "and" => Instruction(opcode::AND),
        "or" => Instruction(opcode::OR),
        "xor" => Instruction(opcode::XOR),
        "fadd" => Instruction(opcode::FADD),
        "fmul" => Instruction(opcode::FMUL),
        "smax" => Intrinsic("smax"),
        "smin" => Intrinsic("smin"),
        "umax" => Intrinsic("umax"),
        "umin" => Intrinsic("umin"),
        // These share their lowering with the rules for the reductions. `maxnum` and `minnum` would
        // be left to the runtime, which may return either of two zeros.
        "fmax" => Intrinsic("maximumnum"),
        "fmin" => Intrinsic("minimumnum"),
        "fmaximum" => Intrinsic("maximum"),
        "fminimum" => Intrinsic("minimum"),
        _ => return None,
    };
    let suffix = format!(
        "{}{}",
        if matches!(ty.shape(), Shape::Int(_)) { 'i' } else { 'f' },
        at.ir.bits_of(ty)
    );
    let mut lanes = instruction.arguments().into_iter().flat_map(|it| site.parts(it));
    let first = lanes.next()?;
    lanes.try_fold(first, |sum, lane| match step {
        Instruction(opcode) => Some(at.binary(opcode, sum, lane)),
        Intrinsic(name) => {
            placeholder::call_intrinsic(at, &format!("llvm.{name}.{suffix}"), ty, &[sum, lane])
        }
    })
}

/// The index of the first non-zero lane, or the number of lanes if all are zero.
fn first_set<'ir>(site @ &Site { instruction, ref at, .. }: &Site<'_, 'ir>) -> Value<'ir> {
    let (lanes, number) = (site.operand(0), |lane: usize| instruction.ty().number(lane as u64));
    lanes.iter().enumerate().rfold(number(lanes.len()), |later, (index, &lane)| {
        at.select(at.equals(lane, lane.ty().null()), later, number(index))
    })
}
