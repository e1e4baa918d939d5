//! `--device`, and the options that choose kernels.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{OPENCL, RUNTIME, Suite, Work, add, fixture, repository, text_of};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        [],
        presets_have_what_their_drivers_report,
        a_file_with_several_devices_needs_a_choice
    );
    add!(suite, [], bad_descriptions_name_their_cause, a_description_is_read_in_any_encoding);
    add!(suite, ["glslang", "spirv-val"], what_a_profile_leaves_out_is_unknown);
    add!(suite, ["spirv-as", "spirv-val"], what_is_in_the_way_goes);
    add!(
        suite,
        ["clang-19", "llvm-spirv-19", "spirv-val", RUNTIME],
        kernels_are_judged_and_dropped_one_by_one
    );
    add!(
        suite,
        ["clang-19", "llvm-spirv-19", "spirv-val"],
        kernels_are_chosen_and_renamed,
        a_program_scope_variable_may_be_lacking
    );
    add!(suite, ["llvm-spirv-19", "spirv-val"], the_producer_uses_what_the_device_has);
    add!(
        suite,
        ["llvm-spirv-22", "spirv-val", RUNTIME],
        the_producer_leaves_off_what_the_device_lacks
    );
}

fn preset(name: &str) -> Value {
    serde_json::from_str(&text_of(repository(&format!("src/target/device/presets/{name}.json"))))
        .unwrap()
}

fn presets_have_what_their_drivers_report(work: &Work) {
    for name in ["swiftshader", "lavapipe", "pocl", "intel-cpu"] {
        let expected: Value =
            serde_json::from_str(&text_of(fixture(&format!("devices/{name}.json")))).unwrap();
        let read = work.mend(&format!("devices {name} --json")).ok().json();
        assert_eq!(read["version"], expected["version"]);
        for list in ["capabilities", "extensions"] {
            let names = |of: &Value| {
                BTreeSet::from_iter(of[list].as_array().unwrap().iter().map(Value::to_string))
            };
            assert_eq!(names(&read), names(&expected), "{name}");
        }
    }
    for line in work.mend("devices").ok().text().lines() {
        work.mend(&format!("devices {}", line.split(' ').next().unwrap()))
            .ok()
            .prints("capabilities");
    }
    let lacking =
        |name| work.mend(&format!("devices {name} --json")).ok().json()["lacking"].to_string();
    assert!(
        lacking("vulkan1.0").contains("\"GroupNonUniform\"")
            && lacking("dg2").contains("\"Float64\"")
    );
    assert!(
        !lacking("vulkan1.1").contains("\"GroupNonUniform\"")
            && !lacking("vulkan1.4").contains("\"Int8\"")
    );
}

fn a_file_with_several_devices_needs_a_choice(work: &Work) {
    let both = |key: &str| json!([preset("pocl")[key][0], preset("rusticl")[key][0]]);
    work.write(
        "two.json",
        json!({ "platforms": both("platforms"), "devices": both("devices") }).to_string(),
    );
    work.mend("devices two.json").exits(2).says("llvmpipe").says("Portable").says("--device-name");
    work.mend("devices two.json --device-name RUSTICL").ok().prints("llvmpipe");
    work.mend("devices two.json --device-name cuda").exits(2).says("no device has `cuda`");
}

fn bad_descriptions_name_their_cause(work: &Work) {
    work.write("text", "Number of platforms 1\n");
    work.mend("devices text").exits(2).says("not JSON").says("clinfo --json");
    work.write("other.json", "[1]");
    work.mend("devices other.json").exits(2).says("vulkaninfo --json");
    work.mend("devices rustcl").exits(2).says("the presets are rusticl");
    let mut without = preset("pocl");
    without["devices"][0]["online"][0]["CL_DEVICE_IL_VERSION"] = "".into();
    work.write("without.json", without.to_string());
    work.mend("devices without.json").exits(2).says("takes no SPIR-V");
}

fn a_description_is_read_in_any_encoding(work: &Work) {
    let text = format!("\u{feff}{:#}", preset("pocl")).replace('\n', "\r\n");
    work.write("utf8.json", &text);
    work.write("utf16.json", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    let read =
        |file| work.mend(&format!("devices {file}.json --json")).ok().json()["capabilities"].take();
    assert_eq!(
        [read("utf8"), read("utf16")],
        [0, 1].map(|_| work.mend("devices pocl --json").json()["capabilities"].take())
    );
}

fn what_a_profile_leaves_out_is_unknown(work: &Work) {
    work.write(
        "k.geom",
        "#version 460\nlayout(points) in; layout(points, max_vertices = 1) out; void main() {}",
    );
    work.sh("glslang -V --target-env vulkan1.3 k.geom -o k.spv").ok();
    let check = |features: Value| {
        let profile = json!({
            "capabilities": { "base": { "features": { "VkPhysicalDeviceFeatures": features } } },
            "profiles": { "VP_TEST": { "api-version": "1.1.0", "capabilities": ["base"] } },
        });
        work.write("profile.json", profile.to_string());
        work.mend("fix k.spv -o old.spv --device profile.json")
    };
    check(json!({})).ok().says("does not say whether it has Geometry");
    assert!(work.dis("old.spv").contains("Version: 1.3"));
    check(json!({ "geometryShader": true })).ok().never_says("Geometry");
    check(json!({ "geometryShader": false })).exits(1).says("`VP_TEST` lacks it");
    work.mend("check k.spv --forbid geometryShader").exits(1).says("Geometry is used");
    work.mend("check k.spv --device pocl").exits(1).says("this is a shader");
}

fn what_is_in_the_way_goes(work: &Work) {
    work.assemble("in.spv", &text_of(fixture("devices/reflection_strings.spvasm")), "1.0");
    work.mend("check in.spv --device vulkan1.1")
        .exits(1)
        .prints("0 run as they are, 1 after `fix`");
    work.mend("fix in.spv -o k.spv --device vulkan1.1").ok();
    let listing = work.dis("k.spv");
    assert!(
        !listing.contains("GOOGLE") && !listing.contains("Int8") && listing.contains("Binding"),
        "{listing}"
    );
    work.mend("fix k.spv -o same.spv --device vulkan1.1").ok().says("nothing to change");
}

fn build_kernels(work: &Work, flags: &str) {
    work.copy(&["devices/kernels.cl"]);
    work.sh(&format!("clang-19 {OPENCL} -O1 -fno-inline {flags} -c kernels.cl -o in.spv")).ok();
}

fn kernels_are_judged_and_dropped_one_by_one(work: &Work) {
    build_kernels(work, "-gline-tables-only");
    let report = work.mend("check in.spv --device pocl --json").exits(1).json();
    let runs =
        report["modules"][0]["verdicts"].as_array().unwrap().iter().map(|it| it["runs"].clone());
    assert_eq!(Value::from_iter(runs), json!(["after-fix", "never", "after-fix"]));
    assert_eq!(report["summary"]["causes"]["Pipes"]["never"], 1);
    let sarif = work.mend("check in.spv --device pocl --format sarif").exits(1).json();
    assert_eq!(sarif["runs"][0]["properties"]["summary"], report["summary"]);

    work.mend("fix in.spv -o k.spv --device pocl").exits(1).says("reached from kernel `piped`");
    work.mend("fix in.spv -o k.spv --device pocl --drop-unsupported")
        .ok()
        .says("dropped the kernel `piped`");
    work.mend("check k.spv --device pocl").ok().prints("2 run as they are");
    work.assert_computes("k.spv", "3");
    let none = "fix in.spv -o none.spv --device pocl --drop-unsupported --only-kernel piped";
    work.mend(none).exits(1).says("no kernel of the module can be kept");
}

fn kernels_are_chosen_and_renamed(work: &Work) {
    build_kernels(work, "");
    let fix = |flags: &str| work.mend(&format!("fix in.spv -o k.spv {flags}"));
    fix("--only-kernel 'o*' --only-kernel k --rename-kernel k=first").ok();
    let listing = work.dis("k.spv");
    assert!(listing.contains("\"first\"") && listing.contains("\"other\""), "{listing}");
    assert!(
        ["\"k\"", "piped\"", "spare", "TypePipe"].iter().all(|it| !listing.contains(it)),
        "{listing}"
    );
    fix("--strip unused").ok();
    assert!(work.dis("k.spv").contains("\"spare\" Export"));
    fix("--only-kernel none").exits(1).says("matches no kernel");
    fix("--rename-kernel k=other").exits(1).says("already has");
}

const ASSUME: &str = "target triple = \"spir64-unknown-unknown\"
    declare void @llvm.assume(i1)
    define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
      %x = load i32, ptr addrspace(1) %in
      %is_set = icmp ne i32 %x, 0
      call void @llvm.assume(i1 %is_set)
      store i32 %x, ptr addrspace(1) %out
      ret void
    }";

fn the_producer_uses_what_the_device_has(work: &Work) {
    work.write("k.ll", ASSUME);
    for (device, has_it) in [("rusticl", true), ("pocl", false)] {
        work.mend(&format!("emit k.ll --producer llvm-spirv-19 --device {device} -o k.spv")).ok();
        assert_eq!(work.dis("k.spv").contains("OpAssumeTrueKHR"), has_it);
    }
}

fn the_producer_leaves_off_what_the_device_lacks(work: &Work) {
    work.write("k.ll", ASSUME);
    let emit = "emit k.ll --producer llvm-spirv-22 --device pocl -o k.spv -- --spirv-ext=+all";
    work.mend(emit).ok().never_says("untyped");
    assert!(!work.dis("k.spv").contains("Untyped"));
    work.assert_computes("k.spv", "3020100");
}

fn a_program_scope_variable_may_be_lacking(work: &Work) {
    work.write("k.cl", "global int count = 1; kernel void k(global int *p) { *p = count++; }");
    work.sh(&format!("clang-19 {OPENCL} -O2 -c k.cl -o k.spv")).ok();
    work.mend("check k.spv --device pocl").ok();
    work.mend("check k.spv --device rusticl").exits(1).says("a program-scope variable");
}
