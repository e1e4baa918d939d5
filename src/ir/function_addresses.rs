//! Replaces the addresses of functions with integers.
//!
//! Without an extension, the translators refuse a function's address and the backends write null.
//! In a module without indirect calls, an address can only be compared, so a hash of the function's
//! name serves as well.
//!
//! ```text
//! icmp eq ptr %p, @f   =>   icmp eq ptr %p, inttoptr (i64 <hash of "f"> to ptr)
//! ```

use md5::{Digest, Md5};

use super::context::IrContext;
use super::detect::{is_address_taken, is_reserved, retains_functions};
use super::pass::{Pass, Role};
use super::quirks::Quirks;
use super::signatures;
use crate::diagnostic::Result;
use crate::llvm::{Ir, Kind, Value};

pub(crate) const PASS: Pass = Pass::prepare(
    "function-addresses",
    |cx| {
        cx.is_affected_by(Quirks::FUNCTION_ADDRESSES)
            && !cx.producer.allows("SPV_INTEL_function_pointers")
    },
    |ir, cx| if ir.functions().any(is_address_taken) { run(ir, cx) } else { Ok(()) },
);

/// A retry that also runs with the extension enabled, or if only `llvm.used` names a function.
pub(crate) const ALL: Pass = Pass {
    name: "all-function-addresses",
    role: Role::Retry { loss: None },
    is_due: |cx| cx.is_affected_by(Quirks::FUNCTION_ADDRESSES),
    run,
};

fn run(ir: &Ir, _: &IrContext) -> Result<()> {
    ir.variables().filter(|&it| retains_functions(it)).for_each(|list| ir.erase_unused(list));
    let calls_pointer =
        |call: Value| call.called().is_some_and(|it| !it.is_global() && !it.is(Kind::Assembly));
    if ir.functions().flat_map(Value::instructions).any(calls_pointer) {
        return Ok(());
    }
    let lists = Vec::from_iter(ir.variables().filter(|&it| is_reserved(it)));
    for old in Vec::from_iter(ir.functions().filter(|&it| is_address_taken(it))) {
        // Hashing the name gives the same address in every module of a link.
        let digest = u128::from_le_bytes(Md5::digest(old.name()).into());
        let address = ir.size_type().number(digest << 5 | 16).as_pointer(old.ty());
        let new = signatures::copy(ir, old);
        for call in old.users().into_iter().filter(|it| it.callee() == Some(old)) {
            ir.set_operand(call, call.operands().count() - 1, new);
        }
        // LLVM's own lists, such as that of annotations, must go on naming a function.
        for (list, entries) in lists.iter().filter_map(|&it| Some((it, it.initializer()?))) {
            ir.initialize(list, with_function(entries, old, new));
        }
        ir.replace(old, address);
        if !new.has_body() {
            ir.erase_unused(new);
        }
    }
    Ok(())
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
