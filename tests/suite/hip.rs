//! HIP through `cc`, on each real toolchain.

use crate::support::{Suite, Work, add, headers, runtime_for_all_extensions, text_of};

const HIP: &str = "-x hip -nogpulib -nogpuinc -include host.h";
const DEVICE_ONLY: &str = "--offload-device-only --no-gpu-bundle-output";

/// Each clang, and a program that shows that its HIP tools are installed.
const TOOLCHAINS: [(&str, &str); 4] = [
    ("clang-19", "llvm-spirv-19"),
    ("clang-21", "llvm-spirv-21"),
    ("clang-22", "llvm-spirv-22"),
    ("clang-23", "llvm-spirv-22"),
];

pub fn register(suite: &mut Suite) {
    for (clang, marker) in TOOLCHAINS {
        let tools = [clang, marker, "spirv-val", runtime_for_all_extensions(clang)];
        let mut builds = vec![
            "--offload=spirv64 -O0".to_owned(),
            "--offload=spirv64 -O3".into(),
            "--offload=spirv64-unknown-chipstar -O0".into(),
            "--offload=spirv64-unknown-chipstar -O3".into(),
            "--offload=spirv64 -O2 --offload-compress".into(),
            "--offload=spirv64 -O2 --offload-device-only".into(),
            format!("--offload=spirv64 -O2 {DEVICE_ONLY}"),
        ];
        builds.extend(match clang {
            "clang-22" => Some("--offload=spirv64 -O2 --offload-new-driver".into()),
            "clang-23" => Some("--offload=spirv64 -O2 --no-offload-new-driver".into()),
            _ => None,
        });
        for flags in builds {
            suite.add(format!("hip::nine::{clang} {flags}"), &tools, move |work| {
                build_and_run(work, "nine", &format!("{clang} {flags}"))
            });
        }
        suite.add(format!("hip::untyped::{clang}"), &tools, move |work| {
            for level in ["-O0", "-O2"] {
                build_and_run(work, "untyped", &format!("{clang} --offload=spirv64 {level}"));
            }
        });
        suite.add(format!("hip::relocatable::{clang}"), &tools, move |work| {
            relocatable(work, clang)
        });
        if clang == "clang-22" {
            suite.add("hip::relocatable::clang-22 new driver", &tools, |work| {
                relocatable(work, "clang-22 --offload-new-driver")
            });
        }
        suite.add(format!("hip::dynamic_shared::{clang}"), &tools, move |work| {
            work.copy(&["hip/dynamic_shared.hip", "hip/host.h"]);
            work.mend(&format!("cc {clang} {HIP} --offload=spirv64 -O2 -c dynamic_shared.hip"))
                .says("no dynamic shared memory")
                .says("`s`");
        });
    }
    add!(suite, ["clang-22", "spirv-val"], amds_backend_job_is_seen);
    add!(suite, ["clang-22", "llvm-spirv-22"], amds_intrinsics_stay_with_any_translator);
    add!(
        suite,
        ["clang-23", "llvm-spirv-22", "spirv-val"],
        the_wrapper_gets_the_options_and_reports_faults,
        the_wrapper_gives_the_stock_module_if_it_needs_nothing,
    );
}

fn build_and_run(work: &Work, name: &str, clang: &str) {
    let source = format!("{name}.hip");
    work.copy(&[&format!("hip/{source}"), "hip/host.h"]);
    work.mend(&format!("cc --validate strict {clang} {HIP} -c {source} -o k.o")).ok();
    work.assert_computes(
        &work.extract_only("k.o"),
        headers(&text_of(work.path(&source)), "expect")[0],
    );
}

fn relocatable(work: &Work, clang: &str) {
    work.copy(&["hip/after_link.hip", "hip/raise.hip", "hip/host.h"]);
    let cc = format!("cc --validate strict {clang} --offload=spirv64 -fgpu-rdc -O2 -fPIC");
    let link = "-no-hip-rt -nogpulib -shared -o k.so";
    let sources = format!("{HIP} after_link.hip raise.hip");
    work.mend(&format!("{cc} {sources} -c")).ok();
    for inputs in ["--hip-link after_link.o raise.o", &sources] {
        work.mend(&format!("{cc} {inputs} {link}")).ok().never_says("supply it");
        work.assert_computes(&work.extract_only("k.so"), "41000000");
    }
}

fn amds_backend_job_is_seen(work: &Work) {
    work.copy(&["hip/amd_backend.hip", "hip/host.h"]);
    let build = format!(
        "clang-22 {HIP} --offload-arch=amdgcnspirv -use-spirv-backend {DEVICE_ONLY} -O2 -c amd_backend.hip -o k.spv"
    );
    work.mend(&format!("cc {build}")).ok().never_says("warning");
    assert!(work.dis("k.spv").contains("readcyclecounter"));
    work.mend(&format!("cc --fold llvm.readcyclecounter=0 {build}"))
        .ok()
        .says("folded llvm.readcyclecounter; spirv-val passed");
    assert!(!work.mend("inspect k.spv").ok().text().contains("imports"));
}

fn the_wrapper_gets_the_options_and_reports_faults(work: &Work) {
    work.copy(&["hip/host.h"]);
    work.write(
        "k.hip",
        r#"extern "C" __attribute__((device)) long ticks() __asm("llvm.x86.rdtsc");
        extern "C" __attribute__((global)) void k(long *out) { *out = ticks(); }"#,
    );
    let build = format!("clang-23 {HIP} --offload=spirv64 -O2 -c k.hip");
    work.mend(&format!("cc {build}")).exits(1).says("no rule for `llvm.x86.rdtsc`").says("k.hip");
    assert!(!work.exists("k.o"));
    work.mend(&format!("cc --fold llvm.x86.rdtsc=7 {build}"))
        .ok()
        .says("k.hip: folded llvm.x86.rdtsc");
}

fn the_wrapper_gives_the_stock_module_if_it_needs_nothing(work: &Work) {
    work.copy(&["hip/untyped.hip", "hip/host.h"]);
    let build = format!("clang-23 {HIP} --offload=spirv64 -cuid=same -O2 -c untyped.hip -o");
    work.sh(&format!("{build} stock.o")).ok();
    work.mend(&format!("cc --no-repair --validate off {build} k.o")).ok();
    assert!(work.read(&work.extract_only("stock.o")) == work.read(&work.extract_only("k.o")));
}

fn amds_intrinsics_stay_with_any_translator(work: &Work) {
    work.copy(&["hip/amd_backend.hip", "hip/host.h"]);
    let build = format!(
        "clang-22 {HIP} --offload-arch=amdgcnspirv {DEVICE_ONLY} -O2 -c amd_backend.hip -o k.spv"
    );
    work.mend(&format!("cc --validate off {build}")).ok().never_says("folded");
    work.mend("inspect k.spv").ok().prints("llvm.readcyclecounter (called");
}
