//! The shaders in `spirv-fixtures/invalid`, and the rules by which a shader is judged.

use std::path::Path;

use crate::modules::assemble;
use crate::support::{Suite, VULKAN, Work, add, bytes, fixture, fixtures, headers, hex_words};

pub fn register(suite: &mut Suite) {
    for (name, path) in fixtures("invalid", "spvasm").into_iter().filter(|it| it.0 != "frame") {
        let tools = ["spirv-as", "spirv-val", VULKAN];
        suite.add(format!("invalid_shaders::{name}"), &tools, move |work| mend(work, &path));
    }
    add!(
        suite,
        ["glslang", "spirv-val"],
        layouts_are_lenient_until_an_environment_is_named,
        a_shader_for_opengl_is_not_held_to_vulkan,
        help_names_the_flag_of_the_modules_own_producer,
    );
    add!(suite, ["spirv-as", "spirv-val"], a_unit_for_linking_is_not_held_to_vulkan);
}

fn mend(work: &Work, path: &Path) {
    let text = assemble(work, path);
    let checked = work.mend("check in.spv").exits(1);
    let fixed = work.mend("fix in.spv -o k.spv");
    if let [advice] = headers(&text, "says")[..] {
        checked.says(advice);
        fixed.exits(1).says(advice);
        return;
    }
    fixed.ok();
    checked.never_says("does not cure");
    work.sh("spirv-val --target-env vulkan1.3 k.spv").ok();
    work.mend("fix k.spv -o again.spv").ok().says("nothing to change");
    for name in headers(&text, "repairs")[0].split(' ') {
        let flags = headers(&text, "flags").join(" ");
        work.mend(&format!("fix in.spv -o unmended.spv --no-repair={name} {flags}")).exits(1);
    }
    let [before, after] = ["in.spv", "k.spv"]
        .map(|it| work.mend(&format!("inspect --json {it}")).ok().json()["modules"][0].take());
    let version =
        headers(&text, "raises").first().map_or(before["version"].clone(), |&it| it.into());
    assert_eq!(after["version"], version);
    assert_eq!(after["bindings"], before["bindings"]);
    for side in ["inputs", "outputs"] {
        assert_eq!(after["kernels"][0][side], before["kernels"][0][side]);
    }
    if let [expected] = headers(&text, "expect")[..] {
        let (expected, input) = (hex_words(expected), Vec::from_iter(0..32));
        assert_eq!(work.dispatch("k.spv", &bytes(&input), 32)[..expected.len()], expected);
    }
}

fn glsl(work: &Work, flags: &str, stage: &str, source: &str) {
    work.write(&format!("k.{stage}"), format!("#version 460\n{source}"));
    work.sh(&format!("glslang {flags} k.{stage} -o k.spv")).ok();
}

fn layouts_are_lenient_until_an_environment_is_named(work: &Work) {
    let source = "#extension GL_EXT_scalar_block_layout : require
        layout(binding = 0, scalar) buffer B { vec3 v[2]; }; void main() { v[0] = v[1]; }";
    glsl(work, "-V", "comp", source);
    // A script keeps spirv-mend from using the validator's library.
    work.script("program", "exec spirv-val \"$@\"");
    for validator in ["spirv-val", "./program"] {
        let check = |flags| work.mend(&format!("check k.spv --spirv-val {validator} {flags}"));
        check("").ok();
        check("--target-env vulkan1.2").exits(1).says("pass `--scalar-block-layout`");
        check("--target-env vulkan1.2 --scalar-block-layout").ok();
        check("--target-env vulkan1.2 --skip-block-layout").ok();
        let others = "--target-env vulkan1.2 --relax-block-layout --uniform-buffer-standard-layout \
            --workgroup-scalar-block-layout --allow-localsizeid --allow-offset-texture-operand";
        check(others).exits(1).says("layout rules");
    }
}

fn a_shader_for_opengl_is_not_held_to_vulkan(work: &Work) {
    let shaders = [
        ("vert", "void main() { gl_Position = vec4(gl_VertexID); }"),
        ("frag", "void main() { gl_FragDepth = gl_FragCoord.y; }"),
        ("comp", "layout(location = 0) uniform uint n; shared uint s; void main() { s = n; }"),
    ];
    for (stage, source) in shaders {
        glsl(work, "-G", stage, source);
        work.mend("fix k.spv -o same.spv").ok().says("nothing to change; spirv-val passed");
        work.mend("check k.spv --target-env vulkan1.3").exits(1).says("spirv-val refuses");
    }
}

fn a_unit_for_linking_is_not_held_to_vulkan(work: &Work) {
    let frame = std::fs::read_to_string(fixture("invalid/frame.spvasm")).unwrap();
    let export = "OpDecorate %c1 LinkageAttributes \"one\" Export";
    let linked = frame
        .replace("; -- capabilities", "OpCapability Linkage")
        .replace("; -- annotations", export);
    work.assemble("k.spv", &linked, "1.5");
    work.mend("check k.spv").ok();
    work.mend("check k.spv --target-env vulkan1.2").exits(1).says("Linkage");
}

fn help_names_the_flag_of_the_modules_own_producer(work: &Work) {
    glsl(work, "-V", "comp", "shared double d; void main() { d = sqrt(d); }");
    work.mend("check k.spv --forbid Float64")
        .exits(1)
        .says("`-g`")
        .never_says("-gline-tables-only");
    let mut module = work.read("k.spv");
    for (generator, name) in [(28, "Naga"), (41 << 16, "Zig"), (40 << 16, "Slang"), (0, "unnamed")]
    {
        module[8..12].copy_from_slice(&u32::to_le_bytes(generator));
        work.write("k.spv", &module);
        work.mend("inspect k.spv").ok().prints(name);
    }
}
