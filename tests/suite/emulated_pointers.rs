//! The emulation of generic pointers.

use crate::support::{INTEL, OPENCL, RUNTIME, Suite, Work, add, fixture, text_of};

const FIX: &str = "fix --forbid GenericPointer in.spv -o out.spv --report report.json";

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["clang-19", "llvm-spirv-19", "spirv-val", RUNTIME],
        address_spaces_are_inferred_through_calls_and_variables,
        tags_pass_through_memory_and_integers
    );
    add!(suite, ["clang-19", "llvm-spirv-19", "spirv-val", INTEL], a_callee_stores_to_local_memory);
    add!(suite, ["clang-19", "llvm-spirv-19", "spirv-val"], only_a_tag_needs_wide_addresses);
    add!(suite, ["clang-19", "llvm-spirv-19", "spirv-val"], an_import_cannot_take_a_tag);
}

/// Builds a fixture as `in.spv`, and returns the words that it expects.
fn build(work: &Work, name: &str, flags: &str) -> String {
    let source = text_of(fixture(&format!("emulation/{name}.cl")));
    work.write("k.cl", &source);
    work.mend(&format!("cc clang-19 {OPENCL} {flags} -c k.cl -o in.spv")).ok();
    source.lines().find_map(|it| it.strip_prefix("// expect: ")).unwrap().into()
}

/// Emulates `in.spv` as `out.spv`, and returns the report.
fn report(work: &Work) -> String {
    work.mend(FIX).ok();
    String::from_utf8(work.read("report.json")).unwrap()
}

fn address_spaces_are_inferred_through_calls_and_variables(work: &Work) {
    let expected = build(work, "generic_inferred", "-O0 -g");
    assert!(report(work).contains("the address space of each access inferred"));
    work.assert_computes("out.spv", &expected);
}

fn tags_pass_through_memory_and_integers(work: &Work) {
    let expected = build(work, "generic_tagged", "-O2");
    assert!(report(work).contains("a test of the tag"));
    work.assert_computes("out.spv", &expected);
}

fn a_callee_stores_to_local_memory(work: &Work) {
    work.run_on(INTEL);
    let expected = build(work, "generic_cursor", "-O2");
    work.mend(FIX).ok();
    work.assert_computes("out.spv", &expected);
}

fn only_a_tag_needs_wide_addresses(work: &Work) {
    build(work, "generic_inferred", "-O2 --target=spirv32");
    work.mend(FIX).ok();
    build(work, "generic_tagged", "-O2 --target=spirv32");
    work.mend(FIX).says("only 64-bit addresses have room");
}

fn an_import_cannot_take_a_tag(work: &Work) {
    work.write("k.cl", "void other(int *); kernel void k(local int *p) { other(p); }");
    work.sh(&format!("clang-19 {OPENCL} -c k.cl -o in.spv")).ok();
    work.mend(FIX).says("the imported function `other` takes or returns one");
}
