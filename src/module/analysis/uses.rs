//! Def-use chains: the instructions that use each id.
//!
//! Building the index decodes every instruction. A pass that runs on every module should first
//! check that it has work, or make a single scan with [`Module::mentions`].

use spirv::Op;

use crate::module::{Id, Inst, Module};

/// An instruction that uses an id.
#[derive(Clone, Copy)]
pub(crate) struct Use<'m> {
    pub(crate) inst: Inst<'m>,
    /// The function that holds the instruction, or 0 at module scope.
    pub(crate) function: Id,
}

/// One linked list of uses for each definition, all in one array.
#[derive(Clone)]
pub(super) struct Index {
    /// The first link of each list, by the position of the definition.
    heads: Vec<u32>,
    links: Vec<Link>,
}

#[derive(Clone)]
struct Link {
    at: u32,
    function: Id,
    next: u32,
}

impl Index {
    /// Ends a list. It is no valid index into `links`.
    const END: u32 = u32::MAX;

    fn of(module: &Module) -> Self {
        let (mut heads, mut links) = (vec![Self::END; module.len()], Vec::<Link>::new());
        let mut functions = Vec::from_iter(module.functions());
        // Each use is put in front of its list, so going backwards leaves the lists in order.
        for inst in module.range(0..module.len()).rev() {
            functions.pop_if(|it| it.range.start > inst.at);
            let function = functions.last().filter(|it| it.range.contains(&inst.at));
            let (at, function) = (inst.at as u32, function.map_or(0, |it| it.id));
            module.for_each_use(inst, |id| {
                if let Some(head) = module.def(id).map(|def| &mut heads[def.at])
                    && links.get(*head as usize).is_none_or(|first| first.at != at)
                {
                    let next = std::mem::replace(head, links.len() as u32);
                    links.push(Link { at, function, next });
                }
            });
        }
        Self { heads, links }
    }
}

impl Module {
    /// Each instruction that uses `id`, once and in module order. This includes names, decorations,
    /// debug records, and instructions that cannot be decoded and so may use it.
    pub(crate) fn uses_of(&self, id: Id) -> impl Iterator<Item = Use<'_>> {
        let Index { heads, links } = self.analyses.uses.get_or_init(|| Index::of(self));
        let first = self.def(id).and_then(|def| links.get(heads[def.at] as usize));
        std::iter::successors(first, |link| links.get(link.next as usize))
            .map(|link| Use { inst: self.inst(link.at as usize), function: link.function })
    }

    /// The same, without names, decorations and debug records.
    pub(crate) fn semantic_uses_of(&self, id: Id) -> impl Iterator<Item = Use<'_>> {
        self.uses_of(id).filter(|it| it.inst.annotated().is_none() && !self.is_debug(it.inst))
    }

    /// The direct calls of a function.
    pub(crate) fn calls_of(&self, function: Id) -> impl Iterator<Item = Inst<'_>> {
        let users = self.uses_of(function).map(|it| it.inst);
        users.filter(move |it| it.is(Op::FunctionCall) && it.callee() == function)
    }
}
