//! Inlines the calls of kernels.
//!
//! SPIR-V forbids a call of an entry point. Each such call is given `alwaysinline`, and LLVM's
//! inliner does the rest, so the kernel itself keeps its interface and its metadata.
//!
//! ```text
//! call void @kernel(ptr %p)   =>   the body of @kernel
//! ```

use super::detect::is_kernel_call;
use super::pass::Pass;
use super::quirks::Quirks;
use crate::llvm::Value;

pub(crate) const PASS: Pass = Pass::prepare(
    "kernel-calls",
    |cx| cx.is_affected_by(Quirks::KERNEL_CALLS),
    |ir, _| {
        for call in ir
            .definitions()
            .into_iter()
            .flat_map(Value::instructions)
            .filter(|&it| is_kernel_call(it))
        {
            call.set_attribute("noinline", false);
            call.set_attribute("alwaysinline", true);
        }
        ir.run_passes(&[c"always-inline"], |_| true);
        Ok(())
    },
);
