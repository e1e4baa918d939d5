//! The operation, ordering and scope of atomic instructions, spelled as in IR text.

use super::opcode;
use super::value::Value;

/// Indexed by `LLVMAtomicRMWBinOp`.
const OPERATIONS: &str = "xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin \
    uinc_wrap udec_wrap usub_cond usub_sat fmaximum fminimum fmaximumnum fminimumnum";

/// Indexed by `LLVMAtomicOrdering`.
const ORDERINGS: [&str; 8] =
    ["", "unordered", "monotonic", "", "acquire", "release", "acq_rel", "seq_cst"];

impl Value<'_> {
    /// The operation of an `atomicrmw`.
    pub(crate) fn atomic_operation(self) -> Option<&'static str> {
        let is_one = self.has_opcode(opcode::ATOMIC_RMW);
        let number = is_one.then(|| llvm!(self.llvm, GetAtomicRMWBinOp(self.raw)))?;
        OPERATIONS.split(' ').nth(number.try_into().ok()?)
    }

    /// The ordering of a fence or an atomic access, and that of a failed `cmpxchg`.
    pub(crate) fn orderings(self) -> Vec<&'static str> {
        let numbers = match self.opcode() {
            Some(opcode::COMPARE_EXCHANGE) => vec![
                llvm!(self.llvm, GetCmpXchgSuccessOrdering(self.raw)),
                llvm!(self.llvm, GetCmpXchgFailureOrdering(self.raw)),
            ],
            Some(opcode::LOAD | opcode::STORE | opcode::ATOMIC_RMW) => {
                vec![llvm!(self.llvm, GetOrdering(self.raw))]
            }
            Some(opcode::FENCE) => {
                // The C API reads it only from LLVM 18 on.
                let printed = self.printed();
                let text = printed.split(", !").next().unwrap_or_default();
                return ORDERINGS[4..].iter().copied().filter(|it| text.ends_with(it)).collect();
            }
            _ => Vec::new(),
        };
        let names = numbers.into_iter().filter_map(|it| ORDERINGS.get(usize::try_from(it).ok()?));
        names.copied().filter(|name| !name.is_empty()).collect()
    }

    /// The name of the scope of a fence or an atomic access, unless that is the whole system.
    pub(crate) fn sync_scope(self) -> Option<String> {
        // The C API has no way to read it.
        Some(self.printed().rsplit_once(" syncscope(\"")?.1.split('"').next()?.into())
    }
}
