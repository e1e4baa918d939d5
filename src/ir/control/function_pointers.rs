//! Replaces the addresses of functions with numbers, and indirect calls with switches.
//!
//! The number is a hash of the function's name, so units that only compare addresses agree on it.
//! All calls of one type go through one function, which has a case for each function of that type
//! whose address is taken. So a call needs the whole program.
//!
//! ```text
//! store ptr @f, ptr %slot   =>   store ptr inttoptr (i64 <hash of "f"> to ptr), ptr %slot
//! call i32 %p(i32 %x)       =>   call i32 @indirect.call(i32 %p, i32 %x)
//! ```

use md5::{Digest, Md5};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{addresses, traps};
use crate::diagnostic::{Code, Diagnostic, Error, Result, demangle};
use crate::ir::context::{IrContext, at_first_instruction};
use crate::ir::detect::{is_address_taken, is_indirect_call, is_reserved, retains_functions};
use crate::ir::pass::{Pass, Role};
use crate::ir::quirks::Quirks;
use crate::ir::signatures;
use crate::llvm::{Ir, Kind, Place, Type, Value};

const EXTENSION: &str = "SPV_INTEL_function_pointers";

/// What a C++ vtable holds for a function that must not be called.
const UNCALLABLE: [&str; 2] = ["__cxa_pure_virtual", "__cxa_deleted_virtual"];

pub(crate) const PASS: Pass = Pass::prepare(
    "function-addresses",
    |cx| {
        cx.is_affected_by(Quirks::INDIRECT_CALLS)
            || (cx.is_affected_by(Quirks::FUNCTION_ADDRESSES) && !cx.producer.allows(EXTENSION))
    },
    run,
);

/// A retry that also runs with the extension enabled, or if only `llvm.used` names a function.
pub(crate) const ALL: Pass = Pass {
    name: "all-function-addresses",
    role: Role::Retry { loss: None },
    is_due: |cx| cx.is_affected_by(Quirks::FUNCTION_ADDRESSES),
    run: |ir, cx| {
        drop_retaining_lists(ir);
        if !cx.survey.all.contains(Quirks::INDIRECT_CALLS) {
            number_functions(ir);
        }
        Ok(())
    },
};

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let functions = cx.affected_functions(ir, Quirks::INDIRECT_CALLS).into_iter();
    let calls =
        Vec::from_iter(functions.flat_map(Value::instructions).filter(|&it| is_indirect_call(it)));
    if calls.is_empty() && (cx.target.enables(EXTENSION) || !ir.functions().any(is_address_taken)) {
        return Ok(());
    }
    if !calls.is_empty() {
        let is_library = !ir.functions().any(Value::is_kernel);
        if !cx.is_for_linking
            && cx.producer.allows(EXTENSION)
            && (is_library || passes_function_out(ir, cx))
        {
            return Ok(());
        }
        let fault = |&call: &Value| match cx.is_for_linking || is_library {
            true => Some(needs_whole_program(call)),
            false => mismatch(call),
        };
        Error::unless_empty(calls.iter().filter_map(fault).collect())?;
    }
    drop_retaining_lists(ir);
    let (targets, mut dispatchers) = (number_functions(ir), FxHashMap::default());
    for (call, ty) in calls.into_iter().filter_map(|it| Some((it, it.called_type()?))) {
        let at = ir.before(call);
        let selector = addresses::number_in(&at, call.called().unwrap_or(call));
        let args = [vec![selector], call.arguments()].concat();
        let dispatcher =
            *dispatchers.entry(ty.key()).or_insert_with(|| dispatcher(ir, ty, &args, &targets));
        ir.replace(call, at.call(dispatcher, &args));
    }
    Ok(())
}

fn drop_retaining_lists(ir: &Ir) {
    ir.variables().filter(|&it| retains_functions(it)).for_each(|list| ir.erase_unused(list));
}

/// Whether a function is handed to code that the runtime will link, which needs a real address.
fn passes_function_out(ir: &Ir, cx: &IrContext) -> bool {
    let imports = ir.functions().filter(|&it| !it.has_body() && !cx.has_rule(it));
    let calls = imports.flat_map(Value::direct_calls);
    calls.flat_map(Value::arguments).any(|it| addresses::uncast(it).is(Kind::Function))
}

fn needs_whole_program(call: Value) -> Diagnostic {
    let message = "an indirect call needs the whole program, and this module is only a part of one";
    at_first_instruction(Diagnostic::error(Code::Indirect, message), &[call])
        .note("SPIR-V has no function pointers, so the call becomes a switch over all its targets")
        .help(format!(
            "give `cc` all the sources in one command, or link their bitcode first; \
             or enable {EXTENSION} by name, if the runtime has that"
        ))
}

/// The error for a call that is certain to trap.
fn mismatch(call: Value) -> Option<Diagnostic> {
    let function = Some(addresses::uncast(call.called()?)).filter(|it| it.is(Kind::Function))?;
    let message =
        format!("`{}` is called as a function of another type", demangle(&function.name()));
    (!fits(function, call.called_type()?))
        .then(|| at_first_instruction(Diagnostic::error(Code::Indirect, message), &[call]))
}

/// Gives each function whose address is taken a number. Returns those with the functions, which
/// are new ones that only calls use.
fn number_functions(ir: &Ir) -> Vec<(u32, Value<'_>)> {
    let lists = Vec::from_iter(ir.variables().filter(|&it| is_reserved(it)));
    let (mut targets, mut taken) = (Vec::new(), FxHashSet::from_iter([0]));
    for old in Vec::from_iter(ir.functions().filter(|&it| is_address_taken(it))) {
        // A pointer to a member function tells by its lowest bit whether it is virtual.
        let align = old.alignment().clamp(16, 1 << 12);
        let digest = u128::from_le_bytes(Md5::digest(old.name()).into()) as u32;
        let mut numbers =
            (0..).map(|probe: u32| (digest >> 1).wrapping_add(probe * align) & !(align - 1));
        let number = numbers.find(|&it| taken.insert(it)).unwrap_or_default();
        let new = signatures::copy(ir, old);
        for call in old.direct_calls() {
            ir.set_operand(call, call.operands().count() - 1, new);
        }
        // LLVM's own lists, such as that of annotations, must go on naming a function.
        for (list, entries) in lists.iter().filter_map(|&it| Some((it, it.initializer()?))) {
            ir.initialize(list, with_function(entries, old, new));
        }
        addresses::replace(ir, old, number);
        if !new.has_body() {
            ir.erase_unused(new);
        }
        targets.push((number, new));
    }
    targets
}

/// A constant table, with `new` in each entry that is `old` or a cast of it.
fn with_function<'ir>(constant: Value<'ir>, old: Value, new: Value<'ir>) -> Value<'ir> {
    if constant.is(Kind::Composite) {
        let members = constant.operands().map(|member| with_function(member, old, new));
        return constant.ty().composite(&Vec::from_iter(members));
    }
    let is_entry =
        constant.ty().space().is_some() && constant.referenced_constants().contains(&old);
    if is_entry { new.as_pointer(constant.ty()) } else { constant }
}

/// Whether a call of type `ty` may reach a function. A typed pointer's pointee does not count, nor
/// does a result that the call ignores.
fn fits(function: Value, ty: Type) -> bool {
    let (own, called) = (function.object_type().unwrap_or(ty).parts(), ty.parts());
    let agree = |(a, b): (&Type, &Type)| {
        a == b || b.is_void() || (a.space().is_some() && a.space() == b.space())
    };
    own.len() == called.len()
        && own.iter().zip(&called).all(agree)
        && !function.is_kernel()
        && !UNCALLABLE.contains(&function.name().as_str())
}

/// Defines the function for the calls of type `ty`. It takes a number and then their arguments.
fn dispatcher<'ir>(ir: &'ir Ir, ty: Type, args: &[Value], targets: &[(u32, Value)]) -> Value<'ir> {
    let result = ty.parts()[0];
    let function = ir.internal_function(
        "indirect.call",
        result,
        &Vec::from_iter(args.iter().map(|it| it.ty())),
    );
    let (entry, parameters) = (ir.define(function), Vec::from_iter(function.parameters()));
    let cases = targets.iter().filter(|it| fits(it.1, ty)).map(|&(number, target)| {
        let block = ir.append_block(function);
        let at = ir.at_end(block);
        let args = target
            .parameters()
            .zip(&parameters[1..])
            .map(|(it, &arg)| at.reinterpret(arg, it.ty()));
        let call = at.call(target, &Vec::from_iter(args));
        for place in (0..parameters.len() - 1).map(Place::Parameter) {
            call.copy_attributes(place, target, place);
        }
        if target.has_attribute("convergent") {
            function.set_attribute("convergent", true);
        }
        at.ret((!result.is_void()).then(|| at.reinterpret(call, result)));
        (number, block)
    });
    let cases = Vec::from_iter(cases);
    let cause = "a function pointer is null, or holds no function of the called type";
    entry.switch(parameters[0], &cases, traps::block(ir, function, function, cause));
    function
}
