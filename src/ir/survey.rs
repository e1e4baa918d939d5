//! Finds, in one walk over the IR, the quirks that would affect it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::quirks::Quirks;
use super::types::Types;
use super::{builtins, detect, memory};
use crate::llvm::{Ir, Shape, Type, Value, opcode};
use crate::target::Target;

pub(crate) struct Survey {
    /// The quirks that would affect any part of the module, whichever the producer.
    pub(crate) all: Quirks,
    by_function: FxHashMap<usize, Quirks>,
    pub(super) declarations: Vec<Declaration>,
    pub(super) updates_atomically: bool,
}

/// A function without a body.
pub(super) struct Declaration {
    pub(super) name: String,
    pub(super) is_used: bool,
    /// The quirks of its type and, for a built-in, of its calls.
    pub(super) quirks: Quirks,
    pub(super) is_on_halves: bool,
}

impl Survey {
    pub(crate) fn of(ir: &Ir, target: &Target) -> Self {
        let types = Types::new(target);
        let mut all: Quirks = ir.variables().map(|it| detect::of_variable(it, &types)).collect();
        all.set(Quirks::ALIASES, ir.aliases().next().is_some());
        let exports_data = ir.variables().any(|it| it.is_visible() && it.initializer().is_some());
        all.set(Quirks::DATA_ONLY, exports_data && ir.definitions().is_empty());
        let (mut by_function, mut declarations) = (FxHashMap::default(), Vec::new());
        let mut updates_atomically = false;
        let recursive = FxHashSet::from_iter(ir.call_graph().cycles(ir.definitions()).concat());
        for function in ir.functions() {
            let mut allocas = Vec::new();
            let code = function.instructions().map(|it| {
                let opcode = it.opcode().unwrap_or_default();
                updates_atomically |=
                    matches!(opcode, opcode::ATOMIC_RMW | opcode::COMPARE_EXCHANGE);
                allocas.extend((opcode == opcode::ALLOCA).then_some(it));
                detect::of_instruction(it, &types)
            });
            let mut quirks = detect::of_function(function, &types) | code.collect();
            quirks.set(Quirks::RECURSION, recursive.contains(&function));
            if !memory::dynamic_among(function, allocas).is_empty() {
                quirks |= Quirks::DYNAMIC_ALLOCAS;
            }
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
        Self { all, by_function, declarations, updates_atomically }
    }

    pub(super) fn in_function(&self, function: Value) -> Quirks {
        self.by_function.get(&function.key()).copied().unwrap_or_default()
    }

    /// Whether the module calls an undefined function whose name satisfies `picks`.
    pub(super) fn calls(&self, picks: impl Fn(&str) -> bool) -> bool {
        self.declarations.iter().any(|it| it.is_used && picks(&it.name))
    }
}

impl Declaration {
    fn of(function: Value, quirks: Quirks) -> Self {
        // An intrinsic is overloaded on its first parameter. Booleans further on are only flags.
        let parts = function.object_type().map(Type::parts).unwrap_or_default();
        let operand = match parts[..] {
            [result, first, ..] if !result.is_void() => Some(first.lane().shape()),
            _ => None,
        };
        let mut quirks = quirks & Quirks::OF_TYPES | builtins::quirks(function);
        quirks.set(Quirks::BOOLEAN_INTRINSICS, operand == Some(Shape::Int(1)));
        let is_on_halves = operand == Some(Shape::Float(16));
        Self { name: function.name(), is_used: function.is_used(), quirks, is_on_halves }
    }
}
