//! A program's own functions against built-ins of the same name, and the linkage of variables.

use crate::support::{KERNEL, PRODUCERS, RUNTIME, Suite, TRIPLE, Work, add, words};

pub fn register(suite: &mut Suite) {
    add!(suite, ["clang-22", "llc-22"], every_overload_in_clangs_header_is_a_built_in);
    add!(
        suite,
        ["clang-19", "llvm-spirv-19", "clang-22", "llc-22", "spirv-link", "spirv-val", RUNTIME],
        an_own_overload_in_another_unit_is_called,
        a_weak_import_cannot_be_tested_before_linking,
    );
    for producer in PRODUCERS {
        suite.add(
            format!("symbols::each_work_item_has_its_thread_locals::{producer}"),
            &[producer, RUNTIME],
            move |work| each_work_item_has_its_thread_locals(work, producer),
        );
    }
}

fn every_overload_in_clangs_header_is_a_built_in(work: &Work) {
    let dump = "clang-22 --target=spirv64 -x cl -cl-no-stdinc -include opencl-c.h -fsyntax-only -Xclang -ast-dump=json /dev/null";
    let named = "-Xclang -cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue";
    let names = work.sh(&format!(
        "({dump} -cl-std=CL2.0; {dump} -cl-std=CL3.0 {named}) | grep -o '\"_Z[^\"]*\"' | sort -u"
    ));
    let names = names.ok().text();
    assert!(names.lines().count() > 10_000);
    let declarations: String =
        names.lines().map(|name| format!("declare void @{name}()\n")).collect();
    // The one overload that is the program's own makes the pass run.
    let ir = format!(
        "{TRIPLE}\n{declarations}declare void @_Z3anyj()\n{KERNEL} {{\ncall void @_Z3anyj()\nret void\n}}"
    );
    work.write("k.ll", ir);
    work.mend("emit k.ll --producer llc-22 --for-linking --dump dump -o k.spv").ok();
    let hidden =
        work.sh("grep -ho '^declare.*spirv-mend.own.*' dump/*hide-own-functions*").ok().text();
    assert_eq!(hidden, "declare void @_Z18spirv-mend.own.anyj()\n");
}

fn an_own_overload_in_another_unit_is_called(work: &Work) {
    let peak =
        "float __attribute__((overloadable)) atomic_max(volatile global float *peak, float x)";
    let scaled = "float __attribute__((overloadable)) convert_float(int x, int bits)";
    work.write(
        "library.cl",
        format!("{peak} {{ return *peak = -x; }}\n{scaled} {{ return x >> bits; }}"),
    );
    work.write(
        "k.cl",
        format!("{peak}; {scaled};
        kernel void k(global uchar *in, global float *out) {{ atomic_max(out, -convert_float((int)in[8], 2)); }}"),
    );
    for clang in ["clang-19", "clang-22"] {
        work.mend(&format!(
            "cc --for-linking {clang} --target=spirv64 -cl-std=CL1.2 -O2 -c k.cl library.cl"
        ))
        .ok();
        work.sh("spirv-link --allow-pointer-mismatch k.o library.o -o k.spv").ok();
        work.assert_computes("k.spv", "40000000");
    }
}

fn a_weak_import_cannot_be_tested_before_linking(work: &Work) {
    work.copy(&["quirks/weak-imports.ll"]);
    let emit = "emit weak-imports.ll --producer llc-22 -o k.spv";
    work.mend(emit).ok().says("`hook` is weak and not defined");
    work.mend(&format!("{emit} --for-linking")).exits(1).says("whether the weak `hook` is defined");
}

fn each_work_item_has_its_thread_locals(work: &Work, producer: &str) {
    let ir = format!(
        "{TRIPLE}
        @calls = internal thread_local global i32 0
        @step = internal thread_local constant i32 1
        declare spir_func i64 @_Z13get_global_idj(i32)
        declare ptr @llvm.threadlocal.address.p0(ptr)
        define spir_func i32 @count() noinline {{
          %place = call ptr @llvm.threadlocal.address.p0(ptr @calls)
          %constant = call ptr @llvm.threadlocal.address.p0(ptr @step)
          %old = load volatile i32, ptr %place
          %step = load i32, ptr %constant
          %new = add i32 %old, %step
          store volatile i32 %new, ptr %place
          ret i32 %new
        }}
        {KERNEL} {{
          %id = call spir_func i64 @_Z13get_global_idj(i32 0)
          call spir_func i32 @count()
          %count = call spir_func i32 @count()
          %place = getelementptr i32, ptr addrspace(1) %out, i64 %id
          store i32 %count, ptr addrspace(1) %place
          ret void
        }}"
    );
    work.emit(&ir, producer).ok();
    assert_eq!(words(&work.launch("k.spv", &[], 32, 8)), [2; 8]);
}
