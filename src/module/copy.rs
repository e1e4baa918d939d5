//! Copies functions under fresh ids.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

use super::{Edits, Field, Function, Id, Inst, Module, Section, encode};

/// Copies the functions of one module.
pub(crate) struct Copier<'m> {
    module: &'m Module,
    /// The names and decorations of each id, and the groups that it is in.
    annotations: FxHashMap<Id, Vec<Inst<'m>>>,
}

impl<'m> Copier<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        let mut annotations = FxHashMap::<Id, Vec<Inst>>::default();
        for inst in module.range(0..module.section_end(Section::Annotations)) {
            let members = if inst.is(Op::GroupDecorate) { inst.from(2) } else { &[] };
            for target in members.iter().copied().chain(inst.annotated()) {
                annotations.entry(target).or_default().push(inst);
            }
        }
        Self { module, annotations }
    }

    /// Adds a copy of `function`, and returns its id. `None` if an operand cannot be decoded.
    ///
    /// The copy keeps lines, decorations and the names of values. It has no linkage and no name, by
    /// which a runtime would take it for the original. It has no debug records either, since their
    /// scopes belong to one function.
    pub(crate) fn copy(&self, function: &Function<'m>, edits: &mut Edits) -> Option<Id> {
        let module = self.module;
        let body = || function.insts().filter(|it| it.is_line() || !module.is_debug(*it));
        let mut is_opaque = false;
        for inst in body() {
            module.walk(inst, |field, _| is_opaque |= field == Field::Opaque);
        }
        if is_opaque {
            return None;
        }
        let results = body().filter_map(Inst::result);
        let ids: FxHashMap<Id, Id> = results.map(|id| (id, edits.fresh_id())).collect();
        // A function that refers to itself still means the original, whose address may be compared.
        let new_for = |id| ids.get(&id).copied().filter(|_| id != function.id);
        let mut code = Vec::new();
        for inst in body() {
            let mut words = module.with_uses(inst, new_for);
            if let Some(old) = inst.result() {
                words[usize::from(inst.shape().result_word)] = ids[&old];
                self.annotate(old, ids[&old], old == function.id, edits);
            }
            code.extend(words);
        }
        edits.append(Section::Definitions, &code);
        ids.get(&function.id).copied()
    }

    fn annotate(&self, old: Id, new: Id, is_function: bool, edits: &mut Edits) {
        for &inst in self.annotations.get(&old).into_iter().flatten() {
            let words = match inst.op() {
                Op::Name if is_function => continue,
                _ if inst.decorates(Decoration::LinkageAttributes) => continue,
                Op::GroupDecorate => encode(Op::GroupDecorate, &[inst.word(1), new]),
                _ => inst.with_target(new),
            };
            edits.append(Section::of(inst.op()), &words);
        }
    }
}
