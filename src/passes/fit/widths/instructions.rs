//! Decides what becomes of each instruction that has to do with an odd width.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op, OpenclStd100Op as Cl};

use super::arithmetic::{ON_INTEGERS, Operation, compute};
use super::number::{HighBits, Number};
use super::{Reason, bits, declarations, is_odd, is_wide};
use crate::builder::{Access, Builder, Value};
use crate::module::{ExtSet, Id, IdSet, Inst, Module, Section, Site, Type, Words, literal_bits};
use crate::target::Target;

const UNKNOWN: Reason = "this operation is not supported at such a width";

/// The instructions that take a boolean for an integer.
pub(super) fn on_booleans<'m>(module: &'m Module, bools: &IdSet) -> impl Iterator<Item = Inst<'m>> {
    let is_bool = |id| module.def(id).is_some_and(|def| bools.contains(def.type_id()));
    let candidates = module
        .find_any(ON_INTEGERS)
        .chain(module.find_any([Op::ExtInst, Op::Switch, Op::ConvertPtrToU, Op::ConvertUToPtr]))
        .take_while(|_| !bools.is_empty());
    candidates.filter(move |inst| match inst.op() {
        Op::Switch => is_bool(inst.selector()),
        Op::ExtInst => {
            bools.contains(inst.type_id()) && module.set_of(*inst) == Some(ExtSet::OpenCl)
        }
        op if (Op::IEqual..=Op::SLessThanEqual).contains(&op) => is_bool(inst.operand(0)),
        op if (Op::ConvertFToU..=Op::Bitcast).contains(&op) => {
            bools.contains(inst.type_id()) || is_bool(inst.operand(0))
        }
        _ => bools.contains(inst.type_id()),
    })
}

pub(super) struct Rewriter<'b, 'm> {
    b: &'b Builder<'m>,
    /// The odd types, and the values that have them.
    odd: IdSet,
    /// The types that hold a vector of an odd width, whose lanes are packed in memory.
    packed: IdSet,
    kernels: IdSet,
    /// The decorations that change what a conversion computes.
    conversions: FxHashMap<Id, Inst<'m>>,
}

impl<'b, 'm> Rewriter<'b, 'm> {
    pub(super) fn new(b: &'b Builder<'m>, types: &[Type]) -> Self {
        let module = b.module;
        let types_only = IdSet::of(module.bound(), types.iter().map(|ty| ty.id));
        let mut odd = types_only.clone();
        let mut packed =
            IdSet::of(module.bound(), types.iter().filter(|ty| ty.lanes > 1).map(|ty| ty.id));
        for inst in module.insts() {
            if inst.result_type().is_some_and(|ty| types_only.contains(ty)) {
                odd.insert(inst.id());
            } else if matches!(inst.op(), Op::TypeStruct | Op::TypeArray)
                && packed.contains_any(inst.operands())
            {
                packed.insert(inst.id());
            }
        }
        let conversions = [Decoration::FPRoundingMode, Decoration::SaturatedConversion];
        let conversions = conversions
            .into_iter()
            .flat_map(|it| module.decorations(it))
            .map(|it| (it.target(), it));
        Self {
            b,
            odd,
            packed,
            kernels: declarations::kernels(module),
            conversions: conversions.collect(),
        }
    }

    pub(super) fn touches(&self, inst: Inst) -> bool {
        let mut touches =
            inst.result().is_some_and(|id| self.odd.contains(id) || self.kernels.contains(id));
        if self.odd.contains_any(inst.from(1)) {
            self.b.module.for_each_use(inst, |id| touches |= self.odd.contains(id));
        }
        touches || self.addresses_packed(inst)
    }

    fn addresses_packed(&self, inst: Inst) -> bool {
        let module = self.b.module;
        // Where pointers are untyped, the instructions say what the memory holds.
        let in_memory = || match inst.op() {
            Op::Load => inst.type_id(),
            Op::Store => module.type_of(inst.stored_value()).map_or(0, |ty| ty.id),
            _ => module.pointee(module.ty(inst.type_id())).map_or(inst.data_type(), |ty| ty.id),
        };
        !self.packed.is_empty() && self.packed.contains(in_memory())
    }

    pub(super) fn rewrite(&self, site: Site) -> Result<(), Reason> {
        use Op::*;
        let (b, inst) = (self.b, site.inst);
        let mut widest = if inst.op().is_type() { b.ty(inst.id()).bits() } else { 0 };
        b.module.for_each_use(inst, |id| {
            widest = widest.max(b.module.type_of(id).unwrap_or_else(|| b.ty(id)).bits());
        });
        if widest > Target::WIDEST {
            return Err("it is wider than 128 bits");
        }
        if self.addresses_packed(inst) {
            return Err("a vector of such integers is packed in memory");
        }
        let ty = b.ty(inst.result_type().unwrap_or(0));
        match inst.op() {
            TypeInt | TypeVector => declarations::redefine_type(b, inst),
            Constant | SpecConstant => declarations::redefine_constant(b, inst)?,
            Function if self.kernels.contains(site.function) => {
                declarations::retype_kernel(b, site)?
            }
            FunctionCall if self.kernels.contains(inst.callee()) => {
                declarations::call_kernel(b, site)
            }
            Decorate => self.drop_extension_attribute(inst),
            Load | Store => self.access_memory(site)?,
            Switch => self.switch(site).ok_or(UNKNOWN)?,
            VectorShuffle | VectorExtractDynamic | VectorInsertDynamic
                if self.has_wide_vector(inst) =>
            {
                self.replace(site, || self.pick_lanes(inst, ty))?;
            }
            VectorExtractDynamic | VectorInsertDynamic | CopyMemorySized => {
                self.widen_indices(site, HighBits::Zero)
            }
            _ if inst.is_access_chain() => {
                self.widen_indices(site, HighBits::Sign);
            }
            // These only pass values on.
            Select if !is_wide(b, ty) => {}
            TypeStruct
            | TypeArray
            | TypePointer
            | TypeFunction
            | ConstantNull
            | ConstantComposite
            | SpecConstantComposite
            | Undef
            | Variable
            | UntypedVariableKHR
            | Function
            | FunctionParameter
            | FunctionCall
            | FunctionPointerCallINTEL
            | ReturnValue
            | Phi
            | CopyObject
            | VectorShuffle
            | CompositeConstruct
            | CompositeExtract
            | CompositeInsert => {}
            _ if inst.annotated().is_some() || b.module.is_debug(inst) => {}
            _ if site.block == 0 => return Err(UNKNOWN),
            _ => self.compute(site, ty)?,
        }
        Ok(())
    }

    fn replace(&self, site: Site, write: impl FnOnce() -> Option<Value>) -> Result<(), Reason> {
        let value = self.b.before(site, write).ok_or(UNKNOWN)?;
        self.b.substitute(site.inst, Some(value));
        Ok(())
    }

    fn values(&self, ids: &[Id]) -> Option<Vec<Value>> {
        ids.iter().map(|&id| self.b.value(id)).collect()
    }

    fn compute(&self, site: Site, ty: Type) -> Result<(), Reason> {
        let (b, inst) = (self.b, site.inst);
        let (operation, operands) = match inst.op() {
            Op::ExtInst if b.module.set_of(inst) == Some(ExtSet::OpenCl) => {
                (Operation::OpenCl(Cl::from_u32(inst.number()).ok_or(UNKNOWN)?), inst.arguments())
            }
            Op::ExpectKHR => return self.replace(site, || b.value(inst.operand(0))),
            op @ (Op::Select | Op::ConvertPtrToU | Op::ConvertUToPtr) => {
                (Operation::Core(op), inst.operands())
            }
            op if ON_INTEGERS.contains(&op) => (Operation::Core(op), inst.operands()),
            _ => return Err(UNKNOWN),
        };
        let operands = self.values(operands).ok_or(UNKNOWN)?;
        let decoration = self.conversions.get(&inst.id());
        let is_carried = ty.is_float() && operands.iter().all(|operand| !is_wide(b, operand.ty));
        if decoration.is_some() && !is_carried {
            return Err(
                "a conversion with saturation or a rounding mode is not supported at such a width",
            );
        }
        self.replace(site, || {
            let value = match operands[..] {
                [x] if inst.is(Op::Bitcast) => {
                    (x.ty.bits() > 0 && ty.bits() > 0).then(|| bits::cast(b, x, ty))
                }
                _ => compute(b, operation, ty, &operands),
            }?;
            if let Some(decoration) = decoration {
                b.append(Section::Annotations, &decoration.with_target(value.id));
            }
            Some(value)
        })
    }

    /// `Zext` and `Sext` promise what the unspecified bits do not keep.
    fn drop_extension_attribute(&self, decoration: Inst) {
        if decoration.decorates(Decoration::FuncParamAttr) {
            self.b.remove(decoration);
        }
    }

    fn access_memory(&self, site: Site) -> Result<(), Reason> {
        let (b, inst) = (self.b, site.inst);
        let object = if inst.is(Op::Load) { inst.id() } else { inst.stored_value() };
        let [pointer, object] = [inst.pointer(), object].map(|id| b.value(id).ok_or(UNKNOWN));
        let (pointer, object, (access, _)) =
            (pointer?, object?, Access::parse(inst.memory_operands()).ok_or(UNKNOWN)?);
        match inst.op() {
            _ if !is_odd(b.target, object.ty) || site.block == 0 => return Err(UNKNOWN),
            _ if object.ty.lanes > 1 => {
                return Err("a vector of such integers is packed in memory");
            }
            Op::Load => {
                return self.replace(site, || Some(bits::load(b, pointer, object.ty, access)));
            }
            _ => b.before(site, || bits::store(b, pointer, object, access)),
        }
        b.substitute(inst, None);
        Ok(())
    }

    /// Gives each index or size of an odd width the widest that there is.
    fn widen_indices(&self, site: Site, high_bits: HighBits) {
        let (b, inst) = (self.b, site.inst);
        let indices = match inst.op() {
            Op::CopyMemorySized => 3..4,
            Op::VectorInsertDynamic => 5..6,
            _ => 4..inst.words.len(),
        };
        let mut words = Words::from_slice(inst.words);
        b.before(site, || {
            for word in words.get_mut(indices).into_iter().flatten() {
                if let Some(index) = b.value(*word).filter(|index| is_odd(b.target, index.ty)) {
                    *word = Number::read(b, index, high_bits)
                        .resize(b, b.target.word_bits(), high_bits)
                        .low()
                        .id;
                }
            }
            b.write(&words);
        });
        b.remove(inst);
    }

    fn switch(&self, site: Site) -> Option<()> {
        let (b, inst) = (self.b, site.inst);
        let selector = b.value(inst.selector()).filter(|it| it.ty.is_int() && it.ty.lanes == 1)?;
        let cases = inst
            .operands()
            .get(2..)?
            .chunks(b.module.case_words(inst)? + 1)
            .filter_map(<[u32]>::split_last);
        b.before(site, || {
            let number = Number::read(b, selector, HighBits::Zero);
            // No switch takes a wide selector, so that gets the number of the matching case.
            let mut chosen =
                if is_wide(b, selector.ty) { b.null(b.int_type(32)) } else { number.low() };
            let mut targets = Vec::new();
            for (ordinal, (&target, literal)) in (1u32..).zip(cases) {
                let literal = declarations::literal(selector.ty, literal);
                if is_wide(b, selector.ty) {
                    let matches =
                        number.compare(b, Op::IEqual, number.like(b, literal_bits(&literal)));
                    chosen = b.select(matches, b.int(chosen.ty, ordinal.into()), chosen);
                    targets.extend([ordinal, target]);
                } else {
                    targets.extend(literal.into_iter().chain([target]));
                }
            }
            b.emit(Op::Switch, &[&[chosen.id, inst.operand(1)], &targets[..]].concat());
        });
        b.remove(inst);
        Some(())
    }

    fn has_wide_vector(&self, inst: Inst) -> bool {
        self.b.value(inst.operand(0)).is_some_and(|vector| is_wide(self.b, vector.ty))
    }

    /// Shuffles and dynamic indexing, on a vector that has become a struct.
    fn pick_lanes(&self, inst: Inst, ty: Type) -> Option<Value> {
        let b = self.b;
        let mut lanes = b.lanes(b.value(inst.operand(0))?);
        if inst.is(Op::VectorShuffle) {
            lanes.extend(b.lanes(b.value(inst.operand(1))?));
            let picked = inst
                .from(5)
                .iter()
                .map(|&lane| lanes.get(lane as usize).copied().unwrap_or(lanes[0]));
            return Some(b.join_lanes(ty, picked.collect()));
        }
        let index = b.value(*inst.words.last()?).filter(|index| index.ty.is_int())?;
        let index = Number::read(b, index, HighBits::Zero).low();
        let if_lane = |lane: u32, yes: Value, no| {
            compute(b, Operation::Core(Op::Select), yes.ty, &[b.eq(index, lane), yes, no])
        };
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
