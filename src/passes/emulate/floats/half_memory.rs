//! `vload_half`, `vstore_half` and their kin, as conversions and accesses to 16-bit integers.

use spirv::{FPRoundingMode, OpenclStd100Op as Cl};

use super::exact::encoding;
use super::operation::{Floats, Operation};
use crate::builder::{Access, Builder, Format, Rounding, Value};
use crate::module::{Inst, Module};
use crate::passes::retype::{Reason, UNSUPPORTED};

pub(super) struct HalfAccess {
    is_store: bool,
    /// Whether three lanes take the room of four.
    is_aligned: bool,
}

impl HalfAccess {
    pub(super) fn of(module: &Module, inst: Inst) -> Option<Self> {
        use Cl::*;
        let Operation::OpenCl(op) = Operation::of(module, inst)? else { return None };
        let (is_store, is_aligned) = match op {
            vload_half | vload_halfn => (false, false),
            vloada_halfn => (false, true),
            vstore_half | vstore_half_r | vstore_halfn | vstore_halfn_r => (true, false),
            vstorea_halfn | vstorea_halfn_r => (true, true),
            _ => return None,
        };
        Some(Self { is_store, is_aligned })
    }

    /// Writes the access, and gives the result of a load.
    pub(super) fn write<const BITS: u32>(
        &self,
        b: &Builder,
        inst: Inst,
    ) -> Result<Option<Value>, Reason> {
        let operand = |index: usize| {
            inst.arguments().get(index).and_then(|&it| b.value(it)).ok_or(UNSUPPORTED)
        };
        let data =
            if self.is_store { operand(0)? } else { b.value(inst.id()).ok_or(UNSUPPORTED)? };
        let first = usize::from(self.is_store);
        let (offset, pointer) = (operand(first)?, operand(first + 1)?);
        if !(data.ty.is_float() && offset.ty.is_int() && pointer.ty.is_pointer()) {
            return Err(UNSUPPORTED);
        }

        let (short, lanes) = (b.int_type(16), data.ty.lanes);
        let is_cast =
            b.module.pointee(pointer.ty).map(|it| Floats::<BITS>::held_in(b, it)) == Some(short);
        let pointer = if is_cast { pointer } else { b.pointer_to(pointer, short) };
        let stride = if self.is_aligned { lanes.next_power_of_two() } else { lanes };
        let start = b.element(pointer, b.mul(offset, stride));
        let place = |lane: u32| b.element(start, b.int(offset.ty, lane.into()));
        let (half, format) = (Format::binary(16), Format::binary(data.ty.bits()));
        if self.is_store {
            let mode = inst.arguments().get(3).and_then(|&it| FPRoundingMode::from_u32(it));
            let rounding = mode.map_or(Rounding::TiesToEven, Rounding::from);
            for (lane, x) in (0..).zip(b.lanes(encoding::<BITS>(b, data))) {
                b.store(
                    place(lane),
                    b.soft_float(format).convert(x, half, rounding),
                    Access::aligned(2),
                );
            }
            return Ok(None);
        }
        let loaded = (0..lanes).map(|lane| {
            let x = b.load(short, place(lane), Access::aligned(2));
            b.soft_float(half).convert(x, format, Rounding::TiesToEven)
        });
        let encodings = b.join_lanes(b.int_lanes(format.bits(), lanes), loaded.collect());
        Ok(Some(b.bitcast(encodings, Floats::<BITS>::held_in(b, data.ty))))
    }
}
