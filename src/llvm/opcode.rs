//! The `LLVMOpcode` numbers that are told apart.

pub(crate) const RETURN: i32 = 1;
pub(crate) const SWITCH: i32 = 3;
pub(crate) const ALLOCA: i32 = 26;
pub(crate) const GET_ELEMENT_PTR: i32 = 29;
pub(crate) const ICMP: i32 = 42;
pub(crate) const PHI: i32 = 44;
pub(crate) const CALL: i32 = 45;
pub(crate) const FREEZE: i32 = 68;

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
