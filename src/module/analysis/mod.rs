//! Facts that are derived from a module.
//!
//! Those that depend on the module alone are computed when a pass first asks for them, and cached
//! until the next edit: [`uses`], [`decorations`], [`calls`] and [`enumerants`]. The others take
//! arguments, so the pass that builds one owns it.

mod calls;
pub(super) mod cfg;
mod decorations;
mod dependents;
mod enumerants;
pub(super) mod graph;
pub(super) mod layout;
mod liveness;
pub(super) mod reachability;
mod sweep;
pub(super) mod uses;

use std::sync::OnceLock;

use rspirv::dr::Operand;

use crate::module::Id;

/// The cached analyses. They refer to instructions by position, so each edit discards them all.
#[derive(Clone, Default)]
pub(super) struct Cache {
    uses: OnceLock<uses::Index>,
    decorations: OnceLock<decorations::Index>,
    calls: OnceLock<Vec<(Id, Id)>>,
    call_graph: OnceLock<graph::Graph>,
    enumerants: OnceLock<Vec<(usize, Operand)>>,
}

#[cfg(test)]
mod tests {
    use spirv::{Decoration, Op};

    use crate::module::{Edits, Module, encode};

    /// A module of SPIR-V 1.0 with these instructions.
    pub(super) fn module_of(insts: &[(Op, &[u32])]) -> Module {
        let mut words = vec![spirv::MAGIC_NUMBER, 0x1_0000, 0, 100, 0];
        words.extend(insts.iter().flat_map(|(op, operands)| encode(*op, operands)));
        Module::from_words(&words[..]).ok().unwrap()
    }

    #[test]
    fn an_edit_discards_the_cached_analyses() {
        let mut module = module_of(&[
            (Op::Decorate, &[3, Decoration::Constant as u32]),
            (Op::TypeVoid, &[1]),
            (Op::TypeFunction, &[2, 1]),
            (Op::Function, &[1, 3, 0, 2]),
            (Op::Label, &[4]),
            (Op::FunctionCall, &[1, 5, 3, 3]),
            (Op::Return, &[]),
            (Op::FunctionEnd, &[]),
        ]);
        let facts = |module: &Module| {
            let uses = Vec::from_iter(module.uses_of(3).map(|it| (it.inst.op(), it.function)));
            (uses, module.decoration(3, Decoration::Constant).is_some(), module.is_called(3))
        };
        assert_eq!(facts(&module), (vec![(Op::Decorate, 0), (Op::FunctionCall, 3)], true, true));

        let mut edits = Edits::new(&module);
        module.uses_of(3).for_each(|it| edits.remove(it.inst));
        module.apply(edits).unwrap();
        assert_eq!(facts(&module), (vec![], false, false));
    }
}
