//! Control flow, copies and emission for Vulkan.

use std::path::Path;

use crate::modules::assemble;
use crate::support::{Suite, VULKAN, Work, add, bytes, fixtures, headers, hex_words, repository};

const HLSL: &str = "cc clang-22 --driver-mode=dxc -spirv -fspv-target-env=vulkan1.2 -T cs_6_0 -hlsl-no-stdinc k.hlsl -Fo k.spv";

pub fn register(suite: &mut Suite) {
    for (name, path) in fixtures("shaders", "spvasm").into_iter().filter(|it| it.0 != "frame") {
        suite.add(format!("shaders::{name}"), &["spirv-as", "spirv-val", VULKAN], move |work| {
            fixture(work, &path)
        });
    }
    for producer in ["llc-22", "clang-23"] {
        suite.add(
            format!("shaders::emission::{producer}"),
            &[producer, "spirv-val", VULKAN],
            move |work| emission(work, producer),
        );
        suite.add(
            format!("shaders::a_masked_count_wraps::{producer}"),
            &[producer, "spirv-val", VULKAN],
            move |work| a_masked_count_wraps(work, producer),
        );
    }
    add!(
        suite,
        ["llc-22", "clang-22", "spirv-val", VULKAN],
        what_the_backend_gets_right_keeps_its_bytes,
        hlsl_goes_through_cc,
        lengths_are_in_llvms_data_layout,
        a_trap_can_only_stop,
    );
    add!(suite, ["spirv-val", VULKAN], the_example_runs);
    add!(suite, ["spirv-as", "spirv-val"], check_names_a_sized_copy);
}

fn fixture(work: &Work, path: &Path) {
    let text = assemble(work, path);
    let fixed = work.mend(&format!(
        "fix {} --target-env vulkan1.2 in.spv -o k.spv",
        headers(&text, "flags").join(" ")
    ));
    if let [words] = headers(&text, "says")[..] {
        fixed.exits(1).says(words);
        return;
    }
    fixed.ok();
    assert!(headers(&text, "never").iter().all(|it| !work.dis("k.spv").contains(it)));
    let (expected, input) = (hex_words(headers(&text, "expect")[0]), Vec::from_iter(0..16));
    assert_eq!(work.dispatch("k.spv", &bytes(&input), 16)[..expected.len()], expected);
}

fn check_names_a_sized_copy(work: &Work) {
    assemble(work, &crate::support::fixture("shaders/copy_between_types.spvasm"));
    work.mend("check in.spv").exits(1).says("has an OpCopyMemorySized, which its target lacks");
}

/// A shader that gets `%a` and `%b` of type `ty` from `%p` and `%q`, and stores `%r` behind them.
fn shader_ir(ty: &str, code: &str) -> String {
    let buffer = format!("target(\"spirv.VulkanBuffer\", [0 x {ty}], 12, 1)");
    let pointers = (0..).zip(["p", "q", "o"]).map(|(index, name)| {
        format!("%{name} = call ptr addrspace(11) @llvm.spv.resource.getpointer({buffer} %h, i32 {index})\n")
    });
    let table = if code.contains("%table") { "%table = alloca [4 x i32]" } else { "" };
    format!(
        "target triple = \"spirv1.5-unknown-vulkan1.2-compute\"
        @name = private unnamed_addr constant [2 x i8] c\"w\\00\"
        define void @main() \"hlsl.numthreads\"=\"1,1,1\" \"hlsl.shader\"=\"compute\" {{
        {table}
        %h = call {buffer} @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
        {}%a = load {ty}, ptr addrspace(11) %p
        %b = load {ty}, ptr addrspace(11) %q
        {code}
        store {ty} %r, ptr addrspace(11) %o
        ret void\n}}",
        pointers.collect::<String>()
    )
}

/// The backend's loop optimizer would compute the count, which is 2, as a sum of two bits.
fn a_masked_count_wraps(work: &Work, producer: &str) {
    let code = "br label %start
        start:
          %high = lshr i32 %b, 4
          %past = add i32 %high, 3
          %count = and i32 %past, 3
          %is.empty = icmp eq i32 %count, 0
          br i1 %is.empty, label %exit, label %countdown
        countdown:
          %left = phi i32 [%count, %start], [%fewer, %countdown]
          %total = phi i64 [1, %start], [%grown, %countdown]
          %long = zext i32 %left to i64
          %thrice = mul i64 %total, 3
          %grown = add i64 %thrice, %long
          %fewer = add i32 %left, -1
          %is.over = icmp eq i32 %fewer, 0
          br i1 %is.over, label %exit, label %countdown
        exit:
          %sum = phi i64 [0, %start], [%grown, %countdown]
          %r = trunc i64 %sum to i32";
    work.emit(&shader_ir("i32", code), &format!("{producer} -O2")).ok();
    assert_eq!(work.dispatch("k.spv", &bytes(&[0, 0x70]), 3)[2], 16);
}

fn emission(work: &Work, producer: &str) {
    let on_words = [
        ("%r = call i32 @llvm.ctlz(i32 %a, i1 false)", 32),
        ("%r = call i32 @llvm.bswap(i32 %b)", 0x7111_0100),
        ("%r = call i32 @llvm.ssub.sat(i32 -2147483647, i32 %b)", 1 << 31),
        ("%x = trunc i32 %b to i24\n%y = mul i24 %x, %x\n%r = zext i24 %y to i32", 1192929),
        (
            "call void @llvm.prefetch(ptr addrspace(11) %p, i32 0, i32 3, i32 1)\n%r = add i32 %a, 1",
            1,
        ),
        (
            "atomicrmw nand ptr addrspace(11) %q, i32 3 monotonic\n%r = load i32, ptr addrspace(11) %q",
            !1,
        ),
        (
            "call void @llvm.memmove(ptr addrspace(11) %p, ptr addrspace(11) %q, i32 4, i1 false)\n%r = load i32, ptr addrspace(11) %p",
            70001,
        ),
        (
            "call void @llvm.memset(ptr %table, i8 1, i64 16, i1 false)\n%g = getelementptr [4 x i32], ptr %table, i32 0, i32 %a\n%r = load i32, ptr %g",
            0x0101_0101,
        ),
        ("fence acq_rel\n%r = add i32 %a, 2", 2),
        ("call void @llvm.trap()\n%r = add i32 %a, 1", 0),
    ];
    let on_floats = [
        ("%r = call float @llvm.round(float %a)", -3.0f32),
        ("%r = call float @llvm.pow(float -2.0, float %b)", -8.0),
        ("%r = call float @llvm.copysign(float %b, float %a)", -3.0),
    ];
    let on_words = on_words.map(|(code, result)| ("i32", [0, 70001], code, result));
    let on_floats =
        on_floats.map(|(code, it)| ("float", [-2.5f32, 3.0].map(f32::to_bits), code, it.to_bits()));
    for (ty, input, code, expected) in on_words.into_iter().chain(on_floats) {
        work.emit(&shader_ir(ty, code), producer).ok();
        assert_eq!(work.dispatch("k.spv", &bytes(&input), 3)[2], expected, "{code}");
        // LLVM 23 itself indexes with 64 bits.
        assert!(producer == "clang-23" || !work.dis("k.spv").contains("Int64"), "{code}");
    }
}

fn what_the_backend_gets_right_keeps_its_bytes(work: &Work) {
    for (ty, name) in [("float", "tan"), ("float", "sqrt"), ("i32", "bitreverse")] {
        work.emit(&shader_ir(ty, &format!("%r = call {ty} @llvm.{name}({ty} %a)")), "llc-22").ok();
        work.sh("llc-22 -filetype=obj k.bc -o stock.spv").ok();
        assert_eq!(work.read("k.spv"), work.read("stock.spv"), "{name}");
    }
}

fn hlsl_goes_through_cc(work: &Work) {
    work.write(
        "k.hlsl",
        "[[vk::binding(0)]] RWStructuredBuffer<unsigned> data;
        [numthreads(1, 1, 1)] void main() { data[0] = __builtin_bswap32(data[0]); }",
    );
    work.mend(HLSL).ok().says("llvm.bswap");
    assert_eq!(work.dispatch("k.spv", &[1, 2, 3, 4], 1), [0x0102_0304]);
}

fn lengths_are_in_llvms_data_layout(work: &Work) {
    // Three lanes take 16 bytes, so 32 bytes are two rows.
    for (row, expected) in [(1, 0), (2, 7)] {
        let code = "%row = getelementptr [4 x <3 x i32>], ptr %table, i32 0, i32 %a
            store <3 x i32> <i32 7, i32 7, i32 7>, ptr %row
            call void @llvm.memset(ptr %table, i8 0, i32 32, i1 false)
            %lanes = load <3 x i32>, ptr %row
            %r = extractelement <3 x i32> %lanes, i32 2";
        let ir = shader_ir("i32", code).replace("alloca [4 x i32]", "alloca [4 x <3 x i32>]");
        work.emit(&ir, "llc-22").ok();
        assert_eq!(work.dispatch("k.spv", &bytes(&[row]), 3)[2], expected);
    }
    // clang packs the struct, so each copy is of 12 bytes.
    work.write(
        "k.hlsl",
        "[[vk::binding(0)]] RWStructuredBuffer<unsigned> data;
        struct S { unsigned tag; unsigned long big; };
        [numthreads(1, 1, 1)] void main() {
          S s[4];
          s[data[1]].big = (unsigned long)9 << 32;
          s[data[2]].big = 0;
          S t = s[data[3]];
          s[data[4]] = t;
          data[0] = (unsigned)(s[data[5]].big >> 32);
        }",
    );
    work.mend(HLSL).ok();
    assert_eq!(work.dispatch("k.spv", &bytes(&[0, 1, 2, 1, 2, 2]), 6)[0], 9);
}

fn a_trap_can_only_stop(work: &Work) {
    let ir = shader_ir("i32", "call void @llvm.trap()\n%r = add i32 %a, 1");
    work.emit(&ir, "llc-22").ok().says("; a trap can only stop here");
    work.mend("emit k.ll --producer llc-22 --trap stop -o k.spv").ok().never_says("only stop");
}

fn the_example_runs(work: &Work) {
    let (cargo, manifest) = (env!("CARGO"), repository("Cargo.toml"));
    let example = format!("--manifest-path '{}' --example shader", manifest.display());
    work.sh(&format!("'{cargo}' run --quiet --locked {example} k.spv")).ok().prints("llvm.ctlz");
    assert_eq!(work.dispatch("k.spv", &[], 1), [32]);
}
