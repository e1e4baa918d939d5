//! Repairs alignments that are not powers of two.
//!
//! Producers write 0 for an unknown alignment, and sign-extend 128. The lowest set bit is the
//! alignment that such a number implies. A memory access gets at least 1, or in a physical storage
//! buffer the alignment of its widest scalar, which Vulkan also requires where none is stated.
//!
//! ```text
//! before                              after
//! OpStore %p %x Aligned 0             OpStore %p %x Aligned 1
//! OpStore %q %x Aligned 0xFFFFFF80    OpStore %q %x Aligned 128
//! ```

use std::cell::LazyCell;

use spirv::{Capability, Decoration, MemoryAccess, Op, StorageClass};

use super::{Context, Repair};
use crate::module::grammar::OperandKind;
use crate::module::{Field, Inst, Layout, Module, Type, Words, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "alignment",
    defect: "a memory access is `Aligned 0`, or an access or a pointer is aligned to another number that is no power of two; an access to a physical storage buffer states no alignment",
    cure: "it gets the alignment that the number implies; for 0 that is 1, and in a physical storage buffer that of the type",
    basis: "SPIR-V: the operand of Aligned is a power of two. Vulkan 04708 and 06314: an access to a physical storage buffer states the alignment of its widest scalar, or more.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    for inst in module.decorations(Decoration::Alignment) {
        let align = inst.decoration_value();
        if align.count_ones() > 1 {
            cx.edits.replace(inst, &inst.with_word(3, align & align.wrapping_neg()));
            cx.repaired(inst, "an alignment is no power of two");
        }
    }
    // Vulkan requires an access to a physical storage buffer to be aligned for its widest scalar.
    let layout = LazyCell::new(|| Layout::of(module, &[]));
    let minimum = |access| {
        type_in_physical_buffer(module, access).map_or(1, |ty| layout.scalar_alignment(ty))
    };
    let is_physical = module.has_capability(Capability::PhysicalStorageBufferAddresses);
    let aligned = MemoryAccess::ALIGNED.bits();
    for inst in module.find_any([Op::Load, Op::Store, Op::CopyMemory, Op::CopyMemorySized]) {
        let operands = inst.memory_operands();
        let mask = operands.first().copied().unwrap_or(0);
        if is_physical && mask & aligned == 0 && type_in_physical_buffer(module, inst).is_some() {
            // The alignment is the first parameter of the mask.
            let head = &inst.words[1..inst.words.len() - operands.len()];
            let rest = operands.get(1..).unwrap_or_default();
            let operands = [head, &[mask | aligned, minimum(inst)], rest].concat();
            cx.edits.replace(inst, &encode(inst.op(), &operands));
            cx.repaired(inst, "an access to a physical storage buffer states no alignment");
            continue;
        }
        if matches!(operands, [] | [_]) || matches!(operands, [_, align] if align.is_power_of_two())
        {
            continue;
        }
        let mut words = Words::from_slice(inst.words);
        module.walk(inst, |field, at| {
            let has_alignment =
                field == Field::Other(OperandKind::MemoryAccess) && words[at.start] & aligned != 0;
            if let Some(align) = words.get_mut(at.end).filter(|_| has_alignment) {
                *align = (*align & align.wrapping_neg()).max(minimum(inst));
            }
        });
        if words[..] != *inst.words {
            cx.edits.replace(inst, &words);
            cx.repaired(inst, "an alignment is no power of two");
        }
    }
}

/// The type that is accessed, if it lies in a physical storage buffer.
fn type_in_physical_buffer(module: &Module, access: Inst) -> Option<Type> {
    let pointers = [access.pointer(), access.copy_source()].map(|id| module.type_of(id));
    let mut pointers = pointers.into_iter().flatten();
    module.pointee(pointers.find(|it| it.points_into(StorageClass::PhysicalStorageBuffer))?)
}
