//! Indirect calls, recursion, variadic functions and dynamic allocas, in whole programs.

use crate::support::{
    KERNEL, OPENCL, RUNTIME, Ran, Suite, TRIPLE, Work, add, counting, fixture, headers, text_of,
};

const HIP: &str = "-x hip --offload=spirv64 --cuda-device-only -nogpuinc -nogpulib \
    '-D__global__=__attribute__((global))' -Xclang -fcuda-allow-variadic-functions";
const POINTERS: &str = "#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable";

pub fn register(suite: &mut Suite) {
    let lanes = [
        ("clang-19", "llvm-spirv-19", "-O0"),
        ("clang-22", "llc-22", "-O2 -g"),
        ("clang-23", "clang-23", "-O1"),
    ];
    for (clang, producer, level) in lanes {
        for name in ["frames.hip", "virtual_sort.hip", "long_double.cl"] {
            // clang 19 has no `va_arg` in device code.
            if (name, clang) == ("frames.hip", "clang-19") {
                continue;
            }
            let tools = [clang, producer, "spirv-val", RUNTIME];
            suite.add(format!("programs::{name}::{clang}"), &tools, move |work| {
                let source = fixture(&format!("programs/{name}"));
                let language = if name.ends_with(".hip") { HIP } else { OPENCL };
                work.sh(&format!(
                    "{clang} {language} {level} -emit-llvm -c '{}' -o k.bc",
                    source.display()
                ))
                .ok();
                work.mend(&format!("emit k.bc --producer {producer} -o k.spv"))
                    .ok()
                    .never_says("recursive");
                work.assert_computes("k.spv", headers(&text_of(source), "expect")[0]);
            });
        }
    }
    add!(
        suite,
        ["clang-22", "llc-22", "spirv-link", "spirv-val", RUNTIME],
        a_large_struct_with_a_pointer_is_copied_by_a_loop,
        running_out_of_stack_is_a_trap,
        a_bad_function_pointer_is_a_trap,
        a_link_sees_the_whole_program,
        an_extension_that_is_named_is_used,
        what_a_loop_cannot_do_is_reported,
        each_alloca_in_a_loop_is_new_until_the_stack_is_restored,
    );
}

fn build(work: &Work, flags: &str, source: &str) -> Ran {
    work.write("k.cl", format!("{POINTERS}\n{source}"));
    work.mend(&format!("cc {flags} clang-22 {OPENCL} -O1 -gline-tables-only -c k.cl -o k.spv"))
}

fn assert_traps(work: &Work, words: &str) {
    work.execute("k.spv", &counting(), 4, 1).ok().prints(words);
    assert_eq!(work.read("out.bin"), [0; 4]);
}

fn running_out_of_stack_is_a_trap(work: &Work) {
    let source = "uint nest(uint n) { return n ? n - 3 * nest(n - 1) : 0; }
        kernel void k(global uchar *in, global uint *out) { *out = nest(in[100]) & 255; }";
    build(work, "", source).ok();
    work.assert_computes(
        "k.spv",
        &format!("{:x}", (1..=100u8).fold(0u8, |it, n| n.wrapping_sub(it.wrapping_mul(3)))),
    );
    build(work, "--stack-size 1000", source).ok();
    assert_traps(work, "k.cl:2, work-item (0, 0, 0): the stack of 1000 bytes is used up");

    let huge = "kernel void k(global uchar *in, global uint *out) {
        volatile private char *row = __builtin_alloca(-(ulong)in[1]); *out = row[0] = 1; }";
    build(work, "", huge).ok();
    assert_traps(work, "raise --stack-size");
}

fn a_bad_function_pointer_is_a_trap(work: &Work) {
    let source = "uint one(void) { return 1; } uint next(uint x) { return x + 1; }
        kernel void k(global uchar *in, global uint *out) {
          uint (*volatile chosen)(void) = in[0] ? one : (uint (*)(void))next; *out = chosen(); }";
    build(work, "", source).ok();
    assert_traps(work, "holds no function of the called type");
}

fn a_link_sees_the_whole_program(work: &Work) {
    let kernel = "kernel void k(global uchar *in, global uint *out)";
    work.write(
        "apply.cl",
        format!("{POINTERS}\nuint apply(uint (*f)(uint), uint x) {{ return f(x) + 1; }}"),
    );
    work.write(
        "k.cl",
        format!(
            "{POINTERS}\nuint apply(uint (*)(uint), uint);
        static uint square(uint x) {{ return x * x; }}
        {kernel} {{ *out = apply(square, in[5]); }}"
        ),
    );
    let cc = format!("clang-22 {OPENCL} -O1");
    work.mend(&format!("cc {cc} apply.cl k.cl -o k.spv")).ok();
    work.assert_computes("k.spv", "1a");
    work.mend(&format!("cc --for-linking {cc} -c apply.cl -o apply.spv"))
        .exits(1)
        .says("needs the whole program")
        .says("apply.cl:2");
    work.mend(&format!("cc --for-linking {cc} -c k.cl -o unit.spv")).ok();
    work.mend(&format!("cc {cc} apply.cl unit.spv -o k.spv"))
        .exits(1)
        .says("needs the whole program");

    work.write("odd.cl", "uint even(uint); uint odd(uint n) { return n ? 2 * even(n - 1) : 1; }");
    work.write(
        "k.cl",
        format!(
            "uint odd(uint); uint even(uint n) {{ return n ? 1 + odd(n - 1) : 0; }}
        {kernel} {{ *out = even(in[6]); }}"
        ),
    );
    work.mend(&format!("cc {cc} odd.cl k.cl -o k.spv")).ok().never_says("recursive");
    work.assert_computes("k.spv", "7");

    // A copy of clang has no llvm-link beside it.
    work.sh("mkdir lone && cp \"$(command -v clang-22)\" lone").ok();
    let lone = format!("lone/{cc} -resource-dir \"$(clang-22 -print-resource-dir)\"");
    work.sh(&format!("spirv-mend cc {lone} odd.cl k.cl -o k.spv")).ok().says("is recursive");
}

fn an_extension_that_is_named_is_used(work: &Work) {
    for (name, extension, instruction) in [
        ("indirect-calls", "function_pointers", "OpFunctionPointerCallINTEL"),
        ("dynamic-allocas", "variable_length_array", "OpVariableLengthArrayINTEL"),
    ] {
        work.copy(&[&format!("quirks/{name}.ll")]);
        for (list, is_used) in [(format!("+SPV_INTEL_{extension}"), true), ("all".into(), false)] {
            work.mend(&format!(
                "emit {name}.ll --validate off --producer llc-22 -o k.spv -- --spirv-ext={list}"
            ))
            .ok();
            assert_eq!(work.sh("spirv-dis k.spv").text().contains(instruction), is_used, "{list}");
        }
    }
}

fn what_a_loop_cannot_do_is_reported(work: &Work) {
    let barrier = "uint nest(uint n) { barrier(1); return n ? n - 3 * nest(n - 1) : 0; }
        kernel void k(global uint *p) { *p = nest(*p); }";
    build(work, "", barrier).ok().says("`nest` reaches a barrier");
    let image = "uint nest(image1d_t it, uint n) { return n ? n - 3 * nest(it, n - 1) : get_image_width(it); }
        kernel void k(image1d_t it, global uint *p) { *p = nest(it, *p); }";
    build(work, "", image).ok().says("`nest` is recursive");
}

/// The first loop chains its allocas, and the second would use up the stack without its restore.
fn each_alloca_in_a_loop_is_new_until_the_stack_is_restored(work: &Work) {
    let body = "entry:
          br label %chain
        chain:
          %i = phi i32 [1, %entry], [%j, %chain]
          %previous = phi ptr [null, %entry], [%node, %chain]
          %node = alloca i32
          store i32 %i, ptr %node
          %j = add i32 %i, 1
          %is.long = icmp eq i32 %j, 6
          br i1 %is.long, label %scoped, label %chain
        scoped:
          %n = phi i32 [1, %chain], [%m, %scoped]
          %saved = call ptr @llvm.stacksave.p0()
          %row = alloca i32, i32 %n
          store volatile i32 0, ptr %row
          call void @llvm.stackrestore.p0(ptr %saved)
          %m = add i32 %n, 1
          %is.done = icmp eq i32 %m, 1000
          br i1 %is.done, label %exit, label %scoped
        exit:
          %fourth = load i32, ptr %previous
          store i32 %fourth, ptr addrspace(1) %out
          ret void";
    work.emit(&format!("{TRIPLE}\n{KERNEL} {{\n{body}\n}}"), "llc-22").ok();
    work.assert_computes("k.spv", "4");
}

/// The second copy overlaps its source.
fn a_large_struct_with_a_pointer_is_copied_by_a_loop(work: &Work) {
    let body = "%room = alloca [600 x i32], align 8
        %first = load %record, ptr addrspace(1) %in
        store %record %first, ptr %room
        %second = load %record, ptr %room
        %further = getelementptr i8, ptr %room, i64 8
        store %record %second, ptr %further
        %last = getelementptr i8, ptr %room, i64 260
        %word = load i32, ptr %last
        store i32 %word, ptr addrspace(1) %out
        ret void";
    let record = "%record = type { ptr addrspace(1), [62 x i32] }";
    work.emit(&format!("{TRIPLE}\n{record}\n{KERNEL} {{\n{body}\n}}"), "llc-22").ok();
    work.assert_computes("k.spv", "fffefdfc");
    assert!(work.dis("k.spv").matches("OpLoad").count() < 62);
}
