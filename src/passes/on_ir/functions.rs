//! What front ends other than clang leave on functions, and producers stumble over.

use md5::{Digest, Md5};

use super::causes::{is_address_taken, retains_functions};
use super::context::IrContext;
use super::{placeholder, signatures};
use crate::diagnostic::Result;
use crate::llvm::{Ir, Kind, Value};
use crate::marker::Facts;
use crate::passes::pass::{Pass, Stage, Work};
use crate::quirks::Quirks;

/// Drops the arguments of the calls that the user turned into traps, and what only they needed.
pub(crate) const HANDLERS: Pass = Pass::prepare(
    "trap-on",
    |cx| cx.survey.calls(|name| cx.options.rules.traps_on(name)),
    |ir, cx| {
        let handlers =
            ir.functions().filter(|it| !it.has_body() && cx.options.rules.traps_on(&it.name()));
        let mut callers = Vec::new();
        for handler in Vec::from_iter(handlers) {
            for call in handler
                .users()
                .into_iter()
                .filter(|it| it.callee() == Some(handler) && it.next().is_some())
            {
                let facts = Facts { location: call.location(), ..Facts::default() };
                ir.before(call)
                    .call(placeholder::declare(ir, &handler.name(), &facts, ir.void(), &[]), &[]);
                ir.erase(call);
                callers.extend(call.function());
            }
            ir.erase_unused(handler);
        }
        ir.run_passes(&[c"function(dce),globaldce"], |it| callers.contains(&it));
        Ok(())
    },
);

/// Removes what means nothing in SPIR-V.
pub(crate) const TIDY: Pass = Pass::prepare(
    "tidy-functions",
    |cx| cx.meets(Quirks::LAZY_BINDING) || cx.survey.all.contains(Quirks::UNWINDING),
    tidy,
);

fn tidy(ir: &Ir, _: &IrContext) -> Result<()> {
    for function in ir.functions() {
        let calls = function.instructions().filter(|it| it.is_call());
        calls.chain([function]).for_each(|it| it.set_attribute("nonlazybind", false));
        if function.has_personality() {
            ir.drop_personality(function);
        }
        if !function.has_body() {
            ir.erase_unused(function);
        }
    }
    ir.note_change();
    Ok(())
}

/// Where nothing is called through a pointer, the address of a function can only be compared.
pub(crate) const ADDRESSES: Pass = Pass {
    name: "function-addresses",
    stage: Stage::Retry { loss: None },
    work: Work::OnIr { is_due: |cx| cx.meets(Quirks::FUNCTION_ADDRESSES), run: number_addresses },
};

fn number_addresses(ir: &Ir, _: &IrContext) -> Result<()> {
    ir.variables().filter(|&it| retains_functions(it)).for_each(|list| ir.erase_unused(list));
    let calls_pointer =
        |call: Value| call.called().is_some_and(|it| !it.is_global() && !it.is(Kind::Assembly));
    if ir.functions().flat_map(Value::instructions).any(calls_pointer) {
        return Ok(());
    }
    for old in Vec::from_iter(ir.functions().filter(|&it| is_address_taken(it))) {
        // From the name, so that modules which are linked later agree on it.
        let digest = u128::from_le_bytes(Md5::digest(old.name()).into());
        let address = ir.size_type().number(digest << 5 | 16).as_pointer(old.ty());
        let new = signatures::copy(ir, old);
        for call in old.users().into_iter().filter(|it| it.callee() == Some(old)) {
            ir.set_operand(call, call.operands().count() - 1, new);
        }
        ir.replace(old, address);
        if !new.has_body() {
            ir.erase_unused(new);
        }
    }
    Ok(())
}
