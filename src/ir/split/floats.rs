//! Holds each `fp128` and each `bfloat` in the integer of its width.
//!
//! Arithmetic, comparisons and conversions are marked, and `rules/soft_float.rs` lowers them. Any
//! other intrinsic on a `bfloat` is computed in floats.
//!
//! ```text
//! %s = fadd fp128 %a, %b   =>   %s = call i128 @<ir.soft_float, "fadd">(i128 %a, i128 %b)
//! ```

use super::driver::{self, Parts, Scheme, Site};
use crate::diagnostic::Result;
use crate::ir::context::IrContext;
use crate::ir::pass::Pass;
use crate::ir::quirks::Quirks;
use crate::ir::types::IllegalTypes;
use crate::ir::{placeholder, prepare};
use crate::llvm::{Cursor, Ir, Shape, Type, Value, opcode};
use crate::marker::Facts;
use crate::names::symbol;
use crate::rules::{self, built_in};

const QUIRKS: Quirks = Quirks::FP128.union(Quirks::BFLOAT);

pub(crate) const PASS: Pass =
    Pass::prepare("soft-floats", |cx| cx.type_quirks().intersects(QUIRKS), run);

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let floats = Floats { ir, illegal: cx.illegal() };
    cx.affected_functions(ir, QUIRKS).into_iter().for_each(|it| driver::run(ir, it, &floats));
    prepare::remove_leftovers(ir, &floats.illegal);
    Ok(())
}

struct Floats<'ir> {
    ir: &'ir Ir,
    illegal: IllegalTypes,
}

impl<'ir> Scheme<'ir> for Floats<'ir> {
    fn splits(&self, ty: Type<'ir>) -> bool {
        matches!(ty.shape(), Shape::Float(_) | Shape::ForeignFloat(_)) && self.illegal.as_value(ty)
    }

    fn part_types(&self, ty: Type<'ir>) -> Vec<Type<'ir>> {
        vec![self.legal_type(ty)]
    }

    fn split(&self, at: &Cursor<'ir>, whole: Value<'ir>) -> Parts<'ir> {
        vec![self.join(at, self.legal_type(whole.ty()), &[whole])]
    }

    fn join(&self, at: &Cursor<'ir>, ty: Type<'ir>, parts: &[Value<'ir>]) -> Value<'ir> {
        at.reinterpret(parts[0], ty)
    }

    fn rewrite(
        &self,
        site @ &Site { instruction, ref at, .. }: &Site<'_, 'ir>,
    ) -> Option<Parts<'ir>> {
        let ty = self.legal_type(instruction.ty());
        let args = Vec::from_iter(instruction.arguments().into_iter().map(|it| site.parts(it)[0]));
        Some(vec![match instruction.opcode()? {
            opcode::LOAD => at.load(ty, args[0], 0, instruction.access()?),
            opcode::STORE => {
                at.store(args[0], args[1], 0, instruction.access()?);
                return Some(Vec::new());
            }
            opcode::BITCAST => at.reinterpret(args[0], ty),
            opcode::FCMP => mark(site, &format!("fcmp.{}", instruction.predicate()?), ty, &args),
            opcode::CALL => self.call(site, ty, &args)?,
            opcode::FREM => {
                self.in_floats(site, &args, |ty, args| at.like(instruction, ty, args))?
            }
            other => mark(site, opcode::name(other).or(opcode::float_name(other))?, ty, &args),
        }])
    }
}

impl<'ir> Floats<'ir> {
    fn legal_type(&self, ty: Type<'ir>) -> Type<'ir> {
        if self.splits(ty) { self.ir.int(self.ir.bits_of(ty)) } else { ty }
    }

    fn call(&self, site: &Site<'_, 'ir>, ty: Type<'ir>, args: &[Value<'ir>]) -> Option<Value<'ir>> {
        let name = site.instruction.callee().filter(|it| !it.has_body())?.name();
        let operation = built_in(&name)?.name.trim_start_matches("llvm.");
        if rules::is_soft_float_operation(operation) {
            return Some(mark(site, operation, ty, args));
        }
        let name = symbol::is_intrinsic(&name).then(|| name.replace(".bf16", ".f32"))?;
        self.in_floats(site, args, |ty, args| {
            placeholder::call_intrinsic(&site.at, &name, ty, args)
        })
    }

    /// Has `write` do an operation of `bfloat`s on floats, and rounds its result.
    fn in_floats(
        &self,
        site: &Site<'_, 'ir>,
        args: &[Value<'ir>],
        write: impl Fn(Type<'ir>, &[Value<'ir>]) -> Option<Value<'ir>>,
    ) -> Option<Value<'ir>> {
        let (old, float) = (site.instruction, self.ir.float());
        let types = Vec::from_iter(old.arguments().into_iter().chain([old]).map(Value::ty));
        if types.iter().any(|ty| ty.shape() == Shape::Float(128) || ty.is_aggregate()) {
            return None;
        }
        let widen =
            |(&arg, &ty)| if self.splits(ty) { mark(site, "fpext", float, &[arg]) } else { arg };
        let args = Vec::from_iter(args.iter().zip(&types).map(widen));
        match self.splits(old.ty()) {
            true => Some(mark(site, "fptrunc", self.legal_type(old.ty()), &[write(float, &args)?])),
            false => write(old.ty(), &args),
        }
    }
}

fn mark<'ir>(site: &Site<'_, 'ir>, operation: &str, ty: Type, args: &[Value]) -> Value<'ir> {
    let facts = Facts { metadata: vec![operation.into()], ..Facts::default() };
    placeholder::call(&site.at, site.instruction, "ir.soft_float", facts, ty, args)
}
