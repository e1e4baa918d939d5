//! Where spirv-val's complaints point, and how spirv-val is run.

use serde_json::json;

use crate::modules::{assemble, with_faults};
use crate::support::{Suite, Work, add, fixture, fixtures, text_of};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["spirv-as", "spirv-val"],
        a_fault_behind_a_curable_one_is_found_at_its_line,
        each_faulty_function_is_reported,
        the_search_for_faults_has_a_limit,
        a_valid_module_is_validated_once,
        a_crash_or_a_hang_of_the_program_costs_one_module,
    );
    add!(
        suite,
        ["spirv-as", "spirv-val", "cc"],
        the_library_is_used_and_agrees_with_the_program,
        a_crash_or_a_hang_of_the_library_costs_one_module,
    );
}

fn a_fault_behind_a_curable_one_is_found_at_its_line(work: &Work) {
    assemble(work, &fixture("gate/hidden_fault.spvasm"));
    let listing = work.dis("in.spv");
    let instruction = listing.lines().find(|it| it.contains("OpIMul")).unwrap().trim();
    for command in ["check --json in.spv", "fix in.spv -o out.spv --report -"] {
        let report = work.mend(command).exits(1).json();
        let findings = report["modules"][0]["findings"].as_array().unwrap();
        let incurable = Vec::from_iter(findings.iter().filter(|it| it["fixable"] == false));
        let [fault] = incurable[..] else { panic!("{incurable:?}") };
        assert_eq!(fault["location"], json!({ "file": "two.cl", "line": 2, "column": 52 }));
        assert_eq!((&fault["function"], &fault["kernels"]), (&json!("helper"), &json!(["second"])));
        assert_eq!(fault["instruction"], instruction);
    }
    for command in ["check in.spv", "fix in.spv -o out.spv"] {
        work.mend(command)
            .exits(1)
            .says("two.cl:2:52")
            .says("`helper`")
            .says("`second`")
            .says(instruction);
    }
}

fn each_faulty_function_is_reported(work: &Work) {
    with_faults(work, "in.spv", &["f", "g", "h"]);
    for command in ["check --json in.spv", "fix in.spv -o out.spv --report -"] {
        let report = work.mend(command).exits(1);
        assert_eq!(report.column("function"), json!(["f", "g", "h"]));
        assert_eq!(report.column("kernels"), json!([["k"], ["k"], ["k"]]));
    }
}

fn the_search_for_faults_has_a_limit(work: &Work) {
    let names = Vec::from_iter((0..60).map(|n| format!("f{n}")));
    with_faults(work, "in.spv", &Vec::from_iter(names.iter().map(String::as_str)));
    let codes = work.mend("check --json in.spv").exits(1).column("code");
    assert_eq!(codes, json!([vec!["invalid"; 50], vec!["limit"]].concat()));
}

fn a_valid_module_is_validated_once(work: &Work) {
    work.copy(&["containers/good.spv"]);
    work.script("counted", "echo run >> runs; exec spirv-val \"$@\"");
    work.mend("check good.spv --spirv-val ./counted").ok();
    work.mend("fix good.spv -o out.spv --spirv-val ./counted").ok();
    assert_eq!(work.read("runs"), b"run\nrun\n");
}

/// A script is linked to nothing, so it is run as a program.
fn the_library_is_used_and_agrees_with_the_program(work: &Work) {
    for (name, path) in fixtures("modules", "spvasm") {
        assemble(work, &path);
        work.write(&format!("all/{name}.spv"), work.read("in.spv"));
    }
    with_faults(work, "all/faults.spv", &["f", "g"]);
    work.script("program", "exec spirv-val \"$@\"");
    for environment in ["", "--target-env auto", "--target-env opencl1.2"] {
        let [library, program] = ["spirv-val", "./program"].map(|it| {
            work.mend(&format!("check --json all {environment} --spirv-val {it}")).exits(1)
        });
        assert_eq!(library.text(), program.text());
    }
    linked_to_the_library(work, "");
    work.copy(&["containers/good.spv"]);
    work.mend("check good.spv --spirv-val ./linked").ok();
}

/// Makes `linked`, a program that refuses everything, and whose library is the real one with these
/// C definitions put first.
fn linked_to_the_library(work: &Work, definitions: &str) {
    work.write("library.c", definitions);
    work.write("main.c", "int main(void) { return 1; }");
    work.sh("real=$(ldd $(readlink -f $(command -v spirv-val)) | grep -o '/[^ ]*libSPIRV-Tools[^ ]*')
        cc -shared -fPIC library.c -o libSPIRV-Tools-shared.so -Wl,--no-as-needed $real -Wl,-rpath,${real%/*}
        cc main.c -o linked -L. -Wl,--no-as-needed -lSPIRV-Tools-shared -Wl,-rpath,$PWD,--allow-shlib-undefined").ok();
}

/// Three modules, whose generator words are 1, 2 and 3.
fn three_modules(work: &Work) {
    let text = text_of(fixture("frame.spvasm"));
    for n in 1..=3 {
        work.write("numbered.spvasm", format!("; generator: {n}\n{text}"));
        assemble(work, &work.path("numbered.spvasm"));
        work.write(&format!("all/{n}.spv"), work.read("in.spv"));
    }
}

fn assert_two_lack_a_verdict(work: &Work, validator: &str) {
    let flags = format!("--spirv-val {validator} --spirv-val-timeout 3");
    let report = work.mend(&format!("check --json all {flags}")).exits(1).json();
    let [crashed, hung, valid] = [0, 1, 2].map(|n| &report["modules"][n]);
    for (module, words) in [(crashed, "crashed"), (hung, "no verdict")] {
        let finding = &module["findings"][0];
        assert_eq!((&finding["code"], &module["validated"]), (&json!("validator"), &json!(false)));
        assert!(finding["message"].as_str().unwrap().contains(words), "{finding}");
    }
    assert_eq!(valid["validated"], true);
    work.mend(&format!("fix all/1.spv -o out.spv {flags}")).exits(2).says("crashed");
    assert!(!work.exists("out.spv"));
}

fn a_crash_or_a_hang_of_the_program_costs_one_module(work: &Work) {
    three_modules(work);
    work.script(
        "frail",
        "case $(od -An -tu4 -j8 -N4) in *1) kill -SEGV $$;; *2) exec sleep 600;; esac",
    );
    assert_two_lack_a_verdict(work, "./frail");
}

fn a_crash_or_a_hang_of_the_library_costs_one_module(work: &Work) {
    three_modules(work);
    linked_to_the_library(
        work,
        "#include <stdlib.h>\n#include <unistd.h>
        int spvValidateWithOptions(void *context, void *options, unsigned **binary, void *message) {
          if ((*binary)[2] == 1) abort();
          if ((*binary)[2] == 2) sleep(600);
          return 0;
        }",
    );
    assert_two_lack_a_verdict(work, "./linked");
}
