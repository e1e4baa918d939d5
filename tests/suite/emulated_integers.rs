//! Integers of 8, 16 and 64 bits in shaders. Each fixture must leave the same buffer with and
//! without the capabilities that its comment `forbid:` names.

use std::path::Path;

use crate::support::{Suite, VULKAN, Work, add, bytes, fixtures, headers, text_of};

pub fn register(suite: &mut Suite) {
    for (name, path) in fixtures("emulation/integers", "comp") {
        let tools = ["glslang", "spirv-val", VULKAN];
        suite.add(format!("emulated_integers::{name}"), &tools, move |work| compare(work, &path));
    }
    add!(
        suite,
        ["glslang", "spirv-val"],
        what_is_only_stored_stays,
        a_device_that_multiplies_bytes_may_lack_them,
        what_the_host_would_see_is_refused
    );
}

fn compile(work: &Work, stage: &str, source: &str) {
    work.write(&format!("k.{stage}"), source);
    work.sh(&format!("glslang -V --target-env vulkan1.2 k.{stage} -o in.spv")).ok();
}

fn compare(work: &Work, path: &Path) {
    let text = text_of(path);
    compile(work, "comp", &text);
    let forbidden = headers(&text, "forbid")[0];
    work.mend(&format!("fix in.spv -o k.spv --target-env vulkan1.2 --forbid {forbidden}"))
        .ok()
        .says("emulated");
    let listing = work.dis("k.spv");
    assert!(forbidden.split(',').all(|it| !listing.contains(&format!("OpCapability {it}\n"))));
    if headers(&text, "run").is_empty() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2 {
            let input = bytes(&Vec::from_iter((0..64).map(|_| random.u32(..))));
            assert_eq!(work.dispatch("k.spv", &input, 64), work.dispatch("in.spv", &input, 64));
        }
    }
}

const TYPES: &str = "#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n";

fn what_is_only_stored_stays(work: &Work) {
    let source = "#version 460\n#extension GL_EXT_shader_16bit_storage : require
        layout(binding = 0) buffer B { uint16_t s[2]; uint w; }; void main() { w = uint(s[1]); }";
    compile(work, "comp", source);
    work.mend("fix in.spv -o k.spv --forbid Int16,StoragePushConstant16")
        .ok()
        .says("nothing to change");
}

fn what_the_host_would_see_is_refused(work: &Work) {
    let cases = [
        (
            "vert",
            "layout(location = 0) in int64_t x; void main() { gl_Position = vec4(x); }",
            "interface",
        ),
        (
            "comp",
            "layout(constant_id = 0) const int64_t n = 1; shared int s; void main() { s = int(n + s); }",
            "specialization",
        ),
    ];
    for (stage, source, cause) in cases {
        compile(work, stage, &format!("{TYPES}{source}"));
        work.mend("fix in.spv -o k.spv --forbid Int64").exits(1).says(cause);
    }
}

fn a_device_that_multiplies_bytes_may_lack_them(work: &Work) {
    compile(work, "comp", &text_of(crate::support::fixture("emulation/integers/int8_buffer.comp")));
    work.mend("fix in.spv -o k.spv --device swiftshader").ok();
    assert!(!work.dis("k.spv").contains("Int8"));
}
