//! Detects the quirks that affect one instruction or one global.

use super::memory::{is_private, is_stack_intrinsic, underlying_object, uses_beyond_accesses};
use super::quirks::Quirks;
use super::types::Types;
use crate::llvm::{Kind, Shape, Space, Type, Value, opcode};
use crate::names::{opencl_c, symbol};

/// An instruction has at most 65,535 words, of which `OpConstantComposite` itself needs three.
const MAX_ELEMENTS: u32 = 65_532;

fn when(applies: bool, quirks: Quirks) -> Quirks {
    if applies { quirks } else { Quirks::empty() }
}

/// The quirks of a type that is allocated or addressed, rather than used as a value.
fn of_memory(ty: Type, types: &Types) -> Quirks {
    types.quirks(ty) - Quirks::AGGREGATE_POINTERS
}

/// Whether a variable is special to LLVM or to the producer, such as `llvm.used`.
pub(crate) fn is_reserved(variable: Value) -> bool {
    let name = variable.name();
    symbol::is_intrinsic(&name)
        || name.contains("__spirv_")
        || variable.section() == "llvm.metadata"
}

pub(super) fn lists_constructors(variable: Value) -> bool {
    matches!(variable.name().as_str(), "llvm.global_ctors" | "llvm.global_dtors")
}

/// Whether a variable is `llvm.used` or `llvm.compiler.used`, and lists a function.
pub(super) fn retains_functions(variable: Value) -> bool {
    let mut named = variable.initializer().into_iter().flat_map(Value::referenced_constants);
    matches!(variable.name().as_str(), "llvm.used" | "llvm.compiler.used")
        && named.any(|it| it.is(Kind::Function))
}

/// The quirks of LLVM's lists of `used` and of annotated globals.
pub(super) fn of_list(variable: Value) -> Quirks {
    let named = || variable.initializer().into_iter().flat_map(Value::referenced_constants);
    let is_illegal_cast = |it: Value| {
        it.has_opcode(opcode::ADDRESS_SPACE_CAST)
            && (it.ty().space() != Some(Space::GENERIC)
                || it.operand(0).ty().space() == Some(Space::CONSTANT))
    };
    match variable.name().as_str() {
        "llvm.used" | "llvm.compiler.used" => {
            when(named().any(is_illegal_cast), Quirks::USED_VARIABLES)
        }
        "llvm.global.annotations" => {
            let entries = variable.initializer().into_iter().flat_map(Value::operands);
            let mut subjects = entries.filter_map(|it| it.operands().next()).map(underlying_object);
            when(subjects.any(|it| it.is(Kind::Variable)), Quirks::ANNOTATED_VARIABLES)
        }
        _ => Quirks::empty(),
    }
}

pub(super) fn of_variable(variable: Value, types: &Types) -> Quirks {
    let (Some(ty), Some(space)) = (variable.object_type(), variable.ty().space()) else {
        return Quirks::empty();
    };
    if is_reserved(variable) {
        return when(lists_constructors(variable), Quirks::CONSTRUCTORS)
            | of_list(variable)
            | when(retains_functions(variable), Quirks::FUNCTION_ADDRESSES);
    }
    let referenced_constants =
        variable.initializer().map(Value::referenced_constants).unwrap_or_default();
    // Tables of function pointers are left alone, since producers recognize them by their types.
    let has_addresses = space != Space::LOCAL
        && (types.holds_pointer(ty) || !referenced_constants.is_empty())
        && !referenced_constants.iter().any(|it| it.is(Kind::Function) || it.is(Kind::Label));
    of_memory(ty, types)
        | of_linkage(variable)
        | when(variable.initializer().is_some_and(is_too_long), Quirks::LONG_ARRAYS)
        | when(referenced_constants.iter().any(|it| it.is(Kind::Label)), Quirks::COMPUTED_GOTOS)
        | when(has_addresses, Quirks::POINTER_INITIALIZERS)
        | when([Space::PRIVATE, Space::GENERIC].contains(&space), Quirks::VARIABLE_SPACES)
        | when(variable.is_thread_local() && variable.is_used(), Quirks::THREAD_LOCALS)
        | when(is_tested_weak_import(variable), Quirks::WEAK_IMPORTS)
}

/// The quirks of a global's linkage and visibility.
pub(super) fn of_linkage(global: Value) -> Quirks {
    if global.is_available_externally() {
        Quirks::AVAILABLE_EXTERNALLY
    } else if !global.is_hidden() || global.is_kernel() || is_reserved(global) {
        Quirks::empty()
    } else if global.ty().space() == Some(Space::LOCAL) {
        // The host sets the size of an external array in local memory, and nothing links to it.
        Quirks::empty()
    } else if global.has_body() || global.initializer().is_some() {
        Quirks::HIDDEN_EXPORTS
    } else {
        let is_built_in = opencl_c::is_built_in(&global.name());
        when(global.is_used() && !is_built_in, Quirks::HIDDEN_IMPORTS)
    }
}

/// The quirks of a function's signature, attributes and uses, but not of its body.
pub(super) fn of_function(function: Value, types: &Types) -> Quirks {
    let ty = function.object_type().unwrap_or(function.ty());
    let pointees = function.pointees().into_iter().map(|(_, attribute, pointee)| {
        of_memory(pointee, types) | when(attribute == "byval", Quirks::UNTYPED_BY_VALUE)
    });
    types.quirks(ty)
        | pointees.collect()
        | when(function.has_attribute("nonlazybind"), Quirks::LAZY_BINDING)
        | when(is_address_taken(function), Quirks::FUNCTION_ADDRESSES)
        | when(is_tested_weak_import(function), Quirks::WEAK_IMPORTS)
        | when(is_variadic(function) && function.has_body(), Quirks::VARIADICS)
        | of_name(function)
        | of_linkage(function)
        | when(!calls_past_dimensions(function).is_empty(), Quirks::DIMENSIONS)
        | when(function.has_personality(), Quirks::UNWINDING)
        | when(
            function.is_used() && function.name().starts_with("llvm.masked."),
            Quirks::MASKED_ACCESSES,
        )
}

/// The quirks of an instruction and of the constant expressions that it uses.
pub(super) fn of_instruction(instruction: Value, types: &Types) -> Quirks {
    let mut quirks = of_operation(instruction, types);
    for operand in instruction.operands() {
        match operand.kind() {
            Kind::Instruction => continue,
            Kind::Expression | Kind::Composite => {
                let expressions =
                    operand.referenced_constants().into_iter().filter(|it| !it.is_global());
                quirks |= expressions.map(|it| of_operation(it, types)).collect();
            }
            Kind::Label => quirks |= Quirks::COMPUTED_GOTOS,
            Kind::Assembly => {
                quirks |= when(is_empty_assembly(instruction), Quirks::EMPTY_ASSEMBLY)
            }
            _ => {}
        }
        quirks |= types.quirks(operand.ty());
    }
    quirks
}

fn of_operation(operation: Value, types: &Types) -> Quirks {
    let (ty, opcode) = (operation.ty(), operation.opcode().unwrap_or_default());
    let first = || operation.operands().next().map(Value::ty);
    let by_opcode = match opcode {
        opcode::ALLOCA | opcode::GET_ELEMENT_PTR => {
            operation.object_type().map(|it| of_memory(it, types)).unwrap_or_default()
                | when(is_overaligned(operation), Quirks::LARGE_ALIGNMENTS)
        }
        opcode::INDIRECT_BRANCH => Quirks::COMPUTED_GOTOS,
        opcode::VA_ARG => Quirks::VARIADICS,
        opcode::FENCE => Quirks::ORDERINGS,
        opcode::LOAD => when(loads_leading_pointer(operation), Quirks::LEADING_POINTERS),
        opcode::SWITCH if takes_boolean(operation) => Quirks::BOOLEAN_SWITCH,
        opcode::SWITCH => when(
            types.quirks(operation.operand(0).ty()).contains(Quirks::ODD_WIDTHS),
            Quirks::ODD_SWITCH,
        ),
        opcode::PHI => Quirks::LOOP_WIDTHS | when(ty.is_aggregate(), Quirks::AGGREGATE_CHOICES),
        opcode::SELECT => when(ty.is_aggregate(), Quirks::AGGREGATE_CHOICES),
        opcode::FREEZE => Quirks::FREEZE | when(ty.is_aggregate(), Quirks::AGGREGATE_CHOICES),
        opcode::ADDRESS_SPACE_CAST => when(
            ty.space() == Some(Space::PRIVATE)
                && first().and_then(Type::space) != Some(Space::GENERIC),
            Quirks::PRIVATE_CASTS,
        ),
        opcode::CALL | opcode::INVOKE => {
            when(!cast_by_value_arguments(operation).is_empty(), Quirks::BY_VALUE_CASTS)
                | when(is_indirect_call(operation), Quirks::INDIRECT_CALLS)
                | of_callee(operation)
        }
        _ => when(computes_with_booleans(operation), Quirks::BOOLEAN_ARITHMETIC),
    };
    types.quirks(ty)
        | by_opcode
        | when(alloca_count(operation).is_some(), Quirks::COUNTED_ALLOCAS)
        | when(operation.is(Kind::Label), Quirks::COMPUTED_GOTOS)
        | when(is_null_cast(operation), Quirks::NULL_CASTS)
        | when(is_kernel_call(operation), Quirks::KERNEL_CALLS)
        | Atomic::of(operation).map(|it| it.quirks()).unwrap_or_default()
        | when(boolean_indices(operation).next().is_some(), Quirks::BOOLEAN_ARITHMETIC)
}

fn takes_boolean(operation: Value) -> bool {
    operation.operands().next().and_then(|it| it.ty().width()) == Some(1)
}

/// Whether an instruction or a constant expression treats an `i1` as a number.
pub(super) fn computes_with_booleans(operation: Value) -> bool {
    match operation.opcode().and_then(opcode::name) {
        // Producers translate these correctly, as logical operations or selects.
        None | Some("and" | "or" | "xor" | "trunc" | "zext" | "sext" | "uitofp") => false,
        Some("icmp") => {
            takes_boolean(operation) && !matches!(operation.predicate(), Some("eq" | "ne"))
        }
        Some(_) => takes_boolean(operation) || operation.ty().width() == Some(1),
    }
}

/// The quirks of a call because of what it calls.
fn of_callee(call: Value) -> Quirks {
    let name = call.callee().filter(|it| !it.has_body()).map(Value::name).unwrap_or_default();
    let is_runtimes = name == "printf" || symbol::is_intrinsic(&name);
    let passes_more = !is_runtimes && call.called_type().is_some_and(Type::is_variadic);
    when(passes_more || name.starts_with("llvm.va_"), Quirks::VARIADICS)
        | when(is_stack_intrinsic(&name), Quirks::DYNAMIC_ALLOCAS)
}

pub(crate) fn is_variadic(function: Value) -> bool {
    function.object_type().is_some_and(Type::is_variadic)
}

pub(super) fn is_indirect_call(instruction: Value) -> bool {
    instruction.called().is_some_and(|it| !it.is_global() && !it.is(Kind::Assembly))
}

/// The positions of the operands that are indices of type `i1`.
pub(super) fn boolean_indices(operation: Value) -> impl Iterator<Item = usize> {
    let first = match operation.opcode() {
        Some(opcode::GET_ELEMENT_PTR | opcode::EXTRACT_ELEMENT) => Some(1),
        Some(opcode::INSERT_ELEMENT) => Some(2),
        _ => None,
    };
    let indices =
        first.into_iter().flat_map(move |first| operation.operands().enumerate().skip(first));
    indices.filter(|(_, it)| it.ty().shape() == Shape::Int(1)).map(|(number, _)| number)
}

/// Whether an instruction loads a pointer from the start of a variable of another type.
pub(super) fn loads_leading_pointer(load: Value) -> bool {
    let is_other = |from: Value| {
        (from.is(Kind::Variable) || from.has_opcode(opcode::ALLOCA))
            && from.object_type() != Some(load.ty())
    };
    load.has_opcode(opcode::LOAD) && load.ty().space().is_some() && is_other(load.operand(0))
}

/// Whether an instruction is an `alloca` whose alignment does not fit in a byte.
pub(super) fn is_overaligned(instruction: Value) -> bool {
    instruction.has_opcode(opcode::ALLOCA) && instruction.alignment() > u8::MAX.into()
}

/// Whether a constant has to list the elements of an array that is too long.
pub(super) fn is_too_long(constant: Value) -> bool {
    has_long_array(constant.ty())
        && !constant.is_null()
        && constant != constant.ty().undef()
        && (is_long_array(constant.ty()) || constant.operands().any(is_too_long))
}

pub(super) fn is_long_array(ty: Type) -> bool {
    matches!(ty.shape(), Shape::Array(length) if length > MAX_ELEMENTS)
}

pub(super) fn has_long_array(ty: Type) -> bool {
    ty.is_aggregate() && (is_long_array(ty) || ty.parts().into_iter().any(has_long_array))
}

/// The count of an `alloca`, if it is a constant other than 1.
pub(super) fn alloca_count(instruction: Value) -> Option<u32> {
    let count = instruction.has_opcode(opcode::ALLOCA).then(|| instruction.operand(0))?;
    let is_one = count.is(Kind::Integer) && count == count.ty().number(1u32);
    if is_one { None } else { count.bits()?.try_into().ok() }
}

/// Whether a value is a cast of null between two address spaces, neither of which is generic.
pub(super) fn is_null_cast(value: Value) -> bool {
    let is_named = |it: Value| it.ty().space().is_some_and(|space| space != Space::GENERIC);
    value.has_opcode(opcode::ADDRESS_SPACE_CAST)
        && value.operand(0).is_null()
        && is_named(value)
        && is_named(value.operand(0))
}

/// Whether an instruction calls a kernel that the module defines.
pub(super) fn is_kernel_call(instruction: Value) -> bool {
    instruction.callee().is_some_and(|it| it.is_kernel() && it.has_body())
}

/// Whether a call is of inline assembly without instructions.
pub(crate) fn is_empty_assembly(call: Value) -> bool {
    let is_blank = |text: &str| text.replace("\\0A", "").replace("\\09", "").trim().is_empty();
    call.has_opcode(opcode::CALL) && call.assembly().is_some_and(|(text, _)| is_blank(&text))
}

/// The `byval` arguments of a call that are cast to private pointers, although they may point
/// elsewhere: the index of each, and the pointer before the cast.
pub(super) fn cast_by_value_arguments(call: Value<'_>) -> Vec<(usize, Value<'_>)> {
    let casts =
        call.operands().enumerate().filter(|(_, it)| it.has_opcode(opcode::ADDRESS_SPACE_CAST));
    let copied = casts.filter(|&(index, _)| call.pointee_of(index, "byval").is_some());
    copied
        .map(|(index, cast)| (index, cast.operand(0)))
        .filter(|&(_, it)| !is_private(it))
        .collect()
}

/// Whether a function has a use other than a direct call. Functions with an alias do not count, nor
/// do OpenCL's block functions, since both must remain functions.
pub(super) fn is_address_taken(function: Value) -> bool {
    let (mut pending, mut is_taken) = (function.users(), false);
    while let Some(user) = pending.pop() {
        match user.kind() {
            Kind::Instruction => {
                is_taken |= user.callee() != Some(function) || user.arguments().contains(&function)
            }
            Kind::Variable => is_taken |= !is_reserved(user),
            Kind::Expression | Kind::Composite => pending.extend(user.users()),
            Kind::Alias => return false,
            _ => {}
        }
    }
    is_taken && !function.name().contains("_block_invoke")
}

/// Whether a global is `extern_weak`, and the program can tell if its address is null.
pub(super) fn is_tested_weak_import(global: Value) -> bool {
    global.is_weak_import() && !uses_beyond_accesses(global).is_empty()
}

/// The quirks that affect a definition because its name resembles a built-in's.
pub(super) fn of_name(function: Value) -> Quirks {
    if !function.has_body() || function.is_kernel() {
        return Quirks::empty();
    }
    let name = function.name();
    when(opencl_c::has_built_in_name(&name), Quirks::OWN_DEFINITIONS)
        | when(opencl_c::has_built_in_prefix(&name), Quirks::OWN_PREFIXES)
}

/// The calls of a work-item function whose dimension may be past the third.
pub(super) fn calls_past_dimensions(function: Value<'_>) -> Vec<Value<'_>> {
    if function.has_body() || value_past_dimensions(&function.name()).is_none() {
        return Vec::new();
    }
    let may_be_past = |call: &Value| {
        call.callee() == Some(function)
            && call.ty().width().is_some()
            && matches!(call.arguments()[..], [dimension]
                if dimension.ty().width() == Some(32) && dimension.bits().is_none_or(|it| it > 2))
    };
    function.users().into_iter().filter(may_be_past).collect()
}

/// The result of a work-item function for an out-of-range dimension (OpenCL C 6.15.1).
pub(super) fn value_past_dimensions(symbol: &str) -> Option<u32> {
    match symbol::unmangled(symbol)?.strip_prefix("get_").filter(|_| symbol.ends_with('j'))? {
        "global_size" | "local_size" | "enqueued_local_size" | "num_groups" => Some(1),
        "global_id" | "local_id" | "group_id" | "global_offset" => Some(0),
        _ => None,
    }
}

/// An atomic access.
pub(super) struct Atomic<'ir> {
    pub(super) instruction: Value<'ir>,
    pointer: Value<'ir>,
    /// The type of the value in memory.
    pub(super) ty: Type<'ir>,
}

impl<'ir> Atomic<'ir> {
    pub(super) fn of(instruction: Value<'ir>) -> Option<Self> {
        let is_atomic = || instruction.access().is_some_and(|it| it.is_atomic());
        let (pointer, value) = match instruction.opcode()? {
            opcode::LOAD if is_atomic() => (0, instruction),
            opcode::STORE if is_atomic() => (1, instruction.operand(0)),
            opcode::ATOMIC_RMW | opcode::COMPARE_EXCHANGE => (0, instruction.operand(1)),
            _ => return None,
        };
        Some(Self { instruction, pointer: instruction.operand(pointer), ty: value.ty() })
    }

    pub(super) fn quirks(&self) -> Quirks {
        let by_operation = match self.instruction.atomic_operation() {
            None => when(self.instruction.access().is_some(), Quirks::ATOMIC_ACCESSES),
            Some("xchg" | "add" | "sub" | "and" | "or" | "xor") => Quirks::empty(),
            Some("max" | "min" | "umax" | "umin") => Quirks::empty(),
            Some("fadd" | "fsub" | "fmax" | "fmin") => Quirks::FLOAT_ATOMICS,
            Some(_) => Quirks::ATOMIC_OPERATIONS,
        };
        let by_type = match self.ty.shape() {
            Shape::Int(8 | 16) | Shape::Float(16) => Quirks::NARROW_ATOMICS,
            Shape::Vector(_) => Quirks::ATOMIC_OPERATIONS,
            _ => when(self.ty.space().is_some(), Quirks::POINTER_ATOMICS),
        };
        let space = self.pointer.ty().space();
        let is_unshared = space == Some(Space::PRIVATE) || space == Some(Space::CONSTANT);
        let orderings = self.instruction.orderings();
        let is_ordered = orderings.iter().any(|it| !matches!(*it, "unordered" | "monotonic"));
        by_operation
            | by_type
            | when(is_unshared, Quirks::PRIVATE_ATOMICS)
            | when(is_ordered, Quirks::ORDERINGS)
    }
}
