//! Replaces the atomics that the target lacks with atomics on whole integers.
//!
//! Addition, minimum and maximum of floats become a loop of compare-exchanges on the float's bits.
//! If the float type itself is emulated, its loads, stores and exchanges go through integers too. In
//! a kernel, an atomic on 8 or 16 bits works on the word around it, since no runtime links one.
//!
//! ```text
//! %old = OpAtomicFAddEXT %float %p %x   =>   seen = OpAtomicLoad %uint %p
//!                                            do   old = seen
//!                                                 seen = OpAtomicCompareExchange %p (old + %x) old
//!                                            while seen != old
//! ```

use spirv::{Capability, MemorySemantics, Op};

use super::aliases::{Aliases, is_atomic};
use super::{Emulated, MALFORMED, lacks_extension, operands, replace_each};
use crate::builder::{Builder, Order, Update, Value, float_atomic_feature};
use crate::diagnostic::Result;
use crate::module::{Inst, Kind, Module, Type};
use crate::passes::pass::{Context, Pass};
use crate::rules::float::{maximum_number, minimum_number};

pub(in crate::passes) const PASS: Pass = Pass {
    name: "float-atomics",
    is_due: |module, cx| cx.target.has_limits() && module.ops().any(is_atomic),
    run,
};

/// The type of the value in memory.
fn object_type(module: &Module, atomic: Inst) -> Option<Type> {
    module.type_of(if atomic.is(Op::AtomicStore) { atomic.operand(3) } else { atomic.id() })
}

fn run(module: &mut Module, cx: &mut Context) -> Result<()> {
    let target = cx.target;
    let replaced = [16, 64].map(Kind::Float).map(|it| target.replaces(module, it).then_some(it));
    let is_lacking = |inst: &Inst| {
        object_type(module, *inst).is_some_and(|ty| {
            let lacks =
                |(name, capability)| lacks_extension(target, name) || target.lacks(capability);
            let is_native = float_atomic_feature(inst.op(), ty).map(|it| !lacks(it));
            let is_narrow = !target.is_shader() && matches!(ty.bits(), 8 | 16);
            ty.lanes == 1 && (replaced.contains(&Some(ty.kind)) || !is_native.unwrap_or(!is_narrow))
        })
    };
    let atomics = module.insts().filter(|it| is_atomic(it.op()));
    let lacking = Vec::from_iter(atomics.filter(is_lacking));
    if lacking.is_empty() {
        return Ok(());
    }
    let b = Builder::new(module, target);
    if target.is_shader() {
        let mut aliases = Aliases::new(&b);
        let accesses = aliases.accesses_to_move(lacking);
        replace_each(&b, cx, PASS.name, accesses.into_iter(), |inst| {
            in_shader(&b, &mut aliases, inst)
        })?;
    } else {
        replace_each(&b, cx, PASS.name, lacking.into_iter(), |inst| in_kernel(&b, inst))?;
    }
    module.commit(b.finish())
}

/// What a read-modify-write instruction stores.
fn modified(b: &Builder, op: Op, old: Value, x: Value) -> Value {
    match op {
        Op::AtomicFAddEXT => b.fadd(old, x),
        Op::AtomicFMinEXT => minimum_number(b, old, x),
        Op::AtomicFMaxEXT => maximum_number(b, old, x),
        Op::AtomicIAdd | Op::AtomicIIncrement => b.add(old, x),
        Op::AtomicISub | Op::AtomicIDecrement => b.sub(old, x),
        Op::AtomicSMin => b.smin(old, x),
        Op::AtomicUMin => b.umin(old, x),
        Op::AtomicSMax => b.smax(old, x),
        Op::AtomicUMax => b.umax(old, x),
        Op::AtomicAnd => b.and(old, x),
        Op::AtomicOr => b.or(old, x),
        _ => b.xor(old, x),
    }
}

fn in_kernel(b: &Builder, inst: Inst) -> Emulated {
    let ([pointer, scope, semantics], op) = (operands(b, inst)?, inst.op());
    let ty = object_type(b.module, inst).filter(|_| pointer.ty.is_pointer()).ok_or(MALFORMED)?;
    let value = |index| b.value(inst.operand(index)).filter(|it| it.ty == ty).ok_or(MALFORMED);
    let perform =
        |update: Update| b.atomic(pointer, ty, Order::of_operands(b, scope, semantics), update);
    // The builder's atomics order local and global memory, so images need fences.
    let stated = b.constant(semantics).map(|it| MemorySemantics::from_bits_truncate(it as u32));
    let fence_images = || {
        if stated.is_some_and(|it| it.contains(MemorySemantics::IMAGE_MEMORY)) {
            b.emit(Op::MemoryBarrier, &[scope.id, semantics.id]);
        }
    };
    fence_images();
    let old = match op {
        Op::AtomicLoad => perform(Update::Load),
        Op::AtomicStore => perform(Update::Store(value(3)?)),
        Op::AtomicExchange => perform(Update::Exchange(value(3)?)),
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
            let failure = Order::of_operands(b, scope, b.value(inst.operand(3)).ok_or(MALFORMED)?);
            perform(Update::CompareExchange { expected: value(5)?, new: value(4)?, failure })
        }
        _ => {
            let counts = matches!(op, Op::AtomicIIncrement | Op::AtomicIDecrement);
            let x = if counts { b.int(ty, 1) } else { value(3)? };
            perform(Update::Modify { compute: &|old| modified(b, op, old, x), native: None })
        }
    };
    fence_images();
    Ok(inst.result().map(|_| old))
}

/// Vulkan's semantics also make memory available and visible, so here the operands stay as they are.
fn in_shader(b: &Builder, aliases: &mut Aliases, inst: Inst) -> Emulated {
    let op = inst.op();
    if !is_atomic(op) {
        return aliases.move_access(inst);
    }
    let [pointer, scope, semantics] = operands(b, inst)?;
    let ty = object_type(b.module, inst).ok_or(MALFORMED)?;
    match ty.kind {
        Kind::Float(32) => {}
        Kind::Float(64) => b.require(Capability::Int64Atomics),
        Kind::Float(_) => {
            return Err("works on 16 bits, which no integer atomic of a shader does".into());
        }
        _ => return aliases.move_access(inst),
    }
    let (place, word) = (aliases.integers_at(pointer)?, b.int_type(ty.bits()));
    let (head, relaxed) = ([place, scope, semantics], b.word(0));
    let x = || b.value(inst.operand(3)).ok_or(MALFORMED);
    let old = match op {
        Op::AtomicLoad => b.op(op, word, &head),
        Op::AtomicStore => {
            b.emit(op, &[place, scope, semantics, b.bits_of(x()?)].map(|it| it.id));
            return Ok(None);
        }
        Op::AtomicExchange => b.op(op, word, &[place, scope, semantics, b.bits_of(x()?)]),
        _ => {
            let (x, first) = (x()?, b.op(Op::AtomicLoad, word, &[place, scope, relaxed]));
            let attempt = |[_, seen]: [Value; 2]| {
                let new = b.bits_of(modified(b, op, b.bitcast(seen, ty), x));
                let operands = [place, scope, semantics, relaxed, new, seen];
                [seen, b.op(Op::AtomicCompareExchange, word, &operands)]
            };
            b.while_loop([b.not(first), first], |[assumed, seen]| b.ne(assumed, seen), attempt)[1]
        }
    };
    Ok(Some(b.bitcast(old, ty)))
}
