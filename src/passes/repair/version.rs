//! A header version that is too low for what the module uses.

use rspirv::dr::Operand;
use spirv::{Capability, Decoration, ExecutionMode, LoopControl, Op};

use super::{Mending, Repair, features, newer_forms};
use crate::module::{Inst, Version, encode};

pub(crate) const REPAIR: Repair = Repair {
    name: "version",
    defect: "the header's version is too low for what the module uses",
    cure: "it is raised; under a limit, the hints that need more are dropped instead",
    run,
};

fn run(mending: &mut Mending) {
    let module = mending.module;
    if module.version() >= Version::new(1, 6) {
        return;
    }
    let has_hlsl = module.extensions().any(|name| name == "SPV_GOOGLE_hlsl_functionality1");
    let by_opcode =
        features::first_uses(module, |op| since(op) > 0 && !(has_hlsl && op == Op::DecorateId));
    let by_enumerant =
        features::enumerants(module).into_iter().map(|(inst, it)| (inst, enumerant_since(&it)));
    let by_form = newer_forms::find(module).map(|inst| (inst, 4));
    let needs = by_opcode.map(|inst| (inst, since(inst.op()))).chain(by_enumerant).chain(by_form);
    let needs = needs
        .map(|(inst, minor)| (inst, Version::new(1, minor)))
        .filter(|it| it.1 > module.version());
    let limit = mending.target.max_version;
    let (allowed, mut forbidden): (Vec<_>, Vec<_>) =
        needs.partition(|(_, version)| *version <= limit);

    if let Some(&(inst, version)) = allowed.iter().max_by_key(|(_, version)| *version) {
        mending.edits.set_version(version);
        mending.mended(
            inst,
            format!(
                "Op{:?} needs SPIR-V {version}, but the header says {}",
                inst.op(),
                module.version()
            ),
        );
    }
    forbidden.sort_by_key(|(inst, _)| inst.op());
    forbidden.dedup_by_key(|(inst, _)| inst.op());
    for (inst, version) in forbidden {
        let defect =
            format!("Op{:?} needs SPIR-V {version}, which is over the limit of {limit}", inst.op());
        if drop_hints(mending, inst.op()) {
            mending.mended(inst, defect)
        } else {
            mending.cannot_mend(inst, defect)
        }
    }
}

/// Removes what each `op` says, if all of them are only hints.
fn drop_hints(mending: &mut Mending, op: Op) -> bool {
    use Decoration::{AliasScopeINTEL, AlignmentId, MaxByteOffsetId, NoAliasINTEL};
    let is_hint = |inst: Inst| {
        let decoration = Decoration::from_u32(inst.decoration()).filter(|_| op == Op::DecorateId);
        matches!(op, Op::ModuleProcessed | Op::LoopMerge)
            || matches!(
                decoration,
                Some(AliasScopeINTEL | NoAliasINTEL | AlignmentId | MaxByteOffsetId)
            )
    };
    let all_hints = mending.module.find(op).all(is_hint);
    for inst in mending.module.find(op).filter(|_| all_hints) {
        mending.edits.remove(inst);
        if op == Op::LoopMerge {
            let control = inst.control() & (LoopControl::UNROLL | LoopControl::DONT_UNROLL).bits();
            mending.edits.insert(
                inst.at,
                &encode(op, &[inst.merge_block(), inst.continue_target(), control]),
            );
        }
    }
    all_hints
}

/// The minor version that brought an opcode which no capability stands for.
fn since(op: Op) -> u8 {
    match op {
        Op::SizeOf | Op::ModuleProcessed => 1,
        Op::ExecutionModeId | Op::DecorateId => 2,
        Op::CopyLogical | Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => 4,
        _ => 0,
    }
}

/// The minor version that brought an enumerant which no extension stands for.
fn enumerant_since(operand: &Operand) -> u8 {
    use Capability::*;
    match *operand {
        Operand::Capability(SubgroupDispatch | NamedBarrier | PipeStorage) => 1,
        Operand::Capability(it) if (GroupNonUniform..=GroupNonUniformQuad).contains(&it) => 3,
        Operand::Capability(ShaderLayer | ShaderViewportIndex) => 5,
        Operand::Capability(UniformDecoration) => 6,
        Operand::Decoration(Decoration::MaxByteOffset) => 1,
        Operand::Decoration(Decoration::AlignmentId | Decoration::MaxByteOffsetId) => 2,
        Operand::Decoration(Decoration::UniformId) => 4,
        Operand::ExecutionMode(ExecutionMode::Initializer | ExecutionMode::Finalizer) => 1,
        Operand::LoopControl(LoopControl::DEPENDENCY_INFINITE | LoopControl::DEPENDENCY_LENGTH) => {
            1
        }
        Operand::LoopControl(it)
            if (LoopControl::MIN_ITERATIONS.bits()..=LoopControl::PARTIAL_COUNT.bits())
                .contains(&it.bits()) =>
        {
            4
        }
        _ => 0,
    }
}
