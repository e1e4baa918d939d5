//! The opcodes and enumerants that a module uses, each once.

use rspirv::dr::Operand;
use rustc_hash::FxHashSet;
use spirv::{ImageOperands, MemoryAccess, Op, Scope};

use crate::module::grammar::{self, OperandKind};
use crate::module::{Field, Inst, Module, Section};

/// Each enumerant that may need a declaration, with its first use. Image and memory operands are
/// left out: they are many, and what they need comes with their types or the memory model.
pub(super) fn enumerants(module: &Module) -> Vec<(Inst<'_>, Operand)> {
    let head = module.range(0..module.section_end(Section::Globals));
    let head =
        head.filter(|inst| !inst.is(Op::Name) && !inst.op().is_constant() && !inst.is(Op::ExtInst));
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    for inst in head.chain(module.find_any([Op::Function, Op::LoopMerge])) {
        // Most decorations differ only in their target, or in a name or number that needs nothing.
        let parameter = if inst.words.len() == 4 {
            inst.decoration_value()
        } else {
            inst.words[inst.words.len() - 1]
        };
        if inst.is(Op::Decorate) && !seen.insert((OperandKind::IdRef, inst.decoration(), parameter))
        {
            continue;
        }
        module.walk(inst, |field, at| {
            let word = inst.words[at.start];
            if let Field::Other(kind) = field
                && !matches!(kind, OperandKind::LiteralInteger | OperandKind::LiteralString)
                && seen.insert((kind, word, 0))
            {
                found.extend(grammar::enumerants(kind, word).flatten().map(|it| (inst, it)));
            }
        });
    }
    found
}

/// The first instruction with each opcode that `is_wanted`.
pub(super) fn first_uses(
    module: &Module,
    is_wanted: impl Fn(Op) -> bool,
) -> impl Iterator<Item = Inst<'_>> {
    module.ops().filter(move |&op| is_wanted(op)).filter_map(|op| module.find(op).next())
}

/// The first instruction whose memory scope is the device.
pub(super) fn first_use_of_device_scope(module: &Module) -> Option<Inst<'_>> {
    use Op::*;
    let is_device = |id: &u32| module.constant(*id) == Some(Scope::Device as u128);
    module.insts().find(|&inst| match inst.op() {
        MemoryBarrier => is_device(&inst.word(1)),
        ControlBarrier | AtomicStore => is_device(&inst.word(2)),
        AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT => is_device(&inst.word(4)),
        op if (AtomicLoad..=AtomicXor).contains(&op) => is_device(&inst.word(4)),
        Load | Store | CopyMemory | ImageRead | ImageWrite => {
            scopes_in_operands(module, inst).iter().any(is_device)
        }
        _ => false,
    })
}

/// The scopes of `MakePointerAvailable`, `MakeTexelVisible` and their kin.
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
