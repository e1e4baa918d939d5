//! Turns a shader's vectors of more than four components into arrays.
//!
//! This is a scheme for [`retype`](crate::passes::retype). An array has the bytes of the vector, so
//! buffers keep their layout. Each instruction that computes is repeated for each lane.
//!
//! ```text
//! before                          after
//! %v8 = OpTypeVector %float 8     %v8 = OpTypeArray %float %eight
//! %r = OpFAdd %v8 %x %y           %r = the array of eight OpFAdd
//! ```

use spirv::{GlslStd450Op as Glsl, Op, StorageClass};

use crate::builder::{Builder, Value};
use crate::diagnostic::{Code, Diagnostic};
use crate::module::{ExtSet, IdSet, Inst, Module, Section, Site, Type};
use crate::passes::fit::widths;
use crate::passes::repair::{Context, Repair};
use crate::passes::retype::{Form, Reason, Scheme, UNSUPPORTED};
use crate::target::Target;

pub(crate) const REPAIR: Repair = Repair {
    name: "long-vectors",
    defect: "a shader has a vector of more than four components, without SPV_EXT_long_vector",
    cure: "it becomes an array with the same bytes, and each lane is computed by itself",
    basis: "Vulkan 12295: a vector has 2, 3 or 4 components.",
    run,
};

struct LongVectors<'t> {
    target: &'t Target,
    in_buffers: IdSet,
    in_interfaces: IdSet,
}

fn run(cx: &mut Context) {
    use StorageClass::*;
    let (module, target) = (cx.module, cx.target);
    let vectors = module.find(Op::TypeVector).filter(|_| target.is_shader());
    let long = Vec::from_iter(vectors.filter(|it| is_long(target, module.ty(it.id()))));
    if long.is_empty() {
        return;
    }
    let held_in =
        |classes: &[StorageClass]| module.with_members(module.pointees(|it| classes.contains(&it)));
    let scheme = LongVectors {
        target,
        in_buffers: held_in(&[Uniform, StorageBuffer, PushConstant, PhysicalStorageBuffer]),
        in_interfaces: held_in(&[Input, Output]),
    };
    if cx.retype(&scheme, &Vec::from_iter(long.iter().map(|it| module.ty(it.id()))), &[]) {
        for vector in long {
            cx.repaired(vector, format!("a shader has no vector of {} components", vector.lanes()));
        }
    }
}

fn is_long(target: &Target, ty: Type) -> bool {
    ty.lanes > 1 && !target.has_vector_length(ty.lanes)
}

impl Scheme for LongVectors<'_> {
    fn form(&self, ty: Type) -> Option<Form> {
        let stride = self.in_buffers.contains(ty.id).then_some(ty.bits() / 8);
        is_long(self.target, ty).then_some(Form::Lanes { stride })
    }

    fn check_type(&self, ty: Type) -> Result<(), Reason> {
        match is_long(self.target, ty) && self.in_interfaces.contains(ty.id) {
            true => Err("an input or an output would take other locations"),
            false => Ok(()),
        }
    }

    fn compute(&self, b: &Builder, site: Site) -> Result<(), Reason> {
        let value = b.before(site, || evaluate(b, site.inst)).ok_or(UNSUPPORTED)?;
        b.substitute(site.inst, Some(value));
        Ok(())
    }

    fn error(&self, reason: &str) -> Diagnostic {
        Diagnostic::warning(Code::NotRepaired, format!("a long vector cannot be split: {reason}"))
    }
}

fn evaluate(b: &Builder, inst: Inst) -> Option<Value> {
    let (ty, first) = (b.ty(inst.type_id()), || b.value(inst.operand(0)));
    match inst.op() {
        Op::Any => b.lanes(first()?).into_iter().reduce(|any, lane| b.or(any, lane)),
        Op::All => b.lanes(first()?).into_iter().reduce(|all, lane| b.and(all, lane)),
        Op::Dot => {
            let pairs = b.lanes(first()?).into_iter().zip(b.lanes(b.value(inst.operand(1))?));
            pairs.map(|(x, y)| b.fmul(x, y)).reduce(|sum, product| b.fadd(sum, product))
        }
        Op::Bitcast if first()?.ty.lanes != ty.lanes => {
            first().filter(|x| x.ty.bits() > 1 && ty.bits() > 1).map(|x| widths::cast(b, x, ty))
        }
        Op::VectorTimesScalar => lanewise(b, inst, Op::FMul),
        op => is_lanewise(b.module, inst).then(|| lanewise(b, inst, op))?,
    }
}

/// Whether each lane of the result depends only on the same lane of the operands.
fn is_lanewise(module: &Module, inst: Inst) -> bool {
    use Op::*;
    let within = |ranges: &[(Op, Op)]| ranges.iter().any(|&(a, z)| (a..=z).contains(&inst.op()));
    let glsl = Glsl::from_u32(inst.number()).filter(|_| module.set_of(inst) == Some(ExtSet::Glsl));
    within(&[(ConvertFToU, QuantizeToF16), (Bitcast, FMod), (IsNan, FwidthCoarse)])
        || within(&[(GroupNonUniformBroadcast, GroupNonUniformBroadcastFirst)])
        || within(&[(GroupNonUniformShuffle, GroupNonUniformQuadSwap)])
        || glsl.is_some_and(|op| {
            (Glsl::Round..=Glsl::InverseSqrt).contains(&op)
                || (Glsl::FMin..=Glsl::Fma).contains(&op)
                || (Glsl::FindILsb..=Glsl::FindUMsb).contains(&op)
                || matches!(op, Glsl::Ldexp | Glsl::NMin | Glsl::NMax | Glsl::NClamp)
        })
}

/// Writes `op` for each lane, with the operands and the decorations of `inst`.
fn lanewise(b: &Builder, inst: Inst, op: Op) -> Option<Value> {
    let ty = Some(b.ty(inst.type_id())).filter(|it| it.lanes > 1)?;
    let (lane_type, decorations) = (b.lane_type(ty), b.module.decorations_of(inst.id()));
    let lanes = (0..ty.lanes).map(|lane| {
        let of_lane = |id| Some(b.extract(b.value(id).filter(|it| it.ty.lanes > 1)?, lane).id);
        let (id, words) = (b.fresh_id(), b.module.with_uses(inst, of_lane));
        b.emit(op, &[&[lane_type.id, id], &words[3..]].concat());
        decorations.iter().for_each(|it| b.append(Section::Annotations, &it.with_target(id)));
        Value { id, ty: lane_type }
    });
    Some(b.compose(ty, lanes))
}
