//! `emit` and `cc`, on each producer.

use crate::support::{
    LANES, OPENCL, PRODUCERS, RUNTIME, Suite, Work, add, fixture, fixtures, headers, text_of,
};

pub fn register(suite: &mut Suite) {
    for (clang, producer) in LANES {
        let tools = [clang, producer, "spirv-val", RUNTIME];
        let builds = [
            ("positions", "-O0"),
            ("positions", "-O3"),
            ("positions", "-O2 -gline-tables-only"),
            ("bool_to_float", "-O2"),
            ("trap", "-O0"),
            ("trap", "-O2 -g"),
        ];
        for (name, flags) in builds {
            suite.add(format!("emission::{name}::{clang} {flags}"), &tools, move |work| {
                compile(work, &format!("emission/{name}.cl"), clang, flags)
            });
        }
        let closed_sum = format!(
            "cc {clang} {OPENCL} -O2 -c '{}' -o k.spv",
            fixture("scoreboard/kernels/idiom_closed_sum.cl").display()
        );
        suite.add(format!("emission::closed_sum::{clang}"), &tools, move |work| {
            work.mend(&closed_sum).ok();
            assert_eq!(work.launch("k.spv", &[4], 8, 1), 14u64.to_le_bytes());
        });
        for name in ["atomic_weak", "debug_info", "loop_merge", "narrow_switch"] {
            suite.add(format!("emission::{name}::{clang}"), &tools, move |work| {
                compile(work, &format!("scoreboard/faults/{name}.cl"), clang, "-O2")
            });
        }
        suite.add(format!("emission::markers_round_trip::{clang}"), &tools, move |work| {
            markers_round_trip(work, clang, producer)
        });
        suite.add(format!("emission::save_temps::{clang}"), &tools, move |work| {
            save_temps_changes_nothing(work, clang)
        });
    }
    for (clang, translator) in [("clang-21", "llvm-spirv-21"), ("clang-22", "llvm-spirv-22")] {
        for name in ["bool_to_float", "positions", "trap"] {
            let tools = [clang, translator, "spirv-val", RUNTIME];
            suite.add(format!("emission::{name}::{translator}"), &tools, move |work| {
                let path = fixture(&format!("emission/{name}.cl"));
                work.sh(&format!(
                    "{clang} {OPENCL} -O2 -emit-llvm -c '{}' -o k.bc",
                    path.display()
                ))
                .ok();
                work.mend(&format!("emit k.bc --producer {translator} -o k.spv")).ok();
                work.assert_computes("k.spv", headers(&text_of(path), "expect")[0]);
            });
        }
    }
    for (name, path) in [fixtures("scoreboard/faults", "ll"), fixtures("emission", "ll")].concat() {
        for producer in PRODUCERS {
            let text = text_of(&path);
            suite.add(
                format!("emission::{name}::{producer}"),
                &[producer, "spirv-val", RUNTIME],
                move |work| {
                    work.emit(&text, producer).ok();
                    work.assert_computes("k.spv", headers(&text, "expect")[0]);
                },
            );
        }
    }
    add!(
        suite,
        ["clang-19", "llvm-spirv-19", "llvm-dis-19", "clang-22", "llc-22", "spirv-val", RUNTIME],
        marking_is_minimal_and_idempotent,
        nothing_to_mark_gives_the_stock_result,
        imports_of_unknown_intrinsics_are_mended,
        a_producer_without_libllvm_borrows_one_or_is_refused,
        unreadable_input_is_named,
        widths_stay_if_the_user_enabled_them,
        a_wide_kernel_argument_keeps_its_size,
        pointers_of_32_bits_work,
        intrinsics_for_amd_are_left,
        debug_expressions_that_crash_the_translator_are_dropped,
    );
}

fn compile(work: &Work, source: &str, clang: &str, flags: &str) {
    let (path, text) = (fixture(source), text_of(fixture(source)));
    let own_flags = headers(&text, "flags").join(" ");
    work.mend(&format!(
        "cc --validate strict {clang} {OPENCL} {flags} {own_flags} -c '{}' -o k.spv",
        path.display()
    ))
    .ok()
    .never_says("warning");
    work.assert_computes("k.spv", headers(&text, "expect")[0]);
}

fn markers_round_trip(work: &Work, clang: &str, producer: &str) {
    work.copy(&["emission/positions.cl"]);
    work.sh(&format!("{clang} {OPENCL} -O2 -gline-tables-only -emit-llvm -c positions.cl -o k.bc"))
        .ok();
    work.mend(&format!("emit k.bc --producer {producer} --keep-markers -o marked.spv")).ok();
    let marked = work.dis("marked.spv");
    assert!(
        marked.contains("OpExtInstImport \"spirv-mend.marker.1\"")
            && !marked.contains("spirv-mend.1:"),
        "{marked}"
    );
    assert!(
        marked.lines().any(|line| line.contains("OpExtInst ") && line.contains("; llvm.prefetch"))
    );
    work.sh("spirv-val marked.spv").exits(1);

    let report = work.mend("fix marked.spv -o k.spv --report -").ok().json();
    let prefetch = report["modules"][0]["rewrites"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["rule"] == "llvm.prefetch");
    assert_eq!(
        prefetch.unwrap()["location"],
        serde_json::json!({"file": "positions.cl", "line": 25, "column": 24})
    );
    work.assert_computes("k.spv", headers(&text_of(work.path("positions.cl")), "expect")[0]);
}

fn save_temps_changes_nothing(work: &Work, clang: &str) {
    work.copy(&["emission/positions.cl"]);
    work.mend(&format!("cc {clang} {OPENCL} -O2 -c positions.cl -o plain.spv")).ok();
    work.mend(&format!("cc {clang} {OPENCL} -O2 -save-temps -c positions.cl -o saved.spv"))
        .ok()
        .never_says("warning");
    assert!(work.read("plain.spv") == work.read("saved.spv"));
    assert!(
        work.exists("positions.bc") && text_of(work.path("positions.s")).contains("OpEntryPoint")
    );
}

/// Has `emit` run a translator that keeps a copy of its input as `seen.bc`.
fn emit_watched(work: &Work, input: &str) {
    work.script("watch/llvm-spirv", "cp \"$1\" seen.bc && exec llvm-spirv-19 \"$@\"");
    let library = work.libllvm_of("llvm-spirv-19");
    work.mend(&format!("emit {input} --producer watch/llvm-spirv --libllvm {library} -o k.spv"))
        .ok()
        .never_says("warning");
}

fn marking_is_minimal_and_idempotent(work: &Work) {
    work.write(
        "k.cl",
        "kernel void k(global float *f) { __builtin_prefetch(f); f[0] = __builtin_sqrtf(f[1]); }",
    );
    work.sh(&format!("clang-19 {OPENCL} -O2 -emit-llvm -c k.cl -o k.bc")).ok();
    emit_watched(work, "k.bc");
    let attributes = |file: &str, function: &str| {
        let ir = work.sh(&format!("llvm-dis-19 {file} -o -")).ok().text();
        let declaration =
            ir.lines().find(|line| line.starts_with("de") && line.contains(function)).unwrap();
        let group = format!(
            "attributes {} = ",
            declaration.trim_end_matches(" {").rsplit(' ').next().unwrap()
        );
        ir.lines().find_map(|line| line.strip_prefix(&group)).unwrap().to_owned()
    };
    assert_eq!(attributes("seen.bc", "spirv-mend.1:llvm.prefetch"), "{ nounwind }");
    assert_eq!(attributes("seen.bc", "@llvm.sqrt"), attributes("k.bc", "@llvm.sqrt"));

    let (marked, module) = (work.read("seen.bc"), work.read("k.spv"));
    work.write("marked.bc", &marked);
    emit_watched(work, "marked.bc");
    assert!(work.read("seen.bc") == marked && work.read("k.spv") == module);
}

fn nothing_to_mark_gives_the_stock_result(work: &Work) {
    work.copy(&["scoreboard/kernels/memcpy_var.cl"]);
    for clang in ["clang-19", "clang-22"] {
        let command = format!("{clang} {OPENCL} -O2 -c memcpy_var.cl -o");
        work.sh(&format!("{command} stock.spv")).ok();
        assert_eq!(work.mend(&format!("cc {command} k.spv")).ok().stderr, "");
        assert!(
            work.read("stock.spv") == work.read("k.spv")
                && work.dis("k.spv").contains("OpCopyMemorySized")
        );
    }
}

fn imports_of_unknown_intrinsics_are_mended(work: &Work) {
    for name in ["hint_intrinsics", "memcpy_inline"] {
        let text = text_of(fixture(&format!("scoreboard/faults/{name}.ll")));
        work.write("k.ll", &text);
        let translator = "llvm-as-19 k.ll && llvm-spirv-19 --spirv-allow-unknown-intrinsics k.bc";
        for stock in [
            translator,
            "llc-22 -O0 -mtriple=spirv64 -filetype=obj --spv-allow-unknown-intrinsics=llvm. k.ll",
        ] {
            work.sh(&format!("{stock} -o stock.spv")).ok();
            work.mend("check stock.spv").exits(1).says("llvm.");
            work.mend("fix stock.spv -o k.spv").ok();
            work.assert_computes("k.spv", headers(&text, "expect")[0]);
        }
    }
}

fn a_producer_without_libllvm_borrows_one_or_is_refused(work: &Work) {
    work.copy(&["scoreboard/kernels/prefetch.cl", "emission/bool_to_float.cl"]);
    work.sh(&format!("clang-19 {OPENCL} -O2 -emit-llvm -c prefetch.cl bool_to_float.cl")).ok();
    work.script("static/llvm-spirv", "exec llvm-spirv-19 \"$@\"");
    work.mend("emit bool_to_float.bc --producer static/llvm-spirv -o k.spv")
        .ok()
        .never_says("warning");
    work.assert_computes("k.spv", "bf800000");
    work.mend("emit prefetch.bc --producer static/llvm-spirv --libllvm none -o k.spv").ok();
    work.assert_computes("k.spv", "43424140");

    work.script(
        "static/llc",
        "[ $1 = --version ] && echo LLVM version 99.0 || { echo failed; exit 3; }",
    );
    let emit = "emit prefetch.bc --producer static/llc -o other.spv";
    work.mend(emit).exits(2).says("no other libLLVM 99").says("--libllvm none");
    work.mend(&format!("{emit} --libllvm none")).exits(3).says("failed");
}

fn unreadable_input_is_named(work: &Work) {
    work.copy(&["scoreboard/kernels/prefetch.cl", "containers/good.spv"]);
    work.sh(&format!("clang-22 {OPENCL} -O2 -emit-llvm -c prefetch.cl -o new.bc")).ok();
    work.write("cut.bc", &work.read("new.bc")[..400]);
    work.write("empty.bc", "");
    work.write("k.spv", "old");
    let cases = [
        ("new.bc", "newer LLVM"),
        ("cut.bc", "unreadable"),
        ("empty.bc", "empty"),
        ("good.spv", "SPIR-V already"),
        ("prefetch.cl", "IR text is unreadable"),
    ];
    for (input, cause) in cases {
        work.mend(&format!("emit {input} --producer llvm-spirv-19 -o k.spv")).exits(1).says(cause);
    }
    work.mend("emit new.bc --producer llvm-spirv-99 -o k.spv").exits(2).says("cannot find");
    work.mend("emit new.bc --producer true -o k.spv").exits(2).says("no known producer");
    work.mend("emit new.bc --producer llc-22 --libllvm good.spv -o k.spv")
        .exits(2)
        .says("as libLLVM");
    work.mend("emit new.bc --producer llc-22 -o k.spv -- --no-such-flag")
        .exits(1)
        .says("Unknown command line argument");
    assert_eq!(work.read("k.spv"), b"old");
}

fn widths_stay_if_the_user_enabled_them(work: &Work) {
    work.copy(&["scoreboard/faults/odd_width.ll"]);
    let emit = "emit odd_width.ll --producer llvm-spirv-19 -o k.spv";
    let enabled = "-- --spirv-ext=+SPV_INTEL_arbitrary_precision_integers";
    let has_i24 = |command: &str| {
        work.mend(command).ok().status.is_some() && work.dis("k.spv").contains("OpTypeInt 24")
    };
    assert!(has_i24(&format!("{emit} {enabled}")));
    assert!(has_i24("fix k.spv -o k.spv"));
    assert!(!has_i24(&format!("{emit} --expand integer-widths {enabled}")));
    assert!(has_i24(&format!("{emit} --keep-markers")));
    assert!(!has_i24("fix k.spv -o k.spv"));
    work.assert_computes("k.spv", "00454340 fffa2a1a 1");
}

fn a_wide_kernel_argument_keeps_its_size(work: &Work) {
    let ir = "define spir_kernel void @k(i24 %small, i128 %large, ptr addrspace(1) %out) {
        %wide = zext i24 %small to i128\n %sum = add i128 %wide, %large
        store i128 %sum, ptr addrspace(1) %out\n ret void\n}";
    for producer in ["llvm-spirv-19", "llc-22"] {
        work.emit(&format!("{}\n{ir}", crate::support::TRIPLE), producer).ok();
        work.mend("inspect k.spv").ok().prints("k(int small, long2 large, global ");
    }
}

fn pointers_of_32_bits_work(work: &Work) {
    let ir = text_of(fixture("scoreboard/faults/memcpy_inline.ll"))
        .replace("spir64", "spir")
        .replace("\"e-", "\"e-p:32:32-");
    for producer in ["llvm-spirv-19", "llc-22", "clang-22"] {
        work.emit(&ir, producer).ok().says("expanded llvm.memcpy.inline; spirv-val passed");
        assert!(work.dis("k.spv").contains("Physical32"));
    }
}

fn intrinsics_for_amd_are_left(work: &Work) {
    let ir = "target triple = \"spirv64-amd-amdhsa\"
        define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(3) %shared) {
          call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) %shared, i32 4, i32 0, i32 0)
          call void @llvm.amdgcn.s.sleep(i32 1)\n ret void\n}";
    work.emit(ir, "llc-22").ok().says("nothing to change");
    work.mend("check k.spv").ok();
    work.mend("inspect k.spv")
        .ok()
        .prints("spirv.llvm_amdgcn_s_sleep (called, supplied by AMD's runtime)");
    work.emit(&ir.replace("i32 4", "i32 3"), "llc-22").exits(1).says("a size of 1, 2, 4, 12 or 16");
}

fn debug_expressions_that_crash_the_translator_are_dropped(work: &Work) {
    work.copy(&["scoreboard/kernels/loop_zero_fill.cl"]);
    let build =
        format!("cc --validate strict clang-19 {OPENCL} -O2 -g -c loop_zero_fill.cl -o k.spv");
    work.mend(&build).ok().says("line information is kept");
    assert!(work.dis("k.spv").contains("OpLine"));
    work.assert_computes("k.spv", "1 2 3");
}
