//! Gives atomics and barriers a scope and semantics that Vulkan has.
//!
//! A wider scope or a stronger order keeps every guarantee of the original, so where the operands
//! contradict each other, the stronger reading is taken. What can have no effect is dropped: the
//! acquire of a store, or the storage classes of a relaxed atomic.
//!
//! ```text
//! before                                    after
//! OpAtomicStore %p CrossDevice Release %x   OpAtomicStore %p Device Release|UniformMemory|... %x
//! ```

use std::cell::LazyCell;

use rustc_hash::FxHashSet;
use spirv::{Capability, ExecutionModel, MemorySemantics as Semantics, Op, Scope};

use crate::builder::Builder;
use crate::diagnostic::{Code, Diagnostic};
use crate::module::{Id, Inst, Module, Words};
use crate::passes::repair::{Context, Repair};

pub(crate) const REPAIR: Repair = Repair {
    name: "memory-semantics",
    defect: "an atomic or a barrier has a scope or semantics that Vulkan forbids",
    cure: "it gets the nearest that order at least as much; sequential consistency becomes acquire and release, with a warning",
    basis: "Vulkan 04638, 04641, 07320, 07321 and 10865 to 10879. Vulkan 1.1 defines SequentiallyConsistent as AcquireRelease.",
    run,
};

const STORAGE: Semantics =
    Semantics::UNIFORM_MEMORY.union(Semantics::WORKGROUP_MEMORY).union(Semantics::IMAGE_MEMORY);
const ANY_STORAGE: Semantics = STORAGE.union(Semantics::OUTPUT_MEMORY);
const BOTH_WAYS: Semantics = Semantics::ACQUIRE.union(Semantics::RELEASE);

fn run(cx: &mut Context) {
    let module = cx.module;
    if !cx.is_for_vulkan() {
        return;
    }
    let (lacks_workgroup, mut faulty) = (LazyCell::new(|| without_workgroup(module)), Vec::new());
    let has_any = |op: &Op| {
        (Op::ControlBarrier..=Op::AtomicXor).contains(op)
            || matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT)
    };
    let insts =
        module.insts().take(if module.ops().any(|op| has_any(&op)) { module.len() } else { 0 });
    for site in module.sites(insts.filter(|it| has_any(&it.op()))) {
        let Some(old) = operands(module, site.inst) else { continue };
        let mut new = old.clone();
        new[0] = valid_scope(module, old[0], || lacks_workgroup.contains(&site.function));
        mend_semantics(site.inst.op(), &mut new);
        if new != old {
            faulty.push((site.inst, old, new));
        }
    }
    if faulty.is_empty() {
        return;
    }
    let b = Builder::new(module, cx.target);
    for (inst, old, new) in faulty {
        let mut words = Words::from_slice(inst.words);
        for (word, &value) in words.iter_mut().skip(inst.scope_word().unwrap_or(0)).zip(&new) {
            *word = b.word(value).id;
        }
        match inst.is(Op::MemoryBarrier) && new[0] == Scope::Invocation as u32 {
            true => b.remove(inst),
            false => b.replace(inst, &words),
        }
        let operand = if old[0] == new[0] { "semantics" } else { "a scope" };
        cx.repaired(inst, format!("Op{:?} has {operand} that Vulkan forbids", inst.op()));
        if old[1] & Semantics::SEQUENTIALLY_CONSISTENT.bits() != 0 {
            let message =
                "Vulkan has no sequential consistency, and treats it as acquire and release";
            cx.remarks.push((inst, Diagnostic::warning(Code::Caveat, message)));
        }
    }
    cx.rewritten = Some(b.finish());
}

/// The values of the memory scope and of each semantics, unless one can be specialized.
fn operands(module: &Module, inst: Inst) -> Option<Words> {
    let is_exchange =
        matches!(inst.op(), Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak);
    let ids = inst.from(inst.scope_word()?).get(..2 + usize::from(is_exchange))?;
    ids.iter().map(|&id| module.constant(id)?.try_into().ok()).collect()
}

/// The functions that run in a stage where the memory scope may not be the workgroup.
fn without_workgroup(module: &Module) -> FxHashSet<Id> {
    use ExecutionModel::*;
    let stages = module.entry_points().filter(|entry| match entry.model() {
        Some(GLCompute | TaskNV | MeshNV | TaskEXT | MeshEXT) | None => false,
        Some(TessellationControl) => !module.has_capability(Capability::VulkanMemoryModel),
        Some(_) => true,
    });
    module.call_graph().reached_from(stages.map(|entry| entry.function()))
}

fn valid_scope(module: &Module, scope: u32, lacks_workgroup: impl FnOnce() -> bool) -> u32 {
    let has_queues = || module.has_capability(Capability::VulkanMemoryModel);
    match Scope::from_u32(scope) {
        // Only the host orders memory between devices.
        Some(Scope::CrossDevice) => Scope::Device as u32,
        Some(Scope::QueueFamily) if !has_queues() => Scope::Device as u32,
        Some(Scope::Workgroup) if lacks_workgroup() => {
            (if has_queues() { Scope::QueueFamily } else { Scope::Device }) as u32
        }
        _ => scope,
    }
}

/// Mends the semantics that follow the scope in `operands`. Valid ones stay as they are.
fn mend_semantics(op: Op, operands: &mut [u32]) {
    let read = |word: u32| {
        let semantics = Semantics::from_bits_retain(word);
        let both = Semantics::ACQUIRE_RELEASE | Semantics::SEQUENTIALLY_CONSISTENT;
        if semantics.intersects(both) { (semantics - both) | BOTH_WAYS } else { semantics }
    };
    let write = |it: Semantics| {
        (if it.contains(BOTH_WAYS) { (it - BOTH_WAYS) | Semantics::ACQUIRE_RELEASE } else { it })
            .bits()
    };
    let is_alone = operands[0] == Scope::Invocation as u32;
    let mut first = valid(op, read(operands[1]), is_alone);
    // A failed exchange only loads. A successful one must order all that the failed one does.
    if let Some(unequal) = operands.get_mut(2) {
        let failed =
            valid(Op::AtomicLoad, read(*unequal), is_alone) | (first & Semantics::VOLATILE);
        first |= failed
            & (Semantics::ACQUIRE | ANY_STORAGE | Semantics::MAKE_VISIBLE | Semantics::VOLATILE);
        *unequal = write(failed);
    }
    operands[1] = write(first);
}

/// The valid semantics for one operand. Both bits of [`BOTH_WAYS`] stand for `AcquireRelease`.
fn valid(op: Op, mut semantics: Semantics, is_alone: bool) -> Semantics {
    let acquiring = Semantics::ACQUIRE | Semantics::MAKE_VISIBLE;
    let releasing = Semantics::RELEASE | Semantics::MAKE_AVAILABLE;
    let is_barrier = matches!(op, Op::ControlBarrier | Op::MemoryBarrier);
    let possible = match op {
        // An invocation sees its own accesses in order anyway.
        _ if is_alone => Semantics::empty(),
        Op::AtomicLoad => acquiring,
        Op::AtomicStore => releasing,
        _ => acquiring | releasing,
    };
    for (direction, order) in [(acquiring, Semantics::ACQUIRE), (releasing, Semantics::RELEASE)] {
        semantics.set(order, semantics.intersects(direction));
    }
    let names_storage = semantics.intersects(ANY_STORAGE);
    let asks_for_order =
        semantics.intersects(BOTH_WAYS) || op == Op::MemoryBarrier || (is_barrier && names_storage);
    semantics -= (acquiring | releasing) - possible;
    if asks_for_order && !semantics.intersects(BOTH_WAYS) {
        semantics |= possible & BOTH_WAYS;
    }
    match semantics.intersects(BOTH_WAYS) {
        true if !names_storage => semantics |= STORAGE,
        true => {}
        false => semantics -= ANY_STORAGE,
    }
    if is_barrier { semantics - Semantics::VOLATILE } else { semantics }
}
