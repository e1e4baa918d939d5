//! What is known of the functions that a module imports.

use crate::diagnostic::{Code, Diagnostic};
use crate::marker::name;
use crate::module::builtins;
use crate::rules::HIPSTDPAR_PREFIX;

/// The runtime or library that is known to define `symbol`.
pub(crate) fn supplier(symbol: &str) -> Option<&'static str> {
    const OPENCL: &str = "the OpenCL runtime";
    const PREFIXES: [(&str, &str); 5] = [
        ("__spirv_", OPENCL),
        ("__chip_", "chipStar"),
        ("__devicelib_", "the SYCL device library"),
        ("__kmpc_", "the OpenMP runtime"),
        (HIPSTDPAR_PREFIX, "HIP stdpar"),
    ];
    let name = builtins::unmangled(symbol).unwrap_or(symbol);
    let by_prefix = PREFIXES.iter().find(|(prefix, _)| name.starts_with(prefix));
    by_prefix
        .map(|(_, supplier)| *supplier)
        .or(builtins::is_work_item_function(symbol).then_some(OPENCL))
}

/// The error for an intrinsic that nothing can lower.
pub(crate) fn no_rule(intrinsic: &str) -> Diagnostic {
    let stem = name::stem(intrinsic);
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
