//! The floats that are replaced, and what an instruction does with them.

use spirv::{GlslStd450Op as Glsl, Op, OpenclStd100Op as Cl};

use crate::builder::{Builder, Value};
use crate::module::{ExtSet, Inst, Kind, Module, Type};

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
    pub(super) fn only_moves(self) -> bool {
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
