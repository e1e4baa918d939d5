//! How a trap tells the host.

use crate::support::{
    INTEL, KERNEL, LANES, OPENCL, RUNTIME, Suite, TRIPLE, Work, add, counting, words,
};

pub fn register(suite: &mut Suite) {
    for (clang, producer) in LANES {
        for runtime in [RUNTIME, INTEL] {
            let name = format!("traps::are_reported::{clang}::{runtime}");
            suite.add(name, &[clang, producer, runtime], move |work| {
                work.run_on(runtime);
                are_reported(work, clang)
            });
        }
    }
    add!(
        suite,
        ["clang-19", "llvm-spirv-19", "llc-22", "clang-23", "spirv-link", "spirv-val", RUNTIME],
        the_text_of_merged_assertions_is_chosen_at_run_time,
        stop_is_silent_and_stripping_hides_the_source,
        chipstars_flag_is_set,
        the_abort_extension_is_used_if_it_is_named,
        a_library_links_without_a_second_built_in,
    );
}

const SOURCE: &str = r#"void __assert_fail(constant char *, constant char *, unsigned, constant char *);
__attribute__((noinline)) static void check(uint x) { if (x == 1) __builtin_trap(); }
kernel void k(global const uchar *in, global uint *out) {
  size_t id = get_global_id(0);
  check(in[id]);
  if (in[id] == 2) __assert_fail("in[id] % 2\n", "a.c", 77, "k");
  out[id] = 1;
}"#;

/// What four work-items print, in order.
fn printed(work: &Work) -> Vec<String> {
    let text = work.execute("k.spv", &counting(), 16, 4).ok().text();
    let mut lines = Vec::from_iter(text.lines().map(String::from));
    lines.sort();
    lines
}

fn are_reported(work: &Work, clang: &str) {
    work.write("k.cl", SOURCE);
    let built = work.mend(&format!(
        "cc --validate strict {clang} {OPENCL} -O2 -gline-tables-only -c k.cl -o k.spv"
    ));
    built.ok().never_says("repaired interface");
    assert_eq!(
        printed(work),
        [
            "trap in `check` at k.cl:2, work-item (1, 0, 0)",
            "trap in `k` at a.c:77, work-item (2, 0, 0): assertion `in[id] % 2\\n` failed",
        ]
    );
    assert_eq!(words(&work.read("out.bin")), [1, 0, 0, 1]);
}

fn the_text_of_merged_assertions_is_chosen_at_run_time(work: &Work) {
    let text = "ptr addrspace(4)";
    let [first, second] = ["first", "second"]
        .map(|it| format!("{text} addrspacecast (ptr addrspace(1) @{it} to {text})"));
    let ir = format!(
        r#"{TRIPLE}
        @first = private addrspace(1) constant [2 x i8] c"a\00"
        @second = private addrspace(1) constant [3 x i8] c"bc\00"
        declare spir_func void @__assert_fail({text}, {text}, i32, {text})
        define internal spir_func void @fail({text} %text) noinline {{
          call spir_func void @__assert_fail({text} %text, {first}, i32 3, {first})
          unreachable
        }}
        {KERNEL} {{
          %byte = load i8, ptr addrspace(1) %in
          %is.set = icmp ne i8 %byte, 0
          %text = select i1 %is.set, {first}, {second}
          call spir_func void @fail({text} %text)
          ret void
        }}"#
    );
    for producer in ["llvm-spirv-19", "llc-22"] {
        work.emit(&ir, producer).ok();
        assert_eq!(
            printed(work)[3],
            "trap in `fail` at a:3, work-item (3, 0, 0): assertion `bc` failed"
        );
    }
}

fn stop_is_silent_and_stripping_hides_the_source(work: &Work) {
    work.write("k.cl", SOURCE);
    let build = format!("clang-19 {OPENCL} -O2 -g -c k.cl -o k.spv");
    work.mend(&format!("cc --trap stop {build}")).ok();
    assert_eq!(printed(work), [""; 0]);
    work.mend(&format!("cc --strip debug {build}")).ok();
    assert_eq!(printed(work)[1], "trap, work-item (1, 0, 0)");
}

fn chipstars_flag_is_set(work: &Work) {
    let abort = "declare spir_func void @abort()";
    let address = "ptr addrspace(1) @__chip_var___chipspv_abort_called";
    let direct = format!(
        "{TRIPLE}\n{abort}\n@__chipspv_abort_called = addrspace(1) global i32 0
        {KERNEL} {{\ncall spir_func void @abort()\nunreachable\n}}"
    );
    work.emit(&direct, "llvm-spirv-19").ok();
    work.sh("spirv-dis k.spv").ok().prints("OpStore %__chipspv_abort_called %uint_1");
    // After chipStar's passes the variable holds an address, which is that of `out` here.
    let indirect = format!(
        "@__chip_var___chipspv_abort_called = addrspace(1) global i64 0
        {KERNEL} {{
          %address = ptrtoint ptr addrspace(1) %out to i64
          store i64 %address, {address}
          call spir_func void @abort()
          unreachable
        }}"
    );
    work.emit(&format!("{TRIPLE}\n{abort}\n{indirect}"), "llvm-spirv-19").ok();
    work.assert_computes("k.spv", "1");
}

fn the_abort_extension_is_used_if_it_is_named(work: &Work) {
    work.write("k.cl", SOURCE);
    for (flags, aborts) in [("", false), ("-mllvm --spirv-ext=+SPV_KHR_abort", true)] {
        work.mend(&format!("cc --validate strict clang-23 {OPENCL} {flags} -O2 -c k.cl -o k.spv"))
            .ok();
        assert_eq!(work.sh("spirv-dis k.spv").ok().text().contains("OpAbortKHR"), aborts);
    }
}

fn a_library_links_without_a_second_built_in(work: &Work) {
    work.write("library.cl", "void check(uint x) { if (x == 1) __builtin_trap(); }");
    work.write("k.cl", "void check(uint); kernel void k(global uchar *in, global int *out) { check(get_global_id(0)); }");
    work.mend(&format!("cc --for-linking clang-19 {OPENCL} -O2 -c k.cl library.cl")).ok();
    work.sh("spirv-link k.o library.o -o k.spv").ok();
    assert_eq!(printed(work), ["trap in `check`"]);
}
