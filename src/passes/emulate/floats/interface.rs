//! What a module says about its numbers to the outside: its interface and its float controls.

use spirv::{ExecutionMode as Mode, Op, StorageClass};

use super::matrices;
use super::operation::Floats;
use crate::diagnostic::{Error, Result};
use crate::module::{Edits, IdSet, Inst, Kind, Module, Symbols};
use crate::passes::retype::{Replacement, Scheme};

/// Refuses the uses that integers cannot stand in for.
pub(super) fn check<const BITS: u32>(module: &Module, scheme: &Floats<BITS>) -> Result<()> {
    let mut holders = IdSet::new(module.bound());
    for ty in module.insts().filter(|it| it.op().is_type()) {
        if module.ty(ty.id()).kind == Kind::Float(BITS) || holders.contains_any(ty.member_types()) {
            holders.insert(ty.id());
        }
    }
    let varyings = module.variables().filter(|it| {
        matches!(it.class(), Some(StorageClass::Input | StorageClass::Output))
            && module.pointee(module.ty(it.type_id())).is_some_and(|ty| holders.contains(ty.id))
    });
    let imported_calls = module.find(Op::FunctionCall).filter(|call| {
        let mut values = call.arguments().iter().copied().chain([call.id()]);
        values.any(|it| module.type_of(it).is_some_and(|ty| holders.contains(ty.id)))
            && module.function(call.callee()).is_some_and(|it| !it.has_body())
    });
    let modes = module.find(Op::ExecutionMode).filter(|it| match Mode::from_u32(it.mode()) {
        Some(Mode::RoundingModeRTZ) => true,
        Some(Mode::DenormFlushToZero | Mode::RoundingModeRTPINTEL | Mode::RoundingModeRTNINTEL) => {
            it.mode_operands() == [BITS]
        }
        _ => false,
    });
    let faults = (varyings.map(|it| (it, "a shader's input or output holds one")))
        .chain(
            matrices::unlike_arrays(module, BITS)
                .map(|it| (it, "a matrix of them is row-major, or has two strides")),
        )
        .chain(imported_calls.map(|it| (it, "an imported function takes or returns one")))
        .chain(
            modes.map(|it| (it, "an execution mode asks for directed rounding or for flushing")),
        );
    let symbols = Symbols::new(module);
    Error::unless_empty(Vec::from_iter(faults.map(|(inst, reason)| {
        symbols.point_at(scheme.error(reason).about(Floats::<BITS>::NAME), inst)
    })))
}

/// Removes the execution modes for floats of this width. The emulation does what they ask.
pub(super) fn without_float_controls(module: &Module, bits: u32) -> Edits {
    let is_for_width = |inst: &Inst| match (Mode::from_u32(inst.mode()), inst.mode_operands()) {
        (
            Some(Mode::DenormPreserve | Mode::SignedZeroInfNanPreserve | Mode::RoundingModeRTE),
            &[width],
        ) => width == bits,
        (Some(Mode::FPFastMathDefault), &[ty, _]) => module.ty(ty).kind == Kind::Float(bits),
        _ => false,
    };
    let mut edits = Edits::new(module);
    for mode in module.find_any([Op::ExecutionMode, Op::ExecutionModeId]).filter(is_for_width) {
        edits.remove(mode);
    }
    edits
}
