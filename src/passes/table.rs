//! The passes on SPIR-V, in the order in which they run.

use Work::{IfLowered, Repair, RepairIfLowered, Run};

use super::check::{addresses, types};
use super::emulate::{buffers, double_math, floats, generic, operations};
use super::fit::{expand, hints, kernels, policy, strip, unused, widths};
use super::lower::{markers, placeholders, restore, traps};
use super::order::{Step, step};
use super::pass::Pass;
use super::repair::{self, shader};

pub(crate) enum Work {
    Run(Pass),
    /// Runs only if all before it succeeded, since it would stumble over a marker that is left.
    IfLowered(Pass),
    /// Runs unless the user turned it off, and looks for its defect itself.
    Repair(repair::Repair),
    /// A repair that runs only if all before it succeeded.
    RepairIfLowered(repair::Repair),
}

impl Work {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Run(pass) | IfLowered(pass) => pass.name,
            Repair(repair) | RepairIfLowered(repair) => repair.name,
        }
    }
}

pub(crate) static STEPS: &[Step<Work>] = &[
    step(Run(addresses::PASS), &[]),
    step(Run(restore::NAMES), &[]),
    step(Run(placeholders::PASS), &[]),
    // The repairs of order and structure, on which the builder relies.
    step(Repair(repair::declaration_order::REPAIR), &[]),
    step(Repair(repair::duplicate_types::REPAIR), &[]),
    step(Repair(repair::phi_parents::REPAIR), &[]),
    step(Repair(repair::block_order::REPAIR), &[]),
    step(Repair(repair::merge_hints::REPAIR), &[]),
    step(Repair(repair::variable_order::REPAIR), &[]),
    step(Repair(repair::empty_copy::REPAIR), &[]),
    step(Repair(repair::lifetime::REPAIR), &[]),
    step(Repair(repair::alignment::REPAIR), &[]),
    step(Repair(repair::decorations::REPAIR), &[]),
    step(Repair(repair::decorations_by_id::REPAIR), &["duplicate-types"]),
    step(Repair(shader::chain_types::REPAIR), &["duplicate-types", "block-order"]),
    // Markers become plain SPIR-V.
    step(Run(restore::WIDTHS), &["declare-placeholders", "duplicate-types"]),
    step(Run(restore::INITIALIZERS), &["declare-placeholders", "duplicate-types"]),
    step(Run(kernels::SELECT), &["restore-names", "restore-initializers"]),
    step(Run(kernels::RENAME), &["select-kernels"]),
    step(Run(unused::EARLY), &["restore-names", "restore-initializers"]),
    step(Repair(shader::long_vectors::REPAIR), &["restore-widths", "chain-types"]),
    step(Run(types::PASS), &["restore-widths", "long-vectors"]),
    step(
        Run(markers::PASS),
        &[
            "restore-names",
            "restore-widths",
            "restore-initializers",
            "phi-parents",
            "block-order",
            "merge-hints",
            "variable-order",
        ],
    ),
    step(Run(traps::PASS), &["lower"]),
    step(Run(traps::LINKED), &["traps"]),
    // With its last import lowered, a shader is held to Vulkan's rules.
    step(Repair(repair::shader_linkage::REPAIR), &["lower"]),
    step(Repair(shader::bit_operations::REPAIR), &["lower", "long-vectors"]),
    step(Repair(shader::image_reads::REPAIR), &["lower"]),
    step(Repair(shader::memory_semantics::REPAIR), &["lower"]),
    step(Repair(shader::misplaced::REPAIR), &["lower"]),
    step(Repair(shader::stage_capabilities::REPAIR), &["long-vectors", "misplaced-decorations"]),
    // What the target lacks goes.
    step(Run(hints::PASS), &["lower"]),
    step(Run(unused::LATE), &["lower", "traps", "strip-hints"]),
    step(IfLowered(expand::COPIES), &["empty-copy", "alignment"]),
    // Emulation of operations.
    step(IfLowered(operations::untyped::PASS), &["lower", "expand-copy-memory-sized"]),
    step(IfLowered(operations::atomics::PASS), &["untyped-pointers"]),
    step(IfLowered(operations::groups::PASS), &["untyped-pointers"]),
    step(IfLowered(operations::shuffles::PASS), &["untyped-pointers"]),
    // Emulation of pointers.
    step(Repair(repair::global_function_variable::REPAIR), &["restore-initializers"]),
    step(
        IfLowered(generic::PASS),
        &["traps", "expand-copy-memory-sized", "global-function-variable"],
    ),
    // Emulation of math functions.
    step(IfLowered(double_math::PASS), &["lower"]),
    // Emulation of floats.
    step(IfLowered(floats::DOUBLES), &["lower"]),
    step(IfLowered(floats::HALVES), &["doubles"]),
    // Emulation of integers.
    step(IfLowered(buffers::PASS), &["lower", "expand-copy-memory-sized"]),
    step(IfLowered(expand::EXTENDED_ARITHMETIC), &["lower"]),
    step(
        IfLowered(widths::PASS),
        &["lower", "traps", "expand-copy-memory-sized", "expand-extended-arithmetic"],
    ),
    step(RepairIfLowered(repair::boolean_operands::REPAIR), &["integer-widths"]),
    step(Run(strip::NONSEMANTIC), &[]),
    step(Run(strip::DEBUG), &["lower", "traps"]),
    step(Run(policy::LOWER_VERSION), &[]),
    step(
        Run(policy::DROP_UNUSED),
        &["integer-widths", "strip-hints", "strip-nonsemantic", "lower-version"],
    ),
    // The repairs of types and declarations, which the passes above change.
    step(Repair(repair::pointer_casts::REPAIR), &["lower"]),
    step(Repair(repair::call_types::REPAIR), &["lower"]),
    step(Repair(repair::pointer_operands::REPAIR), &["lower"]),
    step(Repair(repair::vector_accesses::REPAIR), &["lower"]),
    step(Repair(repair::function_pointers::REPAIR), &["traps"]),
    step(Repair(repair::integer_rounding::REPAIR), &[]),
    step(Repair(repair::async_sizes::REPAIR), &[]),
    step(Repair(repair::image_size::REPAIR), &[]),
    step(Repair(repair::duplicate_builtins::REPAIR), &[]),
    step(Repair(repair::newer_forms::REPAIR), &["lower-version"]),
    step(Repair(repair::spec_composite::REPAIR), &["restore-initializers"]),
    step(Repair(repair::record_order::REPAIR), &["declare-placeholders", "traps"]),
    step(Repair(repair::debug_source::REPAIR), &[]),
    step(Repair(repair::debug_placeholders::REPAIR), &["lower"]),
    step(Repair(repair::debug_records::REPAIR), &["debug-source", "debug-placeholders"]),
    step(
        Repair(repair::capabilities::REPAIR),
        &["integer-widths", "drop-forbidden", "newer-forms"],
    ),
    step(Repair(repair::version::REPAIR), &["newer-forms", "capabilities"]),
    // What these repairs find depends on the version, which may just have been raised.
    step(Repair(repair::weak_exchange::REPAIR), &["version"]),
    step(Repair(repair::removed_forms::REPAIR), &["version"]),
    step(Repair(shader::blocks::REPAIR), &["version"]),
    step(Repair(shader::layouts::REPAIR), &["long-vectors", "version", "blocks"]),
    step(
        Repair(repair::interface::REPAIR),
        &["global-function-variable", "duplicate-builtins", "version"],
    ),
    step(Repair(shader::required::REPAIR), &["interface"]),
];

pub(crate) fn repairs() -> impl Iterator<Item = &'static repair::Repair> + Clone {
    STEPS.iter().filter_map(|step| match &step.pass {
        Repair(repair) | RepairIfLowered(repair) => Some(repair),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pass_follows_those_that_it_relies_on() {
        assert_eq!(crate::passes::order::violations(STEPS, |it| it.name()), []);
    }
}
