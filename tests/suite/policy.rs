//! What the consumer accepts: `--target-env auto`, `--forbid` and the limits on the version.

use serde_json::json;

use crate::modules::assemble;
use crate::support::{
    OPENCL, RUNTIME, Suite, VULKAN, Work, add, bytes, fixture, headers, hex_words, text_of,
};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["spirv-as", "spirv-val"],
        each_module_is_judged_by_its_own_kind,
        an_unused_capability_is_dropped,
        check_tells_what_needs_a_version,
        a_misspelt_extension_is_refused,
    );
    add!(
        suite,
        ["glslang", "spirv-val"],
        what_a_shader_needs_is_not_called_unused,
        a_demoted_invocation_is_asked_for_in_the_old_way,
    );
    add!(suite, ["glslang", "spirv-val", VULKAN], a_specialized_size_is_brought_down);
    add!(suite, ["clang-22", "spirv-val"], a_stray_double_is_found_at_its_line);
    add!(
        suite,
        ["llvm-spirv-19", "llvm-as-19", "spirv-val", RUNTIME],
        pointers_are_compared_in_an_old_version
    );
    add!(suite, ["spirv-as", "spirv-val", VULKAN], a_shader_is_brought_down);
    add!(suite, ["spirv-as", "spirv-val", RUNTIME], a_forbidden_width_is_expanded);
}

fn each_module_is_judged_by_its_own_kind(work: &Work) {
    work.copy(&["containers/good.spv", "containers/shader.spv"]);
    // Only Vulkan asks for a workgroup size.
    let sizeless =
        text_of(fixture("gate/capability_unused.spvasm")).replace("OpExecutionMode", ";");
    work.assemble("sizeless.spv", &sizeless, "1.0");
    work.mend("check good.spv shader.spv sizeless.spv --target-env spv1.6").ok();
    let checked = work.mend("check good.spv shader.spv sizeless.spv").exits(1);
    checked.prints("2 ok, 1 with errors").says("sizeless.spv").says("VUID");
}

fn an_unused_capability_is_dropped(work: &Work) {
    assemble(work, &fixture("gate/capability_unused.spvasm"));
    let report = work.mend("check --json in.spv --forbid Float64 --forbid Int16").exits(1);
    assert_eq!(
        (report.column("subject"), report.column("fixable")),
        (json!(["Float64"]), json!([true]))
    );
    work.mend("fix in.spv -o out.spv --forbid Float64").ok();
    let listing = work.dis("out.spv");
    assert!(listing.contains("Int8") && !listing.contains("Float64"), "{listing}");
    work.mend("check in.spv --forbid float64").exits(2).says("`float64` is no capability");
}

fn a_stray_double_is_found_at_its_line(work: &Work) {
    work.copy(&["gate/stray_double.cl"]);
    let build = format!("clang-22 {OPENCL} -g -c stray_double.cl -o k.spv");
    work.mend(&format!("cc {build}")).ok();
    work.mend("check k.spv --forbid Float64").exits(1).says("Float64").says("`k`");
    work.mend("fix k.spv -o out.spv --forbid Float64").ok().says("emulated doubles");
    work.mend(&format!("cc --forbid Float64 {build}")).ok();
    assert!(!work.dis("k.spv").contains("Float64"));
}

fn a_forbidden_width_is_expanded(work: &Work) {
    let text = assemble(work, &fixture("modules/widths_expanded.spvasm"));
    work.mend("fix in.spv -o out.spv --forbid SPV_INTEL_arbitrary_precision_integers").ok();
    assert!(!work.dis("out.spv").contains("rbitrary"));
    work.assert_computes("out.spv", headers(&text, "expect")[0]);
}

fn check_tells_what_needs_a_version(work: &Work) {
    assemble(work, &fixture("modules/lower_version_refused.spvasm"));
    work.mend("check in.spv --max-version 1.3").ok();
    let report = work.mend("check --json in.spv --max-version 1.2").exits(1);
    assert_eq!(report.column("location"), json!([{ "file": "elect.cl", "line": 7, "column": 3 }]));
    assert_eq!(
        (report.column("function"), report.column("fixable")),
        (json!(["k"]), json!([false]))
    );
    assemble(work, &fixture("modules/lower_version.spvasm"));
    work.mend("check in.spv --max-version 1.3").exits(1).says("OpPtrDiff").prints("`fix` cures 1");
}

fn pointers_are_compared_in_an_old_version(work: &Work) {
    work.bitcode(&text_of(fixture("gate/pointer_equal.ll")), "llvm-spirv-19");
    work.sh("llvm-spirv-19 k.bc -o new.spv").ok();
    assert!(work.dis("new.spv").contains("OpPtrEqual"));
    for command in ["fix new.spv", "emit k.bc --producer llvm-spirv-19"] {
        work.mend(&format!("{command} -o old.spv --lower-version 1.0")).ok();
        work.sh("spirv-val --target-env spv1.0 old.spv").ok();
        work.assert_computes("old.spv", "1 1");
    }
}

/// Before SPIR-V 1.4, an interface lists only inputs and outputs.
fn a_shader_is_brought_down(work: &Work) {
    let text = assemble(work, &fixture("shaders/split_single_block_loop.spvasm"));
    work.mend("fix in.spv -o old.spv --lower-version 1.0 --target-env vulkan1.0").ok();
    work.sh("spirv-val --target-env vulkan1.0 old.spv").ok();
    let expected = hex_words(headers(&text, "expect")[0]);
    assert_eq!(
        work.dispatch("old.spv", &bytes(&Vec::from_iter(0..64)), 64)[..expected.len()],
        expected
    );
}

fn a_misspelt_extension_is_refused(work: &Work) {
    assemble(work, &fixture("modules/lower_version_extensions.spvasm"));
    work.mend("check in.spv --forbid SPV_KHR_expect_asume").exits(2).says("no known extension");
    work.mend("check in.spv --forbid extension:SPV_ACME_unheard_of").exits(1).says("is forbidden");
}

fn glslang(work: &Work, name: &str, environment: &str) {
    work.copy(&[&format!("gate/{name}")]);
    work.sh(&format!("glslang --target-env {environment} {name} -o in.spv")).ok();
}

fn what_a_shader_needs_is_not_called_unused(work: &Work) {
    for (shader, environment, feature) in [
        ("layer.vert", "vulkan1.0", "ShaderViewportIndexLayerEXT"),
        ("ballot.comp", "vulkan1.1", "SPV_KHR_shader_ballot"),
        ("demote.frag", "vulkan1.1", "SPV_EXT_demote_to_helper_invocation"),
    ] {
        glslang(work, shader, environment);
        work.mend(&format!("fix in.spv -o out.spv --forbid {feature} --validate off"))
            .exits(1)
            .says(&format!("{feature} is used"));
    }
}

fn a_demoted_invocation_is_asked_for_in_the_old_way(work: &Work) {
    let source = text_of(fixture("gate/demote.frag"));
    work.write("k.frag", source.replace("helperInvocationEXT()", "gl_HelperInvocation"));
    work.sh("glslang --target-env vulkan1.3 k.frag -o in.spv").ok();
    assert!(!work.dis("in.spv").contains("OpIsHelperInvocationEXT"));
    work.mend("fix in.spv -o old.spv --lower-version 1.3 --target-env vulkan1.1").ok();
    assert!(work.dis("old.spv").contains("OpIsHelperInvocationEXT"));
}

fn a_specialized_size_is_brought_down(work: &Work) {
    glslang(work, "local_size_id.comp", "vulkan1.3");
    for version in ["1.5", "1.0"] {
        work.mend(&format!("fix in.spv -o old.spv --lower-version {version}")).ok();
        let inspected = work.mend("inspect --json old.spv").ok().json();
        assert_eq!(inspected["modules"][0]["kernels"][0]["workgroup_size_ids"][0], 0);
        assert_eq!(work.dispatch("old.spv", &[], 4), [1, 1, 1, 0]);
    }
}
