//! Atomic accesses of any type of up to 64 bits, in any storage class.
//!
//! Runtimes have them only for integers of 32 and 64 bits, in global and in local memory.

use spirv::{Capability, Decoration, MemorySemantics, Op, Scope, StorageClass};

use super::{Access, Builder, Value};
use crate::module::{Kind, Type};
use crate::target::{Support, Workarounds};

/// Which work-items an atomic access synchronizes with, and how strongly.
#[derive(Clone, Copy)]
pub(crate) struct Order {
    pub(crate) scope: Scope,
    /// At most one of the ordering bits.
    pub(crate) ordering: MemorySemantics,
}

impl Order {
    /// The order that an instruction's operands give. One that is not constant counts as the strongest.
    pub(crate) fn of_operands(b: &Builder, scope: Value, semantics: Value) -> Self {
        use MemorySemantics as M;
        let scope = b.constant(scope).and_then(|it| Scope::from_u32(it as u32));
        let orderings = M::ACQUIRE | M::RELEASE | M::ACQUIRE_RELEASE | M::SEQUENTIALLY_CONSISTENT;
        let stated = b.constant(semantics).map(|it| M::from_bits_truncate(it as u32) & orderings);
        Self {
            scope: scope.unwrap_or(Scope::CrossDevice),
            ordering: stated.unwrap_or(M::SEQUENTIALLY_CONSISTENT),
        }
    }

    pub(crate) fn relaxed(self) -> Self {
        Self { ordering: MemorySemantics::RELAXED, ..self }
    }

    /// The weakest order that is as strong as both.
    pub(crate) fn joined(self, other: Self) -> Self {
        use MemorySemantics as M;
        let ordering = match self.ordering | other.ordering {
            both if both.contains(M::SEQUENTIALLY_CONSISTENT) => M::SEQUENTIALLY_CONSISTENT,
            both if both.bits().count_ones() > 1 => M::ACQUIRE_RELEASE,
            one => one,
        };
        Self { ordering, ..self }
    }
}

/// What an atomic access does to the value in memory.
#[derive(Clone, Copy)]
pub(crate) enum Update<'a> {
    Load,
    Store(Value),
    Exchange(Value),
    /// `new` is written if the bits equal `expected`. If not, the access has the order `failure`.
    CompareExchange {
        expected: Value,
        new: Value,
        failure: Order,
    },
    /// Writes `compute` of the old value. A native instruction may be given instead.
    Modify {
        compute: &'a dyn Fn(Value) -> Value,
        native: Option<(Op, Value)>,
    },
}

/// The extension and the capability that `op` needs on floats of this type.
pub(crate) fn float_atomic_feature(op: Op, ty: Type) -> Option<(&'static str, Capability)> {
    use Capability::*;
    const ADD: &str = "SPV_EXT_shader_atomic_float_add";
    const ADD_HALVES: &str = "SPV_EXT_shader_atomic_float16_add";
    const MIN_MAX: &str = "SPV_EXT_shader_atomic_float_min_max";
    Some(match (op, ty.kind) {
        (Op::AtomicFAddEXT, Kind::Float(16)) => (ADD_HALVES, AtomicFloat16AddEXT),
        (Op::AtomicFAddEXT, Kind::Float(32)) => (ADD, AtomicFloat32AddEXT),
        (Op::AtomicFAddEXT, Kind::Float(64)) => (ADD, AtomicFloat64AddEXT),
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, Kind::Float(bits)) => match bits {
            16 => (MIN_MAX, AtomicFloat16MinMaxEXT),
            32 => (MIN_MAX, AtomicFloat32MinMaxEXT),
            _ => (MIN_MAX, AtomicFloat64MinMaxEXT),
        },
        _ => return None,
    })
}

impl Builder<'_> {
    /// Gives the value of type `ty` that was in memory, unless `update` is a store.
    pub(crate) fn atomic(&self, pointer: Value, ty: Type, order: Order, update: Update) -> Value {
        use StorageClass::*;
        if !(ty.is_pointer() || matches!(ty.bits() * ty.lanes, 8 | 16 | 32 | 64)) {
            self.refuse("can be atomic only on 8, 16, 32 or 64 bits");
            return self.undef(ty);
        }
        let order = self.supported(order);
        let is_generic = |it: Value| it.ty.points_into(Generic);
        let source = self.value(self.module.uncast(pointer.id)).filter(|_| is_generic(pointer));
        let pointer = source.unwrap_or(pointer);
        // The emulation of generic pointers chooses the address space itself.
        if is_generic(pointer)
            && self.target.needs(Workarounds::ATOMICS_IN_NAMED_SPACES)
            && !self.target.lacks(Capability::GenericPointer)
        {
            self.in_each_space(pointer, ty, |place| self.atomic(place, ty, order, update))
        } else if [Function, Private, UniformConstant].iter().any(|&it| pointer.ty.points_into(it))
        {
            self.unshared(self.pointer_to(pointer, ty), ty, update)
        } else if let Update::Modify { native: Some((op, x)), .. } = update
            && let Some((extension, capability)) = self.float_atomic(op, ty)
        {
            self.require_extension(extension, capability as u32);
            let (scope, semantics) = (self.word(order.scope as u32), self.semantics(order));
            self.op(op, ty, &[self.pointer_to(pointer, ty), scope, semantics, x])
        } else if matches!(ty.bits() * ty.lanes, 8 | 16) {
            self.within_word(pointer, ty, order, update)
        } else {
            self.on_word(pointer, ty, order, update)
        }
    }

    /// The extension and the capability for `op` on floats, if that extension is enabled by name.
    pub(crate) fn float_atomic(&self, op: Op, ty: Type) -> Option<(&'static str, Capability)> {
        float_atomic_feature(op, ty).filter(|&(extension, capability)| {
            ty.lanes == 1 && self.target.enables(extension) && !self.target.lacks(capability)
        })
    }

    /// Orders the accesses of local and global memory.
    pub(crate) fn memory_barrier(&self, order: Order) {
        let order = self.supported(order);
        self.emit(Op::MemoryBarrier, &[self.word(order.scope as u32).id, self.semantics(order).id]);
    }

    /// Vulkan has no scope beyond the device, and orders nothing within one invocation.
    fn supported(&self, order: Order) -> Order {
        let is_lacking = order.scope == Scope::CrossDevice
            || (order.scope == Scope::Invocation && !order.ordering.is_empty());
        if is_lacking && !self.target.supports(Support::OPENCL_MEMORY_MODEL) {
            Order { scope: Scope::Device, ..order }
        } else {
            order
        }
    }

    /// Runs `access` with the pointer into the storage class that a generic one points into.
    fn in_each_space(&self, generic: Value, ty: Type, access: impl Fn(Value) -> Value) -> Value {
        let pointee = self.word_for(ty);
        let generic = self.pointer_to(generic, pointee);
        let attempt = |class: StorageClass, otherwise: &dyn Fn() -> Value| {
            let place = self.cast_if_in(generic, class, pointee);
            self.if_else(self.ne(self.address(place), 0), || [access(place)], || [otherwise()])[0]
        };
        // On a device with one address space, each cast may succeed. So the access that is not atomic comes last.
        let private = self.pointer_type(StorageClass::Function as u32, pointee);
        attempt(StorageClass::CrossWorkgroup, &|| {
            attempt(StorageClass::Workgroup, &|| {
                access(self.op(Op::GenericCastToPtr, private, &[generic]))
            })
        })
    }

    /// A plain access, for memory that no other work-item can write.
    fn unshared(&self, place: Value, ty: Type, update: Update) -> Value {
        let old = self.load(ty, place, Access::aligned(1));
        if !matches!(update, Update::Load) {
            self.store(place, self.updated(old, update), Access::aligned(1));
        }
        old
    }

    fn updated(&self, old: Value, update: Update) -> Value {
        match update {
            Update::Load => old,
            Update::Store(new) | Update::Exchange(new) => self.bitcast(new, old.ty),
            Update::CompareExchange { expected, new, .. } => {
                let bits = self.select(
                    self.same_bits(old, expected),
                    self.to_word(new),
                    self.to_word(old),
                );
                self.out_of_word(bits, old.ty)
            }
            Update::Modify { compute, .. } => compute(old),
        }
    }

    /// A narrow value is a lane of the aligned word around it, whose other lanes are written back.
    fn within_word(&self, pointer: Value, ty: Type, order: Order, update: Update) -> Value {
        self.pad_tiny_variables();
        let lane = if ty.lanes == 1 { ty } else { self.word_for(ty) };
        let word = self.type_of(lane.kind, 32 / lane.bits());
        let place = self.pointer_to(pointer, lane);
        let index = self.lshr(self.and(self.address(place), 3), lane.bits() / 16);
        let start = self.op(Op::PtrAccessChain, place.ty, &[place, self.neg(index)]);
        let index = self.zext(index, self.int_type(32));
        let part =
            |whole| self.bitcast(self.op(Op::VectorExtractDynamic, lane, &[whole, index]), ty);
        let compute = &|whole| {
            let new = self.bitcast(self.updated(part(whole), update), lane);
            self.op(Op::VectorInsertDynamic, word, &[whole, new, index])
        };
        let (order, update) = match update {
            Update::Load => (order, update),
            Update::CompareExchange { failure, .. } => {
                (order.joined(failure), Update::Modify { compute, native: None })
            }
            _ => (order, Update::Modify { compute, native: None }),
        };
        // The other lanes may belong to any work-item that can see this memory.
        let is_local = pointer.ty.points_into(StorageClass::Workgroup);
        let scope = if is_local { Scope::Workgroup } else { Scope::CrossDevice };
        part(self.on_word(start, word, self.supported(Order { scope, ..order }), update))
    }

    /// Aligns small variables to a word, since runtimes assume that an access cannot touch a variable
    /// that is smaller than it, padding included.
    fn pad_tiny_variables(&self) {
        if self.has_padded.replace(true) {
            return;
        }
        let module = self.module;
        for variable in module.find_any([Op::Variable, Op::UntypedVariableKHR]) {
            let ty = module.ty(variable.type_id());
            let content = module.pointee(ty).map_or(variable.data_type(), |it| it.id);
            let stated = module.decoration(variable.id(), Decoration::Alignment);
            if self.layout().size(module.ty(content)).is_some_and(|bytes| bytes < 4)
                && stated.is_none_or(|it| it.decoration_value() < 4)
                && !ty.points_into(StorageClass::UniformConstant)
            {
                if let Some(stated) = stated {
                    self.remove(stated);
                }
                self.decorate(Value { id: variable.id(), ty }, Decoration::Alignment, &[4]);
            }
        }
    }

    fn on_word(&self, pointer: Value, ty: Type, order: Order, update: Update) -> Value {
        // A shader's pointer keeps its type, which may be signed.
        let stored = self.module.pointee(pointer.ty).filter(|it| it.is_int() && it.lanes == 1);
        let word = self.word_for(ty);
        let word = stored.filter(|it| it.kind == word.kind).unwrap_or(word);
        let to_word = |x| self.bitcast(self.to_word(x), word);
        if word.bits() == 64 {
            self.require(Capability::Int64Atomics);
        }
        let (place, scope) = (self.pointer_to(pointer, word), self.word(order.scope as u32));
        let head = |order| [place, scope, self.semantics(order)];
        let access = |op, order, rest: &[Value]| self.op(op, word, &[&head(order), rest].concat());
        let exchange_if = |order, failure, expected, new| {
            access(Op::AtomicCompareExchange, order, &[self.semantics(failure), new, expected])
        };
        let old = match update {
            Update::Load => access(Op::AtomicLoad, order, &[]),
            Update::Store(new) => {
                let [place, scope, semantics] = head(order);
                self.emit(Op::AtomicStore, &[place.id, scope.id, semantics.id, to_word(new).id]);
                return self.bitcast(new, ty);
            }
            Update::Exchange(new) => access(Op::AtomicExchange, order, &[to_word(new)]),
            Update::CompareExchange { expected, new, failure } => {
                exchange_if(order.joined(failure), failure, to_word(expected), to_word(new))
            }
            Update::Modify { native: Some((op, operand)), .. } if ty.is_int() && ty.lanes == 1 => {
                access(op, order, &[to_word(operand)])
            }
            Update::Modify { compute, .. } => {
                // Comparing bits ends the loop for a NaN too.
                let first = access(Op::AtomicLoad, order.relaxed(), &[]);
                self.while_loop(
                    [self.not(first), first],
                    |[assumed, seen]| self.ne(assumed, seen),
                    |[_, seen]| {
                        let new = to_word(compute(self.out_of_word(seen, ty)));
                        [seen, exchange_if(order, order.relaxed(), seen, new)]
                    },
                )[1]
            }
        };
        self.out_of_word(old, ty)
    }

    /// In LLVM and in C, an ordering holds for all memory.
    pub(crate) fn semantics(&self, Order { ordering, .. }: Order) -> Value {
        if !self.target.supports(Support::OPENCL_MEMORY_MODEL)
            && ordering == MemorySemantics::SEQUENTIALLY_CONSISTENT
        {
            self.refuse("is sequentially consistent, which Vulkan's atomics are not");
        }
        let global = match !self.target.is_shader() {
            true => MemorySemantics::CROSS_WORKGROUP_MEMORY,
            false => MemorySemantics::UNIFORM_MEMORY,
        };
        let memory = MemorySemantics::WORKGROUP_MEMORY | global;
        self.word(if ordering.is_empty() { 0 } else { (ordering | memory).bits() })
    }

    pub(crate) fn same_bits(&self, x: Value, y: Value) -> Value {
        self.eq(self.to_word(x), self.to_word(y))
    }

    /// The integer type that is as wide as all of `ty`.
    fn word_for(&self, ty: Type) -> Type {
        match ty.kind {
            Kind::Pointer(_) => self.size_type(),
            _ => self.int_type(ty.bits() * ty.lanes),
        }
    }

    fn to_word(&self, x: Value) -> Value {
        if x.ty.is_pointer() { self.address(x) } else { self.bitcast(x, self.word_for(x.ty)) }
    }

    fn out_of_word(&self, word: Value, ty: Type) -> Value {
        if ty.is_pointer() {
            self.op(Op::ConvertUToPtr, ty, &[word])
        } else {
            self.bitcast(word, ty)
        }
    }
}
