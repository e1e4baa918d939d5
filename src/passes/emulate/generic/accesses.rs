//! Rewrites the accesses through carriers that may have a tag.
//!
//! The access is repeated for each class that the carrier may point into, under a test of the tag
//! if there are several. An atomic on private memory, which drivers lack, becomes a plain access.

use spirv::{Op, OpenclStd100Op as Cl, StorageClass};

use super::inference::Inferred;
use super::roles::{self, Role};
use super::tags;
use crate::builder::{Builder, Value};
use crate::diagnostic::Result;
use crate::module::{Inst, Module, Section};
use crate::target::Target;

/// An operand that is a carrier.
struct Carrier {
    word: usize,
    value: Value,
    classes: Vec<StorageClass>,
}

/// Returns how many accesses test a tag.
pub(super) fn resolve(module: &mut Module, target: &Target, inferred: &Inferred) -> Result<usize> {
    let (b, mut branches) = (Builder::new(module, target), 0);
    for site in module.sites(module.range(module.section_end(Section::Globals)..module.len())) {
        let inst = site.inst;
        let operands = roles::operands(module, site.function, inst);
        if matches!(inst.op(), Op::LifetimeStart | Op::LifetimeStop) && !operands.is_empty() {
            b.remove(inst);
            continue;
        }
        let accessed = operands.iter().filter(|it| it.1 == Role::Accessed);
        let carriers = Vec::from_iter(accessed.filter_map(|&(word, _)| {
            let (value, classes) = (b.value(inst.word(word))?, inferred.of(inst.word(word)));
            classes.may_be_tagged().then(|| Carrier { word, value, classes: classes.named() })
        }));
        let is_private = atomic_pointer(inst)
            .and_then(|it| module.type_of(it))
            .is_some_and(|it| it.points_into(StorageClass::Function));
        // No access has more than two pointers, and each one more would triple the code.
        if (is_private || !carriers.is_empty()) && carriers.len() <= 2 {
            branches += usize::from(carriers.iter().any(|it| it.classes.len() > 1));
            let result = b.before(site, || dispatch(&b, inst, &carriers, is_private));
            b.substitute(inst, result);
        }
    }
    let rewritten = b.finish();
    module.commit(rewritten)?;
    Ok(branches)
}

fn atomic_pointer(inst: Inst) -> Option<u32> {
    let is_barrier = matches!(inst.op(), Op::MemoryBarrier | Op::ControlBarrier);
    inst.scope_word().filter(|_| !is_barrier).map(|scope| inst.word(scope - 1))
}

/// Writes `inst` for each combination of the carriers' classes, and gives its result.
fn dispatch(b: &Builder, inst: Inst, carriers: &[Carrier], is_private: bool) -> Option<Value> {
    let Some((carrier, others)) = carriers.split_first() else {
        return if is_private { plain_access(b, inst) } else { repeat(b, inst) };
    };
    choose(b, inst, carrier.value, &carrier.classes, &|class| {
        if !inst.is(Op::Load) {
            tags::announce_write(b, class);
        }
        let words = inst.with_word(carrier.word, tags::remove(b, carrier.value, class).id);
        let is_private = class == StorageClass::Function && atomic_pointer(inst).is_some();
        dispatch(b, Inst { words: &words, ..inst }, others, is_private)
    })
}

/// Runs `access` for the one of `classes` that the carrier points into. The last needs no test.
fn choose(
    b: &Builder,
    inst: Inst,
    carrier: Value,
    classes: &[StorageClass],
    access: &dyn Fn(StorageClass) -> Option<Value>,
) -> Option<Value> {
    let (&class, rest) = classes.split_first()?;
    if rest.is_empty() {
        return access(class);
    }
    let condition = tags::test(b, carrier, class);
    let (then, otherwise) = (|| access(class), || choose(b, inst, carrier, rest, access));
    let Some(ty) = inst.result_type().map(|it| b.ty(it)).filter(|it| !it.is_void()) else {
        let without_result = |_: Option<Value>| [];
        b.if_else(condition, || without_result(then()), || without_result(otherwise()));
        return None;
    };
    let result = |value: Option<Value>| [value.unwrap_or_else(|| b.undef(ty))];
    Some(b.if_else(condition, || result(then()), || result(otherwise()))[0])
}

fn repeat(b: &Builder, inst: Inst) -> Option<Value> {
    let Some(ty) = inst.result_type().map(|it| b.ty(it)) else {
        b.write(inst.words);
        return None;
    };
    let id = b.fresh_id();
    b.write(&inst.with_id(id));
    (!ty.is_void()).then_some(Value { id, ty })
}

/// What an atomic does, for memory that no other work-item can see.
fn plain_access(b: &Builder, atomic: Inst) -> Option<Value> {
    use Op::*;
    let pointer = atomic_pointer(atomic)?;
    let store = |new: Value| b.emit(Store, &[pointer, new.id]);
    // The values come last, and a comparator after the new value.
    let from_end = |index: usize| b.value(*atomic.words.iter().nth_back(index)?);
    let ty = match atomic.op() {
        AtomicStore | AtomicFlagClear => {
            store(if atomic.is(AtomicStore) { from_end(0)? } else { b.word(0) });
            return None;
        }
        AtomicFlagTestAndSet => b.int_type(32),
        _ => b.ty(atomic.type_id()),
    };
    let (old, x) = (b.define(Load, ty, [pointer]), from_end(0)?);
    store(match atomic.op() {
        AtomicLoad => return Some(old),
        AtomicFlagTestAndSet => b.word(1),
        AtomicCompareExchange | AtomicCompareExchangeWeak => {
            b.select(b.same_bits(old, x), from_end(1)?, old)
        }
        AtomicIIncrement => b.add(old, 1),
        AtomicIDecrement => b.sub(old, 1),
        AtomicIAdd => b.add(old, x),
        AtomicISub => b.sub(old, x),
        AtomicSMin => b.smin(old, x),
        AtomicUMin => b.umin(old, x),
        AtomicSMax => b.smax(old, x),
        AtomicUMax => b.umax(old, x),
        AtomicAnd => b.and(old, x),
        AtomicOr => b.or(old, x),
        AtomicXor => b.xor(old, x),
        AtomicFAddEXT => b.fadd(old, x),
        AtomicFMinEXT => b.opencl(Cl::fmin, ty, &[old, x]),
        AtomicFMaxEXT => b.opencl(Cl::fmax, ty, &[old, x]),
        // An exchange.
        _ => x,
    });
    Some(if atomic.is(AtomicFlagTestAndSet) { b.ne(old, 0) } else { old })
}
