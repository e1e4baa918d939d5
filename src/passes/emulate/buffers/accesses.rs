//! Loads, stores and atomics on a buffer of words.

use std::collections::BTreeMap;

use spirv::{Capability, MemoryAccess, Op, Scope};

use super::place::{Memory, Place};
use crate::builder::{Builder, Value};
use crate::module::{Inst, Kind, Type, Words, encode};
use crate::passes::retype::{Reason, UNSUPPORTED};

/// The most parts of one load or store, which is unrolled.
const MAX_PARTS: u32 = 1 << 14;

/// The accesses of words that stand for one load or store.
struct Access<'b, 'm> {
    b: &'b Builder<'m>,
    operands: Words,
    budget: u32,
    /// By offset, each word that was loaded, or the mask and the bits that are to be stored in it.
    /// Parts share a word only if their places in it are constant.
    words: BTreeMap<u32, (Place, u32, Value)>,
}

pub(super) fn load(b: &Builder, place: Place, operands: &[u32]) -> Result<Value, Reason> {
    Access::new(b, place, operands).load(place)
}

pub(super) fn store(
    b: &Builder,
    place: Place,
    value: Value,
    operands: &[u32],
) -> Result<(), Reason> {
    let mut access = Access::new(b, place, operands);
    access.store(place, value)?;
    for (place, mask, bits) in std::mem::take(&mut access.words).into_values() {
        match mask {
            u32::MAX => access.store_word(place, 0, bits)?,
            _ => access.merge(place, b.word(mask), bits)?,
        }
    }
    Ok(())
}

/// An `OpCopyMemory`, of which one side or both have become words.
pub(super) fn copy(
    b: &Builder,
    inst: Inst,
    target: Option<Place>,
    source: Option<Place>,
) -> Result<(), Reason> {
    let (access, _) = crate::builder::Access::parse(inst.memory_operands()).ok_or(UNSUPPORTED)?;
    let (pointer, operands) = (b.value(inst.copy_source()).ok_or(UNSUPPORTED)?, access.words());
    let value = match source {
        Some(place) => load(b, place, &operands)?,
        None => b.load(b.module.pointee(pointer.ty).ok_or(UNSUPPORTED)?, pointer, access),
    };
    match target {
        Some(place) => return store(b, place, value, &operands),
        None => b.store(b.value(inst.pointer()).ok_or(UNSUPPORTED)?, value, access),
    }
    Ok(())
}

pub(super) fn array_length(b: &Builder, place: Place, member: u32) -> Result<Value, Reason> {
    let Memory::Variable { block, .. } = place.memory else { return Err(UNSUPPORTED) };
    let (array, block) = (place.member(b, member)?, place.chain(b, &[], block)?);
    let bytes = b.shl(b.define(Op::ArrayLength, b.int_type(32), [block.id, 0]), 2);
    Ok(b.udiv(
        b.sub(b.umax(bytes, array.constant), array.constant),
        array.stride(b).ok_or(UNSUPPORTED)?,
    ))
}

/// The same instruction on the word. Its values may have been signed.
pub(super) fn atomic(b: &Builder, place: Place, inst: Inst) -> Result<Option<Value>, Reason> {
    let (ty, word) = (b.ty(place.ty), b.int_type(32));
    if ty.kind != Kind::Int(32) {
        return Err("only an integer of 32 bits in it can be accessed atomically");
    }
    let rest = b.values(inst.from(inst.scope_word().unwrap_or(0))).ok_or(UNSUPPORTED)?;
    let constants = 2 + usize::from(inst.is(Op::AtomicCompareExchange));
    let operands = rest
        .iter()
        .enumerate()
        .map(|(index, &it)| if index < constants { it.id } else { b.bitcast(it, word).id });
    let operands = Words::from_iter([place.word_pointer(b, 0)?.id].into_iter().chain(operands));
    if inst.is(Op::AtomicStore) {
        b.emit(inst.op(), &operands);
        return Ok(None);
    }
    Ok(Some(b.bitcast(b.define(inst.op(), word, operands), ty)))
}

impl<'b, 'm> Access<'b, 'm> {
    /// Keeps the flags and the scopes of the memory operands, and aligns them to a word.
    fn new(b: &'b Builder<'m>, place: Place, operands: &[u32]) -> Self {
        let aligned = MemoryAccess::ALIGNED.bits();
        let mask = operands.first().copied().unwrap_or(0);
        let scopes = operands.iter().skip(1 + usize::from(mask & aligned != 0)).copied();
        let head: &[u32] = match place.memory {
            Memory::Address(_) => &[mask | aligned, 4],
            Memory::Variable { .. } if mask & !aligned == 0 => &[],
            Memory::Variable { .. } => &[mask & !aligned],
        };
        Self {
            b,
            operands: head.iter().copied().chain(scopes).collect(),
            budget: MAX_PARTS,
            words: BTreeMap::new(),
        }
    }

    /// How many parts the type at `place` has. `None` for a number or an address.
    fn parts(&mut self, place: Place) -> Result<Option<u32>, Reason> {
        let def = self.b.module.def(place.ty).ok_or(UNSUPPORTED)?;
        self.budget = self.budget.checked_sub(1).ok_or("too much of it is copied at once")?;
        // Types are declared after their parts, which bounds the depth.
        if def.member_types().iter().any(|&it| {
            self.b.module.def(it).is_none_or(|part| part.at >= def.at && !part.is(Op::TypePointer))
        }) {
            return Err(UNSUPPORTED);
        }
        Ok(Some(match def.op() {
            Op::TypeInt | Op::TypeFloat | Op::TypePointer => return Ok(None),
            Op::TypeStruct => def.operands().len() as u32,
            Op::TypeVector | Op::TypeMatrix => def.operand(1),
            Op::TypeArray => self
                .b
                .module
                .constant(def.operand(1))
                .ok_or("an array whose length is specialized is copied whole")?
                as u32,
            _ => return Err(UNSUPPORTED),
        }))
    }

    fn load(&mut self, place: Place) -> Result<Value, Reason> {
        let (b, ty) = (self.b, self.b.ty(place.ty));
        if let Some(count) = self.parts(place)? {
            let parts = (0..count).map(|index| Ok(self.load(place.member(b, index)?)?.id));
            return Ok(b.define(Op::CompositeConstruct, ty, parts.collect::<Result<Vec<_>, _>>()?));
        }
        Ok(match bits_of(b, ty) {
            32 => b.bitcast(self.load_word(place, 0)?, ty),
            64 => {
                let halves = [self.load_word(place, 0)?, self.load_word(place, 4)?];
                b.bitcast(b.compose(b.int_lanes(32, 2), halves), ty)
            }
            bits @ (8 | 16) => {
                let word = match self.words.get(&(place.constant & !3)).filter(|_| place.is_aligned)
                {
                    Some(&(.., word)) => word,
                    None => self.load_word(place, 0)?,
                };
                self.words.insert(place.constant & !3, (place, 0, word));
                let low = b.lshr(word, shift(b, place));
                match ty.kind {
                    Kind::Int(_) => b.zext(low, ty),
                    _ => b.extract(
                        b.bitcast(low, b.ty(b.intern(Op::TypeVector, &[ty.id, 32 / bits]))),
                        0,
                    ),
                }
            }
            _ => return Err(UNSUPPORTED),
        })
    }

    fn store(&mut self, place: Place, value: Value) -> Result<(), Reason> {
        let (b, ty, word) = (self.b, self.b.ty(place.ty), self.b.int_type(32));
        if let Some(count) = self.parts(place)? {
            return (0..count).try_for_each(|index| {
                self.store(place.member(b, index)?, b.extract(value, index))
            });
        }
        match bits_of(b, ty) {
            32 => self.store_word(place, 0, b.bitcast(value, word)),
            64 => {
                let halves = b.bitcast(value, b.int_lanes(32, 2));
                (0..2)
                    .try_for_each(|half| self.store_word(place, 4 * half, b.extract(halves, half)))
            }
            bits @ (8 | 16) => {
                let low = match ty.kind {
                    Kind::Int(_) => b.zext(value, word),
                    _ => b.bitcast(
                        b.compose(
                            b.ty(b.intern(Op::TypeVector, &[ty.id, 32 / bits])),
                            vec![value; 32 / bits as usize],
                        ),
                        word,
                    ),
                };
                let (mask, shift) = ((1 << bits) - 1, shift(b, place));
                let moved = b.shl(b.and(low, mask), shift);
                if !place.is_aligned {
                    return self.merge(place, b.shl(b.word(mask), shift), moved);
                }
                let (start, mask) = (place.constant & !3, mask << (8 * (place.constant & 3)));
                let both = self
                    .words
                    .get(&start)
                    .map_or((mask, moved), |old| (old.1 | mask, b.or(old.2, moved)));
                self.words.insert(start, (place, both.0, both.1));
                Ok(())
            }
            _ => Err(UNSUPPORTED),
        }
    }

    fn load_word(&self, place: Place, ahead: u32) -> Result<Value, Reason> {
        let pointer = place.word_pointer(self.b, ahead)?;
        Ok(self.b.define(
            Op::Load,
            self.b.int_type(32),
            [pointer.id].into_iter().chain(self.operands.clone()),
        ))
    }

    fn store_word(&self, place: Place, ahead: u32, bits: Value) -> Result<(), Reason> {
        let pointer = place.word_pointer(self.b, ahead)?;
        self.b.write(&encode(Op::Store, &[&[pointer.id, bits.id], &self.operands[..]].concat()));
        Ok(())
    }

    /// Stores the bits under `mask`. Other invocations may be writing the rest of the word.
    fn merge(&self, place: Place, mask: Value, bits: Value) -> Result<(), Reason> {
        let b = self.b;
        let scope = match b.module.has_capability(Capability::VulkanMemoryModel) {
            _ if place.is_shared() => Scope::Workgroup,
            true => Scope::QueueFamily,
            false => Scope::Device,
        };
        let pointer = place.word_pointer(b, 0)?;
        for (op, operand) in [(Op::AtomicAnd, b.not(mask)), (Op::AtomicOr, bits)] {
            b.op(op, bits.ty, &[pointer, b.word(scope as u32), b.word(0), operand]);
        }
        Ok(())
    }
}

/// The width of a number or of an address. A float may have an encoding that [`Type`] does not know.
fn bits_of(b: &Builder, ty: Type) -> u32 {
    if ty.is_pointer() { 64 } else { b.module.def(ty.id).map_or(0, Inst::width) }
}

/// The position of a place's first bit in its word.
fn shift(b: &Builder, place: Place) -> Value {
    if place.is_aligned {
        b.word(8 * (place.constant & 3))
    } else {
        b.shl(b.and(place.offset(b), 3), 3)
    }
}
