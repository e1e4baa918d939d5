//! The table of passes.

use super::check::{addresses, types};
use super::fit::{expand, policy, strip, widths};
use super::lower::{markers, placeholders, restore, traps};
use super::pass::{Pass, Stage, Work};
use super::repair::{self, Repair};
#[cfg(feature = "cli")]
use crate::ir::{
    aliases, assembly, atomics, bodies, by_value, calls, constructors, dimensions, expressions,
    function_addresses, functions, instructions, layouts, own_functions, prepare, realign,
    recursion, signatures, split, thread_locals, variables, weak_imports, wide_constants,
};

/// The passes that run before the producer, in that order.
#[cfg(feature = "cli")]
pub(crate) static ON_IR: &[Pass] = &[
    prepare::LINE_TABLES,
    constructors::PASS,
    weak_imports::PASS,
    function_addresses::ALL,
    prepare::UNWINDING,
    functions::HANDLERS,
    functions::TIDY,
    aliases::PASS,
    function_addresses::PASS,
    thread_locals::PASS,
    dimensions::PASS,
    assembly::PASS,
    prepare::OBJECT_SIZES,
    prepare::MASKED_ACCESSES,
    prepare::MATRICES,
    prepare::SWITCHES,
    atomics::ALL,
    atomics::PASS,
    by_value::PASS,
    variables::PASS,
    expressions::PASS,
    signatures::PASS,
    split::aggregates::PASS,
    split::vectors::PASS,
    split::words::PASS,
    layouts::IN_BYTES,
    layouts::PASS,
    split::pointers::PASS,
    split::widths::PASS,
    realign::PASS,
    calls::ALL,
    instructions::FRAGILE,
    instructions::LEADING_POINTERS,
    instructions::PASS,
    wide_constants::PASS,
    calls::NEEDED,
    bodies::PASS,
    recursion::PASS,
    own_functions::PASS,
];

/// The passes on SPIR-V, in the order in which they run.
pub(crate) static PASSES: &[Pass] = &[
    addresses::PASS,
    restore::NAMES,
    placeholders::PASS,
    repair(Stage::Repair, repair::declaration_order::REPAIR),
    repair(Stage::Repair, repair::duplicate_types::REPAIR),
    repair(Stage::Repair, repair::phi_parents::REPAIR),
    repair(Stage::Repair, repair::block_order::REPAIR),
    repair(Stage::Repair, repair::merge_hints::REPAIR),
    repair(Stage::Repair, repair::variable_order::REPAIR),
    repair(Stage::Repair, repair::empty_copy::REPAIR),
    repair(Stage::Repair, repair::lifetime::REPAIR),
    repair(Stage::Repair, repair::alignment::REPAIR),
    repair(Stage::Repair, repair::decorations::REPAIR),
    restore::WIDTHS,
    restore::INITIALIZERS,
    types::PASS,
    markers::PASS,
    traps::PASS,
    expand::COPIES,
    expand::EXTENDED_ARITHMETIC,
    widths::PASS,
    strip::HINTS,
    strip::NONSEMANTIC,
    strip::DEBUG,
    policy::LOWER_VERSION,
    policy::DROP_UNUSED,
    repair(Stage::Declare, repair::global_function_variable::REPAIR),
    repair(Stage::Declare, repair::pointer_casts::REPAIR),
    repair(Stage::Declare, repair::call_types::REPAIR),
    repair(Stage::Declare, repair::pointer_operands::REPAIR),
    repair(Stage::Declare, repair::function_pointers::REPAIR),
    repair(Stage::Declare, repair::integer_rounding::REPAIR),
    repair(Stage::Declare, repair::async_sizes::REPAIR),
    repair(Stage::Declare, repair::image_size::REPAIR),
    repair(Stage::Declare, repair::duplicate_builtins::REPAIR),
    repair(Stage::Declare, repair::newer_forms::REPAIR),
    repair(Stage::Declare, repair::spec_composite::REPAIR),
    repair(Stage::Declare, repair::debug_source::REPAIR),
    repair(Stage::Declare, repair::debug_placeholders::REPAIR),
    repair(Stage::Declare, repair::debug_records::REPAIR),
    repair(Stage::Declare, repair::shader_linkage::REPAIR),
    repair(Stage::Declare, repair::capabilities::REPAIR),
    repair(Stage::Declare, repair::version::REPAIR),
    repair(Stage::Declare, repair::weak_exchange::REPAIR),
    repair(Stage::Declare, repair::interface::REPAIR),
    policy::ENFORCE,
];

const fn repair(stage: Stage, repair: Repair) -> Pass {
    Pass { name: repair.name, stage, work: Work::Repair(repair) }
}

pub(crate) fn repairs() -> impl Iterator<Item = &'static Repair> + Clone {
    PASSES.iter().filter_map(|pass| match &pass.work {
        Work::Repair(repair) => Some(repair),
        _ => None,
    })
}

#[cfg(feature = "cli")]
pub(crate) fn retries() -> impl Iterator<Item = &'static Pass> {
    ON_IR.iter().filter(|pass| pass.is_retry())
}
