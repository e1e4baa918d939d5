//! One walk over the IR, which finds the quirks that it would run into.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::{Ir, Shape, Type, Value, opcode};
use crate::quirks::Quirks;
use crate::target::Target;

pub(crate) struct Survey {
    /// What any part of the module runs into.
    pub(crate) all: Quirks,
    by_function: FxHashMap<usize, Quirks>,
    pub(super) declarations: Vec<Declaration>,
}

/// A function without a body.
pub(super) struct Declaration {
    pub(super) name: String,
    pub(super) is_used: bool,
    /// What its type runs into.
    pub(super) quirks: Quirks,
    pub(super) is_on_halves: bool,
}

impl Survey {
    pub(crate) fn of(ir: &Ir, target: &Target) -> Self {
        let mut types = Types::new(*target);
        let mut all: Quirks = ir.variables().map(|it| types.quirks_of(it)).collect();
        let (mut by_function, mut declarations) = (FxHashMap::default(), Vec::new());
        for function in ir.functions() {
            let values = [function].into_iter().chain(function.instructions());
            let quirks: Quirks = values.map(|it| types.quirks_of(it)).collect();
            all |= quirks;
            match function.has_body() {
                true => by_function.extend([(function.key(), quirks)]),
                false => declarations.push(Declaration::of(function, quirks)),
            }
        }
        if target.takes_intrinsics() {
            all = Quirks::empty();
        }
        all.set(Quirks::DEBUG_EXPRESSIONS, ir.has_debug_info());
        Self { all, by_function, declarations }
    }

    pub(super) fn in_function(&self, function: Value) -> Quirks {
        self.by_function.get(&function.key()).copied().unwrap_or_default()
    }
}

impl Declaration {
    fn of(function: Value, mut quirks: Quirks) -> Self {
        // An intrinsic is overloaded on its first parameter. Booleans further on are only flags.
        let parts = function.object_type().map(Type::parts).unwrap_or_default();
        let operand = match parts[..] {
            [result, first, ..] if result.shape() != Shape::Void => Some(first.lane()),
            _ => None,
        };
        quirks.set(Quirks::BOOLEAN_INTRINSICS, operand == Some(Shape::Int(1)));
        let is_on_halves = operand == Some(Shape::Float(16));
        Self { name: function.name(), is_used: function.is_used(), quirks, is_on_halves }
    }
}

/// A type that the target lacks. Of two, the greater is the harder to carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lack {
    /// An integer of this many bits.
    Width(u32),
    /// A vector of this many lanes.
    Vector(u32),
    Fp128,
}

/// Judges types, each once.
pub(crate) struct Types {
    target: Target,
    judged: FxHashMap<usize, (Quirks, Vec<Lack>)>,
}

impl Types {
    pub(crate) fn new(target: Target) -> Self {
        Self { target, judged: FxHashMap::default() }
    }

    /// What the target lacks in a type and in its parts.
    pub(crate) fn lacks(&mut self, ty: Type) -> &[Lack] {
        &self.judge(ty).1
    }

    fn judge(&mut self, ty: Type) -> &(Quirks, Vec<Lack>) {
        let target = &self.target;
        self.judged.entry(ty.key()).or_insert_with(|| {
            let (mut quirks, mut lacks) = (Quirks::empty(), Vec::new());
            let (mut seen, mut pending) = (FxHashSet::default(), vec![ty]);
            while let Some(part) = pending.pop() {
                match part.shape() {
                    Shape::Int(bits) if is_odd(target, part) => {
                        lacks.push(Lack::Width(bits));
                        quirks |= Quirks::ODD_WIDTHS | Quirks::ALTERA_EXTENSION;
                        if bits > 64 {
                            quirks |= Quirks::WIDE_INTEGERS | Quirks::WIDE_CONSTANTS;
                        }
                    }
                    Shape::Vector(lanes) if !target.has_vector_length(lanes) => {
                        lacks.push(Lack::Vector(lanes));
                        quirks |= Quirks::ODD_VECTORS;
                    }
                    Shape::Vector(_) if is_odd(target, part) => quirks |= Quirks::ODD_LANES,
                    Shape::Float(128) => lacks.push(Lack::Fp128),
                    _ => {}
                }
                pending.extend(part.parts().into_iter().filter(|part| seen.insert(part.key())));
            }
            (quirks, lacks)
        })
    }

    /// The types that an instruction or a global has to do with.
    pub(crate) fn around(value: Value<'_>) -> impl Iterator<Item = Type<'_>> {
        let operands = value.opcode().map(|_| value.operands().map(Value::ty));
        [value.ty()].into_iter().chain(value.object_type()).chain(operands.into_iter().flatten())
    }

    /// What an instruction or a global runs into.
    pub(super) fn quirks_of(&mut self, value: Value) -> Quirks {
        let by_type: Quirks = Self::around(value).map(|ty| self.judge(ty).0).collect();
        let Some(opcode) = value.opcode() else {
            return if value.has_parameter_with("byval") {
                by_type | Quirks::UNTYPED_BY_VALUE
            } else {
                by_type
            };
        };
        let first = || value.operands().next().map(Value::ty);
        let takes_boolean = || first().and_then(Type::width) == Some(1);
        by_type
            | match (opcode, opcode::name(opcode)) {
                (opcode::SWITCH, _) if takes_boolean() => Quirks::BOOLEAN_SWITCH,
                (opcode::SWITCH, _) if by_type.contains(Quirks::ODD_WIDTHS) => Quirks::ODD_SWITCH,
                (opcode::FREEZE, _) => Quirks::FREEZE,
                // Producers turn these into logic.
                (_, None | Some("and" | "or" | "xor" | "trunc" | "zext" | "sext" | "uitofp")) => {
                    Quirks::empty()
                }
                (opcode::ICMP, _)
                    if !takes_boolean() || matches!(value.predicate(), Some("eq" | "ne")) =>
                {
                    Quirks::empty()
                }
                _ if takes_boolean() || value.ty().width() == Some(1) => Quirks::BOOLEAN_ARITHMETIC,
                _ => Quirks::empty(),
            }
    }
}

/// Whether this is an integer of a width that the target lacks, or a vector of them.
pub(super) fn is_odd(target: &Target, ty: Type) -> bool {
    ty.width().is_some_and(|bits| bits != 1 && !target.has_width(bits))
}
