//! `check` on a tree of files.

use serde_json::json;

use crate::support::{Suite, Work, add};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["spirv-val"],
        check_walks_folders,
        a_file_with_several_links_counts_once,
        an_unreadable_file_hides_no_other,
    );
    add!(suite, ["time"], memory_does_not_grow_with_the_number_of_files);
}

fn check_walks_folders(work: &Work) {
    work.copy(&["containers/good.spv", "containers/leftover.hipfb"]);
    work.sh("mkdir -p tree/deep empty; cp good.spv tree/deep/; echo notes > tree/README; ln -s .. tree/deep/up").ok();
    work.mend("check tree").ok().prints("1 module: 1 ok").never_says("not followed");
    work.mend("check tree/deep").ok().says("this link to a folder is not followed");
    work.sh("cp leftover.hipfb tree/; : > tree/cut.spv").ok();
    work.mend("check tree").exits(1).says("tree/cut.spv").prints("2 modules: 1 ok, 1 with errors");
    work.mend("check empty").exits(1).says("no SPIR-V");
    work.mend("check missing").exits(2).says("cannot read");
}

fn a_file_with_several_links_counts_once(work: &Work) {
    work.copy(&["containers/good.spv"]);
    work.sh("mkdir tree; cd tree; cp ../good.spv a.spv; ln a.spv hard.spv; ln -s a.spv soft.spv")
        .ok();
    work.mend("check tree tree/a.spv tree").ok().prints("1 module: 1 ok");
}

/// Root reads a file whatever its permissions, so these are links that lead nowhere.
fn an_unreadable_file_hides_no_other(work: &Work) {
    work.copy(&["containers/leftover19.spv"]);
    work.sh("mkdir tree; cd tree; ln -s gone a.spv; ln -s b.spv b.spv; cp ../leftover19.spv c.spv")
        .ok();
    let report = work.mend("check --json tree").exits(1);
    assert_eq!(report.column("code"), json!(["leftover"]));
    let other = &report.json()["other"];
    assert_eq!([&other[0]["place"], &other[1]["place"]], ["tree/a.spv", "tree/b.spv"]);
    assert_eq!(other[0]["findings"][0]["code"], "io");
    work.mend("check missing.spv tree").exits(2).says("missing.spv").says("llvm.lround");
}

/// 66,000 is more than Linux lets a process map.
fn memory_does_not_grow_with_the_number_of_files(work: &Work) {
    let header = [0x0723_0203, 0x1_0000, 0, 1, 0];
    let module =
        crate::support::bytes(&[&header[..], &[0x2_0011, 1, 0x2_0011, 5, 0x3_000e, 0, 1]].concat());
    for n in 0..66_000 {
        work.write(&format!("tree/{}/{}/{n}.spv", n / 6000, n / 500), &module);
    }
    let peak_kib = |folder: &str, count: &str| -> u32 {
        let line = format!(
            "env time -f %M spirv-mend check --json --validate off {folder} | grep -c index"
        );
        work.sh(&line).ok().prints(count).stderr.trim().parse().unwrap()
    };
    let (few, many) = (peak_kib("tree/0", "6000"), peak_kib("tree", "66000"));
    assert!(many < few + 4096, "{few} KiB became {many} KiB");
}
