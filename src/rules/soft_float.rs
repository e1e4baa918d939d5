//! The rule for `fp128` and `bfloat`, whose numbers arrive as `i128` and `i16`.

use spirv::Op;

use super::constrained::predicate;
use super::{Call, Effects, Lowering, Outcome, Rule, rule};
use crate::builder::Rounding::{self, *};
use crate::builder::{Builder, Format, SoftFloat, Value};
use crate::module::{Kind, Type};

#[derive(Clone, Copy)]
enum Operation {
    Unary(fn(SoftFloat, Value) -> Value),
    Binary(fn(SoftFloat, Value, Value) -> Value),
    Fma,
    ToIntegral(Rounding),
    Compare(Op),
    Constant(bool),
    Classify,
    Convert,
    FromInteger { is_signed: bool },
    ToInteger { is_signed: bool, rounding: Rounding },
    NextToward,
}

/// The operation that an instruction, an intrinsic without its `llvm.` or a C function names.
fn operation(name: &str) -> Option<Operation> {
    use Operation::*;
    Some(match name {
        "fneg" => Unary(|it, x| it.neg(x)),
        "fabs" => Unary(|it, x| it.abs(x)),
        "sqrt" => Unary(|it, x| it.sqrt(x)),
        "fadd" => Binary(|it, x, y| it.add(x, y)),
        "fsub" => Binary(|it, x, y| it.sub(x, y)),
        "fmul" => Binary(|it, x, y| it.mul(x, y)),
        "fdiv" => Binary(|it, x, y| it.div(x, y)),
        "copysign" => Binary(|it, x, y| it.copy_sign(x, y)),
        "minnum" | "fmin" => Binary(|it, x, y| it.min(x, y)),
        "maxnum" | "fmax" => Binary(|it, x, y| it.max(x, y)),
        "nextafter" => Binary(|it, x, y| it.next_after(x, y)),
        "nexttoward" => NextToward,
        "fma" | "fmuladd" => Fma,
        "floor" => ToIntegral(Down),
        "ceil" => ToIntegral(Up),
        "trunc" => ToIntegral(TowardZero),
        "round" => ToIntegral(TiesToAway),
        "rint" | "nearbyint" | "roundeven" => ToIntegral(TiesToEven),
        "is.fpclass" => Classify,
        "fpext" | "fptrunc" => Convert,
        "sitofp" | "uitofp" => FromInteger { is_signed: name == "sitofp" },
        "fptosi" | "fptosi.sat" => ToInteger { is_signed: true, rounding: TowardZero },
        "fptoui" | "fptoui.sat" => ToInteger { is_signed: false, rounding: TowardZero },
        "lrint" | "llrint" => ToInteger { is_signed: true, rounding: TiesToEven },
        "lround" | "llround" => ToInteger { is_signed: true, rounding: TiesToAway },
        "fcmp.false" | "fcmp.true" => Constant(name == "fcmp.true"),
        _ => Compare(predicate(name.strip_prefix("fcmp.")?)?),
    })
}

pub(crate) fn is_operation(name: &str) -> bool {
    operation(name).is_some()
}

pub(super) fn rules() -> Vec<Rule> {
    let becomes = "the operation that its metadata string names, on integers; `i128` is an `fp128`, and `i16` a `bfloat`";
    vec![
        rule("ir.soft_float", "any (any, ...)", lower)
            .effects(Effects::CONST)
            .doc(becomes, "IEEE 754, to nearest even"),
    ]
}

fn lower(b: &Builder, call: &Call) -> Outcome {
    let operation = call.metadata("").and_then(operation);
    let operation = operation.ok_or("needs an operation such as `fadd` as its metadata string")?;
    let result = compute(b, operation, call.args, call.result_type);
    Ok(Lowering::Value(result.ok_or("has types that do not fit its operation")?))
}

/// The format of the numbers that a type holds.
fn format_of(ty: Type) -> Option<Format> {
    let format = match ty.kind {
        Kind::Float(bits @ (16 | 32 | 64)) | Kind::Int(bits @ 128) => Format::binary(bits),
        Kind::Int(16) => Format::BFLOAT,
        _ => return None,
    };
    (ty.lanes == 1).then_some(format)
}

fn compute(b: &Builder, operation: Operation, args: &[Value], ty: Type) -> Option<Value> {
    use Operation::*;
    let is_integer = |ty: Type| ty.lanes == 1 && matches!(ty.kind, Kind::Int(_) | Kind::Bool);
    if let (FromInteger { is_signed }, &[x]) = (operation, args) {
        let soft = b.soft_float(format_of(ty).filter(|_| is_integer(x.ty))?);
        return Some(b.bitcast(soft.convert_integer(x, is_signed, TiesToEven), ty));
    }
    let soft = b.soft_float(format_of(args[0].ty)?);
    let are_alike = args.iter().all(|it| (it.ty.kind, it.ty.lanes) == (args[0].ty.kind, 1));
    let bits = |value| b.bitcast(value, soft.ty());
    let x = bits(args[0]);
    let result = match (operation, &args[1..]) {
        (Unary(write), []) => write(soft, x),
        (Binary(write), &[y]) if are_alike => write(soft, x, bits(y)),
        (Fma, &[y, z]) if are_alike => soft.fma(x, bits(y), bits(z)),
        (ToIntegral(rounding), []) => soft.round_to_integral(x, rounding),
        (Compare(predicate), &[y]) if are_alike => soft.compare(predicate, x, bits(y))?,
        (Constant(holds), _) => b.int(b.int_type(1), holds.into()),
        (Classify, &[mask]) => soft.is_in_classes(x, b.constant(mask)? as u32),
        (Convert, []) => soft.convert(x, format_of(ty)?, TiesToEven),
        (ToInteger { is_signed, rounding }, []) if is_integer(ty) => {
            soft.to_integer(x, ty, is_signed, rounding)
        }
        (NextToward, &[y]) if y.ty.kind == Kind::Int(128) => {
            soft.next_toward(x, y, format_of(y.ty)?)
        }
        _ => return None,
    };
    (result.ty.bits() == ty.bits() && ty.lanes == 1).then(|| b.bitcast(result, ty))
}
