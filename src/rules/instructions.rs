//! Rules for LLVM's ordinary instructions.
//!
//! Producers refuse or mistranslate these on odd widths and booleans, so there they are marked like
//! intrinsics. `extractvalue` and `insertvalue` are marked only in a retry.

use spirv::Op;

use super::{Call, Effects, InShaders, Lowering, Outcome, Rule, computed, rule};
use crate::builder::{Builder, Value};
use crate::module::Type;

const BASIS: &str = "LangRef: the instruction of that name";

pub(super) fn rules() -> Vec<Rule> {
    const BINARY: &str = "I (I, I)";
    let direct = [
        ("add", BINARY, Op::IAdd),
        ("sub", BINARY, Op::ISub),
        ("mul", BINARY, Op::IMul),
        ("udiv", BINARY, Op::UDiv),
        ("sdiv", BINARY, Op::SDiv),
        ("urem", BINARY, Op::UMod),
        ("srem", BINARY, Op::SRem),
        ("shl", BINARY, Op::ShiftLeftLogical),
        ("lshr", BINARY, Op::ShiftRightLogical),
        ("ashr", BINARY, Op::ShiftRightArithmetic),
        ("and", BINARY, Op::BitwiseAnd),
        ("or", BINARY, Op::BitwiseOr),
        ("xor", BINARY, Op::BitwiseXor),
        ("trunc", "J (I)", Op::UConvert),
        ("zext", "J (I)", Op::UConvert),
        ("sext", "J (I)", Op::SConvert),
        ("fptoui", "I (F)", Op::ConvertFToU),
        ("fptosi", "I (F)", Op::ConvertFToS),
        ("uitofp", "F (I)", Op::ConvertUToF),
        ("sitofp", "F (I)", Op::ConvertSToF),
        ("ptrtoint", "int (ptr)", Op::ConvertPtrToU),
        ("inttoptr", "ptr (int)", Op::ConvertUToPtr),
        ("bitcast", "any (any)", Op::Bitcast),
    ];
    let direct = direct.map(|(name, signature, op)| {
        rule(&format!("ir.{name}"), signature, move |b, call| {
            check_cast(b, name, call)?;
            Ok(Lowering::Value(b.op(op, call.result_type, call.args)))
        })
        .effects(Effects::CONST)
        .in_shaders(if signature.contains("ptr") { InShaders::Never } else { InShaders::Works })
        .doc(format!("`Op{op:?}`"), BASIS)
    });
    let others = [
        rule("ir.icmp", "mask (I, I)", compare)
            .effects(Effects::CONST)
            .doc("the comparison that its metadata string names", BASIS),
        computed("ir.freeze", "T (T)", freeze)
            .doc("its argument, or zero if that is undefined", BASIS),
        rule("ir.constant", "int ()", constant)
            .effects(Effects::CONST)
            .doc("the decimal number in its metadata string", "LangRef: an integer constant"),
        rule("ir.extractvalue", "any (any, const i32, ...)", extract)
            .effects(Effects::CONST)
            .doc("`OpCompositeExtract`", BASIS),
        rule("ir.insertvalue", "any (any, any, const i32, ...)", insert)
            .effects(Effects::CONST)
            .doc("`OpCompositeInsert`", BASIS),
    ];
    direct.into_iter().chain(others).collect()
}

/// Fails unless SPIR-V has the cast of this name for a call's types. Any other name passes.
pub(super) fn check_cast(b: &Builder, name: &str, call: &Call) -> Result<(), String> {
    let (from, to) = (call.args[0].ty, call.result_type);
    let size = |ty: Type| ty.bits() * ty.lanes;
    if from.is_pointer() || to.is_pointer() {
        b.size_type();
    }
    let (fits, expected) = match name {
        "trunc" | "zext" | "sext" | "fptrunc" | "fpext" => {
            (to.bits() != from.bits(), "a result of another width")
        }
        "bitcast" if from.is_pointer() => {
            (to.kind == from.kind, "a pointer into the same storage class")
        }
        "bitcast" => (size(from) > 0 && size(to) == size(from), "a result of the same size"),
        _ => return Ok(()),
    };
    fits.then_some(()).ok_or_else(|| format!("expected {expected}, found {to} for {from}"))
}

fn compare(b: &Builder, call: &Call) -> Outcome {
    let op = match call.metadata("") {
        Some("eq") => Op::IEqual,
        Some("ne") => Op::INotEqual,
        Some("ult") => Op::ULessThan,
        Some("ule") => Op::ULessThanEqual,
        Some("ugt") => Op::UGreaterThan,
        Some("uge") => Op::UGreaterThanEqual,
        Some("slt") => Op::SLessThan,
        Some("sle") => Op::SLessThanEqual,
        Some("sgt") => Op::SGreaterThan,
        Some("sge") => Op::SGreaterThanEqual,
        _ => return Err("needs a predicate such as `ult` as its metadata string".into()),
    };
    Ok(Lowering::Value(b.op(op, call.result_type, call.args)))
}

/// Each use of an `OpUndef` may see another value, which is what `freeze` rules out.
fn freeze(b: &Builder, call: &Call) -> Value {
    let [x] = call.take();
    if b.module.def(x.id).is_some_and(|def| def.is(Op::Undef)) { b.null(x.ty) } else { x }
}

fn constant(b: &Builder, call: &Call) -> Outcome {
    let number = call.metadata("").and_then(|text| text.parse::<i128>().ok());
    let number = number.ok_or("needs a signed decimal number as its metadata string")?;
    Ok(Lowering::Value(b.int(call.result_type, number as u128)))
}

/// The constant indices in `path`, and the type of the member of `whole` that they select.
fn member(b: &Builder, whole: Value, path: &[Value]) -> Result<(Vec<u32>, Type), String> {
    let path = path.iter().map(|&index| u32::try_from(b.constant(index)?).ok());
    let path: Option<Vec<u32>> = path.collect();
    let ty = path.as_ref().and_then(|path| b.module.member_at(whole.ty.id, path));
    path.zip(ty.map(|it| b.ty(it))).ok_or("needs the constant indices of a member".into())
}

fn extract(b: &Builder, call: &Call) -> Outcome {
    let (path, ty) = member(b, call.args[0], &call.args[1..])?;
    Ok(Lowering::Value(b.define(
        Op::CompositeExtract,
        ty,
        [call.args[0].id].into_iter().chain(path),
    )))
}

fn insert(b: &Builder, call: &Call) -> Outcome {
    let [whole, new] = call.take();
    let (path, ty) = member(b, whole, &call.args[2..])?;
    let new = b.coerce(new, ty).ok_or(format!("expected {ty} as argument 2, found {}", new.ty))?;
    Ok(Lowering::Value(b.define(
        Op::CompositeInsert,
        whole.ty,
        [new.id, whole.id].into_iter().chain(path),
    )))
}
