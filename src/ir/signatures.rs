//! Legalizes the types of function parameters and results.
//!
//! An odd-width integer is passed in its promoted type, and any other illegal value through memory.
//! This depends only on the type and the producer, so separately built modules agree. The
//! conversions on both sides of a call still use illegal types, which the `split` passes remove.
//!
//! ```text
//! i33 @f(<5 x float> %v)   =>   i64 @f(ptr byval([8 x float]) %v)
//! ```
//!
//! In a module with flat pointers (see `split/pointers.rs`), private pointers also become generic.
//! Another module cannot know that. So in a module for linking, such a function is renamed to
//! `f.generic`, and the symbol `f` always has the declared pointers.

use rustc_hash::FxHashSet;

use super::context::{ANY_WIDTH_EXTENSION, IrContext};
use super::memory;
use super::pass::Pass;
use super::quirks::Quirks;
use super::split::widths;
use super::storage::Storage;
use super::types::IllegalTypes;
use crate::diagnostic::{Code, Diagnostic, Result, demangle};
use crate::llvm::{Access, Cursor, Ir, Kind, Place, Shape, Space, Type, Value, opcode};
use crate::names::{opencl_c, symbol};

pub(crate) const PASS: Pass = Pass::prepare(
    "signatures",
    |cx| !cx.type_quirks().is_empty() || cx.is_affected_by(Quirks::PRIVATE_CASTS),
    run,
);

/// The attributes that no longer hold once a function takes or returns a value through memory.
const MEMORY_ATTRIBUTES: [&str; 7] = [
    "memory",
    "readnone",
    "readonly",
    "writeonly",
    "inaccessiblememonly",
    "argmemonly",
    "speculatable",
];

pub(super) fn drop_memory_attributes(owner: Value) {
    MEMORY_ATTRIBUTES.iter().for_each(|attribute| owner.set_attribute(attribute, false));
}

#[derive(Clone, Copy, PartialEq)]
enum Passing<'ir> {
    Unchanged,
    /// As an integer or a pointer of this type.
    As(Type<'ir>),
    /// Through a pointer to a copy of this type. The pointer for a result is the first parameter.
    InMemory(Type<'ir>),
}

impl Passing<'_> {
    fn moves_pointer(self) -> bool {
        matches!(self, Self::As(ty) if ty.space().is_some())
    }
}

struct Plan<'ir> {
    /// Each original type, and how it is passed now.
    result: (Type<'ir>, Passing<'ir>),
    parameters: Vec<(Type<'ir>, Passing<'ir>)>,
    /// The types of further parameters, which come last.
    appended: Vec<Type<'ir>>,
    is_variadic: bool,
}

/// Ends the name of a linked function whose private pointers became generic.
pub(crate) const GENERIC_SUFFIX: &str = ".generic";

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let (illegal, has_flat_pointers) =
        (cx.illegal_for_producer(), cx.is_affected_by(Quirks::PRIVATE_CASTS));
    let mut with_private_pointers = FxHashSet::default();
    let splits_symbols = has_flat_pointers && cx.is_for_linking;
    if splits_symbols {
        let linked = Vec::from_iter(ir.functions().filter(|&it| links_private_pointers(it, cx)));
        with_private_pointers.extend(linked.into_iter().filter_map(|it| split_symbol(ir, it)));
    }
    // The backend crashes on odd lanes only in a call, so a kernel keeps those that the user enabled.
    let mut in_kernels = cx.illegal_for_producer();
    if cx.target.enables(ANY_WIDTH_EXTENSION) {
        in_kernels.quirks.remove(Quirks::ODD_LANES);
    }
    let plan_for = |owner, callee, ty| {
        let illegal = if Value::is_kernel(owner) { &in_kernels } else { &illegal };
        let has_flat_pointers = has_flat_pointers && !with_private_pointers.contains(&callee);
        Plan::of(ir, owner, ty, illegal, has_flat_pointers).filter(|_| !is_fixed(callee, cx))
    };
    let calls =
        ir.functions().flat_map(Value::instructions).filter(|it| it.has_opcode(opcode::CALL));
    for call in Vec::from_iter(calls) {
        if let (Some(callee), Some(ty)) = (call.called(), call.called_type())
            && let Some(plan) = plan_for(call, callee, ty)
        {
            plan.call(ir, call, callee, Vec::new());
        }
    }
    for mut function in Vec::from_iter(ir.functions()) {
        if let Some(plan) = function.object_type().and_then(|ty| plan_for(function, function, ty)) {
            if function.is_kernel() && plan.passings().any(Passing::moves_pointer) {
                cx.say(moved_pointers(function));
            }
            let new = plan.rebuild(ir, function);
            ir.replace(function, new.as_pointer(function.ty()));
            function = new;
        }
        // A linker wants every import resolved, even the form of a symbol that nothing calls.
        if splits_symbols && !function.has_body() {
            ir.erase_unused(function);
        }
    }
    Ok(())
}

/// The warning for a kernel whose private pointers become global ones.
fn moved_pointers(kernel: Value) -> Diagnostic {
    let message = format!(
        "the private pointer parameters of kernel `{}` became global pointers",
        demangle(&kernel.name())
    );
    Diagnostic::warning(Code::Caveat, message)
        .at(kernel.location())
        .note("the module uses address space 0 for other memory too")
        .help("declare the parameters in address space 1")
}

/// Whether a pointer parameter stands for an object that is passed itself, and so is private.
fn is_passed_in_place(owner: Value, index: usize) -> bool {
    let has = |attribute| owner.pointee_of(index, attribute).is_some();
    has("byval") || (owner.is_kernel() && has("byref"))
}

/// Whether a callee's signature must not change, because a rule or the runtime implements it.
pub(super) fn is_fixed(callee: Value, cx: &IrContext) -> bool {
    if !callee.is(Kind::Function) || callee.has_body() {
        return callee.is(Kind::Assembly);
    }
    let name = callee.name();
    symbol::is_intrinsic(&name)
        || opencl_c::is_built_in(&name)
        || name == "printf"
        || cx.target.supplier(&name).is_some()
        || cx.has_rule(callee)
}

fn is_private_pointer(ty: Type) -> bool {
    ty.space() == Some(Space::PRIVATE)
}

/// The values among `values`, the parameters or arguments of `owner`, that would become generic.
fn private_pointers<'ir>(
    owner: Value<'ir>,
    values: impl IntoIterator<Item = Value<'ir>>,
) -> impl Iterator<Item = Value<'ir>> {
    values.into_iter().enumerate().filter_map(move |(index, value)| {
        (is_private_pointer(value.ty()) && owner.pointee_of(index, "byval").is_none())
            .then_some(value)
    })
}

/// Whether a function is imported or exported, and takes or returns a private pointer.
fn links_private_pointers(function: Value, cx: &IrContext) -> bool {
    let is_linked = function.is_visible() || !function.has_body();
    let has_pointer = function.object_type().is_some_and(|ty| is_private_pointer(ty.parts()[0]))
        || private_pointers(function, function.parameters()).next().is_some();
    is_linked && has_pointer && !function.is_kernel() && !is_fixed(function, cx)
}

/// Renames a function that is about to get generic pointers, and returns a new one with the old
/// name and type. A definition exports that as a wrapper. An import uses it for the calls that pass
/// only local variables.
///
/// There is no such function if the result is a pointer, which need not point to private memory,
/// or if the arguments are variadic and so cannot be forwarded.
fn split_symbol<'ir>(ir: &'ir Ir, function: Value<'ir>) -> Option<Value<'ir>> {
    let (name, ty) = (function.name(), function.object_type()?);
    ir.rename(function, &format!("{name}{GENERIC_SUFFIX}"));
    let result = ty.parts()[0];
    if is_private_pointer(result) || ty.is_variadic() {
        return None;
    }
    let original = ir.declare(&name, result, &Vec::from_iter(function.parameters()))?;
    if function.has_body() {
        forward(ir, original, function);
        ir.copy_linkage(function, original);
        return Some(original);
    }
    Plan::unchanged(ty).describe(ir, original, function);
    let is_local = |it| memory::underlying_object(it).has_opcode(opcode::ALLOCA);
    for call in function.direct_calls() {
        if private_pointers(call, call.arguments()).all(is_local) {
            ir.set_operand(call, call.operands().count() - 1, original);
        }
    }
    Some(original)
}

/// A function that takes over the name and the code of `old`.
pub(super) fn copy<'ir>(ir: &'ir Ir, old: Value<'ir>) -> Value<'ir> {
    Plan::unchanged(old.object_type().unwrap_or(old.ty())).rebuild(ir, old)
}

/// Gives a function a body that calls `target`, which has the same type.
pub(super) fn forward(ir: &Ir, function: Value, target: Value) {
    let (at, args) = (ir.define(function), Vec::from_iter(function.parameters()));
    let call = at.call(target, &args);
    for place in (0..args.len()).map(Place::Parameter).chain([Place::Result]) {
        function.copy_attributes(place, target, place);
        call.copy_attributes(place, target, place);
    }
    at.ret(Some(call));
}

/// A function that replaces `old`, and takes pointers of these types after its parameters. They take
/// the place of any variadic ones.
pub(super) fn append_parameters<'ir>(
    ir: &'ir Ir,
    old: Value<'ir>,
    pointers: impl Iterator<Item = Type<'ir>>,
) -> Value<'ir> {
    let unchanged = Plan::unchanged(old.object_type().unwrap_or(old.ty()));
    let new =
        Plan { appended: pointers.collect(), is_variadic: false, ..unchanged }.rebuild(ir, old);
    ir.replace(old, new.as_pointer(old.ty()));
    new
}

/// Replaces a call with one of a function that [`append_parameters`] made.
pub(super) fn append_arguments<'ir>(
    ir: &'ir Ir,
    old: Value<'ir>,
    callee: Value<'ir>,
    pointers: Vec<Value<'ir>>,
) {
    let unchanged = Plan::unchanged(old.called_type().unwrap_or(old.ty()));
    let plan = Plan {
        appended: pointers.iter().map(|it| it.ty()).collect(),
        is_variadic: false,
        ..unchanged
    };
    plan.call(ir, old, callee, pointers);
}

impl<'ir> Plan<'ir> {
    fn unchanged(ty: Type<'ir>) -> Self {
        let mut parts = Vec::from_iter(ty.parts().into_iter().map(|it| (it, Passing::Unchanged)));
        Self {
            result: parts.remove(0),
            parameters: parts,
            appended: Vec::new(),
            is_variadic: ty.is_variadic(),
        }
    }

    /// For a function or a call of type `ty`. `None` if nothing has to change.
    fn of(
        ir: &'ir Ir,
        owner: Value,
        ty: Type<'ir>,
        illegal: &IllegalTypes,
        has_flat_pointers: bool,
    ) -> Option<Self> {
        let space = if owner.is_kernel() { Space::GLOBAL } else { Space::GENERIC };
        let passing = |ty: Type<'ir>| match ty.shape() {
            Shape::Pointer(Space::PRIVATE) if has_flat_pointers => Passing::As(ty.moved_to(space)),
            _ if !illegal.as_value(ty) => Passing::Unchanged,
            Shape::Int(bits) => Passing::As(widths::promoted_type(ir, bits)),
            _ => {
                Passing::InMemory(Storage { ir, replaces: &|ty| illegal.as_value(ty) }.of_type(ty))
            }
        };
        let mut plan = Self::unchanged(ty);
        plan.result.1 = passing(plan.result.0);
        for (index, parameter) in plan.parameters.iter_mut().enumerate() {
            if !is_passed_in_place(owner, index) {
                parameter.1 = passing(parameter.0);
            }
        }
        let changes = plan.passings().any(|it| it != Passing::Unchanged);
        changes.then_some(plan)
    }

    fn passings(&self) -> impl Iterator<Item = Passing<'ir>> {
        self.parameters.iter().chain([&self.result]).map(|it| it.1)
    }

    /// How many parameters come before the old ones.
    fn shift(&self) -> usize {
        usize::from(matches!(self.result.1, Passing::InMemory(_)))
    }

    fn function_type(&self, ir: &'ir Ir) -> Type<'ir> {
        let carrier = |&(ty, passing): &(Type<'ir>, Passing<'ir>)| match passing {
            Passing::Unchanged => ty,
            Passing::As(carrier) => carrier,
            Passing::InMemory(copy) => copy.pointer(Space::PRIVATE),
        };
        let all = [&self.result].into_iter().take(self.shift()).chain(&self.parameters);
        let result = if self.shift() == 0 { carrier(&self.result) } else { ir.void() };
        let parameters = all.map(carrier).chain(self.appended.iter().copied());
        result.function(&Vec::from_iter(parameters), self.is_variadic)
    }

    /// Gives a new function or call those attributes of the old that still hold.
    fn describe(&self, ir: &Ir, new: Value, old: Value) {
        new.copy_attributes(Place::Function, old, Place::Function);
        if !self.appended.is_empty() || self.passings().any(|it| matches!(it, Passing::InMemory(_)))
        {
            drop_memory_attributes(new);
        }
        if self.result.1 == Passing::Unchanged {
            new.copy_attributes(Place::Result, old, Place::Result);
        }
        let count = if old.is_call() && self.is_variadic {
            old.arguments().len()
        } else {
            self.parameters.len()
        };
        for (index, moved) in (0..count).zip(self.shift()..) {
            match self.parameters.get(index) {
                Some((_, Passing::As(_))) => {}
                Some(&(ty, Passing::InMemory(copy))) => {
                    new.set_pointee_of(moved, "byval", copy, ir.align_of(ty))
                }
                _ => new.copy_attributes(Place::Parameter(moved), old, Place::Parameter(index)),
            }
        }
    }

    fn call(&self, ir: &'ir Ir, old: Value<'ir>, callee: Value<'ir>, appended: Vec<Value<'ir>>) {
        let (at, function) = (ir.before(old), old.function().unwrap_or(old));
        let slot = |(ty, passing)| match passing {
            Passing::InMemory(copy) => Some(ir.local(function, copy, ir.align_of(ty))),
            _ => None,
        };
        let result = slot(self.result);
        let count = if self.is_variadic { usize::MAX } else { self.parameters.len() };
        let args =
            old.arguments().into_iter().take(count).enumerate().map(|(index, arg)| {
                match self.parameters.get(index) {
                    Some(&(ty, passing)) => send(&at, arg, passing, slot((ty, passing))),
                    None => arg,
                }
            });
        let args = Vec::from_iter(result.into_iter().chain(args).chain(appended));
        let ty = self.function_type(ir);
        let callee =
            at.reinterpret(callee, ty.pointer(callee.ty().space().unwrap_or(Space::PRIVATE)));
        let new = at.call_as(callee, ty, old, &args);
        self.describe(ir, new, old);
        ir.replace(old, receive(&at, result.unwrap_or(new), self.result));
    }

    fn rebuild(&self, ir: &'ir Ir, old: Value<'ir>) -> Value<'ir> {
        let new = ir.function_for(old, self.function_type(ir), old);
        self.describe(ir, new, old);
        if !old.has_body() {
            return new;
        }
        ir.move_body(old, new);
        let (at, carriers) = (ir.at_start(new), Vec::from_iter(new.parameters()));
        for ((parameter, &plan), &carrier) in
            old.parameters().zip(&self.parameters).zip(&carriers[self.shift()..])
        {
            ir.pass_name(parameter, carrier);
            ir.replace(parameter, receive(&at, carrier, plan));
        }
        let returns = new.instructions().filter(|it| it.has_opcode(opcode::RETURN));
        for old in Vec::from_iter(returns.filter(|_| self.result.1 != Passing::Unchanged)) {
            let at = ir.before(old);
            let sent = send(&at, old.operand(0), self.result.1, carriers.first().copied());
            at.ret((self.shift() == 0).then_some(sent));
            ir.erase(old);
        }
        new
    }
}

/// Converts `value` to the form in which it is passed. `memory` is the place for a copy.
fn send<'ir>(
    at: &Cursor<'ir>,
    value: Value<'ir>,
    passing: Passing<'ir>,
    memory: Option<Value<'ir>>,
) -> Value<'ir> {
    match (passing, memory) {
        (Passing::As(ty), _) if ty.space().is_some() => at.reinterpret(value, ty),
        (Passing::As(_), _) => widths::promote(at, value),
        (Passing::InMemory(_), Some(place)) => {
            at.store(value, place, 0, Access::aligned(at.ir.align_of(value.ty())));
            place
        }
        _ => value,
    }
}

/// The inverse of [`send`].
fn receive<'ir>(
    at: &Cursor<'ir>,
    carrier: Value<'ir>,
    (ty, passing): (Type<'ir>, Passing),
) -> Value<'ir> {
    match passing {
        Passing::Unchanged => carrier,
        Passing::As(_) if ty.space().is_some() => at.reinterpret(carrier, ty),
        Passing::As(_) => widths::demote(at, carrier, ty),
        Passing::InMemory(_) => at.load(ty, carrier, 0, Access::aligned(at.ir.align_of(ty))),
    }
}
