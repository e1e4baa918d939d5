//! `check` in an old code base: the baseline, and SARIF.

use serde_json::{Value, json};

use crate::modules::{assemble, with_faults};
use crate::support::{Suite, Work, add, fixture, text_of};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["spirv-as", "spirv-val"],
        known_findings_pass_after_a_rebuild_and_new_ones_fail,
        a_second_finding_of_a_known_kind_fails,
        the_stored_baseline_keeps_its_meaning,
        a_boolean_operand_is_stored_as_an_integer_width,
        a_bad_baseline_is_refused,
        a_path_may_start_with_a_dot,
        what_has_no_verdict_is_not_accepted,
    );
    add!(suite, ["spirv-as", "spirv-val", "check-sarif"], sarif_keeps_to_its_schema);
}

fn known_findings_pass_after_a_rebuild_and_new_ones_fail(work: &Work) {
    with_faults(work, "build/k.spv", &["g", "f"]);
    work.mend("check build --write-baseline known.json").ok().prints("2 findings in the baseline");
    let stored: Value = serde_json::from_slice(&work.read("known.json")).unwrap();
    assert_eq!(
        [&stored["findings"][0]["function"], &stored["findings"][1]["function"]],
        ["f", "g"]
    );

    // The functions swap their ids and their lines.
    with_faults(work, "build/k.spv", &["f", "g"]);
    assert_eq!(work.mend("check ./build/ --baseline known.json").ok().stderr, "");
    work.mend("check $PWD/build --baseline known.json").ok();

    with_faults(work, "build/k.spv", &["new", "g"]);
    let checked = work.mend("check build --baseline known.json").exits(1);
    checked.says("`new`").never_says("`g`").says("gone: build/k.spv: invalid `OpFMul` in `f`");
    let report = work.mend("check build --baseline known.json --json").exits(1);
    assert_eq!(report.column("known"), json!([false, true]));
    assert_eq!(report.json()["baseline"]["gone"][0]["function"], "f");
}

fn a_second_finding_of_a_known_kind_fails(work: &Work) {
    with_faults(work, "k.spv", &["f"]);
    work.mend("check k.spv --write-baseline known.json").ok();
    with_faults(work, "k.spv", &["f", "f"]);
    work.mend("check k.spv --baseline known.json").exits(1).prints("1 finding in the baseline");
}

fn the_stored_baseline_keeps_its_meaning(work: &Work) {
    work.copy(&["stored/baseline-1.json", "containers/hip_leftover.o"]);
    with_faults(work, "k.spv", &["f"]);
    let check = "check k.spv hip_leftover.o --forbid Kernel";
    work.mend(check).exits(1).prints("2 with errors");
    assert_eq!(work.mend(&format!("{check} --baseline baseline-1.json")).ok().stderr, "");
}

fn a_boolean_operand_is_stored_as_an_integer_width(work: &Work) {
    work.copy(&["stored/baseline-1-booleans.json"]);
    assemble(work, &fixture("modules/widths_boolean.spvasm"));
    work.mend("check in.spv").exits(1).says("a boolean is used as an integer");
    assert_eq!(work.mend("check in.spv --baseline baseline-1-booleans.json").ok().stderr, "");
}

fn a_bad_baseline_is_refused(work: &Work) {
    work.copy(&["containers/good.spv"]);
    work.mend("check good.spv --baseline missing.json").exits(2).says("missing.json");
    work.write("newer.json", r#"{ "baseline": 2, "findings": {} }"#);
    work.mend("check good.spv --baseline newer.json").exits(2).says("version 2");
    work.mend("check good.spv --write-baseline good.spv").exits(2).says("would replace");
    work.write("marked.json", format!("\u{feff}{}", text_of(fixture("stored/baseline-1.json"))));
    work.mend("check good.spv --baseline marked.json").ok();
    for (right, wrong) in [("file", "flie"), ("function", "fucntion")] {
        let finding = r#"{ "file": "a.spv", "function": "f", "code": "import", "count": 1 }"#;
        work.write(
            "typo.json",
            format!(
                "{{ \"baseline\": 1, \"findings\": [\n\n{}\n]}}",
                finding.replace(right, wrong)
            ),
        );
        work.mend("check good.spv --baseline typo.json").exits(2).says("line ");
    }
}

fn a_path_may_start_with_a_dot(work: &Work) {
    work.copy(&["containers/good.spv"]);
    work.mend("check good.spv --forbid Addresses --write-baseline known.json").ok();
    work.sh("sed -i 's|\"good.spv|\"./good.spv|' known.json && grep -F ./good known.json").ok();
    work.mend("check good.spv --forbid Addresses --baseline known.json").ok().never_says("gone");
}

fn what_has_no_verdict_is_not_accepted(work: &Work) {
    work.copy(&["containers/good.spv"]);
    work.script("crashing", "kill -SEGV $$");
    work.sh("mkdir tree; cp good.spv tree; ln -s gone tree/k.spv").ok();
    for args in ["good.spv --spirv-val ./crashing", "tree"] {
        work.mend(&format!("check {args} --write-baseline known.json"))
            .exits(1)
            .says("not written");
        assert!(!work.exists("known.json"));
    }
}

fn sarif_keeps_to_its_schema(work: &Work) {
    with_faults(work, "build/old.spv", &["f"]);
    work.mend("check build --write-baseline known.json").ok();
    assemble(work, &fixture("gate/hidden_fault.spvasm"));
    work.write("build/a b#c.spv", work.read("in.spv"));
    work.write("build/empty.spv", "");
    for flags in ["", "--baseline known.json"] {
        let checked = work
            .mend(&format!("check build build/../build/none.spv --format sarif {flags}"))
            .exits(2);
        work.write("findings.sarif", &checked.stdout);
        work.sh("check-sarif findings.sarif").ok();
        let log = checked.prints("two.cl").prints("build/empty.spv").json();
        let results = log["runs"][0]["results"].as_array().unwrap();
        let is_known = |it: &&serde_json::Value| it["properties"]["place"] == "build/old.spv";
        assert_eq!(results.iter().filter(is_known).count(), usize::from(flags.is_empty()));
        for result in results {
            let uri = &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
            assert!(!uri.as_str().unwrap().contains(".."), "{uri}");
        }
    }
    work.sh("sed -i 's/\"level\": \"error/&s/' findings.sarif; check-sarif findings.sarif")
        .exits(1);
}
