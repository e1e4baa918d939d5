//! Looks up the names, decorations and types that a description needs.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

use super::spelling;
use crate::module::{Id, Inst, Module, Symbols};

pub(super) struct Reflector<'m> {
    pub(super) module: &'m Module,
    member_names: FxHashMap<(Id, u32), Inst<'m>>,
    symbols: Symbols<'m>,
    is_opencl: bool,
}

impl<'m> Reflector<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        let is_opencl = module.has_opencl_memory_model();
        let member_names = module.find(Op::MemberName).map(|it| ((it.target(), it.member()), it));
        Self {
            module,
            member_names: member_names.collect(),
            symbols: Symbols::new(module),
            is_opencl,
        }
    }

    pub(super) fn name(&self, id: Id) -> Option<String> {
        self.symbols.name(id).filter(|name| !name.is_empty())
    }

    pub(super) fn member_name(&self, id: Id, member: u32) -> Option<String> {
        self.member_names.get(&(id, member)).map(|inst| inst.string(3))
    }

    /// The first operand of a decoration, or 0 if it takes none.
    pub(super) fn decoration(&self, id: Id, decoration: Decoration) -> Option<u32> {
        self.module.decoration(id, decoration).map(Inst::decoration_value)
    }

    pub(super) fn member_decoration(
        &self,
        id: Id,
        member: u32,
        decoration: Decoration,
    ) -> Option<u32> {
        self.module.member_decoration(id, member, decoration).map(Inst::decoration_value)
    }

    /// A type, in the language that such a module is usually written in.
    pub(super) fn spell(&self, ty: Id) -> String {
        let spell = if self.is_opencl { spelling::opencl } else { spelling::glsl };
        spell(self.module, &self.symbols, ty)
    }

    /// The type of what a variable holds.
    pub(super) fn value_type(&self, variable: Inst) -> Id {
        let typed = self.module.pointee(self.module.ty(variable.type_id()));
        typed.map_or(variable.data_type(), |pointee| pointee.id)
    }
}
