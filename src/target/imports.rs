//! The imports that a target's runtimes and libraries supply.

use super::{HIPSTDPAR_PREFIX, Target};
use crate::module::builtins;
use crate::symbol;

pub(crate) const OPENCL_RUNTIME: &str = "the OpenCL runtime";

const PREFIXES: [(&str, &str); 5] = [
    ("__spirv_", OPENCL_RUNTIME),
    ("__chip_", "chipStar"),
    ("__devicelib_", "the SYCL device library"),
    ("__kmpc_", "the OpenMP runtime"),
    (HIPSTDPAR_PREFIX, "HIP stdpar"),
];

impl Target {
    /// The runtime or library that is known to define `symbol`.
    pub(crate) fn supplier(&self, symbol: &str) -> Option<&'static str> {
        if self.takes_intrinsics() && symbol::is_intrinsic(&symbol::llvm_spelling(symbol)) {
            return Some("AMD's runtime");
        }
        let name = symbol::unmangled(symbol).unwrap_or(symbol);
        let by_prefix = PREFIXES.iter().find(|(prefix, _)| name.starts_with(prefix));
        by_prefix
            .map(|(_, supplier)| *supplier)
            .or(builtins::is_work_item_function(symbol).then_some(OPENCL_RUNTIME))
    }
}
