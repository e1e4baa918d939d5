//! OpenCL C's built-ins, against the runtime's own compiler.

use crate::support::{MEND, OPENCL, RUNTIME, Suite, Work, add, repository};

pub fn register(suite: &mut Suite) {
    let tools =
        ["clang-19", "llvm-spirv-19", "clang-21", "clang-22", "clang-23", "spirv-val", RUNTIME];
    add!(suite, tools, a_sample_of_the_sweep);
    add!(
        suite,
        ["clang-22", "spirv-val", RUNTIME],
        fix_lowers_what_a_stock_build_imports,
        what_the_producer_gets_right_keeps_its_bytes,
        no_capability_is_added_that_the_arguments_do_not_need,
    );
}

fn a_sample_of_the_sweep(work: &Work) {
    // PoCL lacks many of these, and each that it lacks costs a search.
    let others = "^(?!sub_group|clock|.*(msaa|depth|half)|(read|write)_image)";
    let sample = format!("--lanes 19,21,22,23 --sample 150 --need 100 '{others}'");
    work.sh(&format!("'{}' --tool '{MEND}' {sample}", repository("tools/sweep").display())).ok();
}

fn kernel(work: &Work, code: &str) {
    work.write("k.cl", format!("kernel void k(global uchar *in, global int *out) {{ {code}; }}"));
}

fn fix_lowers_what_a_stock_build_imports(work: &Work) {
    kernel(
        work,
        "atomic_inc(out); mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_max(out + 1, convert_double(in[9]))",
    );
    work.sh(&format!("clang-22 {OPENCL} -c k.cl -o stock.spv")).ok();
    work.mend("check stock.spv").exits(1).says("atomic_inc");
    work.mend("fix stock.spv -o k.spv").ok();
    work.assert_computes("k.spv", "1 9");
}

fn what_the_producer_gets_right_keeps_its_bytes(work: &Work) {
    kernel(work, "atomic_add(out, min(convert_int(in[1]), 7)); barrier(CLK_LOCAL_MEM_FENCE)");
    work.sh(&format!("clang-22 {OPENCL} -c k.cl -o stock.spv")).ok();
    work.mend(&format!("cc clang-22 {OPENCL} -c k.cl -o k.spv")).ok();
    assert_eq!(work.read("k.spv"), work.read("stock.spv"));
}

fn no_capability_is_added_that_the_arguments_do_not_need(work: &Work) {
    kernel(
        work,
        "*out = vloada_half3(1, (global half *)in).y + dot_4x8packed_ss_int(out[1], out[2]);
        atomic_fetch_add((global atomic_float *)out, 1.0f)",
    );
    work.mend(&format!("cc clang-22 {OPENCL} -c k.cl -o k.spv")).ok();
    let listing = work.dis("k.spv");
    for capability in ["Float16", "Float64", "Int16", "Int64Atomics"] {
        assert!(!listing.contains(&format!("OpCapability {capability}\n")), "{listing}");
    }
}
