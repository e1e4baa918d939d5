//! Math functions of doubles, for a consumer that has no doubles.
//!
//! Software floats have only the basic operations of IEEE 754. This pass runs before them, and
//! replaces every other function of doubles with a call for each lane. The helpers use basic
//! operations and integers alone, and only those that are called enter the module.
//!
//! ```text
//! %r = OpExtInst %v2double %std exp %x   =>   %r0 = OpFunctionCall %double %exp %x0
//!                                             %r1 = OpFunctionCall %double %exp %x1
//! ```
//!
//! A software operation takes up to some hundred instructions, and drivers inline them all. So
//! series are summed in 64-bit fixed point, which is also more precise than a double.

mod angles;
mod basic;
mod exact;
mod exponential;
mod geometry;
mod matrices;
mod special;
mod table;

use spirv::Op;

use self::basic::Math;
use self::table::{FUNCTIONS, Form, NATIVE};
use crate::builder::{Builder, Value};
use crate::diagnostic::{Action, Code, Diagnostic, Error, Result};
use crate::module::{ExtSet, Inst, Kind, Module, Symbols, Type};
use crate::passes::pass::{Context, Pass};

const DOUBLE: Kind = Kind::Float(64);

pub(in crate::passes) const PASS: Pass = Pass {
    name: "double-math",
    is_due: |module, cx| cx.target.has_limits() && cx.target.replaces(module, DOUBLE),
    run,
};

fn run(module: &mut Module, cx: &mut Context) -> Result<()> {
    let (b, symbols) = (Builder::new(module, cx.target), Symbols::new(module));
    let mut faults = Vec::new();
    let candidates = module.find_any([Op::ExtInst, Op::FRem, Op::FMod]);
    for site in module.sites(candidates.filter(|&it| function_of(module, it).is_some())) {
        let Some((name, operands)) = function_of(module, site.inst) else { continue };
        let row = FUNCTIONS.iter().find(|row| row.0.split(' ').any(|it| it == name));
        let replaced = row.ok_or("has no software form").and_then(|&(key, form)| {
            let ty = module.ty(site.inst.type_id());
            let write = || apply(&Math::new(&b), key, form, ty, &b.values(operands)?);
            b.before(site, write).ok_or("has operands or a result of the wrong type")
        });
        match b.take_refusal().map_or(replaced.map_err(String::from), Err) {
            Ok(value) => {
                b.substitute(site.inst, Some(value));
                cx.log.rewrites.push(symbols.rewrite(Action::Emulated, PASS.name, name, site));
            }
            Err(reason) => {
                let message = format!("`{name}` of doubles cannot be emulated: it {reason}");
                let fault = Diagnostic::error(Code::Emulation, message).about(PASS.name);
                faults.push(symbols.locate(fault, site));
            }
        }
    }
    Error::unless_empty(faults)?;
    module.commit(b.finish())
}

/// The name and the operands of a function of doubles that is no basic operation.
fn function_of<'m>(module: &Module, inst: Inst<'m>) -> Option<(&'static str, &'m [u32])> {
    let (name, operands) = match inst.op() {
        Op::FRem => ("OpFRem", inst.operands()),
        Op::FMod => ("OpFMod", inst.operands()),
        _ => {
            let set =
                module.set_of(inst).filter(|it| matches!(it, ExtSet::OpenCl | ExtSet::Glsl))?;
            (set.instruction(inst.number())?.opname, inst.arguments())
        }
    };
    let first = operands.first().and_then(|&it| module.type_of(it));
    let holds_doubles = |ty: Type| ty.kind == DOUBLE || matrices::shape(module, ty).is_some();
    let has_doubles = holds_doubles(module.ty(inst.type_id())) || first.is_some_and(holds_doubles);
    let is_left =
        || NATIVE.contains(&name) || ["vload", "vstore"].iter().any(|it| name.starts_with(it));
    (has_doubles && !is_left()).then_some((name, operands))
}

/// Writes a function whose result has type `ty`. `None` if the types do not fit its form.
fn apply(b: &Math, key: &'static str, form: Form, ty: Type, args: &[Value]) -> Option<Value> {
    let lanes = args.iter().map(|it| it.ty.lanes).max()?;
    // A scalar serves every lane.
    let spread = |x: Value| match x.ty.lanes {
        1 => Some(vec![x; lanes as usize]),
        count => (count == lanes).then(|| b.lanes(x)),
    };
    let doubles = |x: Value| spread(x).filter(|_| x.ty.kind == DOUBLE);
    let integers = |x: Value| {
        let all = spread(x).filter(|_| matches!(x.ty.kind, Kind::Int(_)))?;
        Some(Vec::from_iter(all.into_iter().map(|it| b.sext(it, b.long))))
    };
    let each = |lane: &dyn Fn(usize) -> Value| Vec::from_iter((0..lanes as usize).map(lane));
    let results = match (form, args) {
        (Form::Unary(f), &[x]) => {
            let x = doubles(x)?;
            each(&|i| b.shared(key, b.double, [x[i]], |[x]| f(b, x)))
        }
        (Form::Binary(f) | Form::WithInteger(f), &[x, y]) => {
            let y = if matches!(form, Form::Binary(_)) { doubles(y) } else { integers(y) }?;
            let x = doubles(x)?;
            each(&|i| b.shared(key, b.double, [x[i], y[i]], |[x, y]| f(b, x, y)))
        }
        (Form::Ternary(f), &[x, y, z]) => {
            let (x, y, z) = (doubles(x)?, doubles(y)?, doubles(z)?);
            each(&|i| b.shared(key, b.double, [x[i], y[i], z[i]], |[x, y, z]| f(b, x, y, z)))
        }
        (Form::ToInteger(f), &[x]) => {
            let x = doubles(x)?;
            each(&|i| b.shared(key, b.long, [x[i]], |[x]| f(b, x)))
        }
        (Form::FromInteger(f), &[x]) => integers(x)?.into_iter().map(|it| f(b, it)).collect(),
        (Form::Vectors(arity, f), _) if arity == args.len() => {
            f(b, &args.iter().map(|&it| doubles(it)).collect::<Option<Vec<_>>>()?)?
        }
        (Form::Matrix(f), &[x]) => return b.coerce(f(b, x)?, ty),
        (Form::UnaryPair(second, f), &[x, ref slot @ ..]) => {
            let call = |x| b.shared_pair(key, second, [x], |[x]| f(b, x));
            return deliver(b, ty, doubles(x)?.into_iter().map(call).collect(), slot);
        }
        (Form::BinaryPair(second, f), &[x, y, ref slot @ ..]) => {
            let call = |(x, y)| b.shared_pair(key, second, [x, y], |[x, y]| f(b, x, y));
            let pairs = doubles(x)?.into_iter().zip(doubles(y)?).map(call);
            return deliver(b, ty, pairs.collect(), slot);
        }
        _ => return None,
    };
    gather(b, ty, results)
}

/// A value of type `ty` with these lanes. Integers take its width.
fn gather(b: &Math, ty: Type, lanes: Vec<Value>) -> Option<Value> {
    let lane = b.lane_type(ty);
    let convert = |x: Value| match (x.ty.kind, lane.kind) {
        (Kind::Int(_), Kind::Int(_)) => Some(b.sext(x, lane)),
        _ => b.coerce(x, lane),
    };
    let lanes = lanes.into_iter().map(convert).collect::<Option<Vec<_>>>()?;
    (lanes.len() == ty.lanes as usize).then(|| b.join_lanes(ty, lanes))
}

/// Gives two results: the second through a pointer if there is one, or else both in a struct.
fn deliver(b: &Math, ty: Type, pairs: Vec<[Value; 2]>, slot: &[Value]) -> Option<Value> {
    let part = |index: usize, ty| gather(b, ty, pairs.iter().map(|it| it[index]).collect());
    match slot {
        [] if ty.kind == Kind::Struct && b.type_operands(ty).len() == 2 => {
            Some(b.compose(ty, [part(0, b.member_type(ty, 0))?, part(1, b.member_type(ty, 1))?]))
        }
        &[slot] if slot.ty.is_pointer() => {
            // An untyped pointer leads to doubles or to 32-bit integers.
            let kind = if pairs.first()?[1].ty.is_float() { DOUBLE } else { Kind::Int(32) };
            let stored = b.module.pointee(slot.ty).unwrap_or_else(|| b.type_of(kind, ty.lanes));
            b.emit(Op::Store, &[slot.id, part(1, stored)?.id]);
            part(0, ty)
        }
        _ => None,
    }
}
