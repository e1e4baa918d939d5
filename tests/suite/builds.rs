//! A build through `cc` has the outputs of the stock build, and reports what it cannot mend.

use std::os::unix::process::ExitStatusExt;

use crate::support::{LANES, OPENCL, PRODUCERS, RUNTIME, Suite, Work, add, fixture, text_of};

pub fn register(suite: &mut Suite) {
    for (clang, producer) in LANES {
        let tools = [clang, producer, "spirv-val", "spirv-link", RUNTIME];
        let tests = [
            ("contraction", the_contraction_mode_is_the_producers as fn(&Work, &str)),
            ("side_outputs", side_outputs_are_the_stock_ones),
            ("linking", units_that_share_things_link),
            ("imports", an_import_that_nothing_supplies_is_named),
        ];
        // Debian's clang 15 finds no translator by itself, so there is no stock build to compare with.
        for (name, test) in tests.into_iter().skip(if clang == "clang-15" { 2 } else { 0 }) {
            suite.add(format!("builds::{name}::{clang}"), &tools, move |work| test(work, clang));
        }
    }
    for clang in ["clang-21", "clang-22", "clang-23"] {
        suite.add(format!("builds::in_process::{clang}"), &[clang], move |work| {
            the_loaded_backend_gives_the_stock_bytes(work, clang)
        });
        suite.add(format!("builds::in_process_on_marked_ir::{clang}"), &[clang], move |work| {
            the_loaded_backend_gives_clangs_bytes_on_marked_ir(work, clang)
        });
    }
    for producer in PRODUCERS {
        suite.add(
            format!("builds::triple_version::{producer}"),
            &[producer, "spirv-val", RUNTIME],
            move |work| {
                work.emit(&text_of(fixture("builds/triple_version.ll")), producer).ok();
                work.mend("inspect k.spv").ok().prints("SPIR-V 1.2");
                work.assert_computes("k.spv", "03020100 07060504");
            },
        );
    }
    add!(
        suite,
        [
            "clang-19",
            "llvm-spirv-19",
            "clang-22",
            "llc-22",
            "clang-23",
            "spirv-val",
            "spirv-link",
            RUNTIME
        ],
        a_backend_job_needs_no_language,
        an_openmp_target_region_validates,
        an_imported_variable_is_named,
        recursion_is_reported_once,
        a_signal_ends_the_child_and_leaves_nothing,
        an_ignored_signal_stays_ignored,
        other_commands_need_no_temporary_folder,
        what_planning_could_miss_is_mended,
        a_refusal_reads_a_pipe_once,
        the_translators_text_is_mended,
        a_trace_of_a_temporary_file_is_kept,
        the_triple_in_the_arguments_counts,
    );
}

fn the_contraction_mode_is_the_producers(work: &Work, clang: &str) {
    work.copy(&["builds/contraction.cl"]);
    work.sh("sed s/__builtin_rotateleft32/max/ contraction.cl > unmarked.cl").ok();
    for mode in ["fast", "on", "off"] {
        let build = format!("{clang} {OPENCL} -O2 -ffp-contract={mode} -c");
        work.sh(&format!("{build} unmarked.cl -o stock.spv")).ok();
        work.mend(&format!("cc {build} contraction.cl -o k.spv")).ok().says("llvm.fshl");
        let [stock, mended] =
            ["stock.spv", "k.spv"].map(|it| work.dis(it).contains("ContractionOff"));
        assert_eq!(stock, mended, "-ffp-contract={mode}");
    }
}

fn side_outputs_are_the_stock_ones(work: &Work, clang: &str) {
    work.copy(&["builds/warning.cl"]);
    let trace = "-ftime-trace=trace.json -ftime-trace-granularity=0";
    let build = format!(
        "{clang} {OPENCL} -Wall --serialize-diagnostics k.dia -MJ entry.json {trace} -c warning.cl -o k.spv"
    );
    let outputs = |launcher: &str| {
        let said = work
            .sh(&format!("rm -f *.json k.*; {launcher} {build}"))
            .ok()
            .says("unused variable")
            .stderr;
        let mut entry: serde_json::Value =
            serde_json::from_str(text_of(work.path("entry.json")).trim_end_matches([',', '\n']))
                .unwrap();
        // With a translator, the output of the front end is a temporary file.
        let output = entry["output"].take();
        entry["arguments"].as_array_mut().unwrap().retain(|it| *it != output);
        let events = ["ExecuteCompiler", "Frontend", "Optimizer", "CodeGenPasses"];
        let traced =
            events.map(|it| text_of(work.path("trace.json")).contains(&format!("\"{it}\"")));
        (said, work.read("k.dia"), entry, traced)
    };
    assert_eq!(outputs("spirv-mend cc"), outputs(""));
}

fn units_that_share_things_link(work: &Work, clang: &str) {
    work.copy(&[
        "builds/link_a.cl",
        "builds/link_b.cl",
        "builds/pointer_a.cl",
        "builds/pointer_b.cl",
    ]);
    work.write("result_a.cl", "global float *next(global float *p) { p[0] = 0; return p + 1; }");
    work.write(
        "result_b.cl",
        "global float *next(global float *);
        kernel void k(global uchar *in, global float *out) { *(global uint *)next(out) = 3; }",
    );
    let cc = format!("cc --validate strict {clang} {OPENCL} -O2");
    for (pair, expected) in [("link", "1"), ("pointer", "07060504"), ("result", "0 3")] {
        work.mend(&format!("{cc} {pair}_a.cl {pair}_b.cl -o k.spv")).ok().never_says("warning");
        work.assert_computes("k.spv", expected);
    }
    work.mend(&format!("{cc} -c link_a.cl link_b.cl")).ok();
    work.sh("spirv-link link_a.o link_b.o -o stock.spv").ok();
    work.mend("check stock.spv").exits(1).says("GlobalInvocationId has more than one variable");
    work.mend(&format!("{cc} -w link_a.o link_b.o -o k.spv"))
        .ok()
        .says("k.spv: repaired duplicate-builtins");
    work.assert_computes("k.spv", "1");
}

fn an_import_that_nothing_supplies_is_named(work: &Work, clang: &str) {
    work.copy(&["builds/c99_inline.cl"]);
    let build = format!("{clang} {OPENCL} -c c99_inline.cl -o k.spv");
    work.mend(&format!("cc {build} -O0")).ok().says("warning: `next` is called, and no runtime");
    for quiet in ["--for-linking", "--allow-import next"] {
        work.mend(&format!("cc {quiet} {build} -O0")).ok().never_says("warning");
    }
    work.mend(&format!("cc {build} -O2")).ok().never_says("warning");
}

fn a_backend_job_needs_no_language(work: &Work) {
    work.copy(&["scoreboard/kernels/prefetch.cl"]);
    work.sh(&format!("clang-23 {OPENCL} -O2 -emit-llvm -c prefetch.cl")).ok();
    // The link step of chipStar's patched clang, which is not packaged.
    let job = r#" "clang-23" "-cc1" "-triple" "spirv64v1.2-unknown-chipstar" "-emit-obj" "prefetch.bc" "-o" "k.spv""#;
    work.script(
        "bin/driver",
        &format!("echo '{job}' >&2").replace("clang-23", "'$(command -v clang-23)'"),
    );
    work.mend("cc driver").ok().says("erased llvm.prefetch");
    work.mend("inspect k.spv").ok().prints("SPIR-V 1.2");
    work.assert_computes("k.spv", "43424140");
}

fn an_openmp_target_region_validates(work: &Work) {
    work.copy(&["builds/openmp_target.c"]);
    let build = "-fopenmp -fopenmp-targets=spirv64-intel -nogpulib -O2 -c openmp_target.c";
    work.mend(&format!("cc --validate strict clang-22 {build}")).ok().says("function-pointers");
    work.mend("check openmp_target.o").ok().prints("1 ok");
}

fn an_imported_variable_is_named(work: &Work) {
    work.emit(&text_of(fixture("builds/import_as0.ll")), "llc-22")
        .ok()
        .says("`g` is used, and no runtime");
}

fn recursion_is_reported_once(work: &Work) {
    work.write("f.cl", "int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }");
    work.write("k.cl", "int f(int); kernel void k(global int *a) { *a = f(*a); }");
    work.sh("cat f.cl k.cl > both.cl").ok();
    for inputs in ["-c both.cl", "f.cl k.cl"] {
        let build = format!("cc --libllvm none clang-22 {OPENCL} -O1 {inputs} -o k.spv");
        let said = work.mend(&build).ok().says("recurs").stderr;
        assert_eq!(said.matches("warning:").count(), 1, "{said}");
    }
}

fn a_signal_ends_the_child_and_leaves_nothing(work: &Work) {
    work.copy(&["scoreboard/kernels/prefetch.cl"]);
    for (name, number) in [("HUP", 1), ("INT", 2), ("TERM", 15)] {
        work.script(
            "bin/llvm-spirv-19",
            &format!("echo $$ > child; kill -{name} $PPID; exec sleep 60"),
        );
        // The test itself may have been started with the signal ignored.
        let build = format!(
            "exec env --default-signal spirv-mend cc clang-19 {OPENCL} -c prefetch.cl -o k.spv"
        );
        assert_eq!(work.command(&build).status().unwrap().signal(), Some(number));
        work.sh("! kill -0 $(cat child)").ok();
        assert_eq!(work.path("tmp").read_dir().unwrap().count(), 0);
        assert!(!work.exists("k.spv"));
    }
}

fn an_ignored_signal_stays_ignored(work: &Work) {
    work.copy(&["scoreboard/kernels/prefetch.cl"]);
    let real = which::which("llvm-spirv-19").unwrap();
    work.script("bin/llvm-spirv-19", &format!("kill -HUP $PPID; exec '{}' \"$@\"", real.display()));
    work.sh(&format!("nohup spirv-mend cc clang-19 {OPENCL} -c prefetch.cl -o k.spv")).ok();
    work.assert_computes("k.spv", "43424140");
}

fn other_commands_need_no_temporary_folder(work: &Work) {
    work.write("main.c", "int main(void) { return 7; }");
    work.sh("TMPDIR=/nowhere spirv-mend cc clang-22 -c main.c").ok();
    assert!(work.exists("main.o"));
}

fn what_planning_could_miss_is_mended(work: &Work) {
    work.copy(&["emission/bool_to_float.cl"]);
    let (cc, args) = (format!("spirv-mend cc clang-19 {OPENCL}"), "-O2 -c bool_to_float.cl");
    for line in [format!("echo {args} | {cc} @/dev/stdin"), format!("{cc} {args} -L'error: x'")] {
        work.sh(&line).ok().says("ir.sitofp");
    }
}

/// A refusal compiles again to find its line, which would wait for a second writer.
fn a_refusal_reads_a_pipe_once(work: &Work) {
    work.write(
        "k.cl",
        r#"long ticks(void) __asm("llvm.x86.rdtsc"); kernel void k(global long *a) { *a = ticks(); }"#,
    );
    work.write("k.spv", "old");
    let build = format!("timeout 20 spirv-mend cc clang-19 {OPENCL} -x cl -c pipe -o k.spv");
    work.sh(&format!("mkfifo pipe; cat k.cl > pipe & {build}")).exits(1).says("llvm.x86.rdtsc");
    assert!(!work.exists("k.spv"));
}

fn the_translators_text_is_mended(work: &Work) {
    work.copy(&["emission/bool_to_float.cl"]);
    work.sh(&format!("clang-19 {OPENCL} -O2 -emit-llvm -c bool_to_float.cl -o k.bc")).ok();
    work.sh("spirv-mend shim shim; shim/llvm-spirv-19 --spirv-text k.bc").ok();
    work.sh("llvm-spirv-19 --to-binary k.spt -o k.spv").ok();
    work.assert_computes("k.spv", "bf800000");
}

fn a_trace_of_a_temporary_file_is_kept(work: &Work) {
    work.copy(&["emission/bool_to_float.cl"]);
    work.mend(&format!("cc clang-19 {OPENCL} -ftime-trace -c bool_to_float.cl")).ok();
    work.sh("grep -q traceEvents tmp/bool_to_float-*.json").ok();
}

fn the_triple_in_the_arguments_counts(work: &Work) {
    work.copy(&["builds/other_width.ll", "builds/shader_without_triple.ll"]);
    work.write("arguments", "--mtriple spirv64");
    let emit = |input: &str, args: &str| {
        work.mend(&format!("emit {input} --producer llc-22 -o k.spv -- -O0 {args}")).ok();
        work.read("k.spv")
    };
    // PoCL misreads such an initializer, so IR that states the triple itself is the reference.
    work.sh("grep -v '^target' other_width.ll > bare.ll").ok();
    work.sh("{ echo 'target triple = \"spirv64\"'; cat bare.ll; } > wide.ll").ok();
    let wide = emit("wide.ll", "");
    for args in
        ["-mtriple=spirv64", "@arguments", "-march=spirv64", "-mtriple=spirv32 -march spirv64"]
    {
        assert!(emit("other_width.ll", args) == wide, "{args}");
    }
    assert!(emit("bare.ll", "-mtriple=spirv32") == emit("other_width.ll", ""));

    emit("shader_without_triple.ll", "-mtriple=spirv-unknown-vulkan1.3-compute");
    work.sh("spirv-val --target-env vulkan1.3 k.spv").ok();
}

/// Runs `cc`, and counts how often clang was started, which the dynamic loader logs.
fn starts_of_clang(work: &Work, args: &str) -> usize {
    let logging = "rm -f loader.*; LD_DEBUG=files LD_DEBUG_OUTPUT=$PWD/loader";
    work.sh(&format!("{logging} spirv-mend cc --no-repair --validate off {args}")).ok();
    work.sh("grep -h 'transferring control: .*clang' loader.*").ok().text().lines().count()
}

/// Builds `k.spv` with the loaded backend. That must save a start of clang. `spawned.spv` is the
/// module without it.
#[track_caller]
fn build_in_process(work: &Work, build: &str) {
    let without = starts_of_clang(work, &format!("--no-in-process {build} -o spawned.spv"));
    let with = starts_of_clang(work, &format!("{build} -o k.spv"));
    assert_eq!(with + 1, without, "the loaded backend did not run: {build}");
}

fn the_loaded_backend_gives_clangs_bytes_on_marked_ir(work: &Work, clang: &str) {
    work.copy(&["scoreboard/kernels/prefetch.cl"]);
    for level in ["-O0", "-O2"] {
        // A clang that reads IR never discards the names of the blocks that its backend makes.
        let build = format!("{clang} {OPENCL} {level} -fno-discard-value-names -c prefetch.cl");
        build_in_process(work, &format!("--keep-markers {build}"));
        assert!(work.read("spawned.spv") == work.read("k.spv"), "{build}");
        work.mend("fix k.spv -o k.spv --validate off").ok().says("erased llvm.prefetch");
    }
}

fn the_loaded_backend_gives_the_stock_bytes(work: &Work, clang: &str) {
    let sources = ["scoreboard/kernels/clrsb.cl", "builds/loops.cl"].map(fixture);
    for (source, level) in
        sources.iter().flat_map(|it| ["-O0", "-O1", "-O2", "-O3"].map(|level| (it, level)))
    {
        let build = format!("{clang} {OPENCL} {level} -w -c '{}'", source.display());
        work.sh(&format!("{build} -o stock.spv")).ok();
        build_in_process(work, &build);
        assert!(work.read("stock.spv") == work.read("k.spv"), "{build}");
    }

    // Here the names of other files follow that of the output.
    work.copy(&["builds/warning.cl"]);
    let build = format!("{clang} {OPENCL} -Wall -MD -c warning.cl -o out.spv");
    let outputs = |launcher: &str| {
        let said = work.sh(&format!("rm -f out.*; {launcher} {build}")).ok().stderr;
        (said, work.read("out.d"), work.read("out.spv"))
    };
    assert_eq!(outputs("spirv-mend cc --validate off"), outputs(""));
}
