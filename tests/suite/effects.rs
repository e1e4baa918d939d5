//! A command has the same effects on files through `cc` as with the stock clang.

use crate::support::{Suite, Work};

/// Shell lines, in which `$C` is the compiler. Each prints what a listing of files cannot show.
const LINES: [(&str, &str); 15] = [
    ("dependencies_only", "echo precious > k.bc; $C -MM -c k.cl -o k.d"),
    ("syntax_only", "echo precious > k.bc; $C -fsyntax-only -c k.cl -o k.spv"),
    ("another_action", "$C -Xclang -emit-llvm-bc -c k.cl -o k.bc"),
    (
        "working_directory",
        "mkdir d; cp k.cl d; echo precious > k.o; $C -working-directory $PWD/d -MD -c k.cl",
    ),
    ("piped_source", "cat k.cl | $C -x cl -c /proc/self/fd/0 -o k.spv"),
    ("piped_include", "echo '#error piped' | $C --include=/dev/stdin -c k.cl -o k.spv"),
    (
        "piped_temps",
        "cat k.cl | $C -save-temps -x cl -c - -o k.spv; grep -c 'void k(' ./*.cli; rm ./*.cli ./*.s",
    ),
    ("old_output", "echo old > k.spv; $C -c bad.cl -o k.spv"),
    ("later_sources", "$C -c bad.cl k.cl"),
    ("temps_of_a_failure", "$C -save-temps -c bad.cl || grep -c nope bad.cli; rm bad.cli"),
    ("linked_output", "echo old > keep; chmod 755 keep; ln -s keep k.spv; $C -c k.cl -o k.spv"),
    ("long_argument", "printf -- '-DX=%0140000d' 0 > r; $C @r -c k.cl; rm r"),
    (
        "driver_outputs",
        "$C -v -gen-cdb-fragment-path db -fproc-stat-report=p -c k.cl 2> said
        grep -c 'clang version' said; grep -o '\"-c\".*' db/*; cut -d, -f2 p; rm -r said db p",
    ),
    (
        "backend_remarks",
        "$C -fsave-optimization-record -c k.cl; grep -c asm-printer k.opt.yaml || true; rm k.opt.yaml",
    ),
    ("full_stderr", "echo '#warning w' >> k.cl; $C -c k.cl 2> /dev/full || true"),
];

/// On the translator's lane, these take another way than on the backend's.
const WITH_TRANSLATOR: [&str; 3] = ["working_directory", "later_sources", "linked_output"];

pub fn register(suite: &mut Suite) {
    for (name, line) in LINES {
        suite.add(format!("effects::{name}::clang-22"), &["clang-22", "spirv-as"], move |work| {
            compare(work, "clang-22", line)
        });
        if WITH_TRANSLATOR.contains(&name) {
            let tools = ["clang-19", "llvm-spirv-19"];
            suite.add(format!("effects::{name}::clang-19"), &tools, move |work| {
                compare(work, "clang-19", line)
            });
        }
    }
}

fn compare(work: &Work, clang: &str, line: &str) {
    let effects = |folder: &str, launcher: &str| {
        work.write(&format!("{folder}/k.cl"), "kernel void k(global int *a) { *a = 1; }\n");
        work.write(&format!("{folder}/bad.cl"), "kernel void k(global int *a) { *a = nope; }\n");
        let ran = work.sh(&format!("cd {folder}; C='{launcher} {clang} --target=spirv64'; {line}"));
        // The checksum of bitcode depends on the folder, so its magic number stands for it.
        let list = "find . -printf '%p %y %m\n' | sort
            find . -type f ! -name '*.bc' ! -name '*.d' | sort | xargs cksum
            find . -name '*.bc' | sort | xargs -r head -c 2";
        (ran.status, ran.text(), work.sh(&format!("cd {folder}; {list}")).ok().text())
    };
    assert_eq!(effects("ours", "spirv-mend cc --no-repair --validate off"), effects("stock", ""));
}
