//! The types that instructions take untyped pointers to point to.

use spirv::{Op, OpenclStd100Op as Cl};

use super::MALFORMED;
use crate::builder::Builder;
use crate::module::{ExtSet, Id, IdSet, Inst, Module, Type};

/// What an instruction or a specialization constant does.
pub(super) struct Operation {
    pub(super) op: Op,
    /// The word of the first operand.
    pub(super) first: usize,
}

impl Operation {
    pub(super) fn of(inst: Inst) -> Self {
        match Op::from_u32(inst.operation()).filter(|_| inst.is(Op::SpecConstantOp)) {
            Some(op) => Self { op, first: 4 },
            None => Self { op: inst.op(), first: inst.words.len() - inst.operands().len() },
        }
    }
}

/// The counterpart of an opcode that is only for untyped pointers.
pub(super) fn typed_form(op: Op) -> Option<Op> {
    Some(match op {
        Op::UntypedVariableKHR => Op::Variable,
        Op::UntypedAccessChainKHR => Op::AccessChain,
        Op::UntypedInBoundsAccessChainKHR => Op::InBoundsAccessChain,
        Op::UntypedPtrAccessChainKHR => Op::PtrAccessChain,
        Op::UntypedInBoundsPtrAccessChainKHR => Op::InBoundsPtrAccessChain,
        Op::UntypedGroupAsyncCopyKHR => Op::GroupAsyncCopy,
        _ => return None,
    })
}

/// Whether this is a cast between storage classes, whose sides point to one type.
pub(super) fn changes_class(op: Op) -> bool {
    use Op::*;
    matches!(op, PtrCastToGeneric | GenericCastToPtr | GenericCastToPtrExplicit)
        || matches!(op, PtrCastToCrossWorkgroupALTERA | CrossWorkgroupCastToPtrALTERA)
}

/// What an untyped variable or access chain points to. `None` for other instructions.
pub(super) fn of_result(module: &Module, inst: Inst) -> Option<Id> {
    let Operation { op, first } = Operation::of(inst);
    match typed_form(op)? {
        Op::Variable if inst.data_type() == 0 => module.def(inst.type_id()).map(Inst::pointee),
        Op::Variable => Some(inst.data_type()),
        Op::AccessChain | Op::InBoundsAccessChain => {
            module.indexed(inst.word(first), inst.from(first + 2))
        }
        Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
            module.indexed(inst.word(first), inst.from(first + 3))
        }
        _ => None,
    }
}

/// What the pointer in word `place` must point to, if the instruction has a demand.
pub(super) fn of_operand(
    b: &Builder,
    inst: Inst,
    place: usize,
    untyped: &IdSet,
) -> Result<Option<Id>, &'static str> {
    use Op::*;
    let (module, Operation { op, first }) = (b.module, Operation::of(inst));
    let result = module.ty(inst.type_id());
    let type_of = |index| module.type_of(inst.word(first + index)).ok_or(MALFORMED);
    let pointee = |ty| module.pointee(ty).ok_or(MALFORMED);
    let typed_pointee = |ty: Type| match untyped.contains(ty.id) {
        true => Err("copies between untyped pointers, and nothing says how large an element is"),
        false => pointee(ty),
    };
    let ty = match (op, place.wrapping_sub(first)) {
        (Load, 0) => result,
        (Store, 0) => type_of(1)?,
        (AtomicStore, 0) => type_of(3)?,
        (AtomicFlagTestAndSet | AtomicFlagClear, 0) => b.int_type(32),
        (_, 0) if inst.scope_word().is_some() => result,
        (CopyMemory, 0) | (GroupAsyncCopy, 2) => typed_pointee(type_of(1)?)?,
        (CopyMemory, 1) => typed_pointee(type_of(0)?)?,
        (GroupAsyncCopy, 1) => typed_pointee(type_of(2)?)?,
        (SubgroupBlockReadINTEL, 0) => b.lane_type(result),
        (SubgroupBlockWriteINTEL, 0) => b.lane_type(type_of(1)?),
        (GroupWaitEvents, 2) => module.ty(module.find(TypeEvent).next().ok_or(MALFORMED)?.id()),
        (UntypedGroupAsyncCopyKHR, 1 | 2) => element(b, inst.operand(3))?,
        (FunctionPointerCallINTEL, 0) => {
            let arguments = b.values(inst.from(first + 1)).ok_or(MALFORMED)?;
            b.ty(b.function_type(result, arguments.iter().map(|it| it.ty.id)))
        }
        (ExtInst, _) => return Ok(of_extended(b, inst).map(|it| it.id)),
        (UntypedVariableKHR, _) => return Ok(None),
        (_, 1) if typed_form(op).is_some() => module.ty(inst.word(first)),
        (_, 0) if changes_class(op) => pointee(result)?,
        _ => return Ok(None),
    };
    Ok(Some(ty.id))
}

/// A type for the elements of an asynchronous copy, which are given by their size.
fn element(b: &Builder, size: Id) -> Result<Type, &'static str> {
    Ok(match b.module.constant(size) {
        Some(bytes @ (1 | 2 | 4)) => b.int_type(8 * bytes as u32),
        Some(bytes @ (8 | 16 | 32 | 64)) => b.int_lanes(32, bytes as u32 / 4),
        Some(128) => b.int_lanes(64, 16),
        _ => return Err("copies elements whose size is that of no type of OpenCL"),
    })
}

/// What the one pointer operand of an `OpenCL.std` instruction points to.
fn of_extended(b: &Builder, inst: Inst) -> Option<Type> {
    use Cl::*;
    let result = b.ty(inst.type_id());
    let is_opencl = b.module.set_of(inst) == Some(ExtSet::OpenCl);
    Some(match Cl::from_u32(inst.number()).filter(|_| is_opencl)? {
        fract | modf | sincos => result,
        frexp | lgamma_r | remquo => b.int_lanes(32, result.lanes),
        vloadn => b.lane_type(result),
        vstoren => b.lane_type(b.value(*inst.arguments().first()?)?.ty),
        vload_half | vload_halfn | vloada_halfn | vstore_half | vstore_half_r | vstore_halfn
        | vstore_halfn_r | vstorea_halfn | vstorea_halfn_r => b.stored_half(),
        _ => return None,
    })
}
