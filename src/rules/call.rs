//! The input and the result of a rule.

use std::cell::{Cell, OnceCell, RefCell};

use spirv::{Decoration, ExecutionMode, FPRoundingMode, FunctionControl, Op};

use crate::builder::{Builder, Value};
use crate::marker::Callee;
use crate::module::{Id, Module, Type};

/// What replaces a call, in addition to the code that the rule emitted.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Lowering {
    /// Nothing. Only for calls without a result.
    Erase,
    /// This value, which must have the call's result type.
    Value(Value),
    /// The call stays, as a call of an import.
    Keep,
}

/// One call, already checked against its rule's signature.
pub struct Call<'a> {
    pub(crate) callee: &'a Callee,
    pub(crate) result_type: Type,
    pub(crate) args: &'a [Value],
    pub(crate) environment: &'a Environment<'a>,
    pub(crate) caveats: RefCell<Vec<&'static str>>,
    pub(crate) is_forwarded: Cell<bool>,
}

impl Call<'_> {
    /// The name that is called, with any type suffixes.
    pub fn name(&self) -> &str {
        &self.callee.name
    }

    /// The type of the call's result.
    pub fn result_type(&self) -> Type {
        self.result_type
    }

    /// The arguments, in LLVM's order.
    pub fn args(&self) -> &[Value] {
        self.args
    }

    /// The first `N` arguments, which the signature guarantees.
    pub(super) fn take<const N: usize>(&self) -> [Value; N] {
        std::array::from_fn(|index| self.args[index])
    }

    /// The value of an argument that the signature marks `const`.
    pub(super) fn immediate(&self, b: &Builder, index: usize) -> u128 {
        b.constant(self.args[index]).unwrap_or_default()
    }

    /// What is known of the alignment of a pointer argument.
    pub(super) fn alignment(&self, index: usize) -> u32 {
        let stated = self.callee.facts.alignments.get(&index).copied().unwrap_or(1);
        stated.max(self.environment.alignment(self.args[index].id))
    }

    /// Calls the function of this linkage name instead, with the same arguments.
    pub(crate) fn forward(&self, b: &Builder, name: &str, control: FunctionControl) -> Lowering {
        self.is_forwarded.set(true);
        Lowering::Value(b.call_linked(name, self.callee.id, control, self.result_type, self.args))
    }

    /// Warns of a limitation of the rewrite, once for each module.
    pub(super) fn warn(&self, caveat: &'static str) {
        self.caveats.borrow_mut().push(caveat);
    }

    /// The first metadata string that starts with `prefix`, without it.
    pub(super) fn metadata(&self, prefix: &str) -> Option<&str> {
        self.callee.facts.metadata.iter().find_map(|text| text.strip_prefix(prefix))
    }
}

/// What rules need to know of the module as a whole.
pub(crate) struct Environment<'m> {
    module: &'m Module,
    sets_rounding: bool,
    declared_rounding: OnceCell<Option<String>>,
}

impl<'m> Environment<'m> {
    pub(crate) fn new(module: &'m Module, sets_rounding: bool) -> Self {
        Self { module, sets_rounding, declared_rounding: OnceCell::new() }
    }

    /// Fails, with the reason, unless all arithmetic is known to round to nearest even.
    pub(super) fn rounds_to_nearest(&self) -> Result<(), String> {
        let reason = match self.declared_rounding.get_or_init(|| declared_rounding(self.module)) {
            _ if self.sets_rounding => "calls `llvm.set.rounding`".into(),
            Some(mode) => format!("declares {mode}"),
            None => return Ok(()),
        };
        Err(format!("depends on the rounding mode, which is unknown because the module {reason}"))
    }

    fn alignment(&self, pointer: Id) -> u32 {
        let of = |id| {
            let stated = self.module.decoration(id, Decoration::Alignment);
            stated.map(|it| it.decoration_value()).filter(|it| it.is_power_of_two()).unwrap_or(1)
        };
        of(pointer).max(of(self.module.uncast(pointer)))
    }
}

fn declared_rounding(module: &Module) -> Option<String> {
    use ExecutionMode::{RoundingModeRTNINTEL, RoundingModeRTPINTEL, RoundingModeRTZ};
    let mut modes =
        module.find(Op::ExecutionMode).filter_map(|it| ExecutionMode::from_u32(it.mode()));
    let mode = modes
        .find(|it| matches!(it, RoundingModeRTZ | RoundingModeRTPINTEL | RoundingModeRTNINTEL));
    let mut functions = module.decorations(Decoration::FunctionRoundingModeINTEL);
    let per_function = functions.any(|inst| inst.word(4) != FPRoundingMode::RTE as u32);
    let per_function = per_function.then(|| "FunctionRoundingModeINTEL".into());
    mode.map(|mode| format!("{mode:?}")).or(per_function)
}
