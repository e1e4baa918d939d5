//! Finds the IR constructs that a producer may not support, and removes them for a trial run.

use crate::diagnostic::{Diagnostic, Location, demangle};
use crate::ir::quirks::Family;
use crate::ir::{
    IrContext, Types, UnsupportedType, is_empty_assembly, is_reserved, is_variadic, placeholder,
    stack_intrinsic,
};
use crate::llvm::{Ir, Kind, Space, Value, opcode};
use crate::marker::Facts;
use crate::module::Graph;

/// The name of the marker that stands for a value whose instruction is hidden.
pub(super) const HIDDEN: &str = "hidden";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Suspect {
    /// An intrinsic that has no rule.
    Intrinsic(String),
    DynamicAlloca,
    /// An external variable in local memory, by its name.
    DynamicShared(String),
    Type(UnsupportedType),
    Assembly,
    /// A call through a pointer, or with the name of a function, a use of its address.
    FunctionPointer(Option<String>),
    ComputedGoto,
    /// A call of this variadic function, or its reading of arguments.
    Variadic(String),
    ConstantCast,
}

/// A suspect, and where it is.
pub(super) struct Occurrence {
    pub(super) suspect: Suspect,
    pub(super) place: Place,
}

pub(super) struct Place {
    location: Option<Location>,
    /// The function and the kernels that reach it, or else the variable.
    owner: Result<(String, Vec<String>), String>,
}

impl Place {
    /// The place of a whole function or variable.
    pub(super) fn of(ir: &Ir, calls: &Graph<Value>, global: Value) -> Self {
        let reaching = calls.reaching([global]);
        let kernels = ir.functions().filter(|it| it.is_kernel() && reaching.contains(it));
        let owner = match global.is(Kind::Function) {
            true => Ok((global.name(), kernels.map(Value::name).collect())),
            false => Err(global.name()),
        };
        Self { location: global.location(), owner }
    }

    pub(super) fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        let diagnostic = diagnostic.at(self.location.clone());
        match &self.owner {
            Ok((function, kernels)) => diagnostic.inside(Some(function), kernels.clone()),
            Err(variable) => diagnostic.note(format!("in the variable `{}`", demangle(variable))),
        }
    }
}

fn in_call(call: Value, cx: &IrContext) -> Option<Suspect> {
    let (called, name) = (call.called()?, call.called()?.name());
    let is_translator = || cx.producer.version().0 == Family::Translator;
    let lacks_rule = || {
        let is_producers_own = name.starts_with("llvm.dbg.")
            || name.starts_with("llvm.spv.")
            || (name.starts_with("llvm.experimental.convergence.") && !is_translator());
        let is_prepared = name.starts_with("llvm.masked.");
        cx.options.rules.claims(&name, &cx.target)
            && cx.options.rules.get(&name).is_none()
            && !(is_producers_own || is_prepared || stack_intrinsic(call).is_some())
    };
    let is_built_in =
        || !called.has_body() && (name.contains("printf") || cx.options.rules.get(&name).is_some());
    match called.kind() {
        Kind::Assembly => (!is_empty_assembly(call)).then_some(Suspect::Assembly),
        Kind::Function if name.starts_with("llvm.va_") => {
            Some(Suspect::Variadic(call.function()?.name()))
        }
        Kind::Function if lacks_rule() => Some(Suspect::Intrinsic(name)),
        Kind::Function if is_variadic(called) && !is_built_in() => Some(Suspect::Variadic(name)),
        Kind::Function | Kind::Alias => None,
        _ => Some(Suspect::FunctionPointer(None)),
    }
}

/// The suspect that an instruction or a constant is by itself, whatever its operands are.
fn in_operation(value: Value) -> Option<Suspect> {
    let is_constant = |it: Value| it.ty().space() == Some(Space::CONSTANT);
    match (value.opcode(), value.kind()) {
        (Some(opcode::ALLOCA), _) if !value.operand(0).is(Kind::Integer) => {
            Some(Suspect::DynamicAlloca)
        }
        (Some(opcode::ADDRESS_SPACE_CAST), _)
            if is_constant(value) || is_constant(value.operand(0)) =>
        {
            Some(Suspect::ConstantCast)
        }
        (Some(opcode::VA_ARG), _) => Some(Suspect::Variadic(value.function()?.name())),
        (Some(opcode::INDIRECT_BRANCH), _) | (_, Kind::Label) => Some(Suspect::ComputedGoto),
        (_, Kind::Function) => Some(Suspect::FunctionPointer(Some(value.name()))),
        (_, Kind::Variable)
            if value.ty().space() == Some(Space::LOCAL) && value.initializer().is_none() =>
        {
            Some(Suspect::DynamicShared(value.name()))
        }
        _ => None,
    }
}

/// The suspect in an instruction or a variable. Of its types, only the least supported counts.
fn suspect_in(value: Value, types: &Types, cx: &IrContext) -> Option<Suspect> {
    let constants = value.arguments().into_iter().flat_map(Value::referenced_constants);
    let itself = value.is(Kind::Instruction).then_some(value);
    let lack = || Types::around(value).filter_map(|ty| types.lack(ty)).max().map(Suspect::Type);
    in_call(value, cx)
        .or_else(|| itself.into_iter().chain(constants).find_map(in_operation))
        .or_else(lack)
}

fn variables(ir: &Ir) -> impl Iterator<Item = Value<'_>> {
    ir.variables().filter(|&it| !is_reserved(it))
}

/// Each suspect instruction and variable, and in each function the first use of each suspect type.
pub(super) fn find(ir: &Ir, cx: &IrContext) -> Vec<Occurrence> {
    let (types, calls, mut occurrences) = (Types::new(&cx.target), ir.call_graph(), Vec::new());
    for owner in variables(ir).chain(ir.functions()) {
        let mut found: Vec<(Suspect, Option<Location>)> = Vec::new();
        for value in
            owner.is(Kind::Variable).then_some(owner).into_iter().chain(owner.instructions())
        {
            let Some(suspect) = suspect_in(value, &types, cx) else { continue };
            let location = value.location();
            let is_said_once = matches!(suspect, Suspect::Type(_) | Suspect::DynamicShared(_))
                || suspect == Suspect::Variadic(owner.name());
            match found.iter_mut().rfind(|(known, _)| *known == suspect) {
                Some((_, known)) if known.is_none() => *known = location,
                Some((_, known)) if is_said_once || *known == location => {}
                _ => found.push((suspect, location)),
            }
        }
        occurrences.extend(found.into_iter().map(|(suspect, location)| {
            let whole = Place::of(ir, &calls, owner);
            Occurrence { suspect, place: Place { location: location.or(whole.location), ..whole } }
        }));
    }
    occurrences
}

/// Removes all that contains one of `hidden`. What is left computes nonsense, and serves
/// only to see whether the producer takes it.
pub(super) fn hide(ir: &Ir, hidden: &[&Suspect], cx: &IrContext) {
    let types = Types::new(&cx.target);
    let is_hidden = |&value: &Value| {
        suspect_in(value, &types, cx).is_some_and(|it| hidden.contains(&&it))
            || (hidden.contains(&&Suspect::DynamicAlloca) && stack_intrinsic(value).is_some())
    };
    let mut emptied = Vec::new();
    for instruction in
        Vec::from_iter(ir.functions().flat_map(Value::instructions).filter(is_hidden))
    {
        let ty = instruction.ty();
        match instruction.opcode() {
            _ if instruction.next().is_none() => emptied.extend(instruction.function()),
            _ if ty.is_void() => ir.erase(instruction),
            Some(opcode::PHI) => ir.replace(instruction, ty.null()),
            _ if types.lack(ty).is_some() => ir.replace(instruction, ty.null()),
            _ => placeholder::replace(ir, instruction, HIDDEN, Facts::default(), &[]),
        }
        // Its type may hold the suspect too.
        if let Some(callee) = instruction.callee().filter(|it| !it.has_body() || is_variadic(*it)) {
            ir.erase_unused(callee);
        }
    }
    for variable in variables(ir).filter(is_hidden) {
        if let Some(ty) = variable.object_type() {
            ir.initialize(variable, ty.null());
        }
        ir.erase_unused(variable);
    }
    empty(ir, &emptied);
}

/// Replaces the bodies of these functions with `unreachable`.
pub(super) fn empty(ir: &Ir, functions: &[Value]) {
    // The old code must still verify, and some intrinsics are valid only in the entry block.
    let code = functions.iter().flat_map(|it| it.instructions());
    code.filter(|it| it.has_opcode(opcode::CALL)).for_each(|call| ir.erase(call));
    functions.iter().for_each(|&it| ir.define(it).unreachable());
    ir.run_passes(&[c"simplifycfg"], |it| functions.contains(&it));
}
