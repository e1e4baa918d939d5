//! Gives each generic value that is exactly local or private a pointer type of that class, adds its
//! tag where it meets a carrier, and replaces the casts.
//!
//! Inference makes sure that all that flows into such a value has the same class. So a tag is only
//! removed for an access or a cast.

use rustc_hash::FxHashMap;
use spirv::{Decoration, FunctionParameterAttribute, MemorySemantics, Op, StorageClass};

use super::classes::Classes;
use super::inference::Inferred;
use super::roles::{self, Role};
use super::{is_generic, refuse, tags};
use crate::builder::{Builder, Value};
use crate::diagnostic::Result;
use crate::module::{Id, Inst, Module, Section, Site, Words};
use crate::target::Target;

const MALFORMED: &str = "the operand of a cast is no pointer of the class that it needs";

/// The error says what cannot be emulated.
type Outcome<T> = std::result::Result<T, String>;

struct Retyper<'a> {
    module: &'a Module,
    b: Builder<'a>,
    inferred: &'a Inferred,
    /// By label, where a block's code ends.
    block_ends: FxHashMap<Id, Site<'a>>,
}

pub(super) fn retype(module: &mut Module, target: &Target, inferred: &Inferred) -> Result<()> {
    let blocks = module.functions().flat_map(|it| it.blocks());
    let ends = module.sites(blocks.map(|it| module.inst(it.body_end())));
    let block_ends = ends.map(|it| (it.block, it)).collect();
    let retyper = Retyper { module, b: Builder::new(module, target), inferred, block_ends };
    let code = module.range(module.section_end(Section::Globals)..module.len());
    let faults = module.sites(code).filter_map(|it| Some((it.inst, retyper.rewrite(it).err()?)));
    refuse(module, faults.collect())?;
    let rewritten = retyper.b.finish();
    module.commit(rewritten)
}

impl Retyper<'_> {
    fn rewrite(&self, site: Site) -> Outcome<()> {
        let (b, inst) = (&self.b, site.inst);
        let operands = roles::operands(self.module, site.function, inst);
        if inst.is(Op::PtrCastToGeneric) {
            return self.cast_to_generic(site);
        }
        let mut words = Words::from_slice(inst.words);
        for (word, role) in operands {
            let id = inst.word(word);
            match role {
                Role::Queried => {
                    b.substitute(inst, Some(b.before(site, || self.query(inst))?));
                    return Ok(());
                }
                Role::Unknown if self.inferred.of(id).may_be_tagged() => {
                    return Err("this instruction takes one that may not be global".into());
                }
                Role::Accessed | Role::Unknown => {}
                Role::FlowsInto(next) if self.inferred.of(next).exact().is_some() => {}
                Role::FlowsInto(_) | Role::Compared | Role::Escapes => {
                    let parent = self.block_ends.get(&inst.word(word + 1));
                    let place = parent.filter(|_| inst.is(Op::Phi)).unwrap_or(&site);
                    words[word] = b.before(*place, || self.carrier(id))?;
                }
            }
        }
        if let Some(result) = inst.result().and_then(|id| self.exact(id)) {
            words[1] = result.ty.id;
        }
        match inst.op() {
            Op::Function => words[4] = self.function_type(inst),
            Op::FunctionParameter => self.check_parameter(inst.id())?,
            _ => {}
        }
        if words[..] != *inst.words {
            b.replace(inst, &words);
        }
        Ok(())
    }

    /// A generic value with its new type, unless it stays a carrier.
    fn exact(&self, id: Id) -> Option<Value> {
        let class = self.inferred.of(id).exact().filter(|_| is_generic(self.module, id))?;
        Some(Value { id, ty: tags::named_type(&self.b, self.module.type_of(id)?, class) })
    }

    fn carrier(&self, id: Id) -> Outcome<Id> {
        let classes = self.inferred.of(id);
        let (Some(class), Some(pointer), Some(ty)) =
            (classes.exact(), self.exact(id), self.module.type_of(id))
        else {
            return Ok(id);
        };
        if self.b.target.address_bits != Some(tags::ADDRESS_BITS) {
            return Err("this one needs a tag, for which only 64-bit addresses have room".into());
        }
        Ok(tags::add(&self.b, pointer, class, ty, classes.has(Classes::NULLABLE)).id)
    }

    fn cast_to_generic(&self, site: Site) -> Outcome<()> {
        let (b, cast) = (&self.b, site.inst);
        let source = b.value(cast.operand(0)).filter(|it| it.ty.is_pointer()).ok_or(MALFORMED)?;
        Classes::of(source.ty)
            .ok_or("this one is cast from neither global, local nor private memory")?;
        let ty = self.exact(cast.id()).map_or(self.module.ty(cast.type_id()), |it| it.ty);
        b.substitute(cast, Some(b.before(site, || b.bitcast(source, ty))));
        Ok(())
    }

    /// The result of a cast to a named class, or of `OpGenericPtrMemSemantics`.
    fn query(&self, inst: Inst) -> Outcome<Value> {
        let (b, ty) = (&self.b, self.module.ty(inst.type_id()));
        let pointer = b.value(inst.operand(0)).ok_or(MALFORMED)?;
        let classes = self.inferred.of(pointer.id);
        if inst.is(Op::GenericPtrMemSemantics) {
            return Ok(self.semantics(pointer, classes));
        }
        let wanted = Classes::of(ty)
            .ok_or("this one is cast to neither global, local nor private memory")?;
        let class = wanted.named()[0];
        Ok(match self.exact(pointer.id) {
            Some(exact) if exact.ty.kind == ty.kind => b.bitcast(exact, ty),
            Some(_) => b.null(ty),
            None if wanted == Classes::GLOBAL
                && (inst.is(Op::GenericCastToPtr) || !classes.may_be_tagged()) =>
            {
                b.bitcast(pointer, ty)
            }
            None if !classes.has(wanted) => b.null(ty),
            None if inst.is(Op::GenericCastToPtr) => {
                tags::remove_if(b, b.ne(b.address(pointer), 0), pointer, class, ty)
            }
            None => tags::remove_if(b, tags::test(b, pointer, class), pointer, class, ty),
        })
    }

    fn semantics(&self, pointer: Value, classes: Classes) -> Value {
        let b = &self.b;
        let bits = |class| {
            b.word(match class {
                StorageClass::Function => 0,
                StorageClass::Workgroup => MemorySemantics::WORKGROUP_MEMORY.bits(),
                _ => MemorySemantics::CROSS_WORKGROUP_MEMORY.bits(),
            })
        };
        let mut named = classes.named();
        let last = bits(named.pop().unwrap_or(StorageClass::CrossWorkgroup));
        named.iter().fold(last, |rest, &it| b.select(tags::test(b, pointer, it), bits(it), rest))
    }

    fn function_type(&self, head: Inst) -> Id {
        let parameters = self.module.function(head.id()).into_iter().flat_map(|it| it.parameters());
        let signature = Vec::from_iter([head].into_iter().chain(parameters));
        if signature.iter().all(|it| self.exact(it.id()).is_none()) {
            return head.function_type();
        }
        let types =
            signature.iter().map(|it| self.exact(it.id()).map_or(it.type_id(), |it| it.ty.id));
        self.b.intern(Op::TypeFunction, &types.collect::<Words>())
    }

    /// A driver copies a `ByVal` argument itself, and knows nothing of tags.
    fn check_parameter(&self, id: Id) -> Outcome<()> {
        let classes = self.inferred.of(id);
        let is_by_value = |it: &Inst| {
            it.decorates(Decoration::FuncParamAttr)
                && it.decoration_value() == FunctionParameterAttribute::ByVal as u32
        };
        let is_tagged = classes.may_be_tagged() && classes.exact().is_none();
        match is_tagged && self.module.decorations_of(id).iter().any(is_by_value) {
            true => Err("this `ByVal` parameter's address space is known only at run time".into()),
            false => Ok(()),
        }
    }
}
