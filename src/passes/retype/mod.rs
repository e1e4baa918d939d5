//! Type rewriting: replaces scalar types that the target lacks with types that it has.
//!
//! A [`Scheme`] gives each type a form as a value and in memory, and rewrites the instructions that
//! compute. The engine does the rest, in one walk over the module:
//!
//! 1. Each type is redefined as its form, under its old id. So aggregates, pointers, variables,
//!    signatures, phis and debug records follow without an edit.
//! 2. Constants, kernel parameters, indices and the lanes of split vectors are adapted.
//! 3. Loads, stores and all other instructions that touch such a type go to the scheme.
//! 4. If any instruction is refused, the module stays as it was. Otherwise the types that have
//!    become equal are merged.
//!
//! ```text
//! %t = OpTypeInt 96 0             %t = OpTypeStruct %u64 %u64
//! %c = OpConstant %t 5       =>   %c = OpConstantComposite %t %five %zero
//! %p = OpPhi %t %c %a %x %b       %p = OpPhi %t %c %a %x %b
//! ```
//!
//! Since aggregates are not laid out again, a form must have the size and alignment of its type.

mod declarations;
mod instructions;
mod kernels;
mod scheme;

use rustc_hash::FxHashSet;
use spirv::Op;

pub(crate) use declarations::literal;
pub(crate) use scheme::{Form, Reason, Replacement, Scheme, UNSUPPORTED, join_pair, split_pair};

use super::pass::Context;
use super::repair::duplicate_types;
use crate::builder::Builder;
use crate::diagnostic::{Diagnostic, Error, Result, Rewrite};
use crate::module::{Inst, Module, Site, Symbols, Type};

/// Replaces the scheme's types. The scheme also gets the instructions at the positions in
/// `claimed`, which are in module order, whatever their types are.
pub(super) fn run<S: Replacement>(
    module: &mut Module,
    cx: &mut Context,
    scheme: &S,
    claimed: &[usize],
) -> Result<()> {
    let declared = module.find_any([Op::TypeInt, Op::TypeFloat, Op::TypeVector]);
    let replaced = Vec::from_iter(declared.filter(|it| scheme.form(module.ty(it.id())).is_some()));
    let dropped = S::FEATURE.filter(|it| !cx.target.supports(it.support));
    let has_feature =
        dropped.as_ref().is_some_and(|it| it.is_declared(module) || it.is_requested(module));
    if replaced.is_empty() && claimed.is_empty() && !has_feature {
        return Ok(());
    }

    let (b, symbols) = (Builder::new(module, cx.target), Symbols::new(module));
    dropped
        .iter()
        .flat_map(|it| it.declarations(module, cx.target))
        .for_each(|inst| b.remove(inst));
    let scalars = module.sites(replaced.iter().copied().filter(|it| !it.is(Op::TypeVector)));
    for site in scalars.chain(first_in_each_function(module, claimed)) {
        let (location, function) = (module.location(site), symbols.name(site.function));
        cx.log.rewrites.push(Rewrite { location, function, ..scheme.record(site.inst) });
    }
    let types = Vec::from_iter(replaced.iter().map(|it| module.ty(it.id())));
    let errors = rewrite(&b, scheme, &types, claimed).into_iter();
    Error::unless_empty(Vec::from_iter(
        errors.map(|(site, error)| symbols.locate(error.about(S::NAME), site)),
    ))?;
    module.commit(b.finish())?;
    duplicate_types::merge_all(module, cx.target)
}

/// Rewrites the instructions that touch `types`, and the claimed ones. Returns the refusals.
pub(super) fn rewrite<'m>(
    b: &Builder<'m>,
    scheme: &impl Scheme,
    types: &[Type],
    claimed: &[usize],
) -> Vec<(Site<'m>, Diagnostic)> {
    let rewriter = instructions::Rewriter::new(b, scheme, types);
    let claimed = FxHashSet::from_iter(claimed.iter().copied());
    let is_affected = |inst: &Inst| rewriter.touches(*inst) || claimed.contains(&inst.at);
    let mut refusals = Vec::new();
    for site in b.module.sites(b.module.insts().filter(is_affected)) {
        let outcome = rewriter.rewrite(site).map_err(String::from);
        let outcome = outcome.and_then(|()| b.take_refusal().map_or(Ok(()), Err));
        refusals.extend(outcome.err().map(|reason| (site, reason)));
    }
    deduplicate(&mut refusals, b.module);
    let errors = refusals.into_iter().map(|(site, reason)| {
        (site, scheme.error(&reason).note(format!("the instruction is Op{:?}", site.inst.op())))
    });
    errors.collect()
}

/// The sites that a report names for the instructions at these positions.
pub(super) fn first_in_each_function<'m>(module: &'m Module, positions: &[usize]) -> Vec<Site<'m>> {
    let mut sites = Vec::from_iter(module.sites(positions.iter().map(|&at| module.inst(at))));
    sites.dedup_by_key(|site| site.function);
    sites
}

/// Keeps each reason once for each function, at a use with a source line if there is one. A
/// declaration has no location, so it is kept only if no code is refused.
fn deduplicate(refusals: &mut Vec<(Site, String)>, module: &Module) {
    if refusals.iter().any(|(site, _)| site.function != 0) {
        refusals.retain(|(site, _)| site.function != 0);
    }
    refusals.sort_by_key(|(site, reason)| {
        (site.function, reason.clone(), module.location(*site).is_none())
    });
    refusals.dedup_by_key(|(site, reason)| (site.function, reason.clone()));
}
