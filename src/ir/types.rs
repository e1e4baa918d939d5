//! What a producer or a target holds against a type.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::quirks::Quirks;
use crate::llvm::{Kind, Shape, Type, Value};
use crate::target::Target;

/// A type that the target lacks. Of two, the greater is the harder to carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lack {
    /// An integer of this many bits.
    Width(u32),
    /// A vector of this many lanes.
    Vector(u32),
    /// A floating-point format, by its name in LLVM.
    Float(&'static str),
    Fp128,
}

#[derive(Default)]
struct Judgement {
    /// Of the type and all that it mentions, which for a typed pointer is its pointee too.
    quirks: Quirks,
    lacks: Vec<Lack>,
}

/// Judges types, each once.
pub(crate) struct Types {
    target: Target,
    judged: RefCell<FxHashMap<usize, Rc<Judgement>>>,
    held: RefCell<FxHashMap<usize, Quirks>>,
}

impl Types {
    pub(crate) fn new(target: &Target) -> Self {
        Self { target: target.clone(), judged: RefCell::default(), held: RefCell::default() }
    }

    /// The hardest to carry of what the target lacks in a type and in its parts.
    pub(crate) fn lack(&self, ty: Type) -> Option<Lack> {
        self.judge(ty).lacks.iter().max().copied()
    }

    /// What a value of this type runs into.
    pub(super) fn quirks(&self, ty: Type) -> Quirks {
        self.judge(ty).quirks
    }

    fn judge(&self, ty: Type) -> Rc<Judgement> {
        let mut judged = self.judged.borrow_mut();
        let judgement = judged.entry(ty.key()).or_insert_with(|| {
            let mut it = Judgement { quirks: self.held(ty), lacks: Vec::new() };
            let (mut seen, mut pending) = (FxHashSet::default(), vec![ty]);
            while let Some(part) = pending.pop() {
                match part.shape() {
                    Shape::Int(bits) if is_odd(&self.target, part) => {
                        it.lacks.push(Lack::Width(bits));
                        it.quirks |= Quirks::ODD_WIDTHS | Quirks::ALTERA_EXTENSION;
                        if bits > 64 {
                            it.quirks |= Quirks::WIDE_INTEGERS | Quirks::WIDE_CONSTANTS;
                        }
                    }
                    Shape::Vector(lanes) if !self.target.has_vector_length(lanes) => {
                        it.lacks.push(Lack::Vector(lanes));
                    }
                    Shape::Float(128) => it.lacks.push(Lack::Fp128),
                    Shape::ForeignFloat(name) => it.lacks.push(Lack::Float(name)),
                    _ => {}
                }
                pending.extend(part.parts().into_iter().filter(|part| seen.insert(part.key())));
            }
            Rc::new(it)
        });
        Rc::clone(judgement)
    }

    /// Those of [`Quirks::OF_TYPES`] that other types can cure, in a type and in what it holds.
    pub(super) fn held(&self, ty: Type) -> Quirks {
        if let Some(&known) = self.held.borrow().get(&ty.key()) {
            return known;
        }
        // What a pointer or one of the target's own types mentions is not in it.
        let parts = if ty.space().is_some() || ty.shape() == Shape::Other {
            Vec::new()
        } else {
            ty.parts()
        };
        let has_pointer = parts.iter().any(|part| part.space().is_some());
        let mut quirks: Quirks = parts.iter().map(|&part| self.held(part)).collect();
        let mut note = |quirk, applies| quirks |= if applies { quirk } else { Quirks::empty() };
        match ty.shape() {
            Shape::Int(bits) => {
                note(Quirks::ODD_WIDTHS, is_odd(&self.target, ty) && bits <= Target::WIDEST);
                note(Quirks::LONG_INTEGERS, bits > Target::WIDEST);
            }
            Shape::Vector(lanes) => {
                note(Quirks::ODD_VECTORS, !self.target.has_vector_length(lanes));
                note(Quirks::ODD_LANES, is_odd(&self.target, ty));
                note(Quirks::POINTER_VECTORS, has_pointer);
            }
            shape @ (Shape::Array(_) | Shape::Struct) => {
                note(Quirks::EMPTY_ARRAYS, shape == Shape::Array(0));
                note(Quirks::AGGREGATE_POINTERS, has_pointer);
            }
            _ => {}
        }
        self.held.borrow_mut().insert(ty.key(), quirks);
        quirks
    }

    pub(super) fn holds_pointer(&self, ty: Type) -> bool {
        ty.space().is_some()
            || self.held(ty).intersects(Quirks::AGGREGATE_POINTERS | Quirks::POINTER_VECTORS)
    }

    /// The types that an instruction, an expression or a global has to do with.
    pub(crate) fn around(value: Value<'_>) -> impl Iterator<Item = Type<'_>> {
        let operands = value.operands().filter(move |_| !value.is(Kind::Variable));
        [value.ty()].into_iter().chain(value.object_type()).chain(operands.map(Value::ty))
    }
}

/// The types that the producer is not to see.
pub(super) struct Unfit {
    pub(super) types: Types,
    pub(super) quirks: Quirks,
}

impl Unfit {
    /// A long integer that its own pass has left has no other form.
    pub(super) fn as_value(&self, ty: Type) -> bool {
        self.types.held(ty).intersects(self.quirks - Quirks::LONG_INTEGERS)
    }

    /// A pointer does no harm in memory, as it is loaded on its own.
    pub(super) fn in_memory(&self, ty: Type) -> bool {
        self.types.held(ty).intersects(self.quirks - Quirks::AGGREGATE_POINTERS)
    }
}

/// Whether this is an integer of a width that the target lacks, or a vector of them.
pub(super) fn is_odd(target: &Target, ty: Type) -> bool {
    ty.width().is_some_and(|bits| bits != 1 && !target.has_width(bits))
}
