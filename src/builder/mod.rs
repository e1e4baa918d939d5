//! Writes new code into a module.
//!
//! Methods take `&self`, so that calls nest like the expression they build. None of them fails: a
//! request that the target cannot meet is recorded as a refusal, which the pass collects.

mod arithmetic;
mod atomic;
mod bit_fields;
mod composite;
mod control;
mod encodings;
mod functions;
mod globals;
mod logical_copy;
mod memory;
mod shader;
mod soft_float;
mod splice;
mod variables;

use std::cell::{Cell, OnceCell, RefCell};

use spirv::{Capability, Decoration, GlslStd450Op, Op, OpenclStd100Op};

pub(crate) use arithmetic::Operand;
pub(crate) use atomic::{Order, Update, float_atomic_feature};
pub(crate) use memory::Access;
pub(crate) use soft_float::{Format, Rounding, SoftFloat};
pub(crate) use splice::{Rewritten, merge_last_choice};

use crate::module::{Edits, Id, Kind, Layout, Module, StatedLayout, Type, Words, encode};
use crate::target::{Support, Target};

/// A value of the module that is being rewritten.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Value {
    pub(crate) id: Id,
    pub(crate) ty: Type,
}

impl Value {
    /// The type of the value.
    pub fn ty(self) -> Type {
        self.ty
    }
}

/// Writes the instructions that take the place of a marker.
///
/// Types and constants are shared with the module, and capabilities are added as needed. Scalars
/// and vectors are handled alike.
pub struct Builder<'m> {
    pub(crate) module: &'m Module,
    pub(crate) target: &'m Target,
    edits: RefCell<Edits>,
    globals: RefCell<globals::Globals>,
    functions: RefCell<functions::Functions>,
    cursor: RefCell<splice::Cursor>,
    splices: RefCell<splice::Splices>,
    /// Pairs of a function and a module-scope variable that new code in it uses.
    variable_uses: RefCell<Vec<(Id, Id)>>,
    refusal: RefCell<Option<String>>,
    has_padded: Cell<bool>,
    stated_layouts: Vec<StatedLayout>,
    layout: OnceCell<Layout<'m>>,
}

impl<'m> Builder<'m> {
    pub(crate) fn new(module: &'m Module, target: &'m Target) -> Self {
        Self {
            module,
            target,
            edits: RefCell::new(Edits::new(module)),
            globals: RefCell::new(globals::Globals::of(module)),
            functions: RefCell::default(),
            cursor: RefCell::default(),
            splices: RefCell::default(),
            variable_uses: RefCell::default(),
            refusal: RefCell::default(),
            has_padded: Cell::new(false),
            stated_layouts: Vec::new(),
            layout: OnceCell::new(),
        }
    }

    pub(crate) fn fresh_id(&self) -> Id {
        self.edits.borrow_mut().fresh_id()
    }

    pub(crate) fn layout(&self) -> &Layout<'m> {
        self.layout.get_or_init(|| Layout::of(self.module, &self.stated_layouts))
    }

    /// The same builder, for a module whose markers say how its types are laid out.
    pub(crate) fn with_layouts(self, stated_layouts: Vec<StatedLayout>) -> Self {
        Self { stated_layouts, ..self }
    }

    /// Records why the code cannot be written for this target. Only the first reason is kept.
    fn refuse(&self, reason: impl Into<String>) {
        self.refusal.borrow_mut().get_or_insert_with(|| reason.into());
    }

    /// Why the code written since the last call cannot be used, if it cannot.
    pub(crate) fn take_refusal(&self) -> Option<String> {
        self.refusal.take()
    }

    /// A value that the module defines.
    pub(crate) fn value(&self, id: Id) -> Option<Value> {
        Some(Value { id, ty: self.module.type_of(id)? })
    }

    /// The same for each of `ids`.
    pub(crate) fn values(&self, ids: &[Id]) -> Option<Vec<Value>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    /// Writes encoded instructions.
    pub(crate) fn write(&self, code: &[u32]) {
        if code.is_empty() {
            self.refuse("needs an instruction that is too long for SPIR-V");
        }
        self.cursor.borrow_mut().code.extend_from_slice(code);
    }

    /// Writes an instruction that has no result.
    pub(crate) fn emit(&self, op: Op, operands: &[u32]) {
        self.write(&encode(op, operands));
    }

    /// Writes an instruction that has a result, from raw operand words.
    pub(crate) fn define(
        &self,
        op: Op,
        ty: Type,
        operands: impl IntoIterator<Item = u32>,
    ) -> Value {
        if ty.kind == Kind::Float(16) {
            self.require(Capability::Float16);
        }
        let id = self.fresh_id();
        self.emit(op, &[ty.id, id].into_iter().chain(operands).collect::<Words>());
        // A shader's arithmetic may be reordered unless it says otherwise.
        if !self.target.supports(Support::IEEE_ARITHMETIC)
            && matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv)
        {
            self.decorate(Value { id, ty }, Decoration::NoContraction, &[]);
        }
        Value { id, ty }
    }

    /// Writes a core instruction whose operands are all values.
    pub fn op(&self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let adapted = (!self.target.supports(Support::SIGNLESS_INTEGERS))
            .then(|| shader::core(self, op, ty, operands));
        adapted.flatten().unwrap_or_else(|| self.define(op, ty, operands.iter().map(|it| it.id)))
    }

    /// Writes an `OpenCL.std` instruction. A Shader module gets `GLSL.std.450` or a composition
    /// with the same meaning; where there is none, this fails the rule.
    pub fn opencl(&self, op: OpenclStd100Op, ty: Type, operands: &[Value]) -> Value {
        self.opencl_with(op, ty, operands, &[])
    }

    /// [`opencl`](Self::opencl), with literals after the values.
    pub(crate) fn opencl_with(
        &self,
        op: OpenclStd100Op,
        ty: Type,
        operands: &[Value],
        literals: &[u32],
    ) -> Value {
        if self.target.supports(Support::OPENCL_STD) {
            let operands = operands.iter().map(|it| it.id).chain(literals.iter().copied());
            return self.extended("OpenCL.std", op as u32, ty, operands);
        }
        match shader::function(self, op, operands).map(|it| self.coerce(it, ty)) {
            Ok(Some(value)) => return value,
            Ok(None) => self.refuse("has a result of another type than its operation gives"),
            Err(reason) => self.refuse(reason),
        }
        self.undef(ty)
    }

    /// Writes a `GLSL.std.450` instruction whose result has the type of its first operand.
    pub(crate) fn glsl(&self, op: GlslStd450Op, operands: &[Value]) -> Value {
        self.extended("GLSL.std.450", op as u32, operands[0].ty, operands.iter().map(|it| it.id))
    }

    fn extended(
        &self,
        set: &str,
        number: u32,
        ty: Type,
        operands: impl Iterator<Item = u32>,
    ) -> Value {
        self.define(
            Op::ExtInst,
            ty,
            [self.ext_inst_import(set), number].into_iter().chain(operands),
        )
    }
}
