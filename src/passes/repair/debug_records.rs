//! Repairs debug records that have forward references or refer to undefined ids.
//!
//! The global records are sorted topologically. A record that is on a cycle or refers to an
//! undefined id is dropped, and so is each record that depends on it. Two things limit the loss: a
//! dropped type is replaced by an unspecified one, and a dropped member is only removed from its
//! composite's list.
//!
//! ```text
//! before                              after
//! %ptr = DebugTypePointer %int ...    %int = DebugTypeBasic ...
//! %int = DebugTypeBasic ...           %ptr = DebugTypePointer %int ...
//! ```

use spirv::{Op, OpenclDebuginfo100Op as Debug};

use super::debug_substitutes::Substitutes;
use super::{Context, Repair};
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::module::{Edits, ExtSet, Field, Graph, Id, IdSet, Inst, Module, Section, Words, encode};

pub(crate) const NAME: &str = "debug-records";

pub(crate) const REPAIR: Repair = Repair {
    name: NAME,
    defect: "debug records refer forwards or to nothing, or spirv-val refuses them",
    cure: "they are sorted; those at fault are dropped with a warning, and a faulty type becomes an unspecified one",
    basis: "Debug records have no effect on what a module computes.",
    run,
};

/// One record's use of an id.
#[derive(Clone, Copy)]
struct Reference {
    id: Id,
    may_point_forwards: bool,
    /// Whether it is in the list that ends a composite type.
    is_member: bool,
}

fn run(cx: &mut Context) {
    let module = cx.module;
    if !module.find(Op::ExtInstImport).any(|import| module.ext_set(import.id()).is_debug()) {
        return;
    }
    let (records, end) = (all_records(module), module.section_end(Section::Globals));
    let is_undefined = |id| module.def(id).is_none() && !module.has_unknown_ops();
    let dangles = |record| references(module, record).iter().any(|it| is_undefined(it.id));
    let is_early = |record: Inst| {
        let is_later = |id| module.def(id).is_some_and(|def| def.at >= record.at);
        references(module, record).iter().any(|it| !it.may_point_forwards && is_later(it.id))
    };
    let broken: Vec<Id> = records.iter().filter(|&&it| dangles(it)).map(|it| it.id()).collect();
    let Some(&first) = records
        .iter()
        .find(|&&it| broken.first() == Some(&it.id()) || (it.at < end && is_early(it)))
    else {
        return;
    };

    let lost;
    (cx.edits, lost) = drop_faulty(module, broken);
    cx.repaired(first, "debug records refer forwards or to nothing");
    if lost > 0 {
        let message = format!(
            "dropped {} that no order can mend; line information is kept",
            counted(lost, "debug record")
        );
        cx.remarks.push((first, Diagnostic::warning(Code::DebugInfo, message)));
    }
}

fn all_records(module: &Module) -> Vec<Inst<'_>> {
    let all = module.find_any([Op::ExtInst, Op::ExtInstWithForwardRefsKHR]);
    all.filter(|&inst| module.is_debug(inst)).collect()
}

/// Returns the edits that sort the records and drop the `faulty` ones and their dependents, and the
/// number of records dropped.
pub(crate) fn drop_faulty(module: &Module, mut faulty: Vec<Id>) -> (Edits, usize) {
    let (records, end) = (all_records(module), module.section_end(Section::Globals));
    let (globals, locals) = records.split_at(records.partition_point(|record| record.at < end));
    // A composite type with an invalid member is kept: removing that member may be enough.
    let has_stray_member = |record| members(module, record).any(|id| !may_be_member(module, id));
    faulty.retain(|&id| !module.def(id).is_some_and(has_stray_member));
    let sorted = sort(module, globals, end, &mut faulty);
    let mut substitutes = Substitutes::new(module);

    // Dropping a record drops its users, but this stops at a substitute or at a list of members.
    let is_replaceable =
        |id| module.def(id).is_some_and(|it| it.at < end && substitutes.can_replace(it));
    let needs = records.iter().flat_map(|&record| {
        let required = references(module, record).into_iter().filter(|it| !it.is_member);
        required.filter(|it| !is_replaceable(it.id)).map(move |it| (record.id(), it.id))
    });
    let lost = IdSet::of(module.bound(), Graph::new(needs).reaching(faulty));

    let mut edits = Edits::new(module);
    // The substitutes refer to no record, and come first because a cycle has no order.
    for &record in globals {
        edits.remove(record);
        if lost.contains(record.id())
            && let Some(substitute) = substitutes.of(record, &mut edits)
        {
            edits.append(Section::Globals, &substitute);
        }
    }
    for record in sorted.into_iter().filter(|record| !lost.contains(record.id())) {
        edits.append(Section::Globals, &without_members(module, record, &lost));
    }
    for &record in locals.iter().filter(|record| lost.contains(record.id())) {
        match Substitutes::in_function(record) {
            Some(substitute) => edits.replace(record, &substitute),
            None => edits.remove(record),
        }
    }
    (edits, records.iter().filter(|record| lost.contains(record.id())).count())
}

fn members(module: &Module, record: Inst) -> impl Iterator<Item = Id> {
    references(module, record).into_iter().filter(|it| it.is_member).map(|it| it.id)
}

/// The translator also lists the declarations of methods.
fn may_be_member(module: &Module, id: Id) -> bool {
    let kind = module.def(id).filter(|it| module.is_debug(*it)).map(|it| it.number());
    let kinds = [Debug::DebugTypeMember, Debug::DebugTypeInheritance, Debug::DebugFunction];
    kinds.iter().any(|&it| kind == Some(it as u32))
}

fn without_members(module: &Module, record: Inst, lost: &IdSet) -> Words {
    let head = &record.words[1..record.words.len() - members(module, record).count()];
    let kept =
        members(module, record).filter(|&id| may_be_member(module, id) && !lost.contains(id));
    encode(record.op(), &Vec::from_iter(head.iter().copied().chain(kept)))
}

fn references(module: &Module, record: Inst) -> Vec<Reference> {
    // Forward references are allowed in a composite's members, and in a function's `OpFunction` operand.
    let forwards_from = match (module.set_of(record), Debug::from_u32(record.number())) {
        _ if record.is(Op::ExtInstWithForwardRefsKHR) => 5,
        (Some(ExtSet::OpenClDebug), Some(Debug::DebugTypeComposite | Debug::DebugFunction)) => 14,
        (Some(ExtSet::LegacyDebug), Some(Debug::DebugTypeComposite)) => 13,
        (Some(ExtSet::LegacyDebug), Some(Debug::DebugFunction)) => 14,
        _ => usize::MAX,
    };
    let is_function = record.number() == Debug::DebugFunction as u32 && record.is(Op::ExtInst);
    let is_composite = record.number() == Debug::DebugTypeComposite as u32;
    let members_from = if module.set_of(record) == Some(ExtSet::LegacyDebug) { 13 } else { 14 };
    let mut references = Vec::new();
    module.walk(record, |field, at| {
        if field == Field::Id {
            let may_point_forwards =
                if is_function { at.start == forwards_from } else { at.start >= forwards_from };
            let is_member = is_composite && at.start >= members_from;
            references.push(Reference {
                id: record.words[at.start],
                may_point_forwards,
                is_member,
            });
        }
    });
    references
}

/// Sorts the global records topologically. Adds to `broken` those that close a cycle or refer to an
/// id inside a function.
fn sort<'m>(
    module: &'m Module,
    globals: &[Inst<'m>],
    end: usize,
    broken: &mut Vec<Id>,
) -> Vec<Inst<'m>> {
    let (mut started, mut done) = (IdSet::new(module.bound()), IdSet::new(module.bound()));
    let needs = |record| references(module, record).into_iter().filter(|it| !it.may_point_forwards);
    let mut sorted = Vec::with_capacity(globals.len());
    for &root in globals {
        let mut stack = Vec::from_iter(started.insert(root.id()).then(|| (root, needs(root))));
        while let Some((record, rest)) = stack.last_mut() {
            let record = *record;
            match rest.next().map(|reference| (reference.id, module.def(reference.id))) {
                Some((_, Some(def))) if def.at >= end => broken.push(record.id()),
                Some((id, Some(def))) if module.is_debug(def) && !done.contains(id) => {
                    match started.insert(id) {
                        true => stack.push((def, needs(def))),
                        false => broken.push(record.id()),
                    }
                }
                Some(_) => {}
                None => {
                    done.insert(record.id());
                    sorted.push(record);
                    stack.pop();
                }
            }
        }
    }
    sorted
}
