//! Gives a kernel typed pointers, if the target may lack `SPV_KHR_untyped_pointers`.
//!
//! Each untyped pointer type is redefined under its id as a pointer to bytes, so signatures, structs
//! and phis stay as they are. Variables and access chains get the type that they really point to.
//! An operand is then cast wherever its instruction needs another type than it has.
//!
//! ```text
//! %ptr = OpTypeUntypedPointerKHR CrossWorkgroup      %ptr = OpTypePointer CrossWorkgroup %uchar
//! %q = OpUntypedPtrAccessChainKHR %ptr %int %p %i    %ints = OpBitcast %ptr_int %p
//! %x = OpLoad %int %q                                %q = OpPtrAccessChain %ptr_int %ints %i
//!                                                    %x = OpLoad %int %q
//! ```

use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, FunctionParameterAttribute, Op};

use super::pointees::{self, Operation};
use super::{MALFORMED, refusal};
use crate::builder::Builder;
use crate::diagnostic::{Action, Error, Result, Rewrite};
use crate::module::{Field, Id, IdSet, Inst, Kind, Module, Section, Symbols, Words, encode};
use crate::passes::pass::{Context, Pass};
use crate::target::Feature;

pub(in crate::passes) const PASS: Pass = Pass {
    name: "untyped-pointers",
    is_due: |module, cx| {
        cx.target.has_limits()
            && module.has(Op::TypeUntypedPointerKHR)
            && cx.target.can_emulate(Capability::UntypedPointersKHR)
            && (cx.target.lacks(Capability::UntypedPointersKHR) || cx.target.may_lack(&extension()))
    },
    run,
};

fn extension() -> Feature {
    Feature::Extension("SPV_KHR_untyped_pointers".into())
}

fn run(module: &mut Module, cx: &mut Context) -> Result<()> {
    let untyped = IdSet::of(module.bound(), module.find(Op::TypeUntypedPointerKHR).map(Inst::id));
    let b = Builder::new(module, cx.target);
    point_to_bytes(&b);
    module.commit(b.finish())?;

    let (b, symbols) = (Builder::new(module, cx.target), Symbols::new(module));
    let globals_end = module.section_end(Section::Globals);
    let mut typing = Typing { b: &b, untyped, globals_end, pointer_types: FxHashMap::default() };
    let code = module.range(module.section_end(Section::Annotations)..module.len());
    let mut faults = Vec::new();
    for site in module.sites(code.filter(|it| !module.is_debug(*it))) {
        let outcome = typing.rewrite(site.inst);
        if let Some(reason) = b.take_refusal().or(outcome.err().map(String::from)) {
            faults.push(refusal(&symbols, PASS.name, site, &reason));
        }
    }
    Error::unless_empty(faults)?;
    // `drop-forbidden` would keep the declarations for a device that only may lack them.
    let features = [extension(), Feature::Capability(Capability::UntypedPointersKHR)];
    for inst in module.find_any([Op::Capability, Op::Extension]) {
        if Feature::declared_by(inst).is_some_and(|it| features.contains(&it)) {
            b.remove(inst);
        }
    }
    cx.log.rewrites.push(Rewrite::new(Action::Emulated, PASS.name, "untyped pointers"));
    module.commit(b.finish())
}

/// Redefines the untyped pointer types, with the type of bytes in front of the first.
fn point_to_bytes(b: &Builder) {
    let Some(first) = b.module.find(Op::TypeUntypedPointerKHR).next() else { return };
    b.require(Capability::Int8);
    let declared = b.module.find(Op::TypeInt).find(|it| it.width() == 8);
    let byte = declared.map_or_else(|| b.fresh_id(), Inst::id);
    if declared.is_none_or(|it| it.at > first.at) {
        b.insert(first.at, &encode(Op::TypeInt, &[byte, 8, 0]));
        if let Some(later) = declared {
            b.remove(later);
        }
    }
    for ty in b.module.find(Op::TypeUntypedPointerKHR) {
        b.replace(ty, &encode(Op::TypePointer, &[ty.id(), ty.storage_class(), byte]));
    }
}

struct Typing<'a, 'm> {
    b: &'a Builder<'m>,
    /// The pointer types that were untyped.
    untyped: IdSet,
    globals_end: usize,
    /// By storage class and pointee, the types that were declared among the module's globals.
    pointer_types: FxHashMap<(u32, Id), Id>,
}

impl Typing<'_, '_> {
    fn rewrite(&mut self, inst: Inst) -> Result<(), &'static str> {
        let (b, module) = (self.b, self.b.module);
        if inst.is(Op::UntypedPrefetchKHR) {
            b.remove(inst);
            return Ok(());
        }
        if self.is_untyped_copy(inst) {
            return Err("passes memory by value, and nothing says how much");
        }
        let mut places = Vec::new();
        module
            .walk(inst, |field, words| places.extend((field == Field::Id).then_some(words.start)));
        let mut words = Words::from_slice(inst.words);
        for place in places {
            words[place] = self.operand(inst, place)?;
        }
        let Operation { op, first } = Operation::of(inst);
        if let Some(typed) = pointees::typed_form(op) {
            match op {
                Op::UntypedGroupAsyncCopyKHR => {
                    // The size of an element and the memory operands go.
                    words.truncate(10);
                    words.drain(words.len().min(6)..words.len().min(7));
                }
                _ => {
                    let pointee = pointees::of_result(module, inst).ok_or(MALFORMED)?;
                    words[1] = self.pointer_type(inst, inst.type_id(), pointee)?;
                    let data_type = first + usize::from(inst.is_variable());
                    if data_type < words.len() {
                        words.remove(data_type);
                    }
                }
            }
            if inst.is(Op::SpecConstantOp) {
                words[first - 1] = typed as u32;
            }
            words = encode(if inst.is(op) { typed } else { inst.op() }, &words[1..]);
        }
        if words[..] != *inst.words {
            b.replace(inst, &words);
        }
        Ok(())
    }

    fn is_untyped_copy(&self, inst: Inst) -> bool {
        let is_by_value = |it: &Inst| {
            it.decorates(Decoration::FuncParamAttr)
                && it.decoration_value() == FunctionParameterAttribute::ByVal as u32
        };
        inst.is(Op::FunctionParameter)
            && self.untyped.contains(inst.type_id())
            && self.b.module.decorations_of(inst.id()).iter().any(is_by_value)
    }

    /// The operand in word `place`, cast to the type that `user` needs.
    fn operand(&mut self, user: Inst, place: usize) -> Result<Id, &'static str> {
        let (module, id) = (self.b.module, user.word(place));
        let is_pointer =
            |def: &Inst| !def.is(Op::Function) && module.ty(def.type_id()).is_pointer();
        let Some(def) = module.def(id).filter(is_pointer) else { return Ok(id) };
        let (declared, op) = (def.type_id(), Operation::of(user).op);
        let takes_any = matches!(op, Op::Bitcast | Op::ConvertPtrToU);
        let needs_cast = self.untyped.contains(declared)
            || pointees::typed_form(op).is_some()
            || pointees::changes_class(op);
        if takes_any || !needs_cast {
            return Ok(id);
        }
        let retyped = pointees::of_result(module, def);
        let pointee = retyped.or(module.def(declared).map(Inst::pointee));
        let ty = match pointees::of_operand(self.b, user, place, &self.untyped)? {
            Some(needed) if Some(needed) == pointee => return Ok(id),
            Some(needed) => self.pointer_type(user, declared, needed)?,
            None if retyped.is_some() => declared,
            None => return Ok(id),
        };
        Ok(self.cast(user, place, ty))
    }

    fn cast(&self, user: Inst, place: usize, ty: Id) -> Id {
        let (b, source, cast) = (self.b, user.word(place), self.b.fresh_id());
        let constant = || encode(Op::SpecConstantOp, &[ty, cast, Op::Bitcast as u32, source]);
        if user.at < self.globals_end {
            b.insert(user.at, &constant());
        } else if user.is_variable() {
            b.append(Section::Globals, &constant());
        } else {
            let parent = user.is(Op::Phi).then(|| b.module.block(user.word(place + 1))).flatten();
            let at = parent.map_or(user.at, |block| block.body_end());
            b.insert(at, &encode(Op::Bitcast, &[ty, cast, source]));
        }
        cast
    }

    /// The type of pointers to `pointee` in the storage class of `like`, declared before `user`.
    fn pointer_type(&mut self, user: Inst, like: Id, pointee: Id) -> Result<Id, &'static str> {
        let b = self.b;
        let Kind::Pointer(class) = b.ty(like).kind else { return Err(MALFORMED) };
        if user.at >= self.globals_end {
            return Ok(b.pointer_type(class, b.ty(pointee)).id);
        }
        Ok(*self.pointer_types.entry((class, pointee)).or_insert_with(|| {
            let id = b.fresh_id();
            b.insert(user.at, &encode(Op::TypePointer, &[id, class, pointee]));
            id
        }))
    }
}
