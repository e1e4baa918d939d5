//! The imports that a target's runtimes and libraries supply.

use super::{Flavour, HIPSTDPAR_PREFIX, Target};
use crate::module::builtins;
use crate::names::symbol;

pub(crate) const OPENCL_RUNTIME: &str = "the OpenCL runtime";

const PREFIXES: [(&str, &str); 5] = [
    ("__spirv_", OPENCL_RUNTIME),
    ("__chip_", "chipStar"),
    ("__devicelib_", "the SYCL device library"),
    ("__kmpc_", "the OpenMP runtime"),
    (HIPSTDPAR_PREFIX, "HIP stdpar"),
];

impl Target {
    /// Whether an imported array in local memory gets its size when the kernel is launched.
    pub(crate) fn sizes_local_arrays(&self) -> bool {
        self.flavour == Flavour::Amd
    }

    /// The runtime or library that is known to define `symbol`.
    pub(crate) fn supplier(&self, symbol: &str) -> Option<&'static str> {
        let is_amds = symbol::is_intrinsic(&symbol::llvm_spelling(symbol))
            || ["__ocml_", "__ockl_", "__oclc_"].iter().any(|prefix| symbol.starts_with(prefix));
        if self.flavour == Flavour::Amd && is_amds {
            return Some("AMD's runtime");
        }
        let name = symbol::unmangled(symbol).unwrap_or(symbol);
        let by_prefix = PREFIXES.iter().find(|(prefix, _)| name.starts_with(prefix));
        by_prefix
            .map(|(_, supplier)| *supplier)
            .or(builtins::is_work_item_function(symbol).then_some(OPENCL_RUNTIME))
    }
}
