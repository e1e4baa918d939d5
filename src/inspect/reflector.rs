//! What all parts of a description look up in a module.

use super::notes::Notes;
use super::spelling;
use crate::module::{Id, Inst, Module, Symbols};

pub(super) struct Reflector<'m> {
    pub(super) module: &'m Module,
    pub(super) notes: Notes<'m>,
    symbols: Symbols<'m>,
    is_opencl: bool,
}

impl<'m> Reflector<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        let is_opencl = module.has_opencl_memory_model();
        Self { module, notes: Notes::of(module), symbols: Symbols::new(module), is_opencl }
    }

    pub(super) fn name(&self, id: Id) -> Option<String> {
        self.symbols.name(id).filter(|name| !name.is_empty())
    }

    /// A type, in the language that such a module is usually written in.
    pub(super) fn spell(&self, ty: Id) -> String {
        let spell = if self.is_opencl { spelling::opencl } else { spelling::glsl };
        spell(self.module, &self.symbols, ty)
    }

    /// The type of what a variable holds.
    pub(super) fn held_by(&self, variable: Inst) -> Id {
        let typed = self.module.pointee(self.module.ty(variable.type_id()));
        typed.map_or(variable.data_type(), |pointee| pointee.id)
    }
}
