//! Reductions, scans and broadcasts of one scalar, from barriers and local memory or from broadcasts.

use std::cell::Cell;

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, FunctionControl, GroupOperation, MemorySemantics, Op, Scope, StorageClass};

use super::work_items::WorkItems;
use crate::builder::{Access, Builder, Value};
use crate::module::Type;

/// The length of the local array for each type. A larger work-group takes turns.
const SLOTS: u32 = 128;

/// An associative operation.
#[derive(Clone, Copy)]
pub(super) struct Monoid {
    pub(super) name: &'static str,
    pub(super) identity: fn(&Builder, Type) -> Value,
    pub(super) combine: fn(&Builder, Value, Value) -> Value,
}

pub(super) struct Collectives<'a, 'm> {
    b: &'a Builder<'m>,
    items: WorkItems<'a, 'm>,
    arrays: FxHashMap<Type, Value>,
}

/// An array in local memory. Each function leaves it after a barrier, so that the next can write it.
#[derive(Clone, Copy)]
struct Slots<'a, 'm> {
    b: &'a Builder<'m>,
    array: Value,
    ty: Type,
}

impl Slots<'_, '_> {
    fn get(self, index: Value) -> Value {
        let place = self.b.access_chain(self.array, &[index], self.ty);
        self.b.load(self.ty, place, Access::aligned(self.ty.bits() / 8))
    }

    /// Stores `x` if `condition` holds, and waits for the work-group.
    fn publish(self, condition: Value, index: Value, x: Value) {
        let store = || {
            let place = self.b.access_chain(self.array, &[index], self.ty);
            self.b.store(place, x, Access::aligned(self.ty.bits() / 8));
            []
        };
        self.b.if_else(condition, store, || []);
        self.barrier();
    }

    fn barrier(self) {
        let semantics =
            MemorySemantics::SEQUENTIALLY_CONSISTENT | MemorySemantics::WORKGROUP_MEMORY;
        let operands = [Scope::Workgroup as u32, Scope::Workgroup as u32, semantics.bits()];
        self.b.emit(Op::ControlBarrier, &operands.map(|it| self.b.word(it).id));
    }

    /// Leaves the inclusive scan of `count` values in the slots, by Hillis and Steele's algorithm. A
    /// work-item takes part if its `slot` is below `count`.
    fn scan(self, monoid: Monoid, x: Value, slot: Value, count: Value) {
        let b = self.b;
        let takes_part = b.ult(slot, count);
        self.publish(takes_part, slot, x);
        let step = |[distance, sum]: [Value; 2]| {
            let adds = b.and(takes_part, b.ule(distance, slot));
            let earlier = self.get(b.select(adds, b.sub(slot, distance), 0));
            let sum = b.select(adds, (monoid.combine)(b, earlier, sum), sum);
            self.barrier();
            self.publish(adds, slot, sum);
            [b.shl(distance, 1), sum]
        };
        repeat(b, [b.word(1), x], count, step);
    }
}

impl<'a, 'm> Collectives<'a, 'm> {
    pub(super) fn new(b: &'a Builder<'m>) -> Self {
        Self { b, items: WorkItems::new(b), arrays: FxHashMap::default() }
    }

    fn slots(&mut self, ty: Type) -> Slots<'a, 'm> {
        let (b, class) = (self.b, StorageClass::Workgroup as u32);
        let array = *self.arrays.entry(ty).or_insert_with(|| {
            let ty =
                b.pointer_type(class, b.ty(b.intern(Op::TypeArray, &[ty.id, b.word(SLOTS).id])));
            Value { id: b.declare_anew(Op::Variable, &[ty.id, class]), ty }
        });
        Slots { b, array: b.use_variable(array), ty }
    }

    /// The `x` of the work-item that has the local id `source`.
    pub(super) fn broadcast_in_work_group(&mut self, x: Value, source: Value) -> Value {
        let (b, slots) = (self.b, self.slots(x.ty));
        let is_source = b.eq(self.items.own_index(), self.items.index_of(&b.lanes(source)));
        slots.publish(is_source, b.word(0), x);
        let result = slots.get(b.word(0));
        slots.barrier();
        result
    }

    pub(super) fn fold(
        &mut self,
        scope: Scope,
        operation: GroupOperation,
        monoid: Monoid,
        x: Value,
    ) -> Value {
        let b = self.b;
        let (index, size) = match scope {
            Scope::Workgroup => (self.items.own_index(), self.items.work_group_size()),
            _ => (
                self.items.scalar(BuiltIn::SubgroupLocalInvocationId),
                self.items.scalar(BuiltIn::SubgroupSize),
            ),
        };
        // The result combines the values of the work-items below `end`.
        let end = match operation {
            GroupOperation::InclusiveScan => b.add(index, 1),
            GroupOperation::ExclusiveScan => index,
            _ => size,
        };
        // The identity is left out, since it would change a negative zero or a NaN.
        let extend = |start: Value, end: Value, sum: Value, part: Value| {
            let longer = b.select(b.eq(start, 0), part, (monoid.combine)(b, sum, part));
            b.select(b.ult(start, end), longer, sum)
        };
        let initial = [b.word(0), (monoid.identity)(b, x.ty)];
        if scope != Scope::Workgroup {
            let step = |[lane, sum]: [Value; 2]| {
                [b.add(lane, 1), extend(lane, end, sum, broadcast_bits(b, scope, x, lane))]
            };
            return b.while_loop(initial, |[lane, _]| b.ult(lane, size), step)[1];
        }
        let (slots, args) = (self.slots(x.ty), [x, index, size, end]);
        b.shared_with(FunctionControl::INLINE, monoid.name, x.ty, args, |[x, index, size, end]| {
            let turn = |[start, sum]: [Value; 2]| {
                let count = b.umin(b.sub(size, start), SLOTS);
                slots.scan(monoid, x, b.sub(index, start), count);
                let part =
                    slots.get(b.sub(b.umin(b.sub(b.umax(end, b.add(start, 1)), start), count), 1));
                slots.barrier();
                [b.add(start, SLOTS), extend(start, end, sum, part)]
            };
            repeat(b, initial, size, turn)
        })
    }
}

/// Applies `step` to a counter and a sum until the counter reaches `limit`, and gives the last sum.
///
/// The test comes last. PoCL copies all the code that follows a barrier which may be skipped.
fn repeat(
    b: &Builder,
    initial: [Value; 2],
    limit: Value,
    step: impl FnOnce([Value; 2]) -> [Value; 2],
) -> Value {
    let next = Cell::new(initial);
    let goes_on = |state| {
        next.set(step(state));
        b.ult(next.get()[0], limit)
    };
    b.while_loop(initial, goes_on, |_| next.get());
    next.get()[1]
}

/// The target's own broadcast, on an integer of at least 32 bits that holds the bits of `x`.
pub(super) fn broadcast_bits(b: &Builder, scope: Scope, x: Value, source: Value) -> Value {
    let bits = b.bits_of(x);
    let word = b.zext(bits, b.int_type(x.ty.bits().max(32)));
    let received = b.op(Op::GroupBroadcast, word.ty, &[b.word(scope as u32), word, source]);
    b.bitcast(b.zext(received, bits.ty), x.ty)
}
