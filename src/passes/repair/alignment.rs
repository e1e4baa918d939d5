//! An alignment that is no power of two: 0 for "unknown", or 128 with its sign extended.

use spirv::{Decoration, MemoryAccess, Op};

use super::{Mending, Repair};
use crate::module::grammar::OperandKind;
use crate::module::{Field, Words};

pub(crate) const REPAIR: Repair = Repair {
    name: "alignment",
    defect: "a memory access is `Aligned 0`, or an access or a pointer is aligned to another number that is no power of two",
    cure: "it gets the alignment that the number implies, and 1 for 0",
    run,
};

fn run(mending: &mut Mending) {
    let module = mending.module;
    for inst in module.decorations(Decoration::Alignment) {
        let align = inst.decoration_value();
        if align.count_ones() > 1 {
            mending.edits.replace(inst, &inst.with_word(3, align & align.wrapping_neg()));
            mending.mended(inst, "an alignment is no power of two");
        }
    }
    let aligned = MemoryAccess::ALIGNED.bits();
    for inst in module.find_any([Op::Load, Op::Store, Op::CopyMemory, Op::CopyMemorySized]) {
        let operands = inst.memory_operands();
        if matches!(operands, [] | [_]) || matches!(operands, [_, align] if align.is_power_of_two())
        {
            continue;
        }
        let mut words = Words::from_slice(inst.words);
        module.walk(inst, |field, at| {
            let has_alignment =
                field == Field::Other(OperandKind::MemoryAccess) && words[at.start] & aligned != 0;
            if let Some(align) = words.get_mut(at.end).filter(|_| has_alignment) {
                *align = (*align & align.wrapping_neg()).max(1);
            }
        });
        if words[..] != *inst.words {
            mending.edits.replace(inst, &words);
            mending.mended(inst, "an alignment is no power of two");
        }
    }
}
