//! The form of a replaced float, and the choice of code for each instruction.

use spirv::{Capability, GlslStd450Op as Glsl, Op, OpenclStd100Op as Cl};

use super::{exact, half_memory, matrices, through_floats};
use crate::builder::{Builder, Value};
use crate::diagnostic::{Action, Code, Diagnostic, Rewrite};
use crate::module::{ExtSet, Inst, Kind, Module, Site, Type};
use crate::passes::retype::{Form, Reason, Replacement, Scheme, UNSUPPORTED};

/// Replaces the floats of this width.
pub(super) struct Floats<const BITS: u32>;

/// What an instruction does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Core(Op),
    OpenCl(Cl),
    Glsl(Glsl),
}

impl Operation {
    pub(super) fn of(module: &Module, inst: Inst) -> Option<Self> {
        match module.set_of(inst) {
            None => Some(Self::Core(inst.op())),
            Some(ExtSet::OpenCl) => Cl::from_u32(inst.number()).map(Self::OpenCl),
            Some(ExtSet::Glsl) => Glsl::from_u32(inst.number()).map(Self::Glsl),
            Some(_) => None,
        }
    }

    /// Whether it does the same to an integer as to a float with those bits.
    fn only_moves(self) -> bool {
        use Op::*;
        match self {
            Self::OpenCl(op) => {
                matches!(op, Cl::vloadn | Cl::vstoren | Cl::shuffle | Cl::shuffle2)
                    || matches!(op, Cl::select | Cl::bitselect | Cl::printf)
            }
            Self::Core(op) => {
                matches!(op, GroupBroadcast | GroupNonUniformRotateKHR)
                    || matches!(op, GroupNonUniformBroadcast | GroupNonUniformBroadcastFirst)
                    || matches!(op, GroupNonUniformShuffle | GroupNonUniformShuffleXor)
                    || matches!(op, GroupNonUniformShuffleUp | GroupNonUniformShuffleDown)
                    || matches!(op, GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap)
                    || matches!(op, SubgroupFirstInvocationKHR | SubgroupReadInvocationKHR)
                    || matches!(op, SubgroupShuffleINTEL | SubgroupShuffleXorINTEL)
                    || matches!(op, SubgroupShuffleUpINTEL | SubgroupShuffleDownINTEL)
            }
            Self::Glsl(_) => false,
        }
    }
}

impl<const BITS: u32> Floats<BITS> {
    /// The type that `ty` is merged with once it is redefined.
    pub(super) fn held_in(b: &Builder, ty: Type) -> Type {
        if ty.kind == Kind::Float(BITS) { b.int_lanes(BITS, ty.lanes) } else { ty }
    }

    /// The same value in that type, which takes no instruction.
    pub(super) fn held(b: &Builder, x: Value) -> Value {
        Value { ty: Self::held_in(b, x.ty), ..x }
    }
}

impl<const BITS: u32> Scheme for Floats<BITS> {
    fn form(&self, ty: Type) -> Option<Form> {
        (ty.kind == Kind::Float(BITS)).then_some(Form::Int(BITS))
    }

    fn declare(&self, b: &Builder, inst: Inst) -> Result<(), Reason> {
        use Op::*;
        match (inst.op(), Op::from_u32(inst.operation())) {
            (TypeRuntimeArray, _) => Ok(()),
            (_, Some(Select | Bitcast | VectorShuffle | CompositeExtract | CompositeInsert)) => {
                Ok(())
            }
            (SpecConstantOp, _) => Err("a specialization constant computes with them"),
            (TypeMatrix, _) => {
                matrices::redefine(b, inst);
                Ok(())
            }
            _ => Err("a type that only takes floats holds them"),
        }
    }

    fn compute(&self, b: &Builder, site: Site) -> Result<(), Reason> {
        let inst = site.inst;
        let operation = Operation::of(b.module, inst).ok_or(UNSUPPORTED)?;
        if operation.only_moves() {
            return Ok(());
        }
        if BITS == 64 && matches!(inst.op(), Op::AtomicLoad | Op::AtomicStore | Op::AtomicExchange)
        {
            b.require(Capability::Int64Atomics);
            return Ok(());
        }
        let value = b.before(site, || {
            if let Some(access) = half_memory::HalfAccess::of(b.module, inst) {
                return access.write::<BITS>(b, inst);
            }
            if matrices::is_operation(b.module, inst, BITS) {
                return matrices::compute::<BITS>(b, inst).map(Some).ok_or(UNSUPPORTED);
            }
            match exact::compute::<BITS>(b, operation, inst) {
                Some(value) => Ok(Some(value)),
                None if BITS == 16 => through_floats::compute(b, operation, inst),
                None => Err(UNSUPPORTED),
            }
        })?;
        b.substitute(inst, value);
        Ok(())
    }

    fn error(&self, reason: &str) -> Diagnostic {
        Diagnostic::error(Code::Emulation, format!("{} cannot be emulated: {reason}", Self::NAME))
    }
}

impl<const BITS: u32> Replacement for Floats<BITS> {
    const NAME: &'static str = if BITS == 16 { "halves" } else { "doubles" };

    fn record(&self, _: Inst) -> Rewrite {
        Rewrite::new(Action::Emulated, Self::NAME, if BITS == 16 { "half" } else { "double" })
    }
}
