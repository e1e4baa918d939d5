//! The error message for an intrinsic that has no rule.

use crate::diagnostic::{Code, Diagnostic};
use crate::names::symbol;

/// The error for an intrinsic that nothing can lower.
pub(crate) fn no_rule(intrinsic: &str) -> Diagnostic {
    let stem = symbol::stem(intrinsic);
    let diagnostic =
        Diagnostic::error(Code::NoRule, format!("no rule for `{intrinsic}`")).about(intrinsic);
    let diagnostic = match foreign_target(intrinsic) {
        Some(target) => {
            diagnostic.note(format!("it is specific to {target}, and has no meaning in SPIR-V"))
        }
        None => diagnostic,
    };
    diagnostic.help(format!(
        "avoid the call, or say what it becomes: `--erase {stem}`, `--fold {stem}=VALUE`, \
         `--rename {stem}=FUNCTION` or `--keep {stem}`"
    ))
}

/// The target that an intrinsic belongs to, if that is not SPIR-V.
pub(crate) fn foreign_target(intrinsic: &str) -> Option<&'static str> {
    Some(match intrinsic.strip_prefix("llvm.")?.split('.').next()? {
        "nvvm" => "NVIDIA GPUs",
        "amdgcn" | "r600" => "AMD GPUs",
        "x86" => "x86",
        "aarch64" | "arm" => "Arm",
        "riscv" => "RISC-V",
        "ppc" => "PowerPC",
        "wasm" => "WebAssembly",
        _ => return None,
    })
}
