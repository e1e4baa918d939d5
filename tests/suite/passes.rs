//! `--dump`, and what the clean-up removes.

use crate::support::{KERNEL, OPENCL, RUNTIME, Suite, TRIPLE, Work, add};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["clang-19", "llvm-spirv-19", "llvm-as-19", "clang-22", "llc-22", "spirv-val", RUNTIME],
        each_pass_that_changes_something_is_dumped,
        the_modules_of_a_container_are_dumped_apart,
        a_pure_call_goes_with_the_hint_that_it_fed,
    );
}

fn listing(work: &Work, folder: &str) -> String {
    work.sh(&format!("cd {folder}; echo *")).ok().text().trim().into()
}

fn each_pass_that_changes_something_is_dumped(work: &Work) {
    work.copy(&["scoreboard/kernels/prefetch.cl", "quirks/odd-widths.ll", "containers/good.spv"]);
    work.mend(&format!("cc --dump a --strip debug clang-22 {OPENCL} -O2 -c prefetch.cl -o k.spv"))
        .ok();
    assert_eq!(
        listing(work, "a"),
        "001-mark-calls.ll 002-producer.spv 003-lower.spv 004-strip-debug.spv"
    );
    work.sh("grep -q spirv-mend.1:llvm.prefetch a/001-mark-calls.ll").ok();
    assert!(work.read("a/004-strip-debug.spv") == work.read("k.spv"));

    work.mend("emit odd-widths.ll --producer llvm-spirv-19 --dump b/c -o k.spv").ok();
    assert_eq!(
        listing(work, "b/c"),
        "001-contain-widths.ll 002-define-placeholders.ll 003-producer.spv \
         004-declare-placeholders.spv 005-restore-widths.spv 006-lower.spv 007-integer-widths.spv"
    );

    work.mend("fix good.spv --dump idle -o k.spv").ok();
    assert!(!work.exists("idle"));
    work.mend("fix a/002-producer.spv --dump good.spv -o new.spv").exits(2).says("cannot write");
    assert!(!work.exists("new.spv"));
}

fn the_modules_of_a_container_are_dumped_apart(work: &Work) {
    work.copy(&["containers/good.spv"]);
    work.sh("cp good.spv other.spv; ar rc both.a good.spv other.spv").ok();
    work.mend("fix both.a --strip debug --dump d -o out.a").ok();
    assert_eq!(listing(work, "d"), "module-1 module-2");
    assert_eq!(listing(work, "d/module-2"), "001-strip-debug.spv");
}

fn a_pure_call_goes_with_the_hint_that_it_fed(work: &Work) {
    let ir = |stored: &str| {
        format!(
            "{TRIPLE}\ndeclare spir_func i64 @strlen(ptr addrspace(1))\n{KERNEL} {{
             %text = getelementptr i8, ptr addrspace(1) %out, i64 8
             %length = call spir_func i64 @strlen(ptr addrspace(1) %text)
             %end = getelementptr i8, ptr addrspace(1) %in, i64 %length
             call void @llvm.prefetch.p1(ptr addrspace(1) %end, i32 0, i32 3, i32 1)
             %next = add i64 {stored}, 7\n store i64 %next, ptr addrspace(1) %out\n ret void\n}}"
        )
    };
    for (stored, has_loop) in [("0", false), ("%length", true)] {
        work.emit(&ir(stored), "llc-22").ok();
        let code = work.dis("k.spv");
        assert_eq!((code.contains("OpFunctionCall"), code.contains("OpPhi")), (has_loop, has_loop));
        work.assert_computes("k.spv", "7");
    }
    work.emit(&ir("0"), "llc-22").ok();
    work.mend("emit k.bc --producer llc-22 --keep strlen -o kept.spv").ok();
    assert!(work.dis("kept.spv").contains("OpFunctionCall"));
}
