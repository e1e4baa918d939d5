//! The table of passes.

#[cfg(feature = "cli")]
use super::on_ir::{bodies, calls, instructions, prepare, wide_constants};
use super::pass::{Pass, Stage, Work};
use super::repair::{self, Repair};
use super::{expand, legalize, lower, placeholders, strip, traps, types};

/// In the order in which they run. The producer runs between those on IR and those on SPIR-V.
pub(crate) static PASSES: &[Pass] = &[
    #[cfg(feature = "cli")]
    calls::ALL,
    #[cfg(feature = "cli")]
    prepare::LINE_TABLES,
    #[cfg(feature = "cli")]
    prepare::OBJECT_SIZES,
    #[cfg(feature = "cli")]
    prepare::VECTORS,
    #[cfg(feature = "cli")]
    prepare::SWITCHES,
    #[cfg(feature = "cli")]
    instructions::PASS,
    #[cfg(feature = "cli")]
    wide_constants::PASS,
    #[cfg(feature = "cli")]
    calls::NEEDED,
    #[cfg(feature = "cli")]
    bodies::PASS,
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
    types::PASS,
    lower::PASS,
    traps::PASS,
    expand::COPIES,
    expand::EXTENDED_ARITHMETIC,
    legalize::PASS,
    strip::HINTS,
    strip::NONSEMANTIC,
    strip::DEBUG,
    repair(Stage::Declare, repair::global_function_variable::REPAIR),
    repair(Stage::Declare, repair::pointer_casts::REPAIR),
    repair(Stage::Declare, repair::call_types::REPAIR),
    repair(Stage::Declare, repair::function_pointers::REPAIR),
    repair(Stage::Declare, repair::duplicate_builtins::REPAIR),
    repair(Stage::Declare, repair::newer_forms::REPAIR),
    repair(Stage::Declare, repair::spec_composite::REPAIR),
    repair(Stage::Declare, repair::debug_source::REPAIR),
    repair(Stage::Declare, repair::debug_placeholders::REPAIR),
    repair(Stage::Declare, repair::debug_records::REPAIR),
    repair(Stage::Declare, repair::capabilities::REPAIR),
    repair(Stage::Declare, repair::version::REPAIR),
    repair(Stage::Declare, repair::weak_exchange::REPAIR),
    repair(Stage::Declare, repair::interface::REPAIR),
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
    PASSES.iter().filter(|pass| pass.is_retry())
}
