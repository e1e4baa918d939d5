//! Signals, and a lack of memory or of room: each gives a clear error or a clean end.

use crate::support::{KERNEL, Suite, TRIPLE, Work, add};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["spirv-val"],
        a_file_that_shrinks_is_an_error,
        a_lack_of_memory_is_an_error,
        a_signal_ends_the_validator,
        an_ignored_sigchld_loses_no_verdict,
    );
    add!(suite, ["llvm-spirv-19", "spirv-val"], a_full_temporary_folder_is_not_the_inputs_fault);
}

fn a_file_that_shrinks_is_an_error(work: &Work) {
    work.copy(&["containers/good.spv"]);
    work.write("row", work.read("good.spv").repeat(8));
    work.script("shrinker", ": > row");
    work.sh("RAYON_NUM_THREADS=1 spirv-mend check row --spirv-val ./shrinker")
        .exits(2)
        .says("cannot read `row`: it was truncated");
}

/// The limit leaves room for the program, the file and the module's words, but not for its index.
fn a_lack_of_memory_is_an_error(work: &Work) {
    work.copy(&["containers/good.spv"]);
    let nops = crate::support::bytes(&[1 << 16]).repeat(6 << 20);
    work.write("large.spv", [work.read("good.spv"), nops].concat());
    work.sh("ulimit -v 80000; spirv-mend fix large.spv -o out.spv --validate off")
        .exits(2)
        .says("not enough memory: cannot allocate");
    assert!(!work.exists("out.spv"));
}

/// Its output is a pipe that closes only when the script and its child have both ended.
fn a_signal_ends_the_validator(work: &Work) {
    work.copy(&["containers/good.spv"]);
    for (signal, slow) in [("TERM", "sleep 20; :"), ("KILL", "exec sleep 20")] {
        work.script("slow", &format!("exec >&3; kill -{signal} $PPID; {slow}"));
        let start = std::time::Instant::now();
        work.sh("exec spirv-mend check good.spv --spirv-val ./slow 3>&1");
        assert!(start.elapsed().as_secs() < 15, "the validator outlived SIG{signal}");
    }
}

fn an_ignored_sigchld_loses_no_verdict(work: &Work) {
    work.copy(&["containers/good.spv"]);
    work.script("program", "exec spirv-val \"$@\"");
    work.sh("env --ignore-signal=CHLD spirv-mend check good.spv --spirv-val ./program").ok();
}

/// The bitcode fits under the limit on a file's size, and the larger module does not.
fn a_full_temporary_folder_is_not_the_inputs_fault(work: &Work) {
    let stores = "store volatile i32 1, ptr addrspace(1) %out\n".repeat(2000);
    work.write("k.ll", format!("{TRIPLE}\n{KERNEL} {{\n{stores}ret void\n}}"));
    work.sh(
        "trap '' XFSZ; ulimit -f 48; spirv-mend emit k.ll --producer llvm-spirv-19 -o /dev/null",
    )
    .exits(2)
    .says("cannot write temporary files")
    .never_says("truncated");
    work.assert_no_temporaries();
}
