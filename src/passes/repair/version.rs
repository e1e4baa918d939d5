//! Raises the version in the header to what the module's instructions need.
//!
//! If that would exceed the target's version, the hints that need it are dropped instead. Any other
//! such instruction stays, with a warning.
//!
//! ```text
//! before                     after
//! ; Version: 1.0             ; Version: 1.1
//! OpModuleProcessed "..."    OpModuleProcessed "..."
//! ```

use spirv::{Decoration, ImageOperands, LoopControl, Op};

use super::{Context, Repair, first_uses};
use crate::module::grammar::OperandKind;
use crate::module::{Edits, Field, Inst, Module, Version, Words, encode};
use crate::target::since;

pub(crate) const REPAIR: Repair = Repair {
    name: "version",
    defect: "the header's version is too low for what the module uses",
    cure: "it is raised; under a limit, the hints that need more are dropped instead",
    basis: "SPIR-V: an instruction or an operand is missing before the version that brought it.",
    run,
};

fn run(cx: &mut Context) {
    let (module, limit) = (cx.module, cx.target.max_version());
    if module.version() >= Version::new(1, 6) {
        return;
    }
    let by_opcode = first_uses::of_opcodes(module, |op| since::of_opcode(op) > 0);
    let by_enumerant = module.enumerants().filter(|it| since::of_enumerant(it.1) > 0);
    let by_form = module.find_any([Op::Select, Op::CopyMemory, Op::CopyMemorySized]);
    let by_form = by_form.take_while(|_| module.version() < Version::new(1, 4));
    let by_form = by_form.filter(|&inst| since::of_form(module, inst) > 0);
    let needs = by_opcode.chain(by_enumerant.map(|it| it.0)).chain(by_form);
    let needs = needs.map(|inst| (inst, since::of_instruction(module, inst)));
    let (allowed, mut forbidden): (Vec<_>, Vec<_>) =
        needs.filter(|it| it.1 > module.version()).partition(|(_, version)| *version <= limit);

    if let Some(&(inst, version)) = allowed.iter().max_by_key(|(_, version)| *version) {
        cx.edits.set_version(version);
        let (op, old) = (inst.op(), module.version());
        cx.repaired(inst, format!("Op{op:?} needs SPIR-V {version}, but the header says {old}"));
    }
    forbidden.sort_by_key(|(inst, _)| inst.op());
    forbidden.dedup_by_key(|(inst, _)| inst.op());
    for (inst, version) in forbidden {
        let defect =
            format!("Op{:?} needs SPIR-V {version}, which is over the limit of {limit}", inst.op());
        let too_new =
            module.find(inst.op()).filter(|&it| since::of_instruction(module, it) > limit);
        match too_new.filter(|&it| !drop_hints(module, it, &mut cx.edits)).last() {
            None => cx.repaired(inst, defect),
            Some(stays) => cx.cannot_repair(stays, defect),
        }
    }
}

/// Removes the hints of `inst` that came after SPIR-V 1.0, and tells whether it had any.
pub(crate) fn drop_hints(module: &Module, inst: Inst, edits: &mut Edits) -> bool {
    use Decoration::*;
    let is_hint = matches!(
        Decoration::from_u32(inst.decoration()),
        Some(AliasScopeINTEL | NoAliasINTEL | AlignmentId | MaxByteOffset | MaxByteOffsetId)
            | Some(NonWritable | UniformId | NoSignedWrap | NoUnsignedWrap)
    );
    if is_hint || inst.is(Op::ModuleProcessed) {
        edits.remove(inst);
        return true;
    }
    let mut plain = Words::from_slice(inst.words);
    if inst.is(Op::LoopMerge) {
        let control = inst.control() & (LoopControl::UNROLL | LoopControl::DONT_UNROLL).bits();
        plain = encode(Op::LoopMerge, &[inst.merge_block(), inst.continue_target(), control]);
    }
    module.walk(inst, |field, at| {
        if field == Field::Other(OperandKind::ImageOperands) {
            plain[at.start] &= !ImageOperands::NONTEMPORAL.bits();
        }
    });
    let has_hints = plain[..] != *inst.words;
    if has_hints {
        edits.replace(inst, &plain);
    }
    has_hints
}
