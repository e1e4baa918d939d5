//! Replaces the group functions that a kernel's target lacks.
//!
//! That is all of them for a work-group if it has no collective functions, those of
//! `SPV_KHR_uniform_group_instructions`, and those on a float type that is emulated. A work-group
//! scans its values in a local array, between barriers. A sub-group broadcasts each value in turn.
//! Vectors go lane by lane, and booleans as integers.
//!
//! ```text
//! %r = OpGroupIAdd %int %workgroup InclusiveScan %x   =>   %end = OpIAdd %int %index %1
//!                                                          %r = OpFunctionCall %int %add %x %index %size %end
//! ```

use spirv::{Capability, GroupOperation, Op, Scope};

use super::collectives::{Collectives, Monoid, broadcast_bits};
use super::{Emulated, MALFORMED, lacks_extension, operands, replace_each};
use crate::builder::{Builder, Value};
use crate::diagnostic::Result;
use crate::module::{Inst, Kind, Module, Type};
use crate::passes::pass::{Context, Pass};
use crate::rules::float::{maximum_number, minimum_number};
use crate::target::{Construct, Feature};

pub(in crate::passes) const PASS: Pass = Pass {
    name: "group-functions",
    is_due: |module, cx| {
        cx.target.has_limits() && !cx.target.is_shader() && module.ops().any(is_group_function)
    },
    run,
};

fn is_group_function(op: Op) -> bool {
    (Op::GroupAll..=Op::GroupSMax).contains(&op) || is_in_extension(op)
}

fn is_in_extension(op: Op) -> bool {
    (Op::GroupIMulKHR..=Op::GroupLogicalXorKHR).contains(&op)
}

fn scope_of(module: &Module, inst: Inst) -> Option<Scope> {
    let scope = Scope::from_u32(module.constant(inst.operand(0))? as u32);
    scope.filter(|it| matches!(it, Scope::Workgroup | Scope::Subgroup))
}

fn run(module: &mut Module, cx: &mut Context) -> Result<()> {
    let target = cx.target;
    let replaced = [16, 64].map(Kind::Float).map(|it| target.replaces(module, it).then_some(it));
    let lacks_work_groups = target.lacks(Capability::Groups)
        || target.profile().lacks(&Feature::Construct(Construct::WorkGroupFunctions));
    let lacks_products = target.lacks(Capability::GroupUniformArithmeticKHR)
        || lacks_extension(target, "SPV_KHR_uniform_group_instructions");
    let is_lacking = |inst: &Inst| {
        is_group_function(inst.op())
            && ((lacks_work_groups && scope_of(module, *inst) == Some(Scope::Workgroup))
                || (lacks_products && is_in_extension(inst.op()))
                || replaced.contains(&Some(module.ty(inst.type_id()).kind)))
    };
    let b = Builder::new(module, target);
    let mut collectives = Collectives::new(&b);
    replace_each(&b, cx, PASS.name, module.insts().filter(is_lacking), |inst| {
        emulate(&b, &mut collectives, inst)
    })?;
    module.commit(b.finish())
}

fn emulate(b: &Builder, collectives: &mut Collectives, inst: Inst) -> Emulated {
    let scope = scope_of(b.module, inst).ok_or("is for neither a work-group nor a sub-group")?;
    if scope == Scope::Subgroup {
        b.require(Capability::Groups);
    }
    if inst.is(Op::GroupBroadcast) {
        let [_, x, source] = operands(b, inst)?;
        return by_lanes(b, x, |lane| match scope {
            Scope::Workgroup => collectives.broadcast_in_work_group(lane, source),
            _ => broadcast_bits(b, scope, lane, source),
        });
    }
    use GroupOperation::{ExclusiveScan, InclusiveScan, Reduce};
    let (operation, x) = match (inst.op(), GroupOperation::from_u32(inst.operand(1))) {
        (Op::GroupAll | Op::GroupAny, _) => (Reduce, inst.operand(1)),
        (_, Some(it @ (Reduce | InclusiveScan | ExclusiveScan))) => (it, inst.operand(2)),
        _ => return Err("is neither a reduction nor a scan".into()),
    };
    let (x, monoid) = (b.value(x).ok_or(MALFORMED)?, monoid(inst.op()));
    by_lanes(b, x, |lane| collectives.fold(scope, operation, monoid, lane))
}

fn by_lanes(b: &Builder, x: Value, mut apply: impl FnMut(Value) -> Value) -> Emulated {
    if x.ty.bits() == 0 {
        return Err(MALFORMED.into());
    }
    let lanes = b.lanes(x).into_iter().map(|lane| match lane.ty.is_bool() {
        true => b.zext(apply(b.zext(lane, b.int_type(32))), lane.ty),
        false => apply(lane),
    });
    Ok(Some(b.join_lanes(x.ty, lanes.collect())))
}

fn monoid(op: Op) -> Monoid {
    use Op::*;
    let zero: fn(&Builder, Type) -> Value = |b, ty| b.null(ty);
    let ones: fn(&Builder, Type) -> Value = |b, ty| b.int(ty, u128::MAX);
    let of = |name, identity, combine| Monoid { name, identity, combine };
    match op {
        GroupIAdd => of("group.add", zero, |b, x, y| b.add(x, y)),
        GroupFAdd => of("group.fadd", zero, |b, x, y| b.fadd(x, y)),
        GroupIMulKHR => of("group.mul", |b, ty| b.int(ty, 1), |b, x, y| b.mul(x, y)),
        GroupFMulKHR => of("group.fmul", |b, ty| b.float(ty, 1.0), |b, x, y| b.fmul(x, y)),
        GroupUMin => of("group.umin", ones, |b, x, y| b.umin(x, y)),
        GroupUMax => of("group.umax", zero, |b, x, y| b.umax(x, y)),
        GroupSMin => of("group.smin", |b, ty| b.int(ty, ty.signed_max()), |b, x, y| b.smin(x, y)),
        GroupSMax => of("group.smax", |b, ty| b.int(ty, ty.signed_min()), |b, x, y| b.smax(x, y)),
        GroupFMin => of("group.fmin", |b, ty| b.float(ty, f64::INFINITY), minimum_number),
        GroupFMax => of("group.fmax", |b, ty| b.float(ty, f64::NEG_INFINITY), maximum_number),
        GroupAll | GroupBitwiseAndKHR | GroupLogicalAndKHR => {
            of("group.and", ones, |b, x, y| b.and(x, y))
        }
        GroupAny | GroupBitwiseOrKHR | GroupLogicalOrKHR => {
            of("group.or", zero, |b, x, y| b.or(x, y))
        }
        _ => of("group.xor", zero, |b, x, y| b.xor(x, y)),
    }
}
