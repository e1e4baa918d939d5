//! Finds the instructions that touch a replaced type, and rewrites each or hands it to the scheme.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

use super::scheme::{Form, Reason, Scheme, UNSUPPORTED};
use super::{declarations, kernels};
use crate::builder::{Builder, Value};
use crate::module::{Id, IdSet, Inst, Site, Type, Words};

pub(super) struct Rewriter<'b, 'm, S> {
    b: &'b Builder<'m>,
    scheme: &'b S,
    /// The replaced types, and the values that have them.
    replaced: IdSet,
    /// The types that cannot lie in memory, and the aggregates that hold one.
    unstorable: FxHashMap<Id, Reason>,
    kernels: IdSet,
}

impl<'b, 'm, S: Scheme> Rewriter<'b, 'm, S> {
    pub(super) fn new(b: &'b Builder<'m>, scheme: &'b S, types: &[Type]) -> Self {
        let module = b.module;
        let type_ids = IdSet::of(module.bound(), types.iter().map(|ty| ty.id));
        let mut replaced = type_ids.clone();
        let mut unstorable = FxHashMap::from_iter(
            types.iter().filter_map(|&ty| Some((ty.id, scheme.check_in_memory(ty).err()?))),
        );
        for inst in module.insts() {
            if inst.result_type().is_some_and(|ty| type_ids.contains(ty)) {
                replaced.insert(inst.id());
            } else if matches!(inst.op(), Op::TypeStruct | Op::TypeArray)
                && let Some(&reason) = inst.operands().iter().find_map(|id| unstorable.get(id))
            {
                unstorable.insert(inst.id(), reason);
            }
        }
        Self { b, scheme, replaced, unstorable, kernels: kernels::find(module) }
    }

    pub(super) fn touches(&self, inst: Inst) -> bool {
        let mut touches =
            inst.result().is_some_and(|id| self.replaced.contains(id) || self.kernels.contains(id));
        if self.replaced.contains_any(inst.from(1)) {
            self.b.module.for_each_use(inst, |id| touches |= self.replaced.contains(id));
        }
        touches || self.check_memory(inst).is_err()
    }

    /// Refuses an instruction that accesses or points to a type that cannot lie in memory.
    fn check_memory(&self, inst: Inst) -> Result<(), Reason> {
        if self.unstorable.is_empty() {
            return Ok(());
        }
        let module = self.b.module;
        // Where pointers are untyped, the instructions say what the memory holds.
        let in_memory = match inst.op() {
            Op::Load => inst.type_id(),
            Op::Store => module.type_of(inst.stored_value()).map_or(0, |ty| ty.id),
            _ => module.pointee(module.ty(inst.type_id())).map_or(inst.data_type(), |ty| ty.id),
        };
        self.unstorable.get(&in_memory).map_or(Ok(()), |&reason| Err(reason))
    }

    /// Lets the scheme refuse the type that `inst` declares, and those that it uses.
    fn check_types(&self, inst: Inst) -> Result<(), Reason> {
        let b = self.b;
        let mut verdict =
            if inst.op().is_type() { self.scheme.check_type(b.ty(inst.id())) } else { Ok(()) };
        b.module.for_each_use(inst, |id| {
            let ty = b.module.type_of(id).unwrap_or_else(|| b.ty(id));
            verdict = verdict.and_then(|()| self.scheme.check_type(ty));
        });
        verdict
    }

    pub(super) fn rewrite(&self, site: Site) -> Result<(), Reason> {
        use Op::*;
        let (b, scheme, inst) = (self.b, self.scheme, site.inst);
        self.check_types(inst)?;
        self.check_memory(inst)?;
        let ty = b.ty(inst.result_type().unwrap_or(0));
        let form = |ty| scheme.form(ty).ok_or(UNSUPPORTED);
        match inst.op() {
            TypeInt | TypeFloat | TypeVector => {
                declarations::redefine_type(b, inst, form(b.ty(inst.id()))?)
            }
            Constant | SpecConstant => declarations::redefine_constant(b, inst, form(ty)?)?,
            TypeArray if b.module.type_of(inst.operand(1)).is_some_and(|it| self.is_split(it)) => {
                declarations::redefine_length(b, inst).ok_or(UNSUPPORTED)?;
            }
            Function if self.kernels.contains(site.function) => kernels::retype(b, scheme, site)?,
            FunctionCall if self.kernels.contains(inst.callee()) => kernels::call(b, scheme, site),
            // `Zext` and `Sext` promise high bits that a form need not keep.
            Decorate if inst.decorates(Decoration::FuncParamAttr) => b.remove(inst),
            Load | Store => scheme.access(b, site)?,
            VectorShuffle | VectorExtractDynamic | VectorInsertDynamic | CompositeConstruct
                if self.needs_vectors(inst) =>
            {
                let value = b.before(site, || self.pick_lanes(inst, ty)).ok_or(UNSUPPORTED)?;
                b.substitute(inst, Some(value));
            }
            VectorExtractDynamic | VectorInsertDynamic | CopyMemorySized => {
                self.widen_indices(site)
            }
            _ if inst.is_access_chain() => self.widen_indices(site),
            Select if !self.is_split(ty) => {}
            op if is_transparent(op) || inst.annotated().is_some() || b.module.is_debug(inst) => {}
            _ if site.block == 0 => scheme.declare(b, inst)?,
            _ => scheme.compute(b, site)?,
        }
        Ok(())
    }

    /// Whether the form of `ty` is a struct or an array.
    fn is_split(&self, ty: Type) -> bool {
        matches!(self.scheme.form(ty), Some(Form::Pair(_) | Form::Lanes { .. }))
    }

    /// Whether an instruction on lanes takes or makes a vector that is no longer one.
    fn needs_vectors(&self, inst: Inst) -> bool {
        let type_of = |id| self.b.module.type_of(id);
        let vectors = match inst.op() {
            Op::CompositeConstruct => inst.operands(),
            Op::VectorShuffle => inst.operands().get(..2).unwrap_or_default(),
            _ => inst.operands().get(..1).unwrap_or_default(),
        };
        let mut vectors = vectors.iter().filter_map(|&id| type_of(id)).filter(|it| it.lanes > 1);
        let result = self.b.ty(inst.type_id());
        (result.lanes > 1 || !inst.is(Op::CompositeConstruct))
            && vectors.any(|it| self.is_split(it) || (result.lanes > 1 && self.is_split(result)))
    }

    /// Converts each index or size of a replaced type to the target's widest integer. Only the
    /// indices of an access chain are signed.
    fn widen_indices(&self, site: Site) {
        let (b, inst) = (self.b, site.inst);
        let indices = match inst.op() {
            Op::CopyMemorySized => 3..4,
            Op::VectorInsertDynamic => 5..6,
            _ => 4..inst.words.len(),
        };
        let is_signed = inst.is_access_chain();
        let mut words = Words::from_slice(inst.words);
        b.before(site, || {
            for word in words.get_mut(indices).into_iter().flatten() {
                if let Some(old) = b.value(*word).filter(|it| self.scheme.form(it.ty).is_some()) {
                    let index = self.scheme.index(b, old, is_signed);
                    let ty = b.int_lanes(b.target.word_bits(), index.ty.lanes);
                    *word = if is_signed { b.sext(index, ty) } else { b.zext(index, ty) }.id;
                }
            }
            b.write(&words);
        });
        b.remove(inst);
    }

    /// Concatenates, shuffles or indexes vectors, lane by lane.
    fn pick_lanes(&self, inst: Inst, ty: Type) -> Option<Value> {
        let b = self.b;
        if inst.is(Op::CompositeConstruct) {
            return Some(b.compose(
                ty,
                b.values(inst.operands())?.into_iter().flat_map(|part| b.lanes(part)),
            ));
        }
        let mut lanes = b.lanes(b.value(inst.operand(0))?);
        if inst.is(Op::VectorShuffle) {
            lanes.extend(b.lanes(b.value(inst.operand(1))?));
            let pick = |&lane: &u32| lanes.get(lane as usize).copied().unwrap_or(lanes[0]);
            return Some(b.join_lanes(ty, inst.from(5).iter().map(pick).collect()));
        }
        let index = b.value(*inst.words.last()?).filter(|index| index.ty.is_int())?;
        let index = self.scheme.index(b, index, false);
        let if_lane = |lane: u32, yes, no| self.scheme.select(b, b.eq(index, lane), yes, no);
        if inst.is(Op::VectorExtractDynamic) {
            return (0..)
                .zip(&lanes)
                .try_fold(lanes[0], |chosen, (lane, &value)| if_lane(lane, value, chosen));
        }
        let new = b.value(inst.operand(1))?;
        let lanes = (0..).zip(lanes).map(|(lane, old)| if_lane(lane, new, old));
        Some(b.join_lanes(ty, lanes.collect::<Option<_>>()?))
    }
}

/// Whether an opcode only names a type or passes values on, and so works for any form.
fn is_transparent(op: Op) -> bool {
    use Op::*;
    matches!(op, TypeStruct | TypeArray | TypeRuntimeArray | TypePointer | TypeFunction)
        || matches!(op, ConstantNull | ConstantComposite | SpecConstantComposite | Undef)
        || matches!(op, Variable | UntypedVariableKHR | Phi | CopyObject | CopyLogical)
        || matches!(op, Function | FunctionParameter | ReturnValue)
        || matches!(op, FunctionCall | FunctionPointerCallINTEL)
        || matches!(op, VectorShuffle | CompositeConstruct | CompositeExtract | CompositeInsert)
}
