//! Repairs for invalid SPIR-V that producers write.
//!
//! A repair changes only a module that has its defect, and never changes what the module computes.
//! A defect that cannot be repaired safely stays, and validation then refuses the module.

mod addresses;
pub(super) mod alignment;
pub(super) mod async_sizes;
pub(super) mod block_order;
pub(super) mod boolean_operands;
pub(super) mod call_types;
pub(super) mod capabilities;
pub(super) mod debug_placeholders;
pub(super) mod debug_records;
pub(super) mod debug_source;
mod debug_substitutes;
pub(super) mod declaration_order;
pub(super) mod decorations;
pub(super) mod decorations_by_id;
pub(super) mod duplicate_builtins;
pub(super) mod duplicate_types;
pub(super) mod empty_copy;
mod first_uses;
pub(super) mod function_pointers;
pub(super) mod global_function_variable;
pub(super) mod image_size;
pub(super) mod integer_rounding;
pub(super) mod interface;
pub(super) mod lifetime;
pub(super) mod merge_hints;
pub(super) mod newer_forms;
pub(super) mod phi_parents;
pub(super) mod pointer_casts;
pub(super) mod pointer_operands;
pub(super) mod record_order;
pub(crate) mod refused_debug_records;
pub(super) mod removed_forms;
pub(super) mod shader;
pub(super) mod shader_linkage;
pub(super) mod spec_composite;
pub(super) mod variable_order;
pub(super) mod vector_accesses;
pub(super) mod version;
pub(super) mod weak_exchange;

pub(crate) use debug_records::NAME as DEBUG_RECORDS;

use super::retype::{self, Scheme};
use crate::builder::{Builder, Rewritten};
use crate::diagnostic::{Action, Code, Diagnostic, Log, Result};
use crate::module::{Edits, Inst, Module, Symbols, Type};
use crate::target::Target;

pub(crate) struct Repair {
    pub(crate) name: &'static str,
    pub(crate) defect: &'static str,
    pub(crate) cure: &'static str,
    /// The rule that the defect breaks, or what else allows the cure.
    pub(crate) basis: &'static str,
    run: fn(&mut Context),
}

impl Repair {
    pub(super) fn make(&self, module: &mut Module, target: &Target, log: &mut Log) -> Result<()> {
        let edits = Edits::new(module);
        let mut cx = Context {
            module,
            target,
            edits,
            rewritten: None,
            has_retyped: false,
            repaired: Vec::new(),
            remarks: Vec::new(),
        };
        (self.run)(&mut cx);
        let (rewritten, has_retyped) = (cx.rewritten.take(), cx.has_retyped);
        let edits = cx.finish(self.name, log);
        match rewritten {
            Some(rewritten) if has_retyped => {
                module.commit(rewritten)?;
                duplicate_types::merge_all(module, target)
            }
            Some(rewritten) => module.commit(rewritten),
            None => module.apply(edits),
        }
    }
}

/// The state of one repair while it runs on a module.
struct Context<'m> {
    module: &'m Module,
    target: &'m Target,
    edits: Edits,
    /// Takes the place of `edits` if the code that a builder left unused has to be removed too.
    rewritten: Option<Rewritten>,
    /// Whether `rewritten` may repeat types.
    has_retyped: bool,
    /// Each repaired instruction, with its defect.
    repaired: Vec<(Inst<'m>, String)>,
    /// Warnings, each with the instruction that it is about.
    remarks: Vec<(Inst<'m>, Diagnostic)>,
}

impl<'m> Context<'m> {
    fn repaired(&mut self, inst: Inst<'m>, defect: impl Into<String>) {
        self.repaired.push((inst, defect.into()));
    }

    /// Warns that a defect stays, and why.
    fn cannot_repair(&mut self, inst: Inst<'m>, reason: impl Into<String>) {
        self.remarks.push((inst, Diagnostic::warning(Code::NotRepaired, reason)));
    }

    fn is_for_vulkan(&self) -> bool {
        self.target.is_for_vulkan(self.module)
    }

    /// Rewrites the module by a scheme. If that refuses anything, it changes nothing, and warns.
    fn retype(&mut self, scheme: &impl Scheme, types: &[Type], claimed: &[usize]) -> bool {
        let b = Builder::new(self.module, self.target);
        let refusals = retype::rewrite(&b, scheme, types, claimed);
        self.has_retyped = refusals.is_empty();
        self.rewritten = self.has_retyped.then(|| b.finish());
        self.remarks.extend(refusals.into_iter().map(|(site, error)| (site.inst, error)));
        self.has_retyped
    }

    fn finish(mut self, name: &str, log: &mut Log) -> Edits {
        let (module, symbols) = (self.module, Symbols::new(self.module));
        self.repaired.sort_by_key(|(inst, _)| inst.at);
        for (site, (_, defect)) in
            module.sites(self.repaired.iter().map(|it| it.0)).zip(&self.repaired)
        {
            let rewrite = symbols.rewrite(Action::Repaired, name, defect, site);
            log.rewrites.push(rewrite.curing(Diagnostic::defect(name, defect)));
        }
        self.remarks.sort_by_key(|(inst, _)| inst.at);
        for (site, (_, remark)) in
            module.sites(self.remarks.iter().map(|it| it.0)).zip(&self.remarks)
        {
            log.say(symbols.locate(remark.clone().about(name), site));
        }
        self.edits
    }
}
