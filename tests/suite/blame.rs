//! A failure names the party that caused it.

use crate::support::{KERNEL, OPENCL, Suite, TRIPLE, Work, add};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["clang-19", "llvm-spirv-19", "clang-22", "llc-22", "spirv-as", "spirv-val"],
        an_invalid_module_is_its_authors,
        an_invalid_module_passes_only_as_the_stock_one_does,
        an_invalid_link_passes_only_as_the_stock_one_does,
        a_capability_that_was_added_is_spirv_mends,
        a_producer_that_dies_gets_a_message,
        a_width_that_is_carried_is_not_blamed,
        a_width_that_is_not_carried_is,
        help_names_only_the_intrinsic_at_fault,
        the_version_is_the_producers_own,
    );
}

/// Has `emit` run a script as its translator, and mark with the library of this program.
fn emit_with_script(
    work: &Work,
    input: &str,
    script: &str,
    library_of: &str,
) -> crate::support::Ran {
    work.script("fake/llvm-spirv", script);
    let library = work.libllvm_of(library_of);
    work.mend(&format!("emit {input} --producer fake/llvm-spirv --libllvm {library} -o k.spv"))
}

fn an_invalid_module_is_its_authors(work: &Work) {
    work.copy(&["quirks/freeze.ll"]);
    work.write("bad.spvasm", "; -- kernel\n%sum = OpIAdd %void %void %void\n");
    crate::modules::assemble(work, &work.path("bad.spvasm"));
    work.mend("fix in.spv -o k.spv").exits(1).says("the input is invalid");
    emit_with_script(work, "freeze.ll", "cp in.spv \"$3\"", "llvm-spirv-19")
        .exits(1)
        .says("`llvm-spirv` wrote a module that is invalid")
        .never_says("the input");
    emit_with_script(work, "freeze.ll", "head -c 28 in.spv >\"$3\"", "llvm-spirv-19")
        .exits(1)
        .says("the one that `llvm-spirv` wrote");
}

/// Writes `bad.spv`, which is invalid beyond repair, and two kernels. llvm-spirv fails on the
/// one in `cured.cl` unless it is marked.
fn write_invalid_module_and_sources(work: &Work) {
    work.write("bad.spvasm", "; -- kernel\n%sum = OpIAdd %void %void %void\n");
    crate::modules::assemble(work, &work.path("bad.spvasm"));
    work.sh("mv in.spv bad.spv").ok();
    work.write("plain.cl", "kernel void k(global int *a) { *a = 1; }");
    work.write("cured.cl", "kernel void k(global int *a) { __builtin_prefetch(a); }");
}

fn an_invalid_module_passes_only_as_the_stock_one_does(work: &Work) {
    write_invalid_module_and_sources(work);
    let real = which::which("llvm-spirv-19").unwrap();
    let translate = format!("'{}' \"$@\" || exit; for last; do :; done", real.display());
    let spoil = "cp bad.spv \"$last\" 2> /dev/null || true";
    let build = |source: &str| work.mend(&format!("cc clang-19 {OPENCL} -c {source} -o k.spv"));
    work.script("bin/llvm-spirv-19", &format!("{translate}; [ $# = 1 ] || {spoil}"));
    build("plain.cl").ok().says("warning: `llvm-spirv-19` wrote a module that is invalid");
    build("cured.cl").exits(1).says("without spirv-mend the build fails");
    assert!(!work.exists("k.spv"));

    // This one is marked too, but the stock translator writes a valid module for it.
    work.copy(&["emission/bool_to_float.cl"]);
    work.script(
        "bin/llvm-spirv-19",
        &format!("{translate}; [ \"${{1##*/}}\" != marked.bc ] || {spoil}"),
    );
    build("-O2 bool_to_float.cl").exits(1).says("without spirv-mend the module is valid");
}

fn an_invalid_link_passes_only_as_the_stock_one_does(work: &Work) {
    write_invalid_module_and_sources(work);
    work.script("own/spirv-link", "for last; do :; done; cp bad.spv \"$last\"");
    let build = |source: &str| work.mend(&format!("cc clang-19 -B own {OPENCL} {source} -o k.spv"));
    build("plain.cl").ok().says("warning: `spirv-link` wrote a module that is invalid");
    build("cured.cl").exits(1).says("without spirv-mend the build fails");
}

fn a_capability_that_was_added_is_spirv_mends(work: &Work) {
    let text = "OpCapability Addresses\nOpCapability Kernel\nOpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k \"k\"\n%void = OpTypeVoid\n%int = OpTypeInt 32 0
        %generic = OpTypePointer Generic %int\n%type = OpTypeFunction %void
        %k = OpFunction %void None %type\n%entry = OpLabel\nOpReturn\nOpFunctionEnd";
    work.assemble("in.spv", text, "1.0");
    work.mend("fix in.spv -o k.spv --target-env opencl1.2")
        .exits(1)
        .says("spirv-mend added the capability GenericPointer")
        .never_says("the input is");
    work.assemble("in.spv", &format!("OpCapability GenericPointer\n{text}"), "1.0");
    work.mend("fix in.spv -o k.spv --target-env opencl1.2").exits(1).says("the input is invalid");
}

fn a_producer_that_dies_gets_a_message(work: &Work) {
    work.copy(&["quirks/odd-widths.ll", "scoreboard/kernels/prefetch.cl"]);
    emit_with_script(work, "odd-widths.ll", "kill -SEGV $$", "llvm-spirv-19")
        .exits(139)
        .says("`llvm-spirv` was ended by signal 11 (SIGSEGV)")
        .never_says("i24");
    work.script("bin/llvm-spirv-19", "kill -KILL $$");
    work.mend(&format!("cc clang-19 {OPENCL} -c prefetch.cl"))
        .exits(137)
        .says("SIGKILL")
        .never_says("crashed");
}

fn a_width_that_is_carried_is_not_blamed(work: &Work) {
    let ir = |cause: &str| {
        format!(
            "{TRIPLE}\n{KERNEL} {{\n%word = load i32, ptr addrspace(1) %in\n%odd = trunc i32 %word to i24
             store i24 %odd, ptr addrspace(1) %out\n{cause}\nret void\n}}
             declare spir_func i64 @_Z20__spirv_ReadClockKHRi(i32)"
        )
    };
    let clock = "%time = call spir_func i64 @_Z20__spirv_ReadClockKHRi(i32 1)";
    let refused =
        work.emit(&ir(clock), "llvm-spirv-19").says("SPV_KHR_shader_clock").never_says("i24");
    assert_ne!(refused.status, Some(0));
    work.emit(&ir("%time = call i64 @llvm.x86.rdtsc()"), "llvm-spirv-19")
        .exits(1)
        .says("rdtsc")
        .never_says("i24");
}

fn a_width_that_is_not_carried_is(work: &Work) {
    work.write("k.ll", format!(
        "{TRIPLE}\n{KERNEL} {{\n%x = load i136, ptr addrspace(1) %in\n%a = mul i136 %x, %x\nstore i136 %a, ptr addrspace(1) %out
         %b = load i48, ptr addrspace(1) %in\nstore i48 %b, ptr addrspace(1) %out\nret void\n}}"
    ));
    let dislikes_i136 =
        "[ \"$1\" = --version ] || ! llvm-dis-19 \"$2\" -o - | grep -q i136 || exit 1
        exec llvm-spirv-19 \"$@\"";
    emit_with_script(work, "k.ll", dislikes_i136, "llvm-spirv-19")
        .exits(1)
        .says("cannot carry this use of a 136-bit integer")
        .never_says("i48")
        .never_says("llvm-spirv 19");
}

fn help_names_only_the_intrinsic_at_fault(work: &Work) {
    let body = "call void @llvm.amdgcn.s.sleep(i32 1)\ncall void @llvm.amdgcn.s.barrier()";
    work.emit(&format!("{TRIPLE}\n{KERNEL} {{\n{body}\nret void\n}}"), "llvm-spirv-19")
        .exits(1)
        .says("`--erase llvm.amdgcn.s.sleep`");
    let emit = "emit k.bc --producer llvm-spirv-19 -o k.spv";
    work.mend(&format!("{emit} --erase llvm.amdgcn"))
        .exits(1)
        .says("no rule for `llvm.amdgcn.s.barrier`");
    work.mend(&format!("{emit} --erase llvm.amdgcn.s.sleep"))
        .exits(1)
        .says("s.barrier")
        .never_says("s.sleep");
}

fn the_version_is_the_producers_own(work: &Work) {
    work.copy(&["quirks/odd-widths.ll"]);
    work.script("new/llc", "exec llc-22 \"$@\"");
    let older = work.libllvm_of("llvm-spirv-19");
    work.mend(&format!("emit odd-widths.ll --producer new/llc --libllvm {older} -o k.spv")).ok();
}
