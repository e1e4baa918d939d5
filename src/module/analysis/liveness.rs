//! Finds and removes the functions and the globals that nothing needs.
//!
//! This is mark and sweep over whole declarations: a live function keeps all that its body uses.
//! Names and decorations follow their targets. A debug record never keeps a function or a variable
//! alive; it gets `DebugInfoNone` in its place.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op, StorageClass};

use crate::module::{Edits, EntryPoint, Id, IdSet, Inst, Module, Section, encode};

impl Module {
    /// What only the world outside can use: the exports, and the constants that a host specializes.
    pub(crate) fn offered(&self) -> impl Iterator<Item = Id> {
        let exports = self.linkages().filter(|it| !it.is_import()).map(|it| it.target());
        exports.chain(self.decorations(Decoration::SpecId).map(Inst::target))
    }

    /// The functions and globals that the entry points and `roots` need.
    pub(crate) fn live(&self, roots: impl IntoIterator<Item = Id>) -> IdSet {
        let (mut live, mut pending) = (IdSet::new(self.bound), Vec::from_iter(roots));
        let end = self.section_end(Section::Globals);
        // What an id needs beyond the operands of its own declaration.
        let mut extras = FxHashMap::<Id, Vec<Inst>>::default();
        let mut previous = 0;
        for inst in self.range(0..end) {
            match inst.op() {
                Op::EntryPoint => pending.extend(self.needs_of_entry_point(EntryPoint(inst))),
                Op::DecorateId => extras.entry(inst.target()).or_default().push(inst),
                _ if is_continuation(inst) => extras.entry(previous).or_default().push(inst),
                // A constant that is a built-in has a meaning without any use.
                Op::Decorate if inst.decorates(Decoration::BuiltIn) => {
                    pending.extend(
                        self.def(inst.target()).filter(|it| it.op().is_constant()).map(Inst::id),
                    );
                }
                Op::Name | Op::MemberName | Op::TypeForwardPointer | Op::GroupDecorate => {}
                _ if inst.annotated().is_some() || is_removable(inst) => {}
                _ if self.is_record(inst) => {
                    self.for_each_use(inst, |id| {
                        pending.extend((!self.is_object(id)).then_some(id))
                    });
                    live.insert(inst.id());
                }
                _ => self.for_each_use(inst, |id| pending.push(id)),
            }
            previous = inst.result().filter(|_| !is_continuation(inst)).unwrap_or(previous);
        }
        while let Some(id) = pending.pop() {
            let Some(def) =
                self.def(id).filter(|it| (it.at < end || it.is(Op::Function)) && live.insert(id))
            else {
                continue;
            };
            let own = self.function(id).map_or(def.at..def.at + 1, |it| it.range);
            for inst in self.range(own).chain(extras.remove(&id).unwrap_or_default()) {
                self.for_each_use(inst, |used| {
                    pending.extend((!live.contains(used)).then_some(used))
                });
                for extra in inst.result().and_then(|it| extras.remove(&it)).unwrap_or_default() {
                    self.for_each_use(extra, |used| pending.push(used));
                }
            }
        }
        live
    }

    /// The edits that remove every function and global but the `live` ones.
    pub(crate) fn without_dead(&self, live: &IdSet) -> Edits {
        let mut edits = Edits::new(self);
        let (mut dead, mut is_previous_dead) = (IdSet::new(self.bound), false);
        for function in self.functions().filter(|it| !live.contains(it.id)) {
            dead.insert(function.id);
            function.insts().for_each(|inst| edits.remove(inst));
        }
        for inst in self.range(0..self.section_end(Section::Globals)) {
            is_previous_dead = match inst.op() {
                Op::TypeForwardPointer => !live.contains(inst.word(1)),
                _ if is_continuation(inst) => is_previous_dead,
                _ => is_removable(inst) && !live.contains(inst.id()) && dead.insert(inst.id()),
            };
            if is_previous_dead {
                edits.remove(inst);
            }
        }
        for entry in self.entry_points().filter(|it| dead.contains_any(it.interface())) {
            let kept =
                Vec::from_iter(entry.interface().iter().copied().filter(|&id| !dead.contains(id)));
            edits.replace(entry.0, &entry.with_interface(&kept));
        }
        self.forget(dead, &mut edits);
        edits
    }

    /// A shader's inputs and outputs must match the other stages, whether it uses them or not.
    fn needs_of_entry_point(&self, entry: EntryPoint) -> Vec<Id> {
        let is_shader = !self.has_opencl_memory_model();
        let is_matched = |id: &Id| {
            let class = self.def(*id).and_then(Inst::class);
            is_shader && matches!(class, Some(StorageClass::Input | StorageClass::Output))
        };
        entry.interface().iter().copied().filter(is_matched).chain([entry.function()]).collect()
    }

    /// Takes the dead functions and variables out of the records that stay.
    fn forget(&self, mut dead: IdSet, edits: &mut Edits) {
        let records = self
            .find_any([Op::ExtInst, Op::ExtInstWithForwardRefsKHR])
            .filter(|&it| self.is_record(it));
        for site in self.sites(records) {
            let record = site.inst;
            if site.function != 0 || !dead.contains_any(record.from(1)) {
                continue;
            }
            let mut mentions = false;
            self.for_each_use(record, |id| mentions |= dead.contains(id));
            if mentions && self.is_debug(record) {
                // Every debug set gives DebugInfoNone the number 0.
                let none = edits.fresh_id();
                edits.insert(
                    record.at,
                    &encode(Op::ExtInst, &[record.type_id(), none, record.set(), 0]),
                );
                edits.replace(
                    record,
                    &self.with_uses(record, |id| dead.contains(id).then_some(none)),
                );
            } else if mentions {
                dead.insert(record.id());
                edits.remove(record);
            }
        }
    }

    fn is_record(&self, inst: Inst) -> bool {
        self.set_of(inst).is_some_and(|set| set.is_debug() || set.is_non_semantic())
    }

    fn is_object(&self, id: Id) -> bool {
        self.def(id).is_some_and(|def| def.is(Op::Function) || def.is_variable())
    }
}

/// Whether this declares something that means nothing unless it is used.
fn is_removable(inst: Inst) -> bool {
    use Op::*;
    let is_declaration = inst.op().is_type() || inst.op().is_constant() || inst.is_variable();
    inst.result().is_some()
        && (is_declaration
            || matches!(inst.op(), Undef | ExtInstImport | AsmTargetINTEL | AsmINTEL)
            || matches!(
                inst.op(),
                AliasDomainDeclINTEL | AliasScopeDeclINTEL | AliasScopeListDeclINTEL
            ))
}

/// Whether this holds more operands of the declaration before it.
fn is_continuation(inst: Inst) -> bool {
    use Op::*;
    matches!(
        inst.op(),
        TypeStructContinuedINTEL
            | ConstantCompositeContinuedINTEL
            | SpecConstantCompositeContinuedINTEL
    )
}
