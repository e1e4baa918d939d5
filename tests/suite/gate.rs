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
