//! Finds the declarations and the code that depend on a declaration, directly or transitively.

use spirv::Op;

use crate::module::symbols::EntryPoint;
use crate::module::{IdSet, Inst, Module, Section, Site};

impl Module {
    /// The target of a name, a decoration, an entry point or an execution mode. Any other instruction
    /// is its own subject.
    pub(crate) fn subject_of<'m>(&'m self, inst: Inst<'m>) -> Inst<'m> {
        let target =
            if inst.is(Op::EntryPoint) { EntryPoint(inst).function() } else { inst.target() };
        self.def(target).unwrap_or(inst)
    }

    /// The results of `insts`, and the types, constants, variables and imports that are built on them.
    pub(crate) fn dependents(&self, insts: &[Inst]) -> IdSet {
        let end = self.section_end(Section::Declarations);
        let subjects = insts.iter().map(|&inst| self.subject_of(inst));
        let mut ids =
            IdSet::of(self.bound, subjects.filter(|it| it.at < end).filter_map(Inst::result));
        for inst in self.range(0..if ids.is_empty() { 0 } else { end }) {
            if let Some(id) = inst.result().filter(|_| self.uses_any(inst, &ids)) {
                ids.insert(id);
            }
        }
        ids
    }

    /// One site in each function that contains one of `insts` or uses a dependent of one: the first
    /// that has a source location, or else the first in the body.
    pub(crate) fn dependent_sites<'m>(&'m self, insts: &[Inst<'m>]) -> Vec<Site<'m>> {
        let ids = self.dependents(insts);
        let held =
            IdSet::of(self.len() as u32, insts.iter().map(|&it| self.subject_of(it).at as u32));
        let code = self.range(self.section_end(Section::Declarations)..self.len());
        let users = code.filter(|&it| held.contains(it.at as u32) || self.uses_any(it, &ids));
        let rank = |site: &Site| (self.location(*site).is_none(), site.block == 0);
        let mut best: Vec<Site> = Vec::new();
        for site in self.sites(users.filter(|&it| !self.is_debug(it))) {
            match best.last_mut().filter(|last| last.function == site.function) {
                Some(last) if rank(&site) < rank(last) => *last = site,
                Some(_) => {}
                None => best.push(site),
            }
        }
        best
    }

    fn uses_any(&self, inst: Inst, ids: &IdSet) -> bool {
        let mut uses = false;
        if ids.contains_any(inst.from(1)) {
            self.for_each_use(inst, |id| uses |= ids.contains(id));
        }
        uses
    }
}
