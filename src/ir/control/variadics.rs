//! Passes variadic arguments in a private buffer.
//!
//! The buffer is a last parameter, and holds the arguments one after another, each at its natural
//! alignment. A `va_list` is a pointer into it, which is also what clang reads from version 23 on.
//! Before that, clang reads with `va_arg`, and expects a pointer in place of a struct.
//!
//! ```text
//! call void (i32, ...) @f(i32 2, i32 %x, double %y)   =>   store { %x, %y }, ptr %buffer
//!                                                          call void @f(i32 2, ptr %buffer)
//! ```

use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::ir::context::{IrContext, at_first_instruction};
use crate::ir::detect::is_variadic;
use crate::ir::memory::underlying_object;
use crate::ir::pass::Pass;
use crate::ir::quirks::Quirks;
use crate::ir::{by_value, signatures};
use crate::llvm::{Access, Ir, Kind, Shape, Space, Type, Value, opcode};
use crate::names::symbol;

/// This runs for any producer, because the other passes of this folder know only fixed parameters.
pub(crate) const PASS: Pass = Pass::prepare(
    "variadics",
    |cx| cx.survey.all.contains(Quirks::VARIADICS) && !cx.target.is_shader(),
    run,
);

/// The first version of clang that copies a struct into the buffer.
const STRUCTS_IN_PLACE: u32 = 23;

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let code = Vec::from_iter(ir.functions().flat_map(Value::instructions));
    let list_uses = Vec::from_iter(code.iter().copied().filter(|&it| list_operation(it).is_some()));
    Error::unless_empty(list_uses.iter().filter_map(|&it| foreign_list(it)).collect())?;
    let has_va_arg = list_uses.iter().any(|it| it.has_opcode(opcode::VA_ARG));
    let structs_in_place = !has_va_arg && cx.producer.version().1 >= STRUCTS_IN_PLACE;
    let (buffer_type, list_type) = (ir.int(8).pointer(Space::PRIVATE), list_type(ir, &list_uses));

    // An import that nothing will define is the runtime's, as `printf` is.
    let is_ours = |callee: Value| {
        !signatures::is_fixed(callee, cx)
            && (!callee.is(Kind::Function) || callee.has_body() || cx.is_for_linking)
    };
    let calls = code.iter().filter_map(|&call| {
        let callee = call
            .called()
            .filter(|&it| call.called_type().is_some_and(Type::is_variadic) && is_ours(it))?;
        Some((call, callee, call.function().is_some_and(is_variadic) && call.is_must_tail_call()))
    });
    let calls = Vec::from_iter(calls);
    for old in Vec::from_iter(ir.functions().filter(|&it| is_variadic(it) && is_ours(it))) {
        signatures::append_parameters(ir, old, [buffer_type].into_iter());
    }
    for (call, callee, forwards) in calls {
        let buffer =
            if forwards { own_buffer(call) } else { fill_buffer(ir, call, structs_in_place) };
        signatures::append_arguments(
            ir,
            call,
            callee,
            vec![ir.before(call).reinterpret(buffer, buffer_type)],
        );
    }
    list_uses.into_iter().for_each(|it| lower_list_use(ir, it, list_type));
    Ok(())
}

/// What an instruction does with the `va_list` that its first operand points to.
fn list_operation(instruction: Value) -> Option<String> {
    if instruction.has_opcode(opcode::VA_ARG) {
        return Some("arg".into());
    }
    symbol::stem(&instruction.callee()?.name()).strip_prefix("llvm.va_").map(Into::into)
}

/// The type of the variable that holds an instruction's `va_list`.
fn declared_type(list_use: Value<'_>) -> Option<Type<'_>> {
    underlying_object(list_use.operand(0)).object_type()
}

/// The error for the `va_list` of x86-64 or AArch64, which the front end reads by that CPU's rules.
fn foreign_list(list_use: Value) -> Option<Diagnostic> {
    let ty = declared_type(list_use)?;
    let ty = if ty.shape() == Shape::Array(1) { ty.parts()[0] } else { ty };
    let pointers = Vec::from_iter(ty.parts().iter().map(|it| it.space().is_some()));
    let is_foreign =
        matches!(pointers[..], [false, false, true, true] | [true, true, true, false, false]);
    let error =
        Diagnostic::error(Code::Variadic, "this `va_list` has the layout of another target")
            .help("compile the source for SPIR-V, or give the function fixed parameters");
    (is_foreign && list_operation(list_use)? == "start")
        .then(|| at_first_instruction(error, &[list_use]))
}

/// The pointer that a `va_list` is: private in a language without generic pointers.
fn list_type<'ir>(ir: &'ir Ir, list_uses: &[Value]) -> Type<'ir> {
    let declared = list_uses.iter().find_map(|&it| declared_type(it)?.space());
    let is_private = list_uses.iter().all(|it| it.operand(0).ty().space() == Some(Space::PRIVATE));
    ir.int(8).pointer(declared.unwrap_or(if is_private { Space::PRIVATE } else { Space::GENERIC }))
}

/// The buffer that the function of an instruction was given.
fn own_buffer(instruction: Value<'_>) -> Value<'_> {
    let last = instruction.function().and_then(|it| it.parameters().last());
    last.unwrap_or(instruction.ty().undef())
}

/// Writes the variadic arguments of a call into a new variable, and returns that.
fn fill_buffer<'ir>(ir: &'ir Ir, call: Value<'ir>, structs_in_place: bool) -> Value<'ir> {
    let (at, function) = (ir.before(call), call.function().unwrap_or(call));
    let fixed = call.called_type().map_or(0, |it| it.parts().len() - 1);
    let (mut size, mut align, mut slots) = (0u64, 8, Vec::new());
    for (index, mut arg) in call.arguments().into_iter().enumerate().skip(fixed) {
        let mut object =
            call.pointee_of(index, "byval").map(|ty| (ty, ir.align_of_pointee(call, index, ty)));
        if object.take_if(|_| !structs_in_place).is_some() {
            by_value::pass_copy(ir, call, index, arg);
            arg = call.operand(index);
        }
        let (ty, needed) = object.unwrap_or((arg.ty(), ir.align_of(arg.ty())));
        let offset = size.next_multiple_of(needed.into());
        (size, align) = (offset + ir.size_of(ty), align.max(needed));
        slots.push((arg, offset, object));
    }
    let buffer = ir.local(function, ir.int(8).array(size.max(1) as u32), align);
    for (arg, offset, object) in slots {
        match object {
            Some((ty, align)) => at.copy(at.offset(buffer, offset), arg, ir.size_of(ty), align),
            None => at.store(arg, buffer, offset, Access::aligned(align)),
        }
    }
    buffer
}

fn lower_list_use<'ir>(ir: &'ir Ir, instruction: Value<'ir>, list_type: Type<'ir>) {
    let (at, access) = (ir.before(instruction), Access::aligned(ir.align_of(list_type)));
    let read = |operand| at.load(list_type, instruction.operand(operand), 0, access);
    let write = |pointer| at.store(pointer, instruction.operand(0), 0, access);
    let mut result = instruction.ty().undef();
    match list_operation(instruction).as_deref() {
        Some("start") => write(at.reinterpret(own_buffer(instruction), list_type)),
        Some("copy") => write(read(1)),
        Some("arg") => {
            let (ty, align) = (instruction.ty(), ir.align_of(instruction.ty()));
            let place = at.rounded_up(read(0), align);
            result = at.load(ty, place, 0, Access::aligned(align));
            write(at.offset(place, ir.size_of(ty)));
        }
        _ => {}
    }
    ir.replace(instruction, result);
    instruction.callee().into_iter().for_each(|intrinsic| ir.erase_unused(intrinsic));
}
