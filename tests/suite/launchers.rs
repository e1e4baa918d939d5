//! `cc` with compiler launchers, such as `env` and `ccache`.

use crate::support::{OPENCL, RUNTIME, Suite, Work, add};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["clang-19", "llvm-spirv-19", "clang-22", "llc-22", "ccache", "spirv-val", RUNTIME],
        launchers_are_seen_through,
        a_launcher_keeps_its_effect,
        ccache_caches_mended_results_apart,
        a_file_that_a_compiler_is_given_is_not_run,
        what_cannot_be_reached_fails,
        what_makes_no_spirv_raises_no_alarm,
        a_remote_launcher_is_left_out,
        ccache_keeps_its_configured_prefix,
    );
}

fn launchers_are_seen_through(work: &Work) {
    work.copy(&["emission/bool_to_float.cl"]);
    let launchers = [
        "env",
        "env -u NAME A=1",
        "nice -n 1",
        "timeout 60 env",
        "ccache",
        "env ccache",
        "nice ccache",
    ];
    for (launcher, clang) in launchers.into_iter().zip(["clang-19", "clang-22"].iter().cycle()) {
        let build =
            format!("spirv-mend cc {launcher} {clang} {OPENCL} -O2 -c bool_to_float.cl -o k.spv");
        work.sh(&format!("CCACHE_DIR=$PWD/cache {build}"))
            .ok()
            .says("ir.sitofp")
            .never_says("warning");
        work.assert_computes("k.spv", "bf800000");
    }
}

fn a_launcher_keeps_its_effect(work: &Work) {
    work.write("inner/include/at.h", "#define AT 64");
    work.write("inner/k.cl", "#include <at.h>
        kernel void k(global uchar *in, global uint *out) { __builtin_prefetch(in); *out = in[AT]; }");
    work.mend(&format!("cc env -C inner CPATH=include clang-22 {OPENCL} -c k.cl -o k.spv")).ok();
    work.assert_computes("inner/k.spv", "40");
}

fn ccache_caches_mended_results_apart(work: &Work) {
    work.copy(&["hip/host.h"]);
    work.write(
        "k.hip",
        r#"extern "C" __attribute__((global)) void k(const int *in, float *out) {
        int mask = -(in[0] != 0);
 out[0] = (float)mask; }"#,
    );
    let hits_after = |prefix: &str| {
        let build = "ccache clang-19 -x hip --offload=spirv64 -nogpulib -nogpuinc -include host.h -O2 -c k.hip";
        let script = format!(
            "export CCACHE_DIR=$PWD/cache; rm -f k.o; ccache -z; {prefix} {build}; ccache --print-stats"
        );
        let statistics = work.sh(&script).ok().text();
        statistics.lines().filter(|line| line.ends_with("_cache_hit\t1")).count()
    };
    assert_eq!(hits_after(""), 0);
    for expected in [0, 1] {
        assert_eq!(hits_after("spirv-mend cc"), expected);
        work.assert_computes(&work.extract_only("k.o"), "bf800000");
    }
    assert_eq!(hits_after("spirv-mend cc --strip debug"), 0);
    assert_eq!(hits_after(""), 1);
}

fn ccache_keeps_its_configured_prefix(work: &Work) {
    work.write("main.c", "int main(void) { return 7; }");
    work.script("bin/prefix", "touch prefixed; exec \"$@\"");
    work.write("cache/ccache.conf", "prefix_command = prefix\n");
    work.sh("CCACHE_DIR=$PWD/cache spirv-mend cc ccache clang-22 -c main.c").ok();
    assert!(work.exists("prefixed"));
}

fn what_cannot_be_reached_fails(work: &Work) {
    work.copy(&["emission/bool_to_float.cl"]);
    let build = format!("clang-22 {OPENCL} -O2 -c bool_to_float.cl");
    work.sh(&format!("{build} -emit-llvm -o k.bc")).ok();
    work.script("bin/opaque", "exec llc-22 -filetype=obj k.bc -o k.spv");
    for (command, output) in [
        (&*format!("sh -c '{build}'"), "bool_to_float.o"),
        (&format!("sh -c '{build} -o -'"), "-"),
        ("llc-22 k.bc", "k.s"),
        ("opaque -o k.spv", "k.spv"),
    ] {
        assert_eq!(work.mend(&format!("cc {command}")).exits(2).says("cannot reach").text(), "");
        assert!(!work.exists(output), "{command}");
    }
}

fn what_makes_no_spirv_raises_no_alarm(work: &Work) {
    work.copy(&["containers/good.spv"]);
    work.write("main.c", "int main(void) { return 7; }");
    for (command, printed) in [
        ("clang-22 --target=spirv64 -dumpmachine", "spirv64"),
        ("sh -c 'clang-22 --target=spirv64 -E main.c'", "return 7"),
        ("clang-22 main.c -o llvm-spirv", ""),
        ("mv good.spv moved.spv", ""),
    ] {
        assert_eq!(work.mend(&format!("cc {command}")).ok().prints(printed).stderr, "");
    }
    assert!(work.exists("moved.spv"));
}

fn a_remote_launcher_is_left_out(work: &Work) {
    work.copy(&["emission/bool_to_float.cl"]);
    let build = format!("clang-22 {OPENCL} -O2 -c bool_to_float.cl");
    // Only its name matters, and that it is not started.
    work.script("bin/sccache", "echo cached >&2; exec \"$@\"");
    work.mend(&format!("cc sccache {build} -o k.spv"))
        .ok()
        .says("`sccache` was left out")
        .never_says("cached");
    work.assert_computes("k.spv", "bf800000");
    work.write("main.c", "int main(void) { return 7; }");
    assert_eq!(work.mend("cc sccache clang-22 -c main.c").ok().stderr, "cached\n");
}

fn a_file_that_a_compiler_is_given_is_not_run(work: &Work) {
    work.script("old/clang", "touch started");
    work.script("bin/compiler", "true");
    work.mend("cc compiler main.o -o old/clang").ok();
    assert!(!work.exists("started"));
}
