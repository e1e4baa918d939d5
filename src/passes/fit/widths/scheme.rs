//! The forms of odd widths, and the instructions that compute with them.

use spirv::{Decoration, Op, OpenclStd100Op as Cl, StorageClass};

use super::arithmetic::{self, ON_INTEGERS, Operation};
use super::number::{HighBits, Number, is_wide};
use super::{bits, shader};
use crate::builder::{Access, Builder, Value};
use crate::diagnostic::{Action, Code, Diagnostic, Rewrite};
use crate::module::{ExtSet, IdSet, Inst, Kind, Module, Section, Site, Type, literal_bits};
use crate::passes::retype::{self, Form, Reason, Replacement, Scheme, UNSUPPORTED};
use crate::target::{Replaceable, Support, Target};

pub(in crate::passes) struct Widths<'t> {
    target: &'t Target,
    /// The types in a shader's memory that another stage or the host sees.
    exposed: IdSet,
}

impl<'t> Widths<'t> {
    pub(in crate::passes) fn new(module: &Module, target: &'t Target) -> Self {
        use StorageClass::*;
        let is_exposed = |it: &Inst| {
            !matches!(it.class(), Some(Function | Private | Workgroup | TaskPayloadWorkgroupEXT))
        };
        let variables = module.variables().take_while(|_| target.is_shader()).filter(is_exposed);
        let types = variables
            .map(|it| module.def(it.type_id()).map_or(0, Inst::pointee).max(it.data_type()));
        let by_address = module
            .pointees(|class| class == PhysicalStorageBuffer)
            .take_while(|_| target.is_shader());
        Self { target, exposed: module.with_members(types.chain(by_address)) }
    }

    /// Whether a type is replaced only because this consumer lacks it.
    fn is_emulated(&self, bits: u32) -> bool {
        self.target.has_limits() && matches!(bits, 8 | 16 | 64)
    }

    /// Writes the code for an instruction that has a result.
    fn evaluate(&self, b: &Builder, inst: Inst) -> Result<Value, Reason> {
        if let Some(value) = shader::evaluate(b, inst) {
            return Ok(value);
        }
        let (operation, operands) = match inst.op() {
            Op::ExtInst if b.module.set_of(inst) == Some(ExtSet::OpenCl) => {
                let op = Cl::from_u32(inst.number()).ok_or(UNSUPPORTED)?;
                (Operation::OpenCl(op), inst.arguments())
            }
            Op::ExpectKHR => return b.value(inst.operand(0)).ok_or(UNSUPPORTED),
            op @ (Op::Select | Op::ConvertPtrToU | Op::ConvertUToPtr) => {
                (Operation::Core(op), inst.operands())
            }
            op if ON_INTEGERS.contains(&op) => (Operation::Core(op), inst.operands()),
            _ => return Err(UNSUPPORTED),
        };
        let (ty, operands) = (b.ty(inst.type_id()), b.values(operands).ok_or(UNSUPPORTED)?);
        let modes = [Decoration::SaturatedConversion, Decoration::FPRoundingMode];
        let mode = modes.into_iter().find_map(|it| b.module.decoration(inst.id(), it));
        // Only a narrow integer becomes a float by one instruction, which can take the decoration.
        if mode.is_some() && (!ty.is_float() || operands.iter().any(|it| is_wide(b, it.ty))) {
            return Err(
                "a conversion with saturation or a rounding mode is not supported at such a width",
            );
        }
        let value = match operands[..] {
            [x] if inst.is(Op::Bitcast) => {
                (x.ty.bits() > 0 && ty.bits() > 0).then(|| bits::cast(b, x, ty))
            }
            _ => arithmetic::compute(b, operation, ty, &operands),
        };
        let value = value.ok_or(UNSUPPORTED)?;
        if let Some(mode) = mode {
            b.append(Section::Annotations, &mode.with_target(value.id));
        }
        Ok(value)
    }
}

impl Scheme for Widths<'_> {
    fn form(&self, ty: Type) -> Option<Form> {
        let target = self.target;
        match ty.kind {
            Kind::Int(bits) if target.has_width(bits) || target.supports(Support::ANY_WIDTH) => {
                None
            }
            Kind::Int(bits) if bits > target.word_bits() => Some(Form::Pair(target.word_bits())),
            Kind::Int(bits) => Some(Form::Int(target.width_for(bits))),
            _ => None,
        }
    }

    fn check_type(&self, ty: Type) -> Result<(), Reason> {
        match ty.bits() {
            bits if bits > Target::WIDEST => Err("it is wider than 128 bits"),
            _ if self.form(ty).is_none() => Ok(()),
            bits if bits > 2 * self.target.word_bits() => {
                Err("it is more than twice as wide as the widest that the consumer has")
            }
            _ if self.exposed.contains(ty.id) => Err("it is part of the shader's interface"),
            _ => Ok(()),
        }
    }

    fn check_in_memory(&self, ty: Type) -> Result<(), Reason> {
        let is_packed = ty.lanes > 1 && self.target.has_addresses();
        if is_packed { Err("a vector of such integers is packed in memory") } else { Ok(()) }
    }

    fn access(&self, b: &Builder, site: Site) -> Result<(), Reason> {
        // A shader's own memory has no layout, and so can hold the form.
        if !self.target.has_addresses() {
            return Ok(());
        }
        let inst = site.inst;
        let object = b.value(if inst.is(Op::Load) { inst.id() } else { inst.stored_value() });
        let object = object.filter(|it| self.form(it.ty).is_some() && site.block != 0);
        let (Some(object), Some(pointer), Some((access, _))) =
            (object, b.value(inst.pointer()), Access::parse(inst.memory_operands()))
        else {
            return Err(UNSUPPORTED);
        };
        let loaded = b.before(site, || {
            if inst.is(Op::Load) {
                return Some(bits::load(b, pointer, object.ty, access));
            }
            bits::store(b, pointer, object, access);
            None
        });
        b.substitute(inst, loaded);
        Ok(())
    }

    fn index(&self, b: &Builder, value: Value, is_signed: bool) -> Value {
        Number::read(b, value, if is_signed { HighBits::Sign } else { HighBits::Zero }).low()
    }

    fn select(&self, b: &Builder, condition: Value, yes: Value, no: Value) -> Option<Value> {
        arithmetic::compute(b, Operation::Core(Op::Select), yes.ty, &[condition, yes, no])
    }

    fn compute(&self, b: &Builder, site: Site) -> Result<(), Reason> {
        if site.inst.is(Op::Switch) {
            return switch(b, site).ok_or(UNSUPPORTED);
        }
        let value = b.before(site, || self.evaluate(b, site.inst))?;
        b.substitute(site.inst, Some(value));
        Ok(())
    }

    fn error(&self, reason: &str) -> Diagnostic {
        match self.target.is_shader() && self.target.has_limits() {
            true => Diagnostic::error(
                Code::Emulation,
                format!("an integer of a lacking width cannot be emulated: {reason}"),
            ),
            false => Diagnostic::error(
                Code::Width,
                format!("an integer of an odd width cannot be replaced: {reason}"),
            ),
        }
    }
}

impl Replacement for Widths<'_> {
    const NAME: &'static str = "integer-widths";
    const FEATURE: Option<Replaceable> = Some(Replaceable::ODD_WIDTHS);

    fn record(&self, inst: Inst) -> Rewrite {
        if self.is_emulated(inst.width()) {
            let rule = format!("{}-bit integers", inst.width());
            return Rewrite::new(Action::Emulated, &rule, format!("i{}", inst.width()));
        }
        let subject = format!("i{}", if inst.is(Op::TypeInt) { inst.width() } else { 1 });
        let fault = format!("{subject} is used as an integer, which the module does not enable");
        Rewrite::new(Action::Expanded, Self::NAME, subject)
            .curing(Diagnostic::defect(Self::NAME, &fault))
    }
}

fn switch(b: &Builder, site: Site) -> Option<()> {
    let inst = site.inst;
    let selector = b.value(inst.selector()).filter(|it| it.ty.is_int() && it.ty.lanes == 1)?;
    let cases = inst
        .operands()
        .get(2..)?
        .chunks(b.module.case_words(inst)? + 1)
        .filter_map(<[u32]>::split_last);
    b.before(site, || {
        let number = Number::read(b, selector, HighBits::Zero);
        // No switch takes a pair, so the selector becomes the ordinal of the matching case.
        let mut chosen =
            if is_wide(b, selector.ty) { b.null(b.int_type(32)) } else { number.low() };
        let mut targets = Vec::new();
        for (ordinal, (&target, literal)) in (1u32..).zip(cases) {
            let literal = retype::literal(selector.ty, literal);
            if is_wide(b, selector.ty) {
                let matches = number.compare(b, Op::IEqual, number.like(b, literal_bits(&literal)));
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
