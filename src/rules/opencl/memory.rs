//! Loads and stores of aligned halves, and the address space of a generic pointer.

use spirv::{FPRoundingMode, Op, OpenclStd100Op as Cl, StorageClass};

use super::family;
use crate::builder::{Builder, Value};
use crate::module::Kind;
use crate::names::overload::{Element, Overload};
use crate::rules::{Call, Effects, Lowering, Outcome, Rule, rule};

pub(super) fn rules() -> Vec<Rule> {
    const STEP: &str = "OpenCL C 6.15.7: steps by four halves";
    const SPACES: &str = "OpenCL C 6.15.10";
    let on_halves = |it: &Overload| {
        it.parameters.last().is_some_and(|it| it.is_pointer && it.element == Element::Float(16))
    };
    let cast = |name, class| {
        rule(name, "ptr (ptr)", move |b, call| {
            let generic = generic(call)?;
            let pointee = b.module.pointee(generic.ty).unwrap_or_else(|| b.int_type(8));
            Ok(Lowering::Value(b.cast_if_in(generic, class, pointee)))
        })
        .effects(Effects::CONST)
        .native()
        .only_in_kernels()
        .doc("`OpGenericCastToPtrExplicit`", SPACES)
    };
    vec![
        family("vloada_half3", "F (int, ptr)", on_halves, load_three)
            .effects(Effects::PURE)
            .doc("OpenCL.std `vloada_halfn`", STEP),
        family("vstorea_half3 vstorea_half3_rt*", "void (F, int, ptr)", on_halves, store_three)
            .doc("OpenCL.std `vstorea_halfn`", STEP),
        cast("__to_global", StorageClass::CrossWorkgroup),
        cast("__to_local", StorageClass::Workgroup),
        cast("__to_private", StorageClass::Function),
        family("get_fence", "i32 (ptr)", |it| it.first().element == Element::Void, fence_for)
            .effects(Effects::CONST)
            .doc("`OpGenericPtrMemSemantics`", SPACES),
    ]
}

/// The offset and the pointer at the end of a call's arguments.
fn place(b: &Builder, call: &Call) -> [Value; 2] {
    let [offset, pointer] = [2, 1].map(|back| call.args[call.args.len() - back]);
    [b.zext(offset, b.size_type()), b.pointer_to(pointer, b.stored_half())]
}

fn load_three(b: &Builder, call: &Call, _: &Overload) -> Outcome {
    let ty = b.type_of(Kind::Float(32), 3);
    Ok(Lowering::Value(b.opencl_with(Cl::vloada_halfn, ty, &place(b, call), &[3])))
}

fn store_three(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    use FPRoundingMode::*;
    let (op, mode): (_, &[u32]) = match overload.name.trim_start_matches("vstorea_half3") {
        _ if call.args[0].ty.lanes != 3 => return Err("expected three lanes".into()),
        "" => (Cl::vstorea_halfn, &[]),
        "_rte" => (Cl::vstorea_halfn_r, &[RTE as u32]),
        "_rtz" => (Cl::vstorea_halfn_r, &[RTZ as u32]),
        "_rtp" => (Cl::vstorea_halfn_r, &[RTP as u32]),
        "_rtn" => (Cl::vstorea_halfn_r, &[RTN as u32]),
        _ => return Err("names no rounding mode".into()),
    };
    let [offset, pointer] = place(b, call);
    b.opencl_with(op, call.result_type, &[call.args[0], offset, pointer], mode);
    Ok(Lowering::Erase)
}

fn generic(call: &Call) -> Result<Value, &'static str> {
    let pointer = Some(call.args[0]).filter(|it| it.ty.points_into(StorageClass::Generic));
    pointer.ok_or("expected a generic pointer")
}

/// The flags for local and global memory are the semantics' bits 8 and 9.
fn fence_for(b: &Builder, call: &Call, _: &Overload) -> Outcome {
    let semantics = b.op(Op::GenericPtrMemSemantics, call.result_type, &[generic(call)?]);
    Ok(Lowering::Value(b.lshr(semantics, 8)))
}
