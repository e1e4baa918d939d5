//! Finds the storage classes that each generic pointer may point into.
//!
//! Casts to generic pointers are the sources. Their classes spread along the edges of a flow graph
//! until nothing changes, which visits each edge once for each bit of a set. One node stands for all
//! that escapes, and feeds each pointer that is loaded or made from an integer. A variable that only
//! ever holds one pointer, as in unoptimized code, is a node of its own.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::{Op, StorageClass};

use super::classes::Classes;
use super::is_generic;
use super::roles::{self, Role};
use crate::module::{Id, IdSet, Inst, Module};

/// The node of the pointers that escape. No id is 0.
const ESCAPED: Id = 0;

/// The classes of each generic value, and of each function's generic result.
#[derive(Default)]
pub(super) struct Inferred(FxHashMap<Id, Classes>);

impl Inferred {
    pub(super) fn of(&self, id: Id) -> Classes {
        self.0.get(&id).copied().unwrap_or_default()
    }
}

#[derive(Default)]
struct Flow {
    inferred: Inferred,
    edges: FxHashMap<Id, SmallVec<[Id; 2]>>,
    pending: Vec<Id>,
}

impl Flow {
    fn connect(&mut self, from: Id, to: Id) {
        self.edges.entry(from).or_default().push(to);
    }

    fn add(&mut self, id: Id, classes: Classes) {
        let known = self.inferred.0.entry(id).or_default();
        if *known | classes != *known {
            *known = *known | classes;
            self.pending.push(id);
        }
    }

    fn spread(&mut self) {
        while let Some(id) = self.pending.pop() {
            for next in self.edges.get(&id).cloned().unwrap_or_default() {
                self.add(next, self.inferred.of(id));
            }
        }
    }
}

/// `gets_tags` says that other modules may pass tagged pointers to this one, as they may to a library.
pub(super) fn infer(module: &Module, gets_tags: bool) -> Inferred {
    let mut flow = Flow::default();
    flow.add(ESCAPED, Classes::GLOBAL | Classes::CARRIED);
    if gets_tags {
        flow.add(ESCAPED, Classes::LOCAL | Classes::PRIVATE);
    }
    let (cells, open) = (cells(module), open_functions(module));
    let (mut function, mut values) = (0, Vec::new());
    for inst in module.insts() {
        if inst.is(Op::Function) {
            function = inst.id();
        }
        let cell = cells.get(&inst.pointer()).copied();
        // Outside functions, every generic pointer is global or null.
        if function != 0 {
            for (word, role) in roles::operands(module, function, inst) {
                match role {
                    Role::FlowsInto(next) => flow.connect(inst.word(word), next),
                    Role::Escapes => flow.connect(inst.word(word), cell.unwrap_or(ESCAPED)),
                    Role::Unknown => flow.connect(inst.word(word), ESCAPED),
                    Role::Accessed | Role::Queried | Role::Compared => {}
                }
            }
        }
        let Some(id) = inst.result().filter(|&id| is_generic(module, id)) else { continue };
        values.push(id);
        match inst.op() {
            Op::ConstantNull | Op::Undef => flow.add(id, Classes::CARRIED),
            Op::SpecConstantOp if inst.operation() == Op::ConvertUToPtr as u32 => {
                flow.connect(ESCAPED, id);
            }
            _ if function == 0 => flow.add(id, Classes::GLOBAL),
            Op::PtrCastToGeneric => flow.add(id, cast_from(module, inst.operand(0))),
            Op::Function | Op::FunctionParameter if open.contains(function) => {
                flow.connect(ESCAPED, id);
                flow.connect(id, ESCAPED);
            }
            Op::Function | Op::FunctionParameter | Op::Phi | Op::Select | Op::CopyObject => {}
            Op::FunctionCall if is_generic(module, inst.callee()) => {
                flow.connect(inst.callee(), id)
            }
            Op::Bitcast if is_generic(module, inst.operand(0)) => {}
            _ if inst.is_access_chain() => {}
            _ => {
                flow.add(id, Classes::CARRIED);
                flow.connect(cell.unwrap_or(ESCAPED), id);
            }
        }
    }
    flow.spread();
    // What no pointer reaches is dead code, and stays a carrier. So must all that it flows into.
    values.retain(|&id| flow.inferred.of(id) == Classes::default());
    for id in values {
        flow.add(id, Classes::CARRIED);
    }
    flow.spread();
    flow.inferred
}

/// The functions whose callers are not all known: kernels, exports, and those whose address is taken.
pub(super) fn open_functions(module: &Module) -> IdSet {
    let is_addressed = |id| module.semantic_uses_of(id).any(|it| it.inst.callee() != id);
    let addressed = module.find(Op::Function).map(Inst::id).filter(|&id| is_addressed(id));
    IdSet::of(module.bound(), addressed.chain(module.linkages().map(|it| it.target())))
}

fn cast_from(module: &Module, source: Id) -> Classes {
    let class = module.type_of(source).and_then(Classes::of).unwrap_or(Classes::CARRIED);
    let is_object = |it: Inst| it.is_variable() || it.is_access_chain();
    match module.def(source).is_some_and(is_object) {
        true => class,
        false => class | Classes::NULLABLE,
    }
}

/// The variables through which only whole generic pointers are loaded and stored. Each is found by
/// its own id, and by that of each cast of it.
fn cells(module: &Module) -> FxHashMap<Id, Id> {
    let variables = module.find(Op::Variable);
    let variables =
        variables.filter(|it| it.class() == Some(StorageClass::Function) && it.initializer() == 0);
    let with_aliases = |it: Inst| Some((it.id(), aliases_of_cell(module, it.id())?));
    let cells = variables.filter_map(with_aliases);
    cells.flat_map(|(cell, aliases)| aliases.into_iter().map(move |it| (it, cell))).collect()
}

fn aliases_of_cell(module: &Module, variable: Id) -> Option<FxHashSet<Id>> {
    let (mut aliases, mut pending) = (FxHashSet::default(), vec![variable]);
    while let Some(alias) = pending.pop() {
        if !aliases.insert(alias) {
            continue;
        }
        for inst in module.semantic_uses_of(alias).map(|it| it.inst) {
            match inst.op() {
                Op::Bitcast | Op::PtrCastToGeneric | Op::GenericCastToPtr
                    if module.ty(inst.type_id()).is_pointer() =>
                {
                    pending.push(inst.id());
                }
                Op::Load if is_generic(module, inst.id()) => {}
                Op::Store
                    if inst.stored_value() != alias && is_generic(module, inst.stored_value()) => {}
                Op::LifetimeStart | Op::LifetimeStop => {}
                _ => return None,
            }
        }
    }
    Some(aliases)
}
