//! Whole programs: what must run right, and what must be refused at its line.

use std::path::Path;

use crate::support::{
    INTEL, KERNEL, LANES, MEND, OPENCL, PRODUCERS, RUNTIME, Suite, TRIPLE, UNTYPED, Work, add,
    fixture, fixtures, headers, repository, runtime_of, takes_pointers_of, text_of,
};

pub fn register(suite: &mut Suite) {
    for (name, path) in fixtures("constructs", "ll") {
        for producer in PRODUCERS.into_iter().chain([UNTYPED[1]]) {
            let (text, tools) = (text_of(&path), [producer, "spirv-val", runtime_of(producer)]);
            suite.add(format!("constructs::{name}::{producer}"), &tools, move |work| {
                work.emit(&text, producer).ok();
                work.assert_computes("k.spv", headers(&text, "expect")[0]);
            });
        }
    }
    for (clang, producer) in LANES {
        let tools = [clang, producer, "spirv-val", RUNTIME];
        for (name, path) in fixtures("constructs", "cl") {
            if !takes_pointers_of(clang, &text_of(&path)) {
                continue;
            }
            let runtime =
                if headers(&text_of(&path), "runtime").is_empty() { RUNTIME } else { INTEL };
            suite.add(
                format!("constructs::{name}::{clang}"),
                &[clang, producer, runtime],
                move |work| {
                    work.run_on(runtime);
                    runs_right(work, &path, clang)
                },
            );
        }
        for (name, path) in fixtures("refused", "cl") {
            suite.add(format!("constructs::refused::{name}::{clang}"), &tools, move |work| {
                is_refused_at_its_lines(work, &path, clang)
            });
        }
    }
    for producer in PRODUCERS {
        for (name, path) in fixtures("refused", "ll") {
            suite.add(
                format!("constructs::refused::{name}::{producer}"),
                &[producer, "spirv-val"],
                move |work| {
                    let text = text_of(path);
                    work.emit(&text, producer)
                        .exits(1)
                        .says(headers(&text, "says")[0])
                        .says("in function `k`");
                },
            );
        }
        suite.add(
            format!("constructs::an_import_stays_one::{producer}"),
            &[producer],
            move |work| an_import_stays_one(work, producer),
        );
        let tools = [producer, "lli-22", "opt-19", RUNTIME];
        suite.add(format!("constructs::random::{producer}"), &tools, move |work| {
            let command = format!(
                "'{}' --tool '{MEND}' --platform portable",
                repository("tools/random-ir").display()
            );
            work.sh(&format!(
                "{command} --producers {producer} --odd-vectors --seeds 4:6 --need 100"
            ))
            .ok();
        });
    }
    for (producer, level) in [("llvm-spirv-22", 3), ("llc-22", 0), ("llc-22", 2), ("clang-23", 2)] {
        let tools = ["rustc", producer, "spirv-val", RUNTIME];
        suite.add(format!("constructs::rust::{producer} -O{level}"), &tools, move |work| {
            rust(work, producer, level)
        });
    }
    add!(
        suite,
        ["clang-19", "llvm-spirv-19", "llvm-dis-19", "clang-22", "llc-22", "spirv-val", RUNTIME],
        a_constructor_that_is_carried_gets_a_warning,
        an_unknown_failure_names_its_function,
        a_stock_address_that_is_wrong_is_reported,
        a_function_that_is_only_kept_is_no_obstacle,
    );
}

fn runs_right(work: &Work, source: &Path, clang: &str) {
    for flags in ["-O0", "-O2 -g"] {
        work.mend(&format!(
            "cc --validate strict {clang} {OPENCL} {flags} -c '{}' -o k.spv",
            source.display()
        ))
        .ok();
        work.assert_computes("k.spv", headers(&text_of(source), "expect")[0]);
    }
}

fn is_refused_at_its_lines(work: &Work, source: &Path, clang: &str) {
    work.write("k.cl", text_of(source));
    let said = work
        .mend(&format!("cc {clang} {OPENCL} -O1 -c k.cl -o k.spv"))
        .exits(1)
        .never_says("Stack dump")
        .stderr;
    for (number, line) in (1..).zip(text_of(source).lines()) {
        let Some((_, words)) = line.split_once("// error: ") else { continue };
        let is_it = |it: &str| {
            it.lines().next().unwrap().contains(words) && it.contains(&format!("--> k.cl:{number}"))
        };
        assert!(
            said.split_terminator("\n\n").any(is_it),
            "`{words}` is not at line {number}:\n{said}"
        );
    }
    assert!(!work.exists("k.spv") && !said.contains("fails"), "{said}");
}

fn an_import_stays_one(work: &Work, producer: &str) {
    let body = "%v = load i32, ptr @g\nstore i32 %v, ptr addrspace(1) %out\nret void";
    work.emit(&format!("{TRIPLE}\n@g = external global i32\n{KERNEL} {{\n{body}\n}}"), producer)
        .ok()
        .says("`g` is used");
    let module = work.dis("k.spv");
    assert!(
        module.contains("\"g\" Import")
            && !module.lines().any(|it| it.contains("OpVariable") && it.ends_with("Function"))
    );
}

/// As `docs/programs.md` has it.
fn rust(work: &Work, producer: &str, level: u32) {
    let examples = repository("examples/rust").display().to_string();
    work.sh(&format!(
        "rustc --edition 2024 --crate-type lib -C opt-level={level} -C debug-assertions=off --emit llvm-ir '{examples}/words.rs'
         sed 's/^target triple = .*/target triple = \"spirv64\"/' words.ll | cat - '{examples}/kernel.ll' >k.ll"
    ))
    .ok();
    let emit = format!("emit k.ll --producer {producer} -o k.spv");
    work.mend(&format!("{emit} --trap-on '*core::*'")).ok();
    work.assert_computes("k.spv", "1c 1ad 65 4720428 0");
}

fn a_constructor_that_is_carried_gets_a_warning(work: &Work) {
    let ir =
        text_of(fixture("quirks/constructors.ll")).replace("internal spir_func", "spir_kernel");
    work.emit(&ir, "llvm-spirv-19").ok().says("warning: `setup` is a global constructor");
    assert!(work.dis("k.spv").contains("Initializer"));
}

fn an_unknown_failure_names_its_function(work: &Work) {
    let functions =
        (0..9).map(|it| format!("uint f{it}(uint x) {{ return x ^ {}; }}\n", 7700 + it));
    work.write("k.cl", functions.collect::<String>());
    work.sh(&format!("clang-19 {OPENCL} -O1 -g -emit-llvm -c k.cl")).ok();
    work.script(
        "picky/llvm-spirv",
        "llvm-dis-19 \"$1\" -o - | grep -q 'xor.*7705' || exec llvm-spirv-19 \"$@\"
         printf 'no way\\nStack dump:\\n0. frames\\n' >&2; kill -SEGV $$",
    );
    let library = work.libllvm_of("llvm-spirv-19");
    work.mend(&format!("emit k.bc --producer picky/llvm-spirv --libllvm {library} -o k.spv"))
        .exits(1)
        .says("in function `f5`")
        .says("k.cl:6")
        .says("no way")
        .never_says("frames");
}

fn a_stock_address_that_is_wrong_is_reported(work: &Work) {
    work.copy(&["constructs/global_pointer_element.cl"]);
    for clang in ["clang-19", "clang-22"] {
        work.sh(&format!("{clang} {OPENCL} -O2 -c global_pointer_element.cl -o stock.spv")).ok();
        for command in ["check stock.spv", "fix stock.spv -o k.spv"] {
            work.mend(command).exits(1).says("a constant access chain into `table`, do not add up");
        }
    }
}

fn a_function_that_is_only_kept_is_no_obstacle(work: &Work) {
    work.write(
        "k.cl",
        "__attribute__((used)) static int kept(int x) { return x; }
        kernel void k(global int *in, global int *out) { *out = kept(5); }",
    );
    for clang in ["clang-19", "clang-22"] {
        work.mend(&format!("cc --validate strict {clang} {OPENCL} -O2 -c k.cl -o k.spv")).ok();
        work.assert_computes("k.spv", "5");
    }
}
