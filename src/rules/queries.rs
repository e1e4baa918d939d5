//! Intrinsics that query the machine or the compiler, and fold to constants.

use super::{Call, Effects, Lowering, Outcome, Rule, computed, rule};
use crate::builder::{Builder, Value};

pub(super) fn rules() -> Vec<Rule> {
    const COUNTER: &str = "LangRef: a backend without the counter lowers it to 0";
    const EITHER: &str = "LangRef: the program must be correct for either answer";
    const ADDRESS: &str = "LangRef: zero if the address cannot be identified";
    vec![
        computed("llvm.readcyclecounter", "i64 ()", zero).doc("0", COUNTER),
        computed("llvm.readsteadycounter", "i64 ()", zero).doc("0", COUNTER),
        rule("llvm.get.rounding", "i32 ()", rounding_mode)
            .alias("llvm.flt.rounds")
            .effects(Effects::PURE)
            .doc(
                "1; an error if the module sets or declares another mode",
                "OpenCL rounds to nearest even, which the LangRef encodes as 1",
            ),
        rule("llvm.set.rounding", "void (i32)", set_rounding)
            .only_in_kernels()
            .doc("an error", "OpenCL has no rounding mode that changes at run time"),
        computed("llvm.allow.runtime.check", "i1 ()", zero)
            .doc("false, which drops the check", EITHER),
        computed("llvm.allow.ubsan.check", "i1 (const i8)", |b, call| b.int(call.result_type, 1))
            .doc("true, which keeps the check", "the user asked for the check, and LLVM keeps it"),
        computed("llvm.returnaddress", "ptr (const i32)", zero)
            .only_in_kernels()
            .doc("null", ADDRESS),
        computed("llvm.frameaddress", "ptr (const i32)", zero)
            .only_in_kernels()
            .doc("null", ADDRESS),
        computed("llvm.objectsize", "int (ptr, const i1, const i1, const i1)", unknown_size).doc(
            "the exact size where LLVM knows it during emission; else -1, or 0 if `min` is set",
            "LangRef: -1 or 0, by `min`, if the size cannot be determined",
        ),
        computed("llvm.is.constant", "i1 (any)", is_constant).doc(
            "whether the argument is a scalar constant",
            "LangRef: false unless the argument is known to be a manifest constant",
        ),
    ]
}

fn zero(b: &Builder, call: &Call) -> Value {
    b.null(call.result_type)
}

fn rounding_mode(b: &Builder, call: &Call) -> Outcome {
    const TO_NEAREST_EVEN: u128 = 1;
    call.environment.rounds_to_nearest()?;
    Ok(Lowering::Value(b.int(call.result_type, TO_NEAREST_EVEN)))
}

fn set_rounding(_: &Builder, _: &Call) -> Outcome {
    Err("cannot be lowered: SPIR-V has no way to change the rounding mode at run time".into())
}

fn unknown_size(b: &Builder, call: &Call) -> Value {
    let wants_minimum = call.immediate(b, 1) == 1;
    b.int(call.result_type, if wants_minimum { 0 } else { u128::MAX })
}

fn is_constant(b: &Builder, call: &Call) -> Value {
    b.int(call.result_type, b.constant(call.args[0]).is_some().into())
}
