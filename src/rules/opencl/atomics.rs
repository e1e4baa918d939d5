//! Rules for atomic functions, fences and barriers.
//!
//! Drivers require constant memory orders and scopes, so a variable one is replaced by the
//! strongest.

use spirv::{MemorySemantics, Op, Scope, StorageClass};

use super::{family, kind_of};
use crate::builder::{Access, Builder, Order, Update};
use crate::module::Type;
use crate::names::overload::{Element, Overload};
use crate::rules::atomics::{BECOMES, modify};
use crate::rules::{Call, Effects, Lowering, Outcome, Rule};

pub(crate) const ORDER: &str = "memory_order";
pub(crate) const SCOPE: &str = "memory_scope";

pub(super) fn rules() -> Vec<Rule> {
    const C11: &str =
        "OpenCL C 6.15.12: sequentially consistent on the device, unless it says otherwise";
    const LEGACY: &str = "OpenCL C 6.15.12.8: orders nothing";
    const FENCE: &str = "OpenCL C 6.15.8, 6.15.9 and 6.15.12.5";
    let legacy = |operations: &str| {
        let names = operations.split(' ').map(|it| format!("atomic_{it} atom_{it} "));
        names.collect::<String>()
    };
    let c11 = |operations: &str| {
        let names = operations.split(' ').map(|it| format!("atomic_{it} atomic_{it}_explicit "));
        names.collect::<String>()
    };
    let fetches = "fetch_add fetch_sub fetch_and fetch_or fetch_xor fetch_min fetch_max exchange";
    let atomics = [
        (
            legacy("add sub and or xor min max xchg"),
            "T (ptr, T)",
            on_object::<1> as fn(&Overload) -> bool,
            fetch as Lower,
            LEGACY,
        ),
        (legacy("inc dec"), "I (ptr)", on_object::<0>, count, LEGACY),
        (legacy("cmpxchg"), "T (ptr, T, T)", on_object::<2>, exchange_if, LEGACY),
        (c11(fetches), "T (ptr, T, ...)", on_object::<1>, fetch, C11),
        (c11("load"), "T (ptr, ...)", on_object::<0>, load, C11),
        (c11("store"), "void (ptr, T, ...)", on_object::<1>, store, C11),
        (
            c11("compare_exchange_strong compare_exchange_weak"),
            "i1 (ptr, ptr, T, ...)",
            on_object::<2>,
            compare_exchange,
            C11,
        ),
        (
            c11("flag_test_and_set flag_clear"),
            "i1 (ptr, ...) | void (ptr, ...)",
            on_object::<0>,
            flag,
            C11,
        ),
        (
            "__spirv_AtomicFAddEXT __spirv_AtomicFMinEXT __spirv_AtomicFMaxEXT".into(),
            "T (ptr, i32, i32, T)",
            |it| it.first().is_pointer && it.first().element.is_float(),
            float_instruction,
            "SPV_EXT_shader_atomic_float_add and _min_max: the instruction of that name",
        ),
    ];
    let atomics = atomics.map(|(names, signature, serves, lower, basis)| {
        family(&names, signature, serves, lower).doc(BECOMES, basis)
    });
    let takes_flags = |it: &Overload| {
        it.first().is_number()
            && it.first().element == Element::Unsigned(32)
            && plain_parameters(it) == 1
    };
    let fences = [
        family(
            "mem_fence read_mem_fence write_mem_fence atomic_work_item_fence",
            "void (i32, ...)",
            takes_flags,
            fence,
        )
        .doc("`OpMemoryBarrier`", FENCE),
        family(
            "barrier work_group_barrier sub_group_barrier",
            "void (i32, ...)",
            takes_flags,
            barrier,
        )
        .effects(Effects::CONVERGENT)
        .doc("`OpControlBarrier`", FENCE),
    ];
    atomics.into_iter().chain(fences).collect()
}

type Lower = fn(&Builder, &Call, &Overload) -> Outcome;

/// The number of parameters that are neither an order nor a scope.
fn plain_parameters(overload: &Overload) -> usize {
    let others = overload.positions(ORDER).chain(overload.positions(SCOPE));
    overload.parameters.len() - others.count()
}

/// Whether it takes a pointer to a scalar, then `N` more of that width, then orders and scopes.
fn on_object<const N: usize>(overload: &Overload) -> bool {
    let object = overload.first();
    object.is_pointer
        && plain_parameters(overload) == N + 1
        && overload.parameters[..=N].iter().all(|it| {
            it.lanes == 1 && it.element.bits() > 0 && kind_of(it.element) == kind_of(object.element)
        })
}

fn is_legacy(name: &str) -> bool {
    !["fetch", "exchange", "load", "store", "flag"].iter().any(|word| name.contains(word))
}

fn scope(b: &Builder, call: &Call, overload: &Overload, default: Scope) -> Scope {
    // As clang's `opencl-c-base.h` numbers them.
    match overload.positions(SCOPE).next().map(|index| b.constant(call.args[index])) {
        None => default,
        Some(Some(0)) => Scope::Invocation,
        Some(Some(1)) => Scope::Workgroup,
        Some(Some(2)) => Scope::Device,
        Some(Some(4)) => Scope::Subgroup,
        Some(_) => Scope::CrossDevice,
    }
}

fn ordering(b: &Builder, call: &Call, overload: &Overload, nth: usize) -> MemorySemantics {
    match overload.positions(ORDER).nth(nth).and_then(|index| b.constant(call.args[index])) {
        Some(0) => MemorySemantics::RELAXED,
        Some(2) => MemorySemantics::ACQUIRE,
        Some(3) => MemorySemantics::RELEASE,
        Some(4) => MemorySemantics::ACQUIRE_RELEASE,
        _ => MemorySemantics::SEQUENTIALLY_CONSISTENT,
    }
}

fn order(b: &Builder, call: &Call, overload: &Overload, nth: usize) -> Order {
    let order = Order {
        scope: scope(b, call, overload, Scope::Device),
        ordering: ordering(b, call, overload, nth),
    };
    match is_legacy(overload.name) {
        true if call.args[0].ty.points_into(StorageClass::Workgroup) => {
            Order { scope: Scope::Workgroup, ..order.relaxed() }
        }
        true => order.relaxed(),
        false => order,
    }
}

fn object_type(b: &Builder, overload: &Overload) -> Type {
    b.type_of(kind_of(overload.first().element), 1)
}

fn fetch(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    let name = overload.name.trim_end_matches("_explicit").rsplit('_').next().unwrap_or_default();
    let operation = match (name, overload.first().element) {
        ("xchg" | "exchange", _) => "xchg".into(),
        (_, Element::Float(_)) => format!("f{name}"),
        ("min" | "max", Element::Unsigned(_)) => format!("u{name}"),
        _ => name.into(),
    };
    modify(b, &operation, call.take(), order(b, call, overload, 0))
}

/// An instruction of SPIR-V that is written as a call, as SYCL does.
fn float_instruction(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    let [pointer, scope, semantics, x] = call.take();
    let operation = overload.name.trim_start_matches("__spirv_Atomic").trim_end_matches("EXT");
    modify(b, &operation.to_lowercase(), [pointer, x], Order::of_operands(b, scope, semantics))
}

fn count(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    let operation = if overload.name.ends_with("inc") { "add" } else { "sub" };
    let args = [call.args[0], b.int(object_type(b, overload), 1)];
    modify(b, operation, args, order(b, call, overload, 0))
}

fn exchange_if(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    let ([pointer, expected, new], order) = (call.take(), order(b, call, overload, 0));
    let update = Update::CompareExchange { expected, new, failure: order };
    Ok(Lowering::Value(b.atomic(pointer, object_type(b, overload), order, update)))
}

fn load(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    let order = order(b, call, overload, 0);
    Ok(Lowering::Value(b.atomic(call.args[0], object_type(b, overload), order, Update::Load)))
}

fn store(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    let [pointer, new] = call.take();
    b.atomic(pointer, object_type(b, overload), order(b, call, overload, 0), Update::Store(new));
    Ok(Lowering::Erase)
}

fn compare_exchange(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    let ([pointer, expectation, new], ty) = (call.take(), object_type(b, overload));
    let (expectation, access) = (b.pointer_to(expectation, ty), Access::aligned(ty.bits() / 8));
    let expected = b.load(ty, expectation, access);
    let update = Update::CompareExchange { expected, new, failure: order(b, call, overload, 1) };
    let old = b.atomic(pointer, ty, order(b, call, overload, 0), update);
    let succeeded = b.same_bits(old, expected);
    // Write `expected` only on failure: after a success, another work-item may own that memory.
    let report = || {
        b.store(expectation, old, access);
        []
    };
    b.if_else(succeeded, || [], report);
    Ok(Lowering::Value(succeeded))
}

/// Uses SPIR-V's flag instructions, since the representation of a set flag is up to the runtime.
fn flag(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    let order = order(b, call, overload, 0);
    let pointer = b.pointer_to(call.args[0], b.int_type(32));
    let operands = [pointer, b.word(order.scope as u32), b.semantics(order)];
    if overload.name.contains("clear") {
        b.emit(Op::AtomicFlagClear, &operands.map(|it| it.id));
        return Ok(Lowering::Erase);
    }
    Ok(Lowering::Value(b.op(Op::AtomicFlagTestAndSet, b.int_type(1), &operands)))
}

/// `ordering`, for the memory that the fence flags in the first argument name.
fn fenced(b: &Builder, call: &Call, ordering: MemorySemantics) -> u32 {
    use MemorySemantics as M;
    let flags = b.constant(call.args[0]).unwrap_or(u128::MAX);
    let kinds = [M::WORKGROUP_MEMORY, M::CROSS_WORKGROUP_MEMORY, M::IMAGE_MEMORY];
    let named = (0..).zip(kinds).filter(|(bit, _)| flags >> bit & 1 == 1);
    let memory: M = named.map(|(_, kind)| kind).collect();
    b.word(if memory.is_empty() { 0 } else { (memory | ordering).bits() }).id
}

fn fence(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    let ordering = match overload.name {
        "mem_fence" => MemorySemantics::ACQUIRE_RELEASE,
        "read_mem_fence" => MemorySemantics::ACQUIRE,
        "write_mem_fence" => MemorySemantics::RELEASE,
        _ => ordering(b, call, overload, 0),
    };
    let scope = b.word(scope(b, call, overload, Scope::Workgroup) as u32);
    b.emit(Op::MemoryBarrier, &[scope.id, fenced(b, call, ordering)]);
    Ok(Lowering::Erase)
}

fn barrier(b: &Builder, call: &Call, overload: &Overload) -> Outcome {
    let group = if overload.name.starts_with("sub") { Scope::Subgroup } else { Scope::Workgroup };
    let [group, memory] = [group, scope(b, call, overload, group)].map(|it| b.word(it as u32).id);
    let semantics = fenced(b, call, MemorySemantics::SEQUENTIALLY_CONSISTENT);
    b.emit(Op::ControlBarrier, &[group, memory, semantics]);
    Ok(Lowering::Erase)
}
