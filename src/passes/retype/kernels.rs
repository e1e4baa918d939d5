//! Kernel parameters. Runtimes take no bare struct as an argument, so a pair is passed as a vector
//! of two lanes, which has the same bytes.

use rustc_hash::FxHashSet;
use spirv::Op;

use super::scheme::{Form, Reason, Scheme, join_pair, split_pair};
use crate::builder::{Builder, Value};
use crate::module::{IdSet, Module, Site, Type, Words, encode};

/// The entry points. The translator also exports each one's body under the same name, and runtimes
/// launch that in its place.
pub(super) fn find(module: &Module) -> IdSet {
    let names: FxHashSet<String> = module.entry_points().map(|entry| entry.name()).collect();
    let bodies = module.linkages().filter(|it| names.contains(&it.name())).map(|it| it.target());
    IdSet::of(module.bound(), module.entry_points().map(|entry| entry.function()).chain(bodies))
}

/// The vector that is passed for `ty`, if its form is a pair.
fn passed_as(b: &Builder, scheme: &impl Scheme, ty: Type) -> Option<Type> {
    match scheme.form(ty)? {
        Form::Pair(bits) => Some(b.int_lanes(bits, 2)),
        Form::Int(_) | Form::Lanes { .. } => None,
    }
}

/// Changes the signature of the kernel at `site`, and rebuilds each pair at the start of its body.
pub(super) fn retype(b: &Builder, scheme: &impl Scheme, site: Site) -> Result<(), Reason> {
    let Some(kernel) = b.module.function(site.function) else { return Ok(()) };
    let parameters = Vec::from_iter(kernel.parameters().map(|it| (it, b.ty(it.type_id()))));
    let keeps_layout = |ty: Type| {
        scheme.form(ty).is_none_or(|form| matches!(form, Form::Int(bits) if bits == ty.bits()))
    };
    if parameters.iter().any(|&(_, ty)| ty.lanes > 1 && !keeps_layout(ty)) {
        return Err("the layout of a kernel's vector argument would change");
    }
    let vectors = Vec::from_iter(parameters.iter().map(|&(_, ty)| passed_as(b, scheme, ty)));
    if vectors.iter().all(Option::is_none) {
        return Ok(());
    }
    let types = parameters.iter().zip(&vectors).map(|(&(_, ty), vector)| vector.unwrap_or(ty).id);
    let signature = b.function_type(b.ty(site.inst.type_id()), types);
    b.replace(site.inst, &site.inst.with_word(4, signature));
    let mut body = b.module.range(kernel.body_start() + 1..kernel.range.end);
    let Some(first) = body.find(|&inst| !inst.is_variable() && !b.module.is_debug(inst)) else {
        return Ok(());
    };
    for ((parameter, ty), vector) in parameters.into_iter().zip(vectors) {
        let Some(vector) = vector.map(|ty| Value { id: b.fresh_id(), ty }) else { continue };
        b.insert(parameter.at, &encode(Op::FunctionParameter, &[vector.ty.id, vector.id]));
        let pair = || join_pair(b, ty, [0, 1].map(|lane| b.extract(vector, lane)));
        b.substitute(parameter, Some(b.before(Site { inst: first, ..site }, pair)));
    }
    Ok(())
}

/// Passes the arguments of a call of a kernel as [`retype`] takes them.
pub(super) fn call(b: &Builder, scheme: &impl Scheme, site: Site) {
    let mut words = Words::from_slice(site.inst.words);
    b.before(site, || {
        for word in words.iter_mut().skip(4) {
            if let Some(argument) = b.value(*word)
                && let Some(Form::Pair(bits)) = scheme.form(argument.ty)
            {
                let halves = split_pair(b, argument, b.int_type(bits));
                *word = b.compose(b.int_lanes(bits, 2), halves).id;
            }
        }
        b.write(&words);
    });
    b.remove(site.inst);
}
