//! Classifies the LLVM types that a producer or the target does not support.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::quirks::Quirks;
use crate::llvm::{Kind, Shape, Type, Value};
use crate::target::Target;

/// A type that the target lacks. The variants are ordered from easiest to hardest to support.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum UnsupportedType {
    /// An integer of this many bits.
    Width(u32),
    /// A vector of this many lanes.
    Vector(u32),
    /// A floating-point format, by its name in LLVM.
    Float(&'static str),
    Fp128,
}

#[derive(Default)]
struct Classification {
    /// The quirks of the type and of all types that it refers to, including a typed pointer's
    /// pointee.
    quirks: Quirks,
    lacks: Vec<UnsupportedType>,
}

/// Classifies types, and caches the results.
pub(crate) struct Types {
    target: Target,
    classified: RefCell<FxHashMap<usize, Rc<Classification>>>,
    value_quirks: RefCell<FxHashMap<usize, Quirks>>,
}

impl Types {
    pub(crate) fn new(target: &Target) -> Self {
        Self {
            target: target.clone(),
            classified: RefCell::default(),
            value_quirks: RefCell::default(),
        }
    }

    /// The hardest unsupported type among a type and those that it refers to.
    pub(crate) fn lack(&self, ty: Type) -> Option<UnsupportedType> {
        self.classify(ty).lacks.iter().max().copied()
    }

    /// The quirks that affect a value of this type.
    pub(super) fn quirks(&self, ty: Type) -> Quirks {
        self.classify(ty).quirks
    }

    fn classify(&self, ty: Type) -> Rc<Classification> {
        let mut classified = self.classified.borrow_mut();
        let classification = classified.entry(ty.key()).or_insert_with(|| {
            let mut it = Classification { quirks: self.value_quirks(ty), lacks: Vec::new() };
            let (mut seen, mut pending) = (FxHashSet::default(), vec![ty]);
            while let Some(part) = pending.pop() {
                match part.shape() {
                    Shape::Int(bits) if is_odd(&self.target, part) => {
                        it.lacks.push(UnsupportedType::Width(bits));
                        it.quirks |= Quirks::ODD_WIDTHS | Quirks::ALTERA_EXTENSION;
                        if bits > 64 {
                            it.quirks |= Quirks::WIDE_INTEGERS | Quirks::WIDE_CONSTANTS;
                        }
                    }
                    Shape::Vector(lanes) if !self.target.has_vector_length(lanes) => {
                        it.lacks.push(UnsupportedType::Vector(lanes));
                    }
                    Shape::Float(128) => it.lacks.push(UnsupportedType::Fp128),
                    Shape::ForeignFloat(name) => it.lacks.push(UnsupportedType::Float(name)),
                    _ => {}
                }
                pending.extend(part.parts().into_iter().filter(|part| seen.insert(part.key())));
            }
            Rc::new(it)
        });
        Rc::clone(classification)
    }

    /// The quirks in [`Quirks::OF_TYPES`] of a type and its members, without following pointers.
    pub(super) fn value_quirks(&self, ty: Type) -> Quirks {
        if let Some(&known) = self.value_quirks.borrow().get(&ty.key()) {
            return known;
        }
        // A pointee, or a parameter of a target extension type, is not part of the value.
        let parts = if ty.space().is_some() || ty.shape() == Shape::Other {
            Vec::new()
        } else {
            ty.parts()
        };
        let has_pointer = parts.iter().any(|part| part.space().is_some());
        let mut quirks: Quirks = parts.iter().map(|&part| self.value_quirks(part)).collect();
        let mut note = |quirk, applies| quirks |= if applies { quirk } else { Quirks::empty() };
        match ty.shape() {
            Shape::Int(bits) => {
                note(Quirks::ODD_WIDTHS, is_odd(&self.target, ty) && bits <= Target::WIDEST);
                note(Quirks::LONG_INTEGERS, bits > Target::WIDEST);
            }
            Shape::Float(bits) => note(Quirks::FP128, bits == 128),
            Shape::ForeignFloat(name) => note(Quirks::BFLOAT, name == "bfloat"),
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
        self.value_quirks.borrow_mut().insert(ty.key(), quirks);
        quirks
    }

    pub(super) fn holds_pointer(&self, ty: Type) -> bool {
        ty.space().is_some()
            || self
                .value_quirks(ty)
                .intersects(Quirks::AGGREGATE_POINTERS | Quirks::POINTER_VECTORS)
    }

    /// The result type, object type and operand types of an instruction, an expression or a global.
    pub(crate) fn around(value: Value<'_>) -> impl Iterator<Item = Type<'_>> {
        let operands = value.operands().filter(move |_| !value.is(Kind::Variable));
        [value.ty()].into_iter().chain(value.object_type()).chain(operands.map(Value::ty))
    }
}

/// The types that must be replaced before the producer runs.
pub(super) struct IllegalTypes {
    pub(super) types: Types,
    pub(super) quirks: Quirks,
}

impl IllegalTypes {
    /// Whether a type is illegal for a value. Integers of more than 128 bits do not count: only
    /// `split/limbs.rs` can replace them.
    pub(super) fn as_value(&self, ty: Type) -> bool {
        self.types.value_quirks(ty).intersects(self.quirks - Quirks::LONG_INTEGERS)
    }

    /// Whether a type is illegal in memory. A pointer member is legal there, as it is loaded
    /// separately.
    pub(super) fn in_memory(&self, ty: Type) -> bool {
        self.types.value_quirks(ty).intersects(self.quirks - Quirks::AGGREGATE_POINTERS)
    }
}

/// Whether this is an integer of a width that the target lacks, or a vector of them.
pub(super) fn is_odd(target: &Target, ty: Type) -> bool {
    ty.width().is_some_and(|bits| bits != 1 && !target.has_width(bits))
}
