//! Gives each work-item its own `thread_local` variables.
//!
//! OpenCL's SPIR-V has no private variables at module scope. So each kernel that reaches one gets a
//! local variable with the initial value, and each function on the way gets its address:
//!
//! ```text
//! @n = thread_local global i32 0          define void @count(ptr %n) { ... %n ... }
//! define void @count() { ... @n ... }     define spir_kernel void @k() {
//! define spir_kernel void @k() {            %n = alloca i32
//!   call void @count()                      store i32 0, ptr %n
//!                                           call void @count(ptr %n)
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{IrContext, at_first_instruction};
use super::detect::{is_address_taken, is_reserved, is_variadic};
use super::expressions::Expander;
use super::pass::Pass;
use super::quirks::Quirks;
use super::signatures;
use crate::diagnostic::{Code, Diagnostic, Error, Result, demangle};
use crate::llvm::{Access, Ir, Kind, Space, Value};

pub(crate) const PASS: Pass =
    Pass::prepare("thread-locals", |cx| cx.is_affected_by(Quirks::THREAD_LOCALS), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let (calls, graph) = (ir.calls(), ir.call_graph());
    let live = graph.reached_from(ir.functions().filter(|it| it.is_kernel()));
    // A constant may as well be shared.
    let variables = Vec::from_iter(
        ir.variables().filter(|it| it.is_thread_local() && it.is_writable() && it.is_used()),
    );

    let (mut needs, mut faults) = (FxHashMap::<Value, Vec<Value>>::default(), Vec::new());
    for &variable in &variables {
        let users = users_of(variable);
        let functions = graph.reaching(users.iter().filter_map(|it| it.function()));
        let functions = Vec::from_iter(ir.functions().filter(|it| functions.contains(it)));
        let reason = obstacle(variable, &users, cx)
            .or_else(|| functions.iter().find_map(|&it| obstacle_in(it, &live, cx)));
        faults.extend(reason.map(|reason| refusal(variable, &users, &reason)));
        for function in functions {
            needs.entry(function).or_default().push(variable);
        }
    }
    Error::unless_empty(faults)?;

    // For each old function: its replacement, and the address of each variable in it.
    let mut rebuilt = FxHashMap::default();
    for old in ir.definitions() {
        let Some(variables) = needs.get(&old) else { continue };
        let (new, addresses) = provide(ir, old, variables);
        let addresses = FxHashMap::from_iter(variables.iter().copied().zip(addresses));
        redirect_uses(ir, new, &addresses);
        rebuilt.insert(old, (new, addresses));
    }
    for call in calls.iter().filter(|it| needs.contains_key(&it.callee)) {
        let addresses = needs[&call.callee].iter().map(|it| rebuilt[&call.caller].1[it]);
        signatures::append_arguments(ir, call.call, rebuilt[&call.callee].0, addresses.collect());
    }
    let intrinsics = ir.functions().filter(|it| it.name().starts_with("llvm.threadlocal.address"));
    for intrinsic in intrinsics {
        intrinsic.users().into_iter().for_each(|call| ir.replace(call, call.operand(0)));
        ir.erase_unused(intrinsic);
    }
    // Dead constants still refer to the variables, so LLVM has to delete them.
    variables.into_iter().for_each(|variable| ir.make_internal(variable));
    ir.run_passes(&[c"globaldce"], |_| true);
    Ok(())
}

/// The instructions and globals that use a variable, directly or through constants.
fn users_of(variable: Value<'_>) -> Vec<Value<'_>> {
    let (mut pending, mut users) = (variable.users(), Vec::new());
    while let Some(user) = pending.pop() {
        match user.kind() {
            Kind::Expression | Kind::Composite => pending.extend(user.users()),
            _ => users.push(user),
        }
    }
    users
}

fn obstacle(variable: Value, users: &[Value], cx: &IrContext) -> Option<String> {
    let reason = if variable.initializer().is_none() || (cx.is_for_linking && variable.is_visible())
    {
        "it is shared with another module"
    } else if !matches!(variable.ty().space(), Some(Space::PRIVATE | Space::GENERIC)) {
        "its address is neither private nor generic"
    } else if users.iter().any(|&it| it.is_global() && !is_reserved(it)) {
        "an initializer holds its address"
    } else {
        return None;
    };
    Some(reason.into())
}

/// Why the callers of a function that needs the variable cannot all supply it.
fn obstacle_in(function: Value, live: &FxHashSet<Value>, cx: &IrContext) -> Option<String> {
    let is_called = || function.users().iter().any(|it| it.callee() == Some(function));
    let reason = if function.is_kernel() {
        is_called().then_some("is a kernel that is also called")?
    } else if is_address_taken(function) {
        "has its address taken"
    } else if function.is_visible() && (cx.is_for_linking || !live.contains(&function)) {
        "is exported"
    } else if is_variadic(function) {
        "is variadic"
    } else {
        return None;
    };
    Some(format!("`{}` needs it and {reason}", demangle(&function.name())))
}

fn refusal(variable: Value, users: &[Value], reason: &str) -> Diagnostic {
    let name = demangle(&variable.name());
    let message = format!("`{name}` cannot be thread-local, since {reason}");
    at_first_instruction(Diagnostic::error(Code::Unsupported, message), users)
        .note("SPIR-V has no such variables, so each kernel has to hold it and pass it on")
        .help("make it a local variable of the kernel")
}

/// Gives `function` the addresses of `variables`: local copies in a kernel, and otherwise new
/// parameters. Returns the resulting function and the addresses.
fn provide<'ir>(
    ir: &'ir Ir,
    function: Value<'ir>,
    variables: &[Value<'ir>],
) -> (Value<'ir>, Vec<Value<'ir>>) {
    if !function.is_kernel() {
        let new = signatures::append_parameters(ir, function, variables.iter().map(|it| it.ty()));
        ir.make_internal(new);
        return (new, new.parameters().skip(function.parameters().count()).collect());
    }
    let at = ir.at_start(function);
    let addresses = variables.iter().filter_map(|variable| {
        let initial = variable.initializer()?;
        let align = variable.alignment().max(ir.align_of(initial.ty()));
        let local = ir.local(function, initial.ty(), align);
        at.store(initial, local, 0, Access::aligned(align));
        Some(at.reinterpret(local, variable.ty()))
    });
    (function, addresses.collect())
}

fn redirect_uses<'ir>(
    ir: &'ir Ir,
    function: Value<'ir>,
    addresses: &FxHashMap<Value<'ir>, Value<'ir>>,
) {
    let is_affected =
        |operand: Value| operand.referenced_constants().iter().any(|it| addresses.contains_key(it));
    for instruction in Vec::from_iter(function.instructions()) {
        for (index, operand) in instruction.arguments().into_iter().enumerate() {
            if is_affected(operand) {
                let at = ir.before_use(instruction, index);
                let new = Expander::replacing(&at, addresses.clone()).expand(operand);
                ir.set_operand(instruction, index, new);
            }
        }
    }
}
