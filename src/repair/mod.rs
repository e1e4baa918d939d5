//! Repairs for what producers get wrong. Each changes only a module that has its defect, and none
//! changes what a kernel computes. What cannot be mended safely is left for the gate to refuse.

mod addresses;
mod alignment;
mod block_order;
mod capabilities;
mod debug_placeholders;
mod debug_records;
mod debug_source;
mod declaration_order;
mod decorations;
mod duplicate_types;
mod empty_copy;
mod features;
mod global_function_variable;
mod interface;
mod lifetime;
mod merge_hints;
mod phi_parents;
mod pointer_casts;
mod spec_composite;
mod variable_order;
mod version;
mod weak_exchange;

pub(crate) use debug_records::NAME as DEBUG_RECORDS;
pub(crate) use duplicate_types::merge as merge_duplicate_types;

use crate::diagnostic::{Action, Code, Diagnostic, Log, Result};
use crate::module::{Edits, Inst, Module, Symbols, Version};
use crate::options::Options;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Before lowering, which relies on a sound layout.
    Layout,
    /// After all rewriting, which changes what has to be declared.
    Declarations,
}

pub(crate) struct Repair {
    pub(crate) name: &'static str,
    pub(crate) defect: &'static str,
    pub(crate) cure: &'static str,
    stage: Stage,
    run: fn(&mut Pass),
}

/// In the order in which they run.
pub(crate) static REPAIRS: &[Repair] = &[
    declaration_order::REPAIR,
    duplicate_types::REPAIR,
    phi_parents::REPAIR,
    block_order::REPAIR,
    merge_hints::REPAIR,
    variable_order::REPAIR,
    empty_copy::REPAIR,
    lifetime::REPAIR,
    alignment::REPAIR,
    decorations::REPAIR,
    global_function_variable::REPAIR,
    pointer_casts::REPAIR,
    spec_composite::REPAIR,
    debug_source::REPAIR,
    debug_placeholders::REPAIR,
    debug_records::REPAIR,
    capabilities::REPAIR,
    version::REPAIR,
    weak_exchange::REPAIR,
    interface::REPAIR,
];

/// One repair at work on one module.
struct Pass<'m> {
    module: &'m Module,
    max_version: Option<Version>,
    edits: Edits,
    /// Each defect that the edits mend.
    mended: Vec<(Inst<'m>, String)>,
    /// Each thing that the user should know, with the instruction that it is about.
    remarks: Vec<(Inst<'m>, Diagnostic)>,
}

impl<'m> Pass<'m> {
    fn new(module: &'m Module, max_version: Option<Version>) -> Self {
        let edits = Edits::new(module);
        Self { module, max_version, edits, mended: Vec::new(), remarks: Vec::new() }
    }

    fn mended(&mut self, inst: Inst<'m>, defect: impl Into<String>) {
        self.mended.push((inst, defect.into()));
    }

    /// Says why a defect stays.
    fn cannot_mend(&mut self, inst: Inst<'m>, reason: impl Into<String>) {
        self.remarks.push((inst, Diagnostic::warning(Code::NotRepaired, reason)));
    }

    fn finish(mut self, name: &str, log: &mut Log) -> Edits {
        let (module, symbols) = (self.module, Symbols::new(self.module));
        self.mended.sort_by_key(|(inst, _)| inst.at);
        for (site, (_, defect)) in module.sites(self.mended.iter().map(|it| it.0)).zip(&self.mended)
        {
            log.rewrites.push(symbols.rewrite(Action::Repaired, name, defect, site));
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

pub(crate) fn run(
    module: &mut Module,
    stage: Stage,
    options: &Options,
    log: &mut Log,
) -> Result<()> {
    let wanted = |it: &&Repair| it.stage == stage && !options.skipped_repairs.contains(&it.name);
    for repair in REPAIRS.iter().filter(wanted) {
        let mut pass = Pass::new(module, options.max_version);
        (repair.run)(&mut pass);
        let edits = pass.finish(repair.name, log);
        module.apply(edits)?;
    }
    Ok(())
}
