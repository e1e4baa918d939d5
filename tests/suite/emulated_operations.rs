//! Untyped pointers, atomics, group functions and shuffles, for a target that lacks them.

use crate::support::{RUNTIME, Suite, Work, add, counting, fixture, repository, text_of, words};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["clang-19", "llvm-spirv-19", RUNTIME],
        work_group_functions_use_local_memory,
        atomics_become_loops_on_words,
        intel_shuffles_become_standard_ones,
    );
    add!(suite, ["clang-19", "llvm-spirv-22", RUNTIME], untyped_pointers_become_typed);
    add!(suite, ["spirv-as", crate::support::VULKAN], a_shader_adds_floats_through_an_alias);
}

/// Builds a fixture into `stock.spv` with a stock translator.
fn translate(work: &Work, source: &str, translator: &str) {
    work.copy(&[&format!("emulation/{source}")]);
    let flags = "-target spir64 -cl-std=CL2.0 -O1 -w -emit-llvm -c";
    work.sh(&format!("clang-19 {flags} {source} -o k.bc; {translator} k.bc -o stock.spv")).ok();
}

/// Fits `stock.spv` into `k.spv`, which must have lost every instruction that starts like `gone`.
fn fit(work: &Work, options: &str, gone: &[&str]) {
    work.mend(&format!("fix stock.spv -o k.spv {options}")).ok();
    let (before, after) = (work.dis("stock.spv"), work.dis("k.spv"));
    for opcode in gone {
        assert!(before.contains(opcode) && !after.contains(opcode), "{opcode}");
    }
}

/// Runs `k.spv` in one work-group, and gives the `N` words of each work-item.
fn rows<const N: usize>(work: &Work, items: usize) -> Vec<[u32; N]> {
    work.write("in.bin", counting());
    let (runner, size) = (repository("tools/run-kernel"), 4 * N * items);
    let shape = format!("--items {items} --group {items} --out-size {size}");
    work.sh(&format!("'{}' --platform portable {shape} k.spv in.bin out.bin", runner.display()))
        .ok();
    words(&work.read("out.bin")).as_chunks().0.to_vec()
}

fn work_group_functions_use_local_memory(work: &Work) {
    translate(work, "group_functions.cl", "llvm-spirv-19");
    fit(work, "--forbid __opencl_c_work_group_collective_functions", &["OpGroup"]);
    let sum = |end: i32| (0..end).map(|id| id - 100).sum();
    let expected = (0..150).map(|id| {
        let least = if id == 0 { i32::MAX } else { 101 - id };
        [sum(150), sum(id + 1), least, id - 100, 40, 1].map(i32::cast_unsigned)
    });
    assert_eq!(rows(work, 150), Vec::from_iter(expected));
}

fn atomics_become_loops_on_words(work: &Work) {
    const EXTENSIONS: &str =
        "+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max";
    translate(work, "float_atomics.ll", &format!("llvm-spirv-19 --spirv-ext={EXTENSIONS}"));
    let options = "--forbid AtomicFloat32AddEXT --forbid SPV_EXT_shader_atomic_float_min_max";
    fit(work, options, &["OpAtomicF", "OpAtomicIAdd"]);
    let expected = [500.5f32.to_bits(), (-2f32).to_bits(), 0x17bb];
    assert_eq!(words(&work.launch("k.spv", &counting(), 12, 1001)), expected);

    // Without the extensions, the producer never sees the calls.
    work.mend("emit k.bc --producer llvm-spirv-19 -o k.spv").ok();
    assert_eq!(words(&work.launch("k.spv", &counting(), 12, 1001)), expected);
}

fn intel_shuffles_become_standard_ones(work: &Work) {
    const EXTENSIONS: [&str; 2] = ["SPV_INTEL_subgroups", "SPV_KHR_uniform_group_instructions"];
    translate(
        work,
        "shuffles.ll",
        &format!("llvm-spirv-19 --spirv-ext=+{}", EXTENSIONS.join(",+")),
    );
    fit(
        work,
        &format!("--forbid {}", EXTENSIONS.join(" --forbid ")),
        &["OpSubgroup", "OpGroupIMul"],
    );
    let input = words(&counting());
    for [lane, width, results @ .., _] in rows::<8>(work, 16) {
        let down = if lane + 1 < width { lane + 1 } else { 100 };
        let up = lane.checked_sub(1).unwrap_or(99 + width);
        assert_eq!(results, [lane ^ 1, down, up, input[(lane + width) as usize], 3u32.pow(lane)]);
    }
}

fn untyped_pointers_become_typed(work: &Work) {
    translate(work, "untyped_pointers.cl", "llvm-spirv-22 --spirv-ext=+SPV_KHR_untyped_pointers");
    fit(work, "--forbid SPV_KHR_untyped_pointers", &["Untyped"]);
    work.assert_computes("k.spv", "6 32 7060504 4 b0a0908 f0e0d0c 7 4000 5 5 0");
}

fn a_shader_adds_floats_through_an_alias(work: &Work) {
    work.assemble("stock.spv", &text_of(fixture("emulation/float_atomics.spvasm")), "1.5");
    fit(work, "--forbid AtomicFloat32AddEXT", &["OpAtomicFAdd", "Restrict"]);
    assert_eq!(work.dispatch("k.spv", &[], 3), [7, 0, (64.0f32 * 33.0).to_bits()]);
}
