//! What a device may lack although no capability or extension stands for it.

use spirv::{Decoration, Op, Scope, StorageClass};

use crate::module::{Inst, Module};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Construct {
    /// The capability `Groups` also covers the same functions for a sub-group.
    WorkGroupFunctions,
    /// Imports other than built-in variables, in a module that is to run.
    Imports,
    /// Variables in global memory.
    ProgramScopeVariables,
}

impl Construct {
    pub(super) const ALL: [Self; 3] =
        [Self::WorkGroupFunctions, Self::Imports, Self::ProgramScopeVariables];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::WorkGroupFunctions => "work-group-functions",
            Self::Imports => "imports",
            Self::ProgramScopeVariables => "program-scope-variables",
        }
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::WorkGroupFunctions => "a collective function of a work-group",
            Self::Imports => "an import",
            Self::ProgramScopeVariables => "a program-scope variable in global memory",
        }
    }

    pub(super) fn uses(self, module: &Module) -> Vec<Inst<'_>> {
        match self {
            Self::WorkGroupFunctions => {
                let is_collective = |op: &Op| {
                    (Op::GroupAll..=Op::GroupSMax).contains(op)
                        || (Op::GroupIMulKHR..=Op::GroupLogicalXorKHR).contains(op)
                };
                let all = module.ops().filter(is_collective).flat_map(|op| module.find(op));
                all.filter(|it| module.constant(it.operand(0)) == Some(Scope::Workgroup as u128))
                    .collect()
            }
            Self::Imports => {
                let imports =
                    module.linkages().filter(|it| it.is_import() && module.has(Op::EntryPoint));
                imports
                    .filter(|it| module.decoration(it.target(), Decoration::BuiltIn).is_none())
                    .map(|it| it.0)
                    .collect()
            }
            Self::ProgramScopeVariables => {
                let is_global = |it: &Inst| it.class() == Some(StorageClass::CrossWorkgroup);
                module.variables().filter(is_global).collect()
            }
        }
    }
}
