//! `check`, the validation modes, and whose fault a failure is.

use serde_json::{Value, json};

use crate::modules::assemble;
use crate::support::{Suite, Work, add, fixture, text_of};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["spirv-as", "spirv-val"],
        check_tells_good_from_leftover,
        check_lists_every_defect_in_one_run,
        check_tells_what_fix_cannot_cure,
        unknown_imports_are_warnings,
        recursion_fails_the_check,
        a_module_that_is_cut_off_behind_another_is_said,
        a_rule_that_matches_nothing_is_said,
        many_faulty_debug_records_cost_no_others,
        each_mode_fails_what_it_should,
        a_rewrite_that_breaks_a_valid_module_is_blamed,
        a_missing_validator_is_said,
        the_target_environment_is_passed_on,
        a_stored_module_and_its_report_keep_their_meaning,
    );
}

fn module(work: &Work, name: &str) {
    assemble(work, &fixture(&format!("modules/{name}.spvasm")));
}

fn check_tells_good_from_leftover(work: &Work) {
    work.copy(&["containers/good.spv", "containers/leftover19.spv"]);
    work.mend("check good.spv").ok().prints("1 module: 1 ok");
    work.sh("spirv-val leftover19.spv").ok();
    work.mend("check leftover19.spv")
        .exits(1)
        .says("llvm.lround.i64.f32")
        .says("`spirv-mend fix` cures this");
    work.mend("check leftover19.spv --allow-import llvm.lround").ok();
    module(work, "copy_in_loop_header");
    let report = work.mend("check --json - < in.spv").exits(1);
    assert_eq!((&report.json()["schema"], &report.json()["ok"]), (&json!(1), &json!(false)));
    assert_eq!(report.column("subject"), json!(["llvm.memcpy.inline"]));
}

fn check_lists_every_defect_in_one_run(work: &Work) {
    let text = text_of(fixture("scoreboard/faults/many_faults.spvasm"));
    work.assemble("in.spv", &text, "1.4");
    let report = work.mend("check --json in.spv").exits(1);
    assert_eq!(
        report.column("subject"),
        json!(["duplicate-types", "variable-order", "capabilities", "interface", null])
    );
    assert_eq!(report.column("fixable"), json!(vec![true; 5]));
}

fn check_tells_what_fix_cannot_cure(work: &Work) {
    module(work, "repair_global_shared");
    let report = work.mend("check --json in.spv").exits(1);
    assert_eq!(report.column("code"), json!(["not-repaired", "invalid"]));
    assert_eq!(report.column("fixable"), json!([false, false]));
    module(work, "signature_errors");
    work.mend("check in.spv")
        .exits(1)
        .says("expected 4 arguments, found 3")
        .says("no rule")
        .prints("`fix` cures 0");
}

fn unknown_imports_are_warnings(work: &Work) {
    let names = ["helper", "__chip_thing", "_Z22__spirv_ControlBarrieriii"];
    let each = |line: fn(usize, &str) -> String| {
        names.iter().enumerate().map(|(n, name)| line(n, name) + "\n").collect::<String>()
    };
    let text = format!(
        "; -- annotations\n{}; -- globals\n%type = OpTypeFunction %void\n{}; -- kernel\n{}",
        each(|n, name| format!("OpDecorate %f{n} LinkageAttributes \"{name}\" Import")),
        each(|n, _| format!("%f{n} = OpFunction %void None %type\nOpFunctionEnd")),
        each(|n, _| format!("%r{n} = OpFunctionCall %void %f{n}")),
    );
    work.write("imports.spvasm", text);
    assemble(work, &work.path("imports.spvasm"));
    assert_eq!(work.mend("check --json in.spv").ok().column("subject"), json!(["helper"]));
    assert_eq!(work.mend("check in.spv --allow-import helper").ok().stderr, "");
    work.mend("fix in.spv -o out.spv").ok().says("warning: `helper` is called, and no runtime");
    work.mend("fix in.spv -o out.spv --allow-import helper").ok().never_says("warning");
}

fn recursion_fails_the_check(work: &Work) {
    let function = |name: &str, callee: &str| {
        format!(
            "%{name} = OpFunction %void None %type\n%{name}0 = OpLabel
            %{name}1 = OpFunctionCall %void %{callee}\nOpReturn\nOpFunctionEnd\n"
        )
    };
    let text = format!(
        "; -- annotations\nOpName %even \"even\"\n; -- globals\n%type = OpTypeFunction %void
        ; -- kernel\n%call = OpFunctionCall %void %even\n; -- after\n{}{}{}",
        function("even", "odd"),
        function("odd", "even"),
        function("unreached", "unreached"),
    );
    work.write("recursive.spvasm", text);
    assemble(work, &work.path("recursive.spvasm"));
    let report = work.mend("check --json in.spv").exits(1);
    assert_eq!(report.column("message"), json!(["`even` is recursive"]));
    assert_eq!(report.column("kernels"), json!([["k"]]));
    work.mend("fix in.spv -o out.spv").ok().says("warning: `even` is recursive");
}

/// Up to the cut, the second module is a valid library.
fn a_module_that_is_cut_off_behind_another_is_said(work: &Work) {
    work.copy(&["containers/good.spv"]);
    let text = "OpCapability Linkage\nOpCapability Shader\nOpMemoryModel Logical GLSL450
        OpSourceExtension \"some words\"";
    work.assemble("library.spv", text, "1.0");
    let (good, library) = (work.read("good.spv"), work.read("library.spv"));
    for cut in [&library[..library.len() - 4], &library[..library.len() - 14]] {
        work.write("row", [&good, cut].concat());
        work.mend("check row").exits(1).says("truncated");
    }
}

fn a_rule_that_matches_nothing_is_said(work: &Work) {
    work.copy(&["containers/leftover19.spv", "containers/good.spv"]);
    work.write("row", [work.read("good.spv"), work.read("leftover19.spv")].concat());
    for input in ["leftover19.spv", "row"] {
        work.mend(&format!(
            "fix {input} -o out --fold llvm.lround=1 --erase a --fold b=1 --rename c=d"
        ))
        .ok()
        .says("`--erase a` matches no call")
        .says("`--fold b` matches")
        .says("`--rename c` matches")
        .never_says("`--fold llvm.lround`");
    }
}

fn many_faulty_debug_records_cost_no_others(work: &Work) {
    let faulty = (0..200).map(|n| {
        format!("%bad{n} = OpExtInst %void %debug DebugTypeQualifier %source ConstType\n")
    });
    let text = text_of(fixture("modules/repair_debug_refused.spvasm"));
    work.write(
        "many.spvasm",
        text.replace("; -- kernel", &(String::from_iter(faulty) + "; -- kernel")),
    );
    assemble(work, &work.path("many.spvasm"));
    work.mend("fix in.spv -o in.spv").ok().says("dropped 204 debug records");
    assert!(work.dis("in.spv").contains("DebugDeclare"));
}

fn each_mode_fails_what_it_should(work: &Work) {
    module(work, "repair_global_shared");
    work.mend("fix in.spv -o out.spv")
        .exits(1)
        .says("error: the input is invalid")
        .says("spirv-val 2026.4");
    assert!(!work.exists("out.spv"));
    work.mend("fix in.spv -o out.spv --validate new").ok().says("warning: the input is invalid");
    work.mend("fix in.spv -o out.spv --validate off").ok().never_says("spirv-val");
    work.mend("fix in.spv -o out.spv --no-repair=nonsense").exits(2).says("phi-parents");
}

fn a_rewrite_that_breaks_a_valid_module_is_blamed(work: &Work) {
    module(work, "copy_in_loop_header");
    work.script("picky", "[ \"$1\" = --version ] && exit; spirv-dis - | grep -q OpBitcast || exit 0; echo 'error: no casts' >&2; exit 1");
    for mode in ["strict", "new"] {
        work.mend(&format!("fix in.spv -o out.spv --spirv-val ./picky --validate {mode}"))
            .exits(1)
            .says("the rewrite made")
            .says("no casts");
    }
}

fn a_missing_validator_is_said(work: &Work) {
    work.copy(&["containers/good.spv"]);
    let bare = |args: &str| work.sh(&format!("PATH=$PWD/bin spirv-mend {args}"));
    assert_eq!(
        bare("fix good.spv -o out.spv").ok().says("spirv-val did not run").stderr.lines().count(),
        1
    );
    bare("fix good.spv -o out.spv --validate new").exits(2);
    bare("check good.spv").exits(2).says("cannot find spirv-val");
    bare("check good.spv --validate off").ok();
    work.sh("SPIRV_VAL=$(command -v spirv-val) PATH=$PWD/bin spirv-mend check good.spv").ok();
    work.sh("SPIRV_VAL=nowhere spirv-mend fix good.spv -o out.spv").exits(2).says("nowhere");
}

fn the_target_environment_is_passed_on(work: &Work) {
    work.copy(&["containers/good.spv"]);
    work.mend("check good.spv --target-env vulkan1.3").exits(1).says("Vulkan");
    work.mend("check good.spv --target-env nonsense").exits(2).says("nonsense");
    module(work, "repair_version");
    work.mend("fix in.spv -o out.spv --target-env spv1.0").ok();
    assert!(work.dis("out.spv").contains("Version: 1.0"));
}

/// The files in `stored` are in released formats. They are no snapshots, and are never made again.
fn a_stored_module_and_its_report_keep_their_meaning(work: &Work) {
    work.copy(&["stored/marked-1.spv"]);
    let report = work.mend("fix marked-1.spv -o out.spv --report -").ok().json();
    let stored = serde_json::from_str(&text_of(fixture("stored/report-1.json"))).unwrap();
    assert_holds(&report, &stored);
}

/// A report may gain fields, and must keep those that `stored` has.
fn assert_holds(report: &Value, stored: &Value) {
    match (report, stored) {
        (Value::Object(report), Value::Object(stored)) => {
            stored.iter().for_each(|(field, value)| assert_holds(&report[field], value));
        }
        (Value::Array(report), Value::Array(stored)) => {
            assert_eq!(report.len(), stored.len());
            report.iter().zip(stored).for_each(|(item, value)| assert_holds(item, value));
        }
        _ => assert_eq!(report, stored),
    }
}
