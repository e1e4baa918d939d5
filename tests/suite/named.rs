//! What the user enabled by name is left to the producer.

use crate::support::{KERNEL, Suite, TRIPLE, Work, add};

const BACKEND: &str = "llc-22";
const TRANSLATOR: &str = "llvm-spirv-19";

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        [BACKEND, TRANSLATOR, "spirv-dis"],
        an_instruction_needs_the_name_of_its_extension,
        an_annotation_becomes_a_decoration,
        four_bits_stay_where_other_widths_go,
        a_kernel_keeps_its_odd_lanes,
        a_marked_float_atomic_uses_its_extension,
        a_blocking_pipe_has_no_result,
        preserved_attributes_are_valid,
        an_unpublished_capability_is_named,
    );
}

fn kernel(code: &str, globals: &str) -> String {
    format!("{TRIPLE}\n{globals}\n{KERNEL} {{\n{code}\nret void\n}}")
}

fn listing(work: &Work, ir: &str, producer: &str, extensions: &str) -> String {
    work.emit(ir, &format!("{producer} --spirv-ext={extensions}")).ok();
    work.sh("spirv-dis k.spv").ok().text()
}

fn an_instruction_needs_the_name_of_its_extension(work: &Work) {
    let code = r#"%word = load i32, ptr addrspace(1) %in
        %likely = call i32 @llvm.expect.i32(i32 %word, i32 1)
        %reversed = call i32 @llvm.bitreverse.i32(i32 %likely)
        call void asm sideeffect "", "~{memory}"()
        store i32 %reversed, ptr addrspace(1) %out"#;
    let names = "+SPV_KHR_expect_assume,+SPV_KHR_bit_instructions,+SPV_INTEL_inline_assembly";
    for (extensions, is_used) in [(names, true), ("+all", false)] {
        let text = listing(work, &kernel(code, ""), TRANSLATOR, extensions);
        for op in ["OpExpectKHR", "OpBitReverse", "OpAsmCallINTEL"] {
            assert_eq!(text.contains(op), is_used, "{op} with {extensions}");
        }
    }
}

fn an_annotation_becomes_a_decoration(work: &Work) {
    let hint = r#"@hint = private addrspace(1) constant [13 x i8] c"{6442:\221,2\22}\00", section "llvm.metadata""#;
    let code = "%at = getelementptr i32, ptr addrspace(1) %in, i64 1
        %p = call ptr addrspace(1) @llvm.ptr.annotation.p1.p1(ptr addrspace(1) %at,
            ptr addrspace(1) @hint, ptr addrspace(1) @hint, i32 1, ptr addrspace(1) null)
        %word = load i32, ptr addrspace(1) %p
        store i32 %word, ptr addrspace(1) %out";
    for producer in [BACKEND, TRANSLATOR] {
        let text = listing(work, &kernel(code, hint), producer, "+SPV_INTEL_cache_controls");
        assert!(text.contains("CacheControlLoadINTEL"), "{producer}");
    }
}

fn four_bits_stay_where_other_widths_go(work: &Work) {
    let functions = "define spir_func i4 @next(i4 %x) {
        %r = add i4 %x, 1
        ret i4 %r
    }
    define spir_func i33 @third(i33 %x) {
        %r = udiv i33 %x, 3
        ret i33 %r
    }";
    let text = listing(work, &kernel("", functions), BACKEND, "+SPV_INTEL_int4");
    assert!(text.contains("OpTypeInt 4 ") && !text.contains("OpTypeInt 33 "));
}

fn a_marked_float_atomic_uses_its_extension(work: &Work) {
    let callee = "@_Z25atomic_fetch_sub_explicitPU3AS1VU7_Atomicff12memory_order";
    let ir = kernel(
        &format!("call spir_func float {callee}(ptr addrspace(1) %out, float 1.0, i32 0)"),
        &format!("declare spir_func float {callee}(ptr addrspace(1), float, i32)"),
    );
    let text = listing(work, &ir, BACKEND, "+SPV_EXT_shader_atomic_float_add");
    assert!(text.contains("OpAtomicFAddEXT") && text.contains("OpFNegate"));
}

fn a_blocking_pipe_has_no_result(work: &Work) {
    let (callee, pipe) =
        ("@_Z29__spirv_ReadPipeBlockingINTEL8ocl_pipePU3AS4iii", r#"target("spirv.Pipe", 0)"#);
    let function = format!(
        "declare spir_func void {callee}({pipe}, ptr addrspace(4), i32, i32)
        define spir_func void @read({pipe} %pipe, ptr addrspace(4) %slot) {{
            call spir_func void {callee}({pipe} %pipe, ptr addrspace(4) %slot, i32 4, i32 4)
            ret void
        }}"
    );
    let text = listing(work, &kernel("", &function), TRANSLATOR, "+SPV_INTEL_blocking_pipes");
    assert!(text.contains("OpReadPipeBlocking"));
}

fn preserved_attributes_are_valid(work: &Work) {
    let code = "%word = load i32, ptr addrspace(1) %in
        %swapped = call i32 @llvm.bswap.i32(i32 %word)
        store i32 %swapped, ptr addrspace(1) %out";
    let ir = kernel(code, "define spir_func void @f() nounwind { ret void }");
    work.emit(&ir, &format!("{TRANSLATOR} --spirv-preserve-auxdata")).ok();
    work.sh("spirv-val k.spv").ok();
    assert_eq!(work.sh("spirv-dis k.spv").ok().text().matches("OpExtInst %void").count(), 1);
}

fn an_unpublished_capability_is_named(work: &Work) {
    let matrix = r#"target("spirv.JointMatrixINTEL", float, 8, 8, 3, 3, 2)"#;
    let ir = kernel("", &format!("define spir_func void @f({matrix} %m) {{ ret void }}"));
    work.emit(&ir, &format!("{TRANSLATOR} --spirv-ext=+SPV_INTEL_joint_matrix"))
        .exits(1)
        .says("capability 6118 is not in Khronos's grammar")
        .says("SPV_INTEL_joint_matrix");
}

fn a_kernel_keeps_its_odd_lanes(work: &Work) {
    let ir = format!(
        "{TRIPLE}
        define spir_kernel void @k(<2 x i2> %lanes, ptr addrspace(1) %out) {{
          %lane = extractelement <2 x i2> %lanes, i32 1
          %word = zext i2 %lane to i32
          store i32 %word, ptr addrspace(1) %out
          ret void
        }}"
    );
    let text = listing(work, &ir, BACKEND, "+SPV_ALTERA_arbitrary_precision_integers");
    assert!(text.contains("%lanes = OpFunctionParameter %v2u2"), "{text}");
}
