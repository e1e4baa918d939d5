//! Types, constants, strings and capabilities, each declared once.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Decoration, Op, StorageClass};

use super::{Builder, Value};
use crate::module::{
    Id, Inst, Kind, Module, Section, Type, Words, constant_bits, encode, string_words,
};

pub(super) struct Globals {
    /// From an opcode and its operands, without the result id, to that id.
    by_operands: FxHashMap<Words, Id>,
    /// What the builder declared, and the module therefore does not know yet.
    added: FxHashMap<Id, Words>,
    capabilities: FxHashSet<u32>,
}

impl Globals {
    pub(super) fn of(module: &Module) -> Self {
        use Op::*;
        let mut by_operands = FxHashMap::default();
        // Aggregates are left out: equal operands do not make them the same type.
        for inst in module.range(0..module.section_end(Section::Globals)) {
            if matches!(inst.op(), TypeVoid | TypeBool | TypeInt | TypeFloat | TypeVector)
                || matches!(inst.op(), TypePointer | TypeFunction | TypeSampledImage)
                || matches!(inst.op(), ExtInstImport | Undef)
                || matches!(inst.op(), Constant | ConstantTrue | ConstantFalse | ConstantNull)
            {
                let Some(id) = inst.result() else { continue };
                let mut key = Words::from_slice(inst.words);
                key[0] = inst.op() as u32;
                key.remove(usize::from(inst.shape().result_word));
                by_operands.entry(key).or_insert(id);
            }
        }
        let capabilities = module.find(Op::Capability).map(|inst| inst.capability()).collect();
        Self { by_operands, added: FxHashMap::default(), capabilities }
    }

    /// The definition of `id`, be it the module's or the builder's.
    fn def<'a>(&'a self, module: &'a Module, id: Id) -> Option<Inst<'a>> {
        module.def(id).or_else(|| Inst::split(self.added.get(&id)?).next())
    }
}

impl Builder<'_> {
    pub(crate) fn require(&self, capability: Capability) {
        if self.globals.borrow().capabilities.contains(&(capability as u32)) {
            return;
        }
        if self.target.lacks(capability) && !self.target.can_emulate(capability) {
            self.refuse(format!("needs the capability {capability:?}, which the consumer lacks"));
        } else if self.target.is_shader() && !self.target.allows(capability) {
            self.refuse("needs a capability that only OpenCL's kernels have");
        } else {
            self.globals.borrow_mut().capabilities.insert(capability as u32);
            self.append(Section::Capabilities, &encode(Op::Capability, &[capability as u32]));
        }
    }

    /// Declares a capability by its number, with the extension that has it.
    pub(super) fn require_extension(&self, extension: &str, capability: u32) {
        if self.globals.borrow_mut().capabilities.insert(capability) {
            self.append(Section::Capabilities, &encode(Op::Capability, &[capability]));
            if self.module.extensions().all(|it| it != extension) {
                self.append(Section::Extensions, &encode(Op::Extension, &string_words(extension)));
            }
        }
    }

    pub(crate) fn decorate(&self, value: Value, decoration: Decoration, literals: &[u32]) {
        let operands = [&[value.id, decoration as u32], literals].concat();
        self.append(Section::Annotations, &encode(Op::Decorate, &operands));
    }

    /// The id of the declaration with these operands, which is added if there is none.
    pub(crate) fn intern(&self, op: Op, operands: &[u32]) -> Id {
        let mut key = Words::from_slice(&[op as u32]);
        key.extend_from_slice(operands);
        if let Some(&id) = self.globals.borrow().by_operands.get(&key) {
            return id;
        }
        let id = self.declare_anew(op, operands);
        self.globals.borrow_mut().by_operands.insert(key, id);
        id
    }

    /// Adds a declaration, even if an equal one exists.
    pub(crate) fn declare_anew(&self, op: Op, operands: &[u32]) -> Id {
        let section = match op {
            Op::ExtInstImport => Section::Imports,
            Op::String => Section::Strings,
            _ => Section::Globals,
        };
        self.declare(op, operands, |words| self.append(section, words))
    }

    /// The same, right after `earlier`, so that the module's own declarations can use it.
    pub(crate) fn declare_after(&self, earlier: Inst, op: Op, operands: &[u32]) -> Id {
        self.declare(op, operands, |words| self.insert_after(earlier.at, words))
    }

    fn declare(&self, op: Op, operands: &[u32], place: impl FnOnce(&[u32])) -> Id {
        let has_type = !op.is_type() && !matches!(op, Op::ExtInstImport | Op::String);
        let (id, mut operands) = (self.fresh_id(), Words::from_slice(operands));
        operands.insert(has_type.into(), id);
        let words = encode(op, &operands);
        place(&words);
        self.globals.borrow_mut().added.insert(id, words);
        id
    }

    /// The constant that `op` makes of others. It is removed if nothing uses it.
    pub(crate) fn constant_op(&self, op: Op, ty: Id, operands: &[Id]) -> Id {
        let id = self.intern(Op::SpecConstantOp, &[&[ty, op as u32], operands].concat());
        self.drop_if_unused(id);
        id
    }

    pub(crate) fn ext_inst_import(&self, name: &str) -> Id {
        self.intern(Op::ExtInstImport, &string_words(name))
    }

    pub(crate) fn string(&self, text: &str) -> Id {
        self.intern(Op::String, &string_words(text))
    }

    pub(crate) fn ty(&self, id: Id) -> Type {
        let globals = self.globals.borrow();
        Type::decode(id, |id| globals.def(self.module, id))
    }

    /// The type of this kind with this many lanes.
    pub(crate) fn type_of(&self, kind: Kind, lanes: u32) -> Type {
        let (op, operands, capability): (_, &[u32], _) = match kind {
            Kind::Int(bits) => (Op::TypeInt, &[bits, 0], self.target.capability_for_width(bits)),
            Kind::Float(16) => (Op::TypeFloat, &[16], Some(Capability::Float16)),
            Kind::Float(64) => (Op::TypeFloat, &[64], Some(Capability::Float64)),
            Kind::Float(bits) => (Op::TypeFloat, &[bits], None),
            Kind::Bool => (Op::TypeBool, &[], None),
            _ => (Op::TypeVoid, &[], None),
        };
        if let Some(capability) = capability {
            self.require(capability);
        }
        let scalar = self.intern(op, operands);
        if matches!(lanes, 8 | 16)
            && (!self.target.is_shader() || !self.target.has_vector_length(lanes))
        {
            self.require(Capability::Vector16);
        }
        let id = if lanes == 1 { scalar } else { self.intern(Op::TypeVector, &[scalar, lanes]) };
        Type { id, kind, lanes }
    }

    /// The type of halves that are only pointed to, which every device has.
    pub(crate) fn stored_half(&self) -> Type {
        if !self.globals.borrow().capabilities.contains(&(Capability::Float16 as u32)) {
            self.require(Capability::Float16Buffer);
        }
        self.ty(self.intern(Op::TypeFloat, &[16]))
    }

    /// The scalar integer type of this width.
    pub fn int_type(&self, bits: u32) -> Type {
        self.int_lanes(bits, 1)
    }

    /// The integer type of this width with this many lanes. A width of 1 gives booleans.
    pub(crate) fn int_lanes(&self, bits: u32, lanes: u32) -> Type {
        self.type_of(if bits == 1 { Kind::Bool } else { Kind::Int(bits) }, lanes)
    }

    /// The type that a comparison of two values of type `ty` gives.
    pub fn bool_type(&self, ty: Type) -> Type {
        self.type_of(Kind::Bool, ty.lanes)
    }

    pub(crate) fn pointer_type(&self, class: u32, pointee: Type) -> Type {
        if class == StorageClass::Generic as u32 {
            self.require(Capability::GenericPointer);
        }
        let id = self.intern(Op::TypePointer, &[class, pointee.id]);
        Type { id, kind: Kind::Pointer(class), lanes: 1 }
    }

    /// A struct of two, which only the builder's own code uses.
    pub(crate) fn pair_type(&self, members: [Type; 2]) -> Type {
        self.ty(self.intern(Op::TypeStruct, &members.map(|it| it.id)))
    }

    /// The type of a vector's lanes; a scalar type itself.
    pub(crate) fn lane_type(&self, ty: Type) -> Type {
        if ty.lanes == 1 { ty } else { self.member_type(ty, 0) }
    }

    /// The type of a member of a struct, array or vector.
    pub(crate) fn member_type(&self, ty: Type, index: u32) -> Type {
        let index = if ty.kind == Kind::Struct { index as usize } else { 0 };
        self.ty(self.globals.borrow().def(self.module, ty.id).map_or(0, |inst| inst.operand(index)))
    }

    /// The operands of a type's declaration.
    pub(crate) fn type_operands(&self, ty: Type) -> Words {
        let globals = self.globals.borrow();
        globals.def(self.module, ty.id).map_or_else(Words::new, |inst| inst.operands().into())
    }

    /// The bits of `value`, zero-extended, if it is a scalar constant.
    pub fn constant(&self, value: Value) -> Option<u128> {
        constant_bits(self.globals.borrow().def(self.module, value.id)?, value.ty)
    }

    /// The number with these bits, cut to the width of `ty`, in every lane. For a floating-point
    /// type, the bits are the number's encoding.
    pub fn int(&self, ty: Type, bits: u128) -> Value {
        let lane = self.lane_type(ty);
        let bits = bits & ty.unsigned_max();
        let scalar = if ty.is_bool() {
            self.intern(if bits == 1 { Op::ConstantTrue } else { Op::ConstantFalse }, &[lane.id])
        } else {
            // A signed literal narrower than its words is sign-extended.
            let is_negative = self.is_signed(lane) && bits > ty.signed_max();
            let bits = if is_negative { bits | !ty.unsigned_max() } else { bits };
            // A damaged module may declare a width that no instruction could hold.
            let length = ty.bits().div_ceil(32).min(u32::from(u16::MAX) - 3);
            let words = (0..length).map(|it| bits.unbounded_shr(32 * it) as u32);
            self.intern(Op::Constant, &[lane.id].into_iter().chain(words).collect::<Words>())
        };
        if ty.lanes == 1 {
            return Value { id: scalar, ty };
        }
        let operands = [ty.id].into_iter().chain((0..ty.lanes).map(|_| scalar));
        Value { id: self.intern(Op::ConstantComposite, &operands.collect::<Words>()), ty }
    }

    /// A 32-bit constant, as scopes and semantics are.
    pub(crate) fn word(&self, number: u32) -> Value {
        self.int(self.int_type(32), number.into())
    }

    /// Whether this is an integer type with the signedness that only shaders use.
    pub(super) fn is_signed(&self, ty: Type) -> bool {
        let def = self.module.def(self.lane_type(ty).id);
        def.is_some_and(|def| def.is(Op::TypeInt) && def.signedness() == 1)
    }

    /// The floating-point number nearest to `number`, in every lane.
    pub fn float(&self, ty: Type, number: f64) -> Value {
        let bits = match ty.bits() {
            16 => u64::from(half::f16::from_f64(number).to_bits()),
            32 => u64::from((number as f32).to_bits()),
            _ => number.to_bits(),
        };
        self.int(ty, bits.into())
    }

    /// Zero, false or the null pointer.
    pub fn null(&self, ty: Type) -> Value {
        if ty.is_pointer() && !self.target.has_addresses() {
            self.refuse("gives a null pointer, which a shader does not have");
        }
        match ty.bits() {
            0 => Value { id: self.intern(Op::ConstantNull, &[ty.id]), ty },
            _ => self.int(ty, 0),
        }
    }

    pub(crate) fn undef(&self, ty: Type) -> Value {
        Value { id: self.intern(Op::Undef, &[ty.id]), ty }
    }
}
