//! Reaches the floats in a shader's memory as integers, although its pointers cannot be cast.
//!
//! A variable gets a twin whose type has integers for floats. A buffer's twin has the same binding,
//! and both are `Aliased`. Workgroup variables cannot overlap, so there every access moves to the twin.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op, StorageClass};

use super::{Emulated, MALFORMED, operands};
use crate::builder::{Builder, Value};
use crate::module::{Id, IdSet, Inst, Kind, Section, Type};

/// No valid module nests types or access chains deeper.
const MAX_DEPTH: usize = 255;

pub(super) struct Aliases<'a, 'm> {
    b: &'a Builder<'m>,
    /// The twins of types and of variables.
    twins: FxHashMap<Id, Id>,
}

pub(super) fn is_atomic(op: Op) -> bool {
    (Op::AtomicLoad..=Op::AtomicXor).contains(&op)
        || matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT)
}

fn is_chain(inst: Inst) -> bool {
    matches!(inst.op(), Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject)
}

impl<'a, 'm> Aliases<'a, 'm> {
    pub(super) fn new(b: &'a Builder<'m>) -> Self {
        Self { b, twins: FxHashMap::default() }
    }

    /// The variable that a pointer points into, and the indices that lead there.
    fn origin(&self, mut pointer: Id) -> Option<(Inst<'m>, Vec<Id>)> {
        let mut path = Vec::new();
        for _ in 0..MAX_DEPTH {
            let def = self.b.module.def(pointer)?;
            if !is_chain(def) {
                return def.is(Op::Variable).then_some((def, path));
            }
            path.splice(0..0, def.from(4).iter().copied());
            pointer = def.operand(0);
        }
        None
    }

    /// `atomics`, and all else that uses their workgroup variables, in module order.
    pub(super) fn accesses_to_move(&self, mut atomics: Vec<Inst<'m>>) -> Vec<Inst<'m>> {
        let module = self.b.module;
        let variables = atomics.iter().filter_map(|it| Some(self.origin(it.operand(0))?.0));
        let shared = variables.filter(|it| it.class() == Some(StorageClass::Workgroup));
        let (mut pending, mut seen) = (Vec::from_iter(shared), IdSet::new(module.bound()));
        while let Some(pointer) = pending.pop() {
            if seen.insert(pointer.id()) {
                for user in module.semantic_uses_of(pointer.id()).filter(|it| it.function != 0) {
                    if is_chain(user.inst) { &mut pending } else { &mut atomics }.push(user.inst);
                }
            }
        }
        atomics.sort_by_key(|it| it.at);
        atomics.dedup_by_key(|it| it.at);
        atomics
    }

    /// Repeats a load, a store or an integer atomic on the twin of its variable.
    pub(super) fn move_access(&mut self, inst: Inst) -> Emulated {
        let b = self.b;
        if !(inst.is(Op::Load) || inst.is(Op::Store) || is_atomic(inst.op())) {
            return Err("takes a pointer to workgroup memory that has to hold integers".into());
        }
        let [pointer] = operands(b, inst)?;
        let ty = b.module.pointee(pointer.ty).ok_or(MALFORMED)?;
        let (place, stored) = (self.integers_at(pointer)?, self.twin_type(ty, 0));
        if stored != ty && !ty.is_float() {
            return Err(
                "copies a whole aggregate in workgroup memory that has to hold integers".into()
            );
        }
        let mut words = [&[place.id], &inst.operands()[1..]].concat();
        if inst.result().is_some() {
            return Ok(Some(b.bitcast(b.define(inst.op(), stored, words), ty)));
        }
        if inst.is(Op::Store) {
            let [_, value] = operands(b, inst)?;
            words[1] = b.bitcast(value, stored).id;
        }
        b.emit(inst.op(), &words);
        Ok(None)
    }

    /// A pointer to the same memory, with integers in place of floats.
    pub(super) fn integers_at(&mut self, pointer: Value) -> Result<Value, &'static str> {
        let (b, module) = (self.b, self.b.module);
        let pointee = self.twin_type(module.pointee(pointer.ty).ok_or(MALFORMED)?, 0);
        let physical = StorageClass::PhysicalStorageBuffer;
        if pointer.ty.points_into(physical) {
            return Ok(b.bitcast(pointer, b.pointer_type(physical as u32, pointee)));
        }
        let (variable, path) = self
            .origin(pointer.id)
            .ok_or("works on an image, or on a pointer to no known variable")?;
        let content = module.pointee(module.ty(variable.type_id())).ok_or(MALFORMED)?;
        path.iter()
            .try_fold(content.id, |ty, &index| {
                let is_matrix = module.def(ty).is_some_and(|it| it.is(Op::TypeMatrix));
                module.indexed(ty, &[index]).filter(|_| !is_matrix)
            })
            .ok_or("works on a part of a matrix, which cannot hold integers")?;
        let twin = b.use_variable(self.twin_variable(variable, content));
        let place = b.access_chain(twin, &b.values(&path).ok_or(MALFORMED)?, pointee);
        if place != twin && module.decoration(pointer.id, Decoration::NonUniform).is_some() {
            b.decorate(place, Decoration::NonUniform, &[]);
        }
        Ok(place)
    }

    fn twin_variable(&mut self, variable: Inst, content: Type) -> Value {
        let (b, class) = (self.b, variable.storage_class());
        let content = self.twin_type(content, 0);
        let ty = b.pointer_type(class, content);
        let id = *self.twins.entry(variable.id()).or_insert_with(|| {
            // Workgroup memory can only start as zeros.
            let zeros = (variable.initializer() != 0).then(|| b.null(content).id);
            let id = b.declare_anew(
                Op::Variable,
                &Vec::from_iter([ty.id, class].into_iter().chain(zeros)),
            );
            let is_buffer = variable.class() != Some(StorageClass::Workgroup);
            share_decorations(b, variable.id(), id);
            if is_buffer && b.module.decoration(variable.id(), Decoration::Aliased).is_none() {
                for id in [variable.id(), id] {
                    b.decorate(Value { id, ty }, Decoration::Aliased, &[]);
                }
            }
            id
        });
        Value { id, ty }
    }

    fn twin_type(&mut self, ty: Type, depth: usize) -> Type {
        let b = self.b;
        if let Kind::Float(bits @ (32 | 64)) = ty.kind {
            return b.int_lanes(bits, ty.lanes);
        }
        if let Some(&twin) = self.twins.get(&ty.id) {
            return b.ty(twin);
        }
        let is_aggregate =
            |it: &Inst| matches!(it.op(), Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray);
        let Some(def) = b.module.def(ty.id).filter(|it| is_aggregate(it) && depth < MAX_DEPTH)
        else {
            return ty;
        };
        let mut operands = def.operands().to_vec();
        for member in &mut operands[..def.member_types().len()] {
            *member = self.twin_type(b.ty(*member), depth + 1).id;
        }
        let mut twin = ty.id;
        if operands != def.operands() {
            twin = b.declare_anew(def.op(), &operands);
            share_decorations(b, ty.id, twin);
        }
        self.twins.insert(ty.id, twin);
        b.ty(twin)
    }
}

/// Gives `twin` the decorations of `original`, which loses its promise not to be aliased.
fn share_decorations(b: &Builder, original: Id, twin: Id) {
    for decoration in b.module.decorations_with_members(original) {
        match decoration.decoration() == Decoration::Restrict as u32 {
            true => b.remove(decoration),
            false => b.append(Section::Annotations, &decoration.with_target(twin)),
        }
    }
}
