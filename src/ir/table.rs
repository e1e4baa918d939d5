//! The passes that run before the producer, in order.

use super::control::{allocas, function_pointers, labels, recursion, variadics};
use super::pass::Pass;
use super::{
    aliases, assembly, atomics, bodies, by_value, calls, constructors, dimensions, expressions,
    functions, instructions, layouts, own_functions, prepare, realign, signatures, split,
    thread_locals, variables, weak_imports, wide_constants,
};
use super::{
    counted_allocas, kernel_calls, large_copies, linkage, long_arrays, null_casts, reserved_lists,
};
use crate::passes::order::{Step, step};

pub(crate) static STEPS: &[Step<Pass>] = &[
    // Symbols and calls. Afterwards there is no `invoke` and no alias.
    step(prepare::LINE_TABLES, &[]),
    step(constructors::PASS, &[]),
    step(reserved_lists::PASS, &[]),
    step(linkage::COPIES, &[]),
    step(linkage::HIDDEN, &["available-externally"]),
    step(weak_imports::PASS, &[]),
    step(function_pointers::ALL, &["constructors", "weak-imports"]),
    step(prepare::UNWINDING, &[]),
    step(functions::HANDLERS, &["unwinding"]),
    step(functions::TIDY, &["unwinding"]),
    step(aliases::PASS, &[]),
    step(kernel_calls::PASS, &["unwinding", "aliases"]),
    step(linkage::DATA_ONLY, &["aliases"]),
    step(by_value::PASS, &["unwinding"]),
    // Control flow and the stack. Afterwards each call is direct, and none is recursive.
    step(labels::PASS, &[]),
    step(variadics::PASS, &["aliases", "by-value"]),
    step(
        function_pointers::PASS,
        &["constructors", "weak-imports", "tidy-functions", "aliases", "variadics"],
    ),
    step(thread_locals::PASS, &["function-addresses"]),
    step(recursion::TAIL_CALLS, &["computed-gotos", "function-addresses"]),
    step(recursion::PASS, &["tail-calls", "thread-locals"]),
    step(allocas::PASS, &["computed-gotos", "recursion"]),
    step(dimensions::PASS, &["unwinding"]),
    // Expansions of instructions, whose results the later passes legalize.
    step(assembly::PASS, &["unwinding"]),
    step(prepare::OBJECT_SIZES, &[]),
    step(prepare::MASKED_ACCESSES, &[]),
    step(prepare::MATRICES, &[]),
    step(prepare::SWITCHES, &[]),
    step(atomics::ALL, &[]),
    step(atomics::PASS, &[]),
    step(counted_allocas::PASS, &[]),
    step(large_copies::PASS, &[]),
    // Type legalization. Each pass removes one kind of type, and may create the later kinds.
    step(long_arrays::PASS, &[]),
    step(variables::PASS, &["aliases", "function-addresses", "thread-locals", "object-sizes"]),
    step(null_casts::PASS, &["variables"]),
    step(expressions::PASS, &["variables"]),
    step(signatures::PASS, &["unwinding", "mark-atomics", "by-value", "expressions"]),
    step(split::aggregates::PASS, &["signatures", "empty-assembly"]),
    step(split::vectors::PASS, &["masked-accesses", "matrices", "split-aggregates"]),
    step(split::vectors::SHADER_CALLS, &["unwinding"]),
    step(split::limbs::PASS, &["split-vectors"]),
    step(layouts::IN_BYTES, &[]),
    step(layouts::PASS, &["expressions", "split-long-integers"]),
    step(split::floats::PASS, &["split-vectors", "layouts"]),
    step(split::pointers::PASS, &["signatures", "layouts"]),
    step(split::widths::PASS, &["switches", "soft-floats", "split-long-integers", "layouts"]),
    step(realign::PASS, &["layouts"]),
    // Marking comes last, because a marker's types cannot change afterwards.
    step(calls::ALL, &["contain-widths"]),
    step(instructions::FRAGILE, &["contain-widths"]),
    step(instructions::LEADING_POINTERS, &["variables", "realign"]),
    step(instructions::PASS, &["contain-widths"]),
    step(wide_constants::PASS, &["mark-instructions"]),
    step(calls::NEEDED, &["object-sizes", "weak-imports", "contain-widths"]),
    step(bodies::PASS, &["mark-calls", "mark-instructions"]),
    step(own_functions::PASS, &["mark-calls"]),
];

pub(crate) fn retries() -> impl Iterator<Item = &'static Pass> {
    STEPS.iter().map(|step| &step.pass).filter(|pass| pass.is_retry())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pass_follows_those_that_it_relies_on() {
        assert_eq!(crate::passes::order::violations(STEPS, |it| it.name), []);
    }
}
