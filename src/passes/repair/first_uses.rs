//! Finds the first instruction that uses an opcode or the device scope.

use spirv::{ImageOperands, MemoryAccess, Op, Scope};

use crate::module::grammar::OperandKind;
use crate::module::{Field, Inst, Module};

/// The first instruction with each opcode that `is_wanted` selects.
pub(super) fn of_opcodes(
    module: &Module,
    is_wanted: impl Fn(Op) -> bool,
) -> impl Iterator<Item = Inst<'_>> {
    module.ops().filter(move |&op| is_wanted(op)).filter_map(|op| module.find(op).next())
}

/// The first instruction whose memory scope is the device.
pub(super) fn of_device_scope(module: &Module) -> Option<Inst<'_>> {
    use Op::*;
    let is_device = |id: &u32| module.constant(*id) == Some(Scope::Device as u128);
    module.insts().find(|&inst| match inst.op() {
        Load | Store | CopyMemory | ImageRead | ImageWrite => {
            scopes_in_operands(module, inst).iter().any(is_device)
        }
        _ => inst.scope_word().is_some_and(|at| is_device(&inst.word(at))),
    })
}

/// The scopes of `MakePointerAvailable`, `MakeTexelVisible` and the like.
fn scopes_in_operands(module: &Module, inst: Inst) -> Vec<u32> {
    let texel = ImageOperands::MAKE_TEXEL_AVAILABLE | ImageOperands::MAKE_TEXEL_VISIBLE;
    let pointer = MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE;
    let (mut scopes, mut has_scope) = (Vec::new(), false);
    module.walk(inst, |field, at| match field {
        Field::Other(OperandKind::MemoryAccess) => {
            has_scope = inst.word(at.start) & pointer.bits() != 0
        }
        // A level or a sample comes before the scope.
        Field::Other(OperandKind::ImageOperands) if inst.word(at.start) & texel.bits() != 0 => {
            scopes.extend(inst.words.last())
        }
        Field::Id if has_scope => scopes.push(inst.word(at.start)),
        _ => {}
    });
    scopes
}
