//! The `LLVMOpcode` numbers that the passes match on.

use std::ops::RangeInclusive;

pub(crate) const RETURN: i32 = 1;
pub(crate) const SWITCH: i32 = 3;
pub(crate) const INDIRECT_BRANCH: i32 = 4;
pub(crate) const INVOKE: i32 = 5;
pub(crate) const ADD: i32 = 8;
pub(crate) const FADD: i32 = 9;
pub(crate) const SUB: i32 = 10;
pub(crate) const MUL: i32 = 12;
pub(crate) const FMUL: i32 = 13;
pub(crate) const FREM: i32 = 19;
pub(crate) const SHL: i32 = 20;
pub(crate) const LSHR: i32 = 21;
pub(crate) const ASHR: i32 = 22;
pub(crate) const AND: i32 = 23;
pub(crate) const OR: i32 = 24;
pub(crate) const XOR: i32 = 25;
pub(crate) const ALLOCA: i32 = 26;
pub(crate) const LOAD: i32 = 27;
pub(crate) const STORE: i32 = 28;
pub(crate) const GET_ELEMENT_PTR: i32 = 29;
pub(crate) const TRUNC: i32 = 30;
pub(crate) const ZEXT: i32 = 31;
pub(crate) const SEXT: i32 = 32;
pub(crate) const PTR_TO_INT: i32 = 39;
pub(crate) const INT_TO_PTR: i32 = 40;
pub(crate) const BITCAST: i32 = 41;
pub(crate) const ICMP: i32 = 42;
pub(crate) const FCMP: i32 = 43;
pub(crate) const PHI: i32 = 44;
pub(crate) const CALL: i32 = 45;
pub(crate) const SELECT: i32 = 46;
pub(crate) const VA_ARG: i32 = 49;
pub(crate) const EXTRACT_ELEMENT: i32 = 50;
pub(crate) const INSERT_ELEMENT: i32 = 51;
pub(crate) const SHUFFLE_VECTOR: i32 = 52;
pub(crate) const EXTRACT_VALUE: i32 = 53;
pub(crate) const INSERT_VALUE: i32 = 54;
pub(crate) const FENCE: i32 = 55;
pub(crate) const COMPARE_EXCHANGE: i32 = 56;
pub(crate) const ATOMIC_RMW: i32 = 57;
pub(crate) const ADDRESS_SPACE_CAST: i32 = 60;
pub(crate) const FNEG: i32 = 66;
pub(crate) const CALL_BRANCH: i32 = 67;
pub(crate) const FREEZE: i32 = 68;

pub(super) const BINARY: RangeInclusive<i32> = ADD..=XOR;
/// All casts but that between address spaces.
pub(super) const CASTS: RangeInclusive<i32> = TRUNC..=BITCAST;

/// The name of an instruction that computes with integers.
pub(crate) fn name(opcode: i32) -> Option<&'static str> {
    const NAMES: [(i32, &str); 25] = [
        (8, "add"),
        (10, "sub"),
        (12, "mul"),
        (14, "udiv"),
        (15, "sdiv"),
        (17, "urem"),
        (18, "srem"),
        (20, "shl"),
        (21, "lshr"),
        (22, "ashr"),
        (23, "and"),
        (24, "or"),
        (25, "xor"),
        (30, "trunc"),
        (31, "zext"),
        (32, "sext"),
        (33, "fptoui"),
        (34, "fptosi"),
        (35, "uitofp"),
        (36, "sitofp"),
        (39, "ptrtoint"),
        (40, "inttoptr"),
        (41, "bitcast"),
        (ICMP, "icmp"),
        (FREEZE, "freeze"),
    ];
    NAMES.iter().find(|(number, _)| *number == opcode).map(|(_, name)| *name)
}

/// The name of an instruction that computes only with floating-point numbers.
pub(crate) fn float_name(opcode: i32) -> Option<&'static str> {
    Some(match opcode {
        FADD => "fadd",
        11 => "fsub",
        FMUL => "fmul",
        16 => "fdiv",
        37 => "fptrunc",
        38 => "fpext",
        FNEG => "fneg",
        _ => return None,
    })
}
