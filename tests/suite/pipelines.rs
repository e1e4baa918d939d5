//! The shim and `cc` inside real builds.

use crate::support::{OPENCL, RUNTIME, Suite, Work, add, text_of};

const HIP: &str = "-x hip --offload=spirv64 -nogpulib -nogpuinc -I. -I.. -include host.h";
const TOOLS: [&str; 8] = [
    "clang-15",
    "clang-19",
    "llvm-spirv-19",
    "clang-22",
    "spirv-val",
    "spirv-link",
    "cmake",
    RUNTIME,
];

pub fn register(suite: &mut Suite) {
    for (name, expected) in [
        ("prefetch", "40"),
        (
            "memcpy_inline",
            "03020100 07060504 0b0a0908 0f0e0d0c 13121110 17161514 1b1a1918 1f1e1d1c 23222120 24 0",
        ),
    ] {
        for flags in [
            "-O0",
            "-O3",
            "-O0 --offload-device-only --no-gpu-bundle-output",
            "-O3 --offload-device-only --no-gpu-bundle-output",
        ] {
            suite.add(format!("pipelines::hip_{name} {flags}"), &TOOLS, move |work| {
                work.assert_computes(&through_shim(work, name, flags), expected);
            });
        }
    }
    add!(
        suite,
        TOOLS,
        hip_math_runs_right,
        hip_odd_widths_are_replaced,
        the_shim_works_through_dash_b_and_for_clang_15,
        the_shim_takes_the_translators_command_line,
        the_shim_never_finds_itself,
        cc_builds_hip_with_temps,
        cc_links_several_sources,
        cc_takes_response_files_spaces_and_dependency_files,
        cc_passes_other_commands_and_failures_through,
        cc_is_a_cmake_launcher,
        the_shim_finds_a_translator_beside_clang,
    );
}

/// Builds a HIP fixture with an unchanged clang command, and gives the module's file.
fn through_shim(work: &Work, name: &str, flags: &str) -> String {
    work.copy(&[&format!("hip/{name}.hip"), "hip/host.h"]);
    work.mend("shim 'my shim'").ok();
    let environment = "PATH=\"$PWD/my shim:$PATH\" SPIRV_MEND_FLAGS='--validate strict'";
    work.sh(&format!("{environment} clang-19 {HIP} {flags} -c {name}.hip -o k.o")).ok();
    work.extract_only("k.o")
}

fn hip_math_runs_right(work: &Work) {
    let input = [2.5f64, 1.0].map(f64::to_le_bytes).concat();
    let run = |name| {
        f64::from_le_bytes(
            work.launch(&through_shim(work, name, "-O2"), &input, 8, 1).try_into().unwrap(),
        )
    };
    assert_eq!(run("nexttoward"), 2.5f64.next_down());
    assert!((run("acosh") - 2.5f64.acosh()).abs() < 1e-14);
}

fn hip_odd_widths_are_replaced(work: &Work) {
    let module = through_shim(work, "mixed_overflow", "-O2");
    work.assert_computes(&module, "0e0c0a08 16141210 0");
    let code = work.dis(&module);
    assert!(
        !code.contains("OpTypeInt 65")
            && (code.contains("Version: 1.0") || code.contains("Version: 1.1"))
    );
}

fn the_shim_works_through_dash_b_and_for_clang_15(work: &Work) {
    work.copy(&["scoreboard/kernels/prefetch.cl"]);
    work.mend("shim shim").ok();
    work.mend("shim shim").ok();
    for clang in ["clang-15", "clang-19"] {
        work.sh(&format!("{clang} -B shim {OPENCL} -O2 -c prefetch.cl -o k.spv"))
            .ok()
            .says("erased llvm.prefetch");
        work.assert_computes("k.spv", "43424140");
    }
}

fn the_shim_takes_the_translators_command_line(work: &Work) {
    work.copy(&["scoreboard/kernels/prefetch.cl"]);
    work.sh(&format!("spirv-mend shim shim; clang-19 {OPENCL} -O2 -emit-llvm -c prefetch.cl")).ok();
    let shim = "shim/llvm-spirv-19";
    work.sh(&format!("{shim} -o a.spv --spirv-max-version 1.0 prefetch.bc")).ok();
    work.sh(&format!("{shim} --spirv-max-version=1.0 < prefetch.bc > b.spv")).ok();
    work.sh(&format!("{shim} prefetch.bc --spirv-max-version=1.0")).ok();
    assert!(
        work.read("a.spv") == work.read("b.spv") && work.read("a.spv") == work.read("prefetch.spv")
    );
    assert!(work.dis("a.spv").contains("Version: 1.0"));

    assert_eq!(
        work.sh(&format!("{shim} --version")).ok().stdout,
        work.sh("llvm-spirv-19 --version").stdout
    );
    work.sh(&format!("{shim} -r a.spv -o back.bc")).ok();
    assert!(work.read("back.bc").starts_with(b"BC"));
    work.sh(&format!("SPIRV_MEND_FLAGS='--no-such-flag' {shim} prefetch.bc"))
        .exits(2)
        .says("--no-such-flag");
    work.assert_no_temporaries();
}

fn the_shim_never_finds_itself(work: &Work) {
    let alone = "PATH=$PWD/one:$PWD/two:$PWD/bin";
    work.sh(&format!("export {alone}; spirv-mend shim one; spirv-mend shim two")).ok();
    work.sh(&format!("{alone} llvm-spirv-19 --version")).exits(2).says("cannot find a real");
    // One that was written while the translator was in sight remembers it.
    work.sh(&format!("spirv-mend shim one; {alone} llvm-spirv-19 --version"))
        .ok()
        .prints("version 19");
    work.script("real/llvm-spirv", "true");
    work.mend("shim real").exits(2).says("no stand-in");
}

fn cc_builds_hip_with_temps(work: &Work) {
    work.copy(&["hip/host.h", "hip/prefetch.hip"]);
    work.mend(&format!("cc --validate strict clang-19 {HIP} -O2 -g -save-temps -c prefetch.hip"))
        .ok()
        .never_says("warning");
    work.assert_computes(&work.extract_only("prefetch.o"), "40");
    work.sh("ls prefetch-hip-spirv64*.bc").ok();
}

fn write_two_sources(work: &Work) {
    work.write("a.cl", "uint f(uint); kernel void k(global uint *in, global uint *out) { __builtin_prefetch(in); *out = f(*in); }");
    work.write("b.cl", "uint f(uint x) { return __builtin_bswap32(x) + __builtin_flt_rounds(); }");
}

fn cc_links_several_sources(work: &Work) {
    write_two_sources(work);
    work.mend(&format!("cc clang-22 {OPENCL} -O2 a.cl b.cl -o k.spv")).ok();
    work.assert_computes("k.spv", "00010204");
    work.mend(&format!("cc clang-19 {OPENCL} -O2 -c a.cl b.cl")).ok();
    work.mend("check a.o b.o").ok().says("`f` is called");
}

fn cc_takes_response_files_spaces_and_dependency_files(work: &Work) {
    work.write("my $dir/a \"header\".h", "#define AT 64\n");
    work.write("my $dir/k.cl", "#include <a \"header\".h>\nkernel void k(global uchar *in, global uchar *out) { __builtin_prefetch(in); *out = in[AT]; }");
    work.write("flags", format!("{OPENCL} -I 'my $dir'\r\n-c 'my $dir/k.cl' -MD -MF k.d\r\n"));
    for clang in ["clang-19", "clang-22"] {
        work.mend(&format!("cc {clang} @flags -o k.spv")).ok();
        work.assert_computes("k.spv", "40");
        let dependencies = text_of(work.path("k.d"));
        assert!(
            dependencies.starts_with("k.spv:") && dependencies.contains("header"),
            "{dependencies}"
        );
    }
}

fn cc_passes_other_commands_and_failures_through(work: &Work) {
    work.write("main.c", "int main(void) { return 7; }");
    work.sh("spirv-mend cc clang-22 main.c -o main; ./main").exits(7);
    work.mend("cc clang-22 --version").ok().prints("clang version 22");
    work.write("bad.cl", "kernel void k(void) { oops; }");
    work.mend(&format!("cc clang-22 {OPENCL} -c bad.cl"))
        .exits(1)
        .says("undeclared identifier 'oops'");
    work.mend(&format!("cc clang-22 {OPENCL} -c missing.cl")).exits(1).says("no such file");
    work.mend("cc clang-99 -c bad.cl").exits(2).says("cannot find");
    assert!(!work.exists("bad.o"));
}

fn cc_is_a_cmake_launcher(work: &Work) {
    work.copy(&["hip/host.h", "hip/prefetch.hip", "hip/memcpy_inline.hip"]);
    work.write("host.cpp", "int host() { return 0; }");
    work.write(
        "CMakeLists.txt",
        format!(
            "cmake_minimum_required(VERSION 3.20)\nproject(kernels CXX)
             set_source_files_properties(prefetch.hip memcpy_inline.hip PROPERTIES LANGUAGE CXX COMPILE_FLAGS \"{HIP}\")
             add_library(kernels STATIC host.cpp prefetch.hip memcpy_inline.hip)"
        ),
    );
    let settings = "-DCMAKE_CXX_COMPILER=clang++-19 '-DCMAKE_CXX_COMPILER_LAUNCHER=spirv-mend;cc'";
    work.sh(&format!("cmake -B build {settings} && make -j4 -C build")).ok();
    work.mend("check build/libkernels.a").ok().prints("2 modules: 2 ok");
}

fn the_shim_finds_a_translator_beside_clang(work: &Work) {
    work.copy(&["scoreboard/kernels/prefetch.cl"]);
    work.sh("clang=$(readlink -f $(command -v clang-19)); mkdir -p own/bin; cp $clang own/bin/clang
             ln -s ${clang%/*}/../lib own/lib; ln -s $(command -v llvm-spirv-19) own/bin/llvm-spirv")
        .ok();
    let build = |setting: &str, launcher: &str| {
        let command = format!("{launcher} own/bin/clang {OPENCL} -O2 -c prefetch.cl -o k.spv");
        work.sh(&format!(
            "rm -f k.spv; PATH=$PWD/bin; spirv-mend shim shim; export {setting}; {command}"
        ))
        .ok()
        .says("erased llvm.prefetch");
        work.assert_computes("k.spv", "43424140");
    };
    build("PATH=$PWD/shim:$PATH", "");
    build("PATH=$PWD/shim:$PATH", "spirv-mend cc");
    // clang takes this one before any on PATH.
    work.sh("mv own/bin/llvm-spirv own/bin/llvm-spirv-19").ok();
    build("COMPILER_PATH=$PWD/shim", "");
}
