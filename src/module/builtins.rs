//! Which of OpenCL's built-ins have no side effects.

use crate::names::symbol::unmangled;
use rspirv::grammar::OPENCL_STD_100_INSTRUCTION_TABLE;
use spirv::{FunctionControl, OpenclStd100Op};

/// Whether an `OpenCL.std` instruction writes no memory.
pub(super) fn is_pure_instruction(number: u32) -> bool {
    use OpenclStd100Op::*;
    OpenclStd100Op::from_u32(number).is_some_and(|op| {
        let writes_result = matches!(op, fract | frexp | lgamma_r | modf | remquo | sincos);
        let stores = matches!(op, vstoren | vstore_half | vstore_half_r | vstore_halfn)
            || matches!(op, vstore_halfn_r | vstorea_halfn | vstorea_halfn_r);
        !(writes_result || stores || matches!(op, printf | prefetch))
    })
}

/// Whether an import is a built-in that writes no memory and is not convergent. The function
/// control alone proves nothing, since convergent built-ins carry `Const` too.
pub(super) fn is_pure_function(symbol: &str, control: FunctionControl) -> bool {
    let is_math = |name: &str| {
        OPENCL_STD_100_INSTRUCTION_TABLE.iter().any(|entry| {
            let bare = entry.opname.strip_prefix("s_").unwrap_or(entry.opname);
            bare == name.strip_prefix("__spirv_ocl_").unwrap_or(name)
                && is_pure_instruction(entry.opcode.into())
        })
    };
    let claims_purity = control.intersects(FunctionControl::CONST | FunctionControl::PURE);
    is_work_item_function(symbol) || (claims_purity && unmangled(symbol).is_some_and(is_math))
}

/// Whether this is a work-item query such as `get_global_id`, which some producers leave as calls.
pub(crate) fn is_work_item_function(symbol: &str) -> bool {
    const QUERIES: &str = "work_dim global_size global_id local_size enqueued_local_size local_id \
        num_groups group_id global_offset global_linear_id local_linear_id";
    unmangled(symbol).is_some_and(|name| {
        name.starts_with("__spirv_BuiltIn")
            || QUERIES.split(' ').any(|query| name.strip_prefix("get_") == Some(query))
    })
}
