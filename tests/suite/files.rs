//! Bad input, and output that is whole or absent.

use crate::support::{self, Suite, Work, add};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["spirv-val"],
        bad_input_gets_one_message_and_leaves_the_output,
        what_is_not_understood_comes_back_unchanged,
        outputs_are_written_as_a_compiler_would,
        a_failed_write_leaves_the_old_file,
        a_closed_pipe_is_no_error,
        help_and_completions_are_there,
    );
}

fn bad_input_gets_one_message_and_leaves_the_output(work: &Work) {
    work.copy(&["containers/good.spv"]);
    let good = work.read("good.spv");
    let with_word = |index: usize, word: u32| {
        [&good[..4 * index], &word.to_le_bytes(), &good[4 * index + 4..]].concat()
    };
    let cases = [
        (vec![], "empty"),
        (b"hello".to_vec(), "not a SPIR-V module"),
        (b"BC\xc0\xde0000".to_vec(), "LLVM bitcode"),
        (good[..12].to_vec(), "truncated"),
        (good[..20].to_vec(), "truncated"),
        (good[..good.len() - 1].to_vec(), "truncated"),
        (good[..good.len() - 4].to_vec(), "truncated"),
        (good[..good.len() / 8 * 4].to_vec(), "truncated"),
        (with_word(3, u32::MAX), "id bound"),
        (with_word(3, 2), "id bound"),
        (with_word(5, 17), "length of 0"),
    ];
    work.write("out.spv", "old");
    for (input, cause) in cases {
        work.write("in.spv", input);
        let ran =
            work.mend("fix in.spv -o out.spv --validate off").exits(1).says(cause).says("in.spv");
        assert_eq!(ran.stderr.matches("error").count(), 1, "{}", ran.stderr);
    }
    work.mend("fix missing.spv -o out.spv").exits(2).says("cannot read `missing.spv`");
    assert_eq!(work.read("out.spv"), b"old");
}

fn what_is_not_understood_comes_back_unchanged(work: &Work) {
    work.copy(&["containers/good_be.spv", "containers/shader.spv", "containers/leftover19.spv"]);
    for name in ["good_be.spv", "shader.spv"] {
        assert!(
            work.mend(&format!("fix - -o - < {name}")).ok().says("nothing to change").stdout
                == work.read(name)
        );
    }
    // An unknown opcode before the end, with every id as an operand, so that none may go.
    let mut words = support::words(&work.read("leftover19.spv"));
    let unknown: Vec<u32> = [words[3] << 16 | 0xFFF0].into_iter().chain(1..words[3]).collect();
    words.splice(words.len() - 2..words.len() - 2, unknown.clone());
    work.write(
        "vendor.spv",
        support::bytes(&words.iter().map(|word| word.swap_bytes()).collect::<Vec<_>>()),
    );
    work.mend("fix vendor.spv -o out.spv --validate off").ok().says("expanded llvm.lround");
    let fixed: Vec<u32> =
        support::words(&work.read("out.spv")).iter().map(|word| word.swap_bytes()).collect();
    assert!(fixed.windows(unknown.len()).any(|it| it == unknown));
    assert!(work.dis("out.spv").contains("OpCopyObject"));
}

fn outputs_are_written_as_a_compiler_would(work: &Work) {
    work.copy(&["containers/leftover19.spv"]);
    work.sh("chmod 640 leftover19.spv; mkdir real; ln -s real/out.spv link.spv").ok();
    work.sh("umask 027; spirv-mend fix leftover19.spv -o link.spv").ok();
    assert!(work.path("link.spv").is_symlink() && work.mode("real/out.spv") == 0o640);
    work.mend("fix leftover19.spv -o /dev/null").ok();
    work.sh("test -c /dev/null").ok();
    work.mend("fix leftover19.spv -o leftover19.spv").ok();
    assert!(
        work.read("leftover19.spv") == work.read("real/out.spv")
            && work.mode("leftover19.spv") == 0o640
    );
}

fn a_failed_write_leaves_the_old_file(work: &Work) {
    work.copy(&["containers/good.spv"]);
    work.write("out.spv", "old");
    work.sh("ulimit -f 1; spirv-mend fix good.spv -o out.spv")
        .exits(2)
        .says("cannot write `out.spv`");
    work.mend("fix good.spv -o out.spv --report nowhere/report.json")
        .exits(2)
        .says("nowhere/report.json");
    work.mend("fix good.spv -o /dev/full").exits(2).says("No space left");
    work.mend("fix good.spv -o tmp").exits(2).says("cannot write");
    assert_eq!(work.read("out.spv"), b"old");
}

fn a_closed_pipe_is_no_error(work: &Work) {
    work.copy(&["containers/good.spv"]);
    for command in ["dis good.spv", "inspect good.spv", "rules"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            work.command(&format!("spirv-mend {command}")).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

fn help_and_completions_are_there(work: &Work) {
    for command in ["", "fix", "emit", "cc", "shim", "check", "inspect", "extract", "dis", "rules"]
    {
        work.mend(&format!("{command} --help")).ok().prints("Example");
    }
    work.mend("completions bash").ok().prints("--keep-markers");
    work.mend("fix").exits(2).says("Usage");
}
