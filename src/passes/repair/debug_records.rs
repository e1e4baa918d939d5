//! Debug records that refer to what comes later, or to nothing.

use spirv::{Op, OpenclDebuginfo100Op as Debug};

use super::{Mending, Repair};
use crate::diagnostic::{Code, Diagnostic, counted};
use crate::module::{ExtSet, Field, Graph, Id, IdSet, Inst, Module, Section};

pub(crate) const NAME: &str = "debug-records";

pub(crate) const REPAIR: Repair = Repair {
    name: NAME,
    defect: "debug records refer forwards or to nothing, or spirv-val refuses them",
    cure: "they are sorted; those that cannot be are dropped with a warning, and line information stays",
    run,
};

/// One record's use of an id.
#[derive(Clone, Copy)]
struct Reference {
    id: Id,
    may_point_forwards: bool,
}

fn run(mending: &mut Mending) {
    let module = mending.module;
    if !module.find(Op::ExtInstImport).any(|import| module.ext_set(import.id()).is_debug()) {
        return;
    }
    let all = module.find_any([Op::ExtInst, Op::ExtInstWithForwardRefsKHR]);
    let records: Vec<Inst> = all.filter(|&inst| module.is_debug(inst)).collect();
    let end = module.section_end(Section::Globals);
    let globals = &records[..records.partition_point(|record| record.at < end)];
    let is_undefined = |id| module.def(id).is_none() && !module.has_unknown_ops();
    let dangles = |record| references(module, record).iter().any(|it| is_undefined(it.id));
    let is_early = |record: Inst| {
        let is_later = |id| module.def(id).is_some_and(|def| def.at >= record.at);
        references(module, record).iter().any(|it| !it.may_point_forwards && is_later(it.id))
    };
    let mut broken: Vec<Id> = records.iter().filter(|&&it| dangles(it)).map(|it| it.id()).collect();
    let Some(&first) = records
        .iter()
        .find(|&&it| broken.first() == Some(&it.id()) || (it.at < end && is_early(it)))
    else {
        return;
    };

    let sorted = sort(module, globals, end, &mut broken);
    let dropped = with_dependants(module, &records, broken);
    for record in sorted.into_iter().filter(|record| !dropped.contains(record.id())) {
        mending.edits.append(Section::Globals, record.words);
    }
    globals.iter().for_each(|&record| mending.edits.remove(record));
    let lost: Vec<Inst> = records.iter().copied().filter(|it| dropped.contains(it.id())).collect();
    lost.iter().for_each(|&record| mending.edits.remove(record));
    mending.mended(first, "debug records refer forwards or to nothing");
    if !lost.is_empty() {
        let message = format!(
            "dropped {} that no order can mend; line information is kept",
            counted(lost.len(), "debug record")
        );
        mending.remarks.push((first, Diagnostic::warning(Code::DebugInfo, message)));
    }
}

fn references(module: &Module, record: Inst) -> Vec<Reference> {
    // The words from which a composite lists its members, and at which a function names its code.
    let forwards_from = match (module.set_of(record), Debug::from_u32(record.number())) {
        _ if record.is(Op::ExtInstWithForwardRefsKHR) => 5,
        (Some(ExtSet::OpenClDebug), Some(Debug::DebugTypeComposite | Debug::DebugFunction)) => 14,
        (Some(ExtSet::LegacyDebug), Some(Debug::DebugTypeComposite)) => 13,
        (Some(ExtSet::LegacyDebug), Some(Debug::DebugFunction)) => 14,
        _ => usize::MAX,
    };
    let is_function = record.number() == Debug::DebugFunction as u32 && record.is(Op::ExtInst);
    let mut references = Vec::new();
    module.walk(record, |field, at| {
        if field == Field::Id {
            let may_point_forwards =
                if is_function { at.start == forwards_from } else { at.start >= forwards_from };
            references.push(Reference { id: record.words[at.start], may_point_forwards });
        }
    });
    references
}

/// The global records, each after those that it needs. Adds those in a cycle to `broken`, and
/// those that need something from a function.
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

/// `broken`, and each record that refers to one of them, directly or not.
fn with_dependants(module: &Module, records: &[Inst], broken: Vec<Id>) -> IdSet {
    let uses = records.iter().take_while(|_| !broken.is_empty()).flat_map(|&record| {
        references(module, record).into_iter().map(move |reference| (record.id(), reference.id))
    });
    IdSet::of(module.bound(), Graph::new(uses).reaching(broken))
}
