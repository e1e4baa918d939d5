//! LLVM's own instructions. Producers refuse or mistranslate them on odd widths and on booleans,
//! so there they are marked like intrinsics.

use spirv::Op;

use super::{Call, Effects, Lowering, Outcome, Rule, computed, rule};
use crate::builder::{Builder, Value};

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
        computed(&format!("ir.{name}"), signature, move |b, call| {
            b.op(op, call.result_type, call.args)
        })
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
    ];
    direct.into_iter().chain(others).collect()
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
