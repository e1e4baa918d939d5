//! Replaces the shuffles and the buffer block accesses of `SPV_INTEL_subgroups` in a kernel.
//!
//! Each shuffle becomes `OpGroupNonUniformShuffle`. Up and down read from two values that lie end to
//! end, so they shuffle both and choose. In a block, the lanes of one work-item lie a whole sub-group apart.
//!
//! ```text
//! %r = OpSubgroupShuffleXorINTEL %int %x %mask   =>   %source = OpBitwiseXor %int %own_id %mask
//!                                                     %r = OpGroupNonUniformShuffle %int %subgroup %x %source
//! ```

use spirv::{BuiltIn, Capability, Op, Scope};

use super::work_items::WorkItems;
use super::{Emulated, lacks_extension, operands, replace_each};
use crate::builder::{Access, Builder, Value};
use crate::diagnostic::Result;
use crate::module::{Inst, Module, Type};
use crate::passes::pass::{Context, Pass};

pub(in crate::passes) const PASS: Pass = Pass {
    name: "subgroup-shuffles",
    is_due: |module, cx| {
        cx.target.has_limits()
            && !cx.target.is_shader()
            && module.ops().any(|op| capability_for(op).is_some())
    },
    run,
};

fn capability_for(op: Op) -> Option<Capability> {
    match op {
        Op::SubgroupShuffleINTEL
        | Op::SubgroupShuffleXorINTEL
        | Op::SubgroupShuffleUpINTEL
        | Op::SubgroupShuffleDownINTEL => Some(Capability::SubgroupShuffleINTEL),
        Op::SubgroupBlockReadINTEL | Op::SubgroupBlockWriteINTEL => {
            Some(Capability::SubgroupBufferBlockIOINTEL)
        }
        _ => None,
    }
}

fn run(module: &mut Module, cx: &mut Context) -> Result<()> {
    let (target, b) = (cx.target, Builder::new(module, cx.target));
    let (items, lacks_all) = (WorkItems::new(&b), lacks_extension(target, "SPV_INTEL_subgroups"));
    let is_lacking =
        |it: &Inst| capability_for(it.op()).is_some_and(|it| lacks_all || target.lacks(it));
    replace_each(&b, cx, PASS.name, module.insts().filter(is_lacking), |inst| {
        emulate(&b, &items, inst)
    })?;
    module.commit(b.finish())
}

fn emulate(b: &Builder, items: &WorkItems, inst: Inst) -> Emulated {
    let own = || items.scalar(BuiltIn::SubgroupLocalInvocationId);
    let width = || items.scalar(BuiltIn::SubgroupMaxSize);
    let place = |block: Value, ty: Type, lane: u32| {
        let index = b.zext(b.add(own(), b.mul(width(), lane)), b.size_type());
        b.element(b.pointer_to(block, ty), index)
    };
    Ok(Some(match inst.op() {
        Op::SubgroupShuffleINTEL => {
            let [x, source] = operands(b, inst)?;
            shuffle(b, x, source)
        }
        Op::SubgroupShuffleXorINTEL => {
            let [x, mask] = operands(b, inst)?;
            shuffle(b, x, b.xor(own(), mask))
        }
        Op::SubgroupShuffleUpINTEL | Op::SubgroupShuffleDownINTEL => {
            let ([first, second, delta], width) = (operands(b, inst)?, width());
            let index = match inst.op() {
                Op::SubgroupShuffleUpINTEL => b.sub(b.add(own(), width), delta),
                _ => b.add(own(), delta),
            };
            let is_in_first = b.ult(index, width);
            let source = b.select(is_in_first, index, b.sub(index, width));
            let [first, second] = [first, second].map(|it| shuffle(b, it, source));
            b.select(b.splat(is_in_first, first.ty.lanes), first, second)
        }
        Op::SubgroupBlockReadINTEL => {
            let ([block], ty) = (operands(b, inst)?, b.ty(inst.type_id()));
            let (lane, access) = (b.lane_type(ty), Access::aligned(ty.bits().div_ceil(8)));
            let lanes = (0..ty.lanes).map(|index| b.load(lane, place(block, lane, index), access));
            b.join_lanes(ty, lanes.collect())
        }
        _ => {
            let [block, x] = operands(b, inst)?;
            for (index, lane) in (0..).zip(b.lanes(x)) {
                b.store(
                    place(block, lane.ty, index),
                    lane,
                    Access::aligned(x.ty.bits().div_ceil(8)),
                );
            }
            return Ok(None);
        }
    }))
}

/// OpenCL shuffles only scalars. They travel as integers, which serves emulated floats too.
fn shuffle(b: &Builder, x: Value, source: Value) -> Value {
    b.require(Capability::GroupNonUniformShuffle);
    let lanes = b.lanes(x).into_iter().map(|lane| {
        let (scope, bits) = (b.word(Scope::Subgroup as u32), b.bits_of(lane));
        b.bitcast(b.op(Op::GroupNonUniformShuffle, bits.ty, &[scope, bits, source]), lane.ty)
    });
    b.join_lanes(x.ty, lanes.collect())
}
