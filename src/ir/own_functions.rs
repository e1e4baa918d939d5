//! Keeps a program's own functions from being mistaken for OpenCL built-ins.
//!
//! A function is a built-in only if it is undefined and OpenCL C has exactly its signature.
//! Producers look only at the identifier, or at its start. So any other function gets a prefix,
//! which `restore::names` removes: `_Z3anyj` becomes `_Z18spirv-mend.own.anyj` while the producer
//! runs.
//!
//! PoCL makes the same mistake. So unless the module is for linking, a definition is permanently
//! renamed to `_Z7own.anyj`, and a wrapper exports the old name.

use super::context::IrContext;
use super::pass::{Pass, Role};
use super::quirks::Quirks;
use super::{detect, signatures};
use crate::diagnostic::Result;
use crate::llvm::{Ir, Value};
use crate::names::{opencl_c, symbol};
use crate::target::Support;

pub(crate) const PASS: Pass = Pass {
    name: "hide-own-functions",
    role: Role::Mark,
    is_due: |cx| {
        cx.is_affected_by(Quirks::OWN_DEFINITIONS | Quirks::OWN_PREFIXES)
            || cx.survey.calls(|name| is_own_overload(name, cx))
    },
    run,
};

/// Whether an undefined function only looks like a built-in.
fn is_own_overload(name: &str, cx: &IrContext) -> bool {
    cx.target.supports(Support::OPENCL_STD)
        && !cx.target.takes_intrinsics()
        && (opencl_c::has_built_in_name(name) || opencl_c::has_built_in_prefix(name))
        && !opencl_c::is_built_in(name)
        && !(is_bfloat_dot(name) && cx.target.enables("_KHR_bfloat16"))
}

/// Whether this is the overload that `SPV_KHR_bfloat16` adds, in either of clang's manglings.
fn is_bfloat_dot(name: &str) -> bool {
    ["_Z3dotDv*_u6__bf16*", "_Z3dotDv*_DF16b*"].iter().any(|it| symbol::matches(it, name))
}

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    for function in Vec::from_iter(ir.functions()) {
        let (name, quirks) = (function.name(), cx.producer_has(detect::of_name(function)));
        let Some(hidden) = symbol::with_prefix(&name, symbol::HIDDEN_PREFIX) else { continue };
        if quirks.contains(Quirks::OWN_DEFINITIONS) && may_rename(function, cx) {
            export_as(ir, function, &hidden);
            ir.rename(function, &symbol::with_prefix(&name, "own.").unwrap_or(hidden));
        } else if !quirks.is_empty() || (!function.has_body() && is_own_overload(&name, cx)) {
            ir.rename(function, &hidden);
        }
    }
    Ok(())
}

/// In a module for linking, another definition may take the place of a visible one.
fn may_rename(function: Value, cx: &IrContext) -> bool {
    let is_variadic = detect::is_variadic(function);
    function.is_used() && !(function.is_visible() && (cx.is_for_linking || is_variadic))
}

/// Moves the linkage of a visible function to a new one, which calls it.
fn export_as(ir: &Ir, function: Value, name: &str) {
    let (Some(ty), true) = (function.object_type(), function.is_visible()) else { return };
    if let Some(export) = ir.declare(name, ty.parts()[0], &Vec::from_iter(function.parameters())) {
        signatures::forward(ir, export, function);
        ir.copy_linkage(function, export);
        ir.make_internal(function);
    }
}
