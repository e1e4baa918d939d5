//! Where a work-item lies in its work-group and in its sub-group.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use spirv::BuiltIn;

use crate::builder::{Access, Builder, Value};
use crate::module::Type;

/// Reads a kernel's built-in variables, and declares each that is missing once. All results have 32 bits.
pub(super) struct WorkItems<'a, 'm> {
    b: &'a Builder<'m>,
    variables: RefCell<FxHashMap<BuiltIn, Value>>,
}

impl<'a, 'm> WorkItems<'a, 'm> {
    pub(super) fn new(b: &'a Builder<'m>) -> Self {
        Self { b, variables: RefCell::default() }
    }

    fn read(&self, which: BuiltIn, ty: Type) -> Value {
        let b = self.b;
        let variable = *(self.variables.borrow_mut().entry(which))
            .or_insert_with(|| b.built_in(which).unwrap_or_else(|| b.declare_built_in(which, ty)));
        let ty = b.module.pointee(variable.ty).unwrap_or(ty);
        b.load(ty, b.use_variable(variable), Access::aligned(4))
    }

    pub(super) fn scalar(&self, which: BuiltIn) -> Value {
        let word = self.b.int_type(32);
        self.b.zext(self.read(which, word), word)
    }

    fn dimensions(&self, which: BuiltIn) -> [Value; 3] {
        let b = self.b;
        let vector = self.read(which, b.type_of(b.size_type().kind, 3));
        [0, 1, 2].map(|lane| b.zext(b.extract(vector, lane), b.int_type(32)))
    }

    /// The linear index of the work-item with this local id, which has up to three dimensions.
    pub(super) fn index_of(&self, id: &[Value]) -> Value {
        let (b, sizes) = (self.b, self.dimensions(BuiltIn::WorkgroupSize));
        let from_outermost = id.iter().zip(sizes).rev();
        from_outermost
            .fold(b.word(0), |outer, (&id, size)| b.add(b.mul(outer, size), b.zext(id, size.ty)))
    }

    pub(super) fn own_index(&self) -> Value {
        self.index_of(&self.dimensions(BuiltIn::LocalInvocationId))
    }

    pub(super) fn work_group_size(&self) -> Value {
        let [x, y, z] = self.dimensions(BuiltIn::WorkgroupSize);
        self.b.mul(self.b.mul(x, y), z)
    }
}
