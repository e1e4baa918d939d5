//! `dis` writes what spirv-as reads back, word for word.

use crate::support::{self, Suite, Work, add, fixture, fixtures, text_of};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["spirv-as", "spirv-dis", "glslang", "clang-19", "llvm-spirv-19"],
        awkward_operands_reassemble,
        a_line_break_in_a_name_starts_no_line,
        every_number_reassembles,
        every_fixture_without_markers_reassembles,
        names_are_those_of_spirv_dis,
        functions_are_selected,
    );
}

/// Gives the listing. The header is left out of the comparison, since spirv-as signs it.
#[track_caller]
fn reassembles(work: &Work, module: &str) -> String {
    let (text, original) = (work.dis(module), work.read(module));
    work.write("listing", &text);
    let version = original[5];
    work.sh(&format!(
        "spirv-as --preserve-numeric-ids --target-env spv1.{version} listing -o again.spv"
    ))
    .ok();
    assert!(work.read("again.spv")[20..] == original[20..], "{text}\n{}", work.dis("again.spv"));
    text
}

fn awkward_operands_reassemble(work: &Work) {
    work.assemble("in.spv", &text_of(fixture("listings/awkward.spvasm")), "1.6");
    support::assert_snapshot(&fixture("listings/awkward.expected"), &reassembles(work, "in.spv"));
    // Names must be ones that spirv-as takes, and no two alike.
    work.sh("spirv-mend dis --names in.spv | spirv-as --target-env spv1.6 - -o named.spv").ok();
    assert_eq!(work.read("named.spv").len(), work.read("in.spv").len());
}

fn a_line_break_in_a_name_starts_no_line(work: &Work) {
    let text = "OpCapability Linkage\nOpMemoryModel Logical Simple\nOpName %t \"a\nOpKill\"\n%t = OpTypeVoid";
    work.assemble("in.spv", text, "1.0");
    assert!(!reassembles(work, "in.spv").contains("\nOpKill"));
}

fn every_number_reassembles(work: &Work) {
    let types = [
        "Float 16",
        "Float 32",
        "Float 64",
        "Int 8 0",
        "Int 8 1",
        "Int 24 1",
        "Int 32 1",
        "Int 48 1",
        "Int 64 0",
        "Int 64 1",
        "Int 128 0",
    ];
    let (mut random, mut text) = (fastrand::Rng::with_seed(1), String::new());
    for (t, ty) in types.iter().enumerate() {
        text += &format!("%t{t} = OpType{ty}\n");
        let width: usize = ty.split(' ').nth(1).unwrap().parse().unwrap();
        for n in 0..1000 {
            let words = (0..width.div_ceil(32)).map(|_| match random.u8(..6) {
                0 => random.choice([0, 1, 0x8000, 1 << 31, u32::MAX, 0x7C00, 0x7FF0_0000]).unwrap(),
                1 | 2 => random.u32(..1 << 16),
                3 => !random.u32(..1 << 8),
                _ => random.u32(..),
            });
            let words = String::from_iter(words.map(|word| format!(" !{word}")));
            text += &format!("%c{t}_{n} = OpConstant %t{t}{words}\n");
        }
    }
    work.assemble("in.spv", &text, "1.0");
    assert!(reassembles(work, "in.spv").lines().filter(|line| !line.contains('!')).count() > 4000);
}

fn every_fixture_without_markers_reassembles(work: &Work) {
    for (_, path) in fixtures("modules", "spvasm") {
        if !crate::modules::assemble(work, &path).contains("spirv-mend.") {
            work.mend("fix in.spv -o out.spv --validate off");
            if work.exists("out.spv") && !work.dis("out.spv").contains("spirv-mend.") {
                reassembles(work, "out.spv");
            }
        }
    }
    work.copy(&["reflection/resources.comp"]);
    work.write(
        "k.cl",
        "struct s { int a, b; }; kernel void k(global struct s *x) { x[0] = x[1]; }",
    );
    work.sh("glslang -V -gVS resources.comp -o shader.spv").ok();
    work.mend("cc clang-19 --target=spirv64 -g -c k.cl -o kernel.spv").ok();
    assert!(reassembles(work, "shader.spv").contains("DebugTypeComposite"));
    assert!(reassembles(work, "kernel.spv").contains("DebugTypeComposite"));
}

fn names_are_those_of_spirv_dis(work: &Work) {
    work.copy(&["reflection/resources.comp"]);
    work.sh("glslang -V resources.comp -o s.spv").ok();
    let ids = |text: String| {
        Vec::from_iter(text.split_whitespace().filter(|it| it.starts_with('%')).map(String::from))
    };
    let ours = work.mend("dis --names s.spv").ok().prints("%gl_GlobalInvocationID").text();
    assert_eq!(ids(ours), ids(work.sh("spirv-dis s.spv").ok().text()));
}

fn functions_are_selected(work: &Work) {
    crate::modules::with_faults(work, "in.spv", &["_Z6reducePf", "_Z6reducePi", "scan"]);
    let text = work
        .mend("dis in.spv --function 'reduce*float'")
        .ok()
        .prints("; Function reduce(float*)")
        .text();
    assert!(text.matches("OpFunctionEnd").count() == 1 && !text.contains("OpCapability"), "{text}");
    assert_eq!(work.dis("in.spv --function reduce").matches("OpFunctionEnd").count(), 2);
    work.mend("dis in.spv --function scan --names").ok().prints("%scan = OpFunction %void");
    work.mend("dis in.spv --function sort").exits(1).says("no function matches `sort`");
}
