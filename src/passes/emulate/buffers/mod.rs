//! Turns a shader's buffers into arrays of words, if they hold numbers of a width that the consumer
//! cannot store there.
//!
//! A shader cannot cast a pointer, so the buffer's variable gets a new type, and each access chain
//! becomes a byte offset. A load picks its numbers out of the words. A store of part of a word is two
//! atomic instructions, which leave the other bytes to their owners. The host sees the same bytes.
//!
//! ```text
//! before                                   after
//! %p = OpAccessChain %ptr_u8 %buf %0 %i    %p = OpAccessChain %ptr_u32 %buf %0 (%i >> 2)
//! %x = OpLoad %u8 %p                       %word = OpLoad %u32 %p
//!                                          %x = OpUConvert %u8 (%word >> 8 * (%i & 3))
//! ```

mod accesses;
mod declarations;
mod place;

use rustc_hash::FxHashMap;
use spirv::{Op, StorageClass};

use crate::builder::Builder;
use crate::diagnostic::{Action, Code, Diagnostic, Error, Result, Rewrite};
use crate::module::{Id, IdSet, Inst, Module, Site, Symbols};
use crate::passes::pass::{Context, Pass};
use crate::passes::repair::duplicate_types;
use crate::passes::retype::{Reason, UNSUPPORTED};
use crate::target::Target;
use crate::target::emulation::storage_capability;
use place::Place;

pub(in crate::passes) const PASS: Pass = Pass {
    name: "buffer-words",
    is_due: |_, cx| cx.target.is_shader() && cx.target.has_limits(),
    run,
};

/// The types that cannot lie in a storage class, with the aggregates that hold one.
fn unstorable(module: &Module, target: &Target, class: StorageClass) -> IdSet {
    let mut types = IdSet::new(module.bound());
    let ops = [
        Op::TypeInt,
        Op::TypeFloat,
        Op::TypeVector,
        Op::TypeMatrix,
        Op::TypeArray,
        Op::TypeRuntimeArray,
        Op::TypeStruct,
    ];
    for ty in module.find_any(ops) {
        let is_replaced = ty.is(Op::TypeInt) && !target.has_width(ty.width());
        let lacks_storage =
            storage_capability(class, ty.width()).is_some_and(|it| target.lacks(it));
        if is_replaced || lacks_storage || types.contains_any(ty.member_types()) {
            types.insert(ty.id());
        }
    }
    types
}

/// The types of the pointers to memory that has to become words.
fn affected_pointers(module: &Module, target: &Target) -> IdSet {
    use StorageClass::*;
    let mut affected = IdSet::new(module.bound());
    let has_shared_blocks =
        module.has_capability(spirv::Capability::WorkgroupMemoryExplicitLayoutKHR);
    let classes = [StorageBuffer, Uniform, PushConstant, PhysicalStorageBuffer];
    for class in classes.into_iter().chain(has_shared_blocks.then_some(Workgroup)) {
        let types = unstorable(module, target, class);
        for pointer in module.find(Op::TypePointer) {
            if pointer.class() == Some(class) && types.contains(pointer.pointee()) {
                affected.insert(pointer.id());
            }
        }
    }
    affected
}

fn run(module: &mut Module, cx: &mut Context) -> Result<()> {
    let target = &cx.target.without_replaced_widths(module);
    let affected = affected_pointers(module, target);
    if affected.is_empty() {
        return Ok(());
    }
    let (b, symbols) = (Builder::new(module, target), Symbols::new(module));
    let mut pass = Rewriter { b: &b, affected, places: FxHashMap::default() };
    let mut faults = Vec::new();
    for site in module.sites(module.insts()) {
        match pass.rewrite(site) {
            Ok(None) => {}
            Ok(Some(buffer)) => {
                let name = symbols
                    .name(buffer.id())
                    .filter(|it| !it.is_empty())
                    .unwrap_or(format!("%{}", buffer.id()));
                cx.log.rewrites.push(Rewrite::new(Action::Emulated, PASS.name, name));
            }
            Err(reason) => {
                let message = format!("a buffer cannot be accessed by words: {reason}");
                let error = Diagnostic::error(Code::Emulation, message).about(PASS.name);
                faults.push(symbols.locate(error, site).showing(module.text(site.inst)));
            }
        }
    }
    faults.dedup_by(|a, b| (&a.message, &a.function) == (&b.message, &b.function));
    Error::unless_empty(faults)?;
    if pass.places.values().any(|it| declarations::may_end_within_word(module, it.ty)) {
        let message = "a buffer is now accessed by words, so the range that is bound must end at a multiple of 4 bytes";
        cx.log.say(Diagnostic::warning(Code::Caveat, message).about(PASS.name));
    }
    module
        .find(Op::TypePointer)
        .filter(|it| pass.affected.contains(it.id()))
        .for_each(|it| b.drop_if_unused(it.id()));
    module.commit(b.finish())?;
    duplicate_types::merge_all(module, target)
}

struct Rewriter<'b, 'm> {
    b: &'b Builder<'m>,
    affected: IdSet,
    /// Where each pointer into a changed variable points. Such a pointer has no value any more.
    places: FxHashMap<Id, Place>,
}

impl<'m> Rewriter<'_, 'm> {
    /// Returns the instruction if it declares a buffer that has become words.
    fn rewrite(&mut self, site: Site<'m>) -> Result<Option<Inst<'m>>, Reason> {
        let (b, inst) = (self.b, site.inst);
        let is_physical = inst.class() == Some(StorageClass::PhysicalStorageBuffer);
        match inst.op() {
            Op::TypePointer if is_physical && self.affected.contains(inst.id()) => {
                declarations::redefine_address(b, inst);
                return Ok(Some(inst));
            }
            Op::Variable if self.affected.contains(inst.type_id()) => {
                self.places.insert(inst.id(), declarations::redefine_variable(b, inst)?);
                return Ok(Some(inst));
            }
            _ if site.block == 0 || b.module.is_debug(inst) => {}
            _ => {
                let mut is_user = false;
                b.module.for_each_use(inst, |id| is_user |= self.is_affected(id));
                if is_user {
                    b.before(site, || self.rewrite_use(inst))?;
                }
            }
        }
        Ok(None)
    }

    fn is_affected(&self, pointer: Id) -> bool {
        self.places.contains_key(&pointer)
            || self.b.module.def(pointer).is_some_and(|it| self.affected.contains(it.type_id()))
    }

    /// The place that a pointer points to, if that has become words.
    fn place(&self, pointer: Id) -> Option<Place> {
        let address = || {
            Place::at_address(self.b, self.b.value(pointer).filter(|_| self.is_affected(pointer))?)
        };
        self.places.get(&pointer).copied().or_else(address)
    }

    fn rewrite_use(&mut self, inst: Inst) -> Result<(), Reason> {
        let b = self.b;
        let mut uses_variable = false;
        b.module.for_each_use(inst, |id| uses_variable |= self.places.contains_key(&id));
        let place = |pointer| self.place(pointer).ok_or(UNSUPPORTED);
        let value = match inst.op() {
            Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject
                if uses_variable || inst.is_access_chain() =>
            {
                let indices = inst.operands().get(1..).unwrap_or_default();
                let part = place(inst.operand(0))?.follow(b, inst.id(), indices)?;
                if uses_variable {
                    self.places.insert(inst.id(), part);
                }
                part.address(b).map(|address| b.bitcast(address, b.ty(inst.type_id())))
            }
            Op::Load => Some(accesses::load(b, place(inst.pointer())?, inst.memory_operands())?),
            Op::Store if self.is_affected(inst.pointer()) => {
                let value = b.value(inst.stored_value()).ok_or(UNSUPPORTED)?;
                accesses::store(b, place(inst.pointer())?, value, inst.memory_operands())?;
                None
            }
            Op::CopyMemory => {
                accesses::copy(
                    b,
                    inst,
                    self.place(inst.pointer()),
                    self.place(inst.copy_source()),
                )?;
                None
            }
            Op::ArrayLength => {
                Some(accesses::array_length(b, place(inst.operand(0))?, inst.operand(1))?)
            }
            _ if inst.scope_word().is_some() => {
                accesses::atomic(b, place(inst.word(inst.scope_word().unwrap_or(1) - 1))?, inst)?
            }
            // An address stays a value, which can be stored, passed and converted.
            Op::Store
            | Op::CopyObject
            | Op::Phi
            | Op::Select
            | Op::FunctionCall
            | Op::ReturnValue
            | Op::Bitcast
            | Op::ConvertPtrToU
            | Op::CompositeConstruct
            | Op::CompositeInsert
                if !uses_variable =>
            {
                return Ok(());
            }
            _ => {
                return Err(
                    "a pointer into it is passed on, or used by an instruction that is not supported",
                );
            }
        };
        b.substitute(inst, value);
        Ok(())
    }
}
