//! AMD's loads into local memory. AMD's runtime implements them, so they are only checked.

use spirv::StorageClass;

use super::{Call, Effects, Lowering, Outcome, Rule, rule};
use crate::builder::Builder;
use crate::target::Flavour;

pub(super) fn rules() -> Vec<Rule> {
    // After the source: the target, the size, the offsets and the cache policy.
    const PLAIN: &str = "ptr, const i32, const i32, const i32";
    const RAW: &str = "ptr, const i32, i32, i32, const i32, const i32";
    const STRUCT: &str = "ptr, const i32, i32, i32, i32, const i32, const i32";
    let rows = [
        ("global.load.lds", "ptr", PLAIN),
        ("load.to.lds", "ptr", PLAIN),
        ("raw.ptr.buffer.load.lds", "ptr", RAW),
        ("struct.ptr.buffer.load.lds", "ptr", STRUCT),
        ("raw.buffer.load.lds", "v4i32", RAW),
        ("struct.buffer.load.lds", "v4i32", STRUCT),
    ];
    let rules = rows.map(|(name, source, rest)| {
        rule(&format!("llvm.amdgcn.{name}"), &format!("void ({source}, {rest})"), load_to_lds)
            .effects(Effects::CONVERGENT)
            .only_in_kernels()
            .doc(
                "checked and kept in an AMD-flavoured module; an error in any other",
                "LLVM's IntrinsicsAMDGPU.td: the operands and the sizes",
            )
    });
    rules.into()
}

fn load_to_lds(b: &Builder, call: &Call) -> Outcome {
    if b.target.flavour != Flavour::Amd {
        return Err("is for AMD's runtime, but the module is not AMD-flavoured (`--offload-arch=amdgcnspirv`)".into());
    }
    if !call.args[1].ty.points_into(StorageClass::Workgroup) {
        return Err(
            "expected a pointer to local memory as argument 2, found another address space".into(),
        );
    }
    let is_global = call.name().starts_with("llvm.amdgcn.global.");
    if is_global && !call.args[0].ty.points_into(StorageClass::CrossWorkgroup) {
        return Err(
            "expected a pointer to global memory as argument 1, found another address space".into(),
        );
    }
    match call.immediate(b, 2) {
        1 | 2 | 4 | 12 | 16 => Ok(Lowering::Keep),
        size => Err(format!("expected a size of 1, 2, 4, 12 or 16 as argument 3, found {size}")),
    }
}
