//! `fix` in place damages neither its input nor any other file.

use std::os::unix::fs::MetadataExt;

use crate::containers::embed;
use crate::support::{self, INTEL, RUNTIME, Suite, VULKAN, Work, add, fixture};

/// From one word to more than one instruction holds, and one word beyond that.
const PADDINGS: [usize; 5] = [1, 2, 3, 0x3001, 0x3002];

pub fn register(suite: &mut Suite) {
    for runtime in [RUNTIME, INTEL] {
        let tools = ["spirv-as", "spirv-val", "clang-22", runtime];
        suite.add(format!("in_place::padded_kernels_run_on_{runtime}"), &tools, move |work| {
            work.run_on(runtime);
            padded_kernels_run(work);
        });
    }
    for bundler in ["19", "22", "23"].map(|version| format!("clang-offload-bundler-{version}")) {
        let name = format!("in_place::a_compressed_bundle_is_read_by_{bundler}");
        suite.add(name, &["spirv-val", "objcopy", "clang-22", &bundler.clone()], move |work| {
            a_compressed_bundle_stays_readable(work, &bundler);
        });
    }
    add!(suite, ["spirv-as", "spirv-val", "clang-22", VULKAN], padded_shaders_run);
    add!(
        suite,
        ["spirv-val", "clang-22", "objcopy", "ld"],
        checksums_are_those_of_a_fresh_build,
        what_may_be_signed_is_refused,
    );
    add!(
        suite,
        ["spirv-as", "spirv-val", "llvm-offload-binary-23"],
        an_empty_entry_keeps_its_place
    );
    add!(
        suite,
        ["spirv-as", "spirv-val"],
        a_report_replaces_neither_input_nor_output,
        a_redirected_output_is_appended_to,
        the_owner_stays_and_setuid_only_with_it,
        concatenated_modules_are_cured_as_promised,
        no_module_is_written_past_the_id_limit,
    );
}

/// Mends `in.spv` inside an object, and gives the module that is in its place then.
fn fixed_in_place(work: &Work, flags: &str) -> String {
    embed(work, "in.spv", "x86_64-linux-gnu");
    work.mend(&format!("fix data.o -o data.o {flags}")).ok().says("1 of 1 module");
    let (object, size) = (work.read("data.o"), work.read("in.spv").len());
    let start = object.windows(4).position(|it| it == b"\x03\x02\x23\x07").unwrap();
    work.write("padded.spv", &object[start..start + size]);
    "padded.spv".into()
}

/// Makes `data.o`, a COFF object, and `data.exe` around `in.spv`, without time stamps.
fn build_for_windows(work: &Work) {
    embed(work, "in.spv", "x86_64-w64-mingw32");
    work.sh("ld -s -m i386pep --no-insert-timestamp -e 0 data.o -o data.exe").ok();
}

fn checksums_are_those_of_a_fresh_build(work: &Work) {
    work.copy(&["containers/leftover19.spv"]);
    work.write("in.spv", work.read("leftover19.spv"));
    build_for_windows(work);
    for file in ["data.o", "data.exe"] {
        work.mend(&format!("fix {file} -o fixed.{file}")).ok().says("1 of 1 module");
    }
    work.write("in.spv", work.read(&work.extract_only("fixed.data.o")));
    build_for_windows(work);
    for file in ["data.o", "data.exe"] {
        assert!(work.read(file) == work.read(&format!("fixed.{file}")), "{file}");
    }
}

fn what_may_be_signed_is_refused(work: &Work) {
    let is_refused = |file: &[u8], cause: &str| {
        work.write("signed", file);
        work.mend("fix signed -o signed").exits(1).says(cause);
        assert!(work.read("signed") == file);
    };
    let position = |file: &[u8], of: &[u8]| file.windows(of.len()).position(|it| it == of).unwrap();
    work.copy(&["containers/leftover19.spv"]);
    work.write("in.spv", work.read("leftover19.spv"));
    is_refused(&[&b"PACK"[..], &work.read("in.spv"), b"CRC!"].concat(), "unknown format");

    // The fifth data directory of a PE32+ file is that of its certificates.
    build_for_windows(work);
    let mut image = work.read("data.exe");
    let (directory, end) = (position(&image, b"PE\0\0") + 168, image.len() as u32);
    image.splice(directory..directory + 8, support::bytes(&[end, 8]));
    is_refused(&[image, support::bytes(&[8, 0x2_0200])].concat(), "Authenticode");

    // LC_BUILD_VERSION becomes LC_CODE_SIGNATURE.
    embed(work, "in.spv", "arm64-apple-macos");
    let mut thin = work.read("data.o");
    let command = position(&thin, &support::bytes(&[0x32, 24]));
    let universal = |thin: &[u8]| {
        let header = [0xCAFE_BABE, 1, 0x100_000C, 0, 32, thin.len() as u32, 5, 0];
        [header.map(u32::to_be_bytes).as_flattened(), thin].concat()
    };
    work.write("unsigned", universal(&thin));
    work.mend("fix unsigned -o unsigned").ok().says("1 of 1 module");
    thin[command] = 0x1D;
    is_refused(&thin, "code signature");
    is_refused(&universal(&thin), "code signature");

    embed(work, "in.spv", "x86_64-linux-gnu");
    let appended = [&work.read("data.o")[..], b"~Module signature appended~\n"].concat();
    is_refused(&appended, "appended signature");
    work.sh("objcopy --add-section .signature=data.c data.o").ok();
    is_refused(&work.read("data.o"), "signature section");
}

fn padded_kernels_run(work: &Work) {
    for words in PADDINGS {
        // Before SPIR-V 1.4 a local may not be listed, so the repair saves a word for each.
        let text = format!(
            "OpCapability Addresses\nOpCapability Kernel\nOpMemoryModel Physical64 OpenCL
            OpEntryPoint Kernel %k \"k\" {}\n%void = OpTypeVoid\n%u32 = OpTypeInt 32 0
            %global = OpTypePointer CrossWorkgroup %u32\n%local = OpTypePointer Workgroup %u32
            %answer = OpConstant %u32 42\n%tile = OpVariable %local Workgroup
            %type = OpTypeFunction %void %global %global\n%k = OpFunction %void None %type
            %in = OpFunctionParameter %global\n%out = OpFunctionParameter %global
            %entry = OpLabel\nOpStore %out %answer\nOpReturn\nOpFunctionEnd",
            "%tile ".repeat(words)
        );
        work.assemble("in.spv", &text, "1.2");
        work.assert_computes(&fixed_in_place(work, ""), "2a");
    }
}

fn padded_shaders_run(work: &Work) {
    for words in PADDINGS {
        let text = format!(
            "OpCapability Shader\nOpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main \"main\" {}\nOpExecutionMode %main LocalSize 1 1 1
            OpDecorate %Data Block\nOpMemberDecorate %Data 0 Offset 0
            OpDecorate %data DescriptorSet 0\nOpDecorate %data Binding 0
            %void = OpTypeVoid\n%u32 = OpTypeInt 32 0\n%Data = OpTypeStruct %u32
            %pointer = OpTypePointer StorageBuffer %Data\n%data = OpVariable %pointer StorageBuffer
            %answer = OpConstant %u32 42\n%whole = OpConstantComposite %Data %answer
            %type = OpTypeFunction %void\n%main = OpFunction %void None %type
            %entry = OpLabel\nOpStore %data %whole\nOpReturn\nOpFunctionEnd",
            "%data ".repeat(words)
        );
        work.assemble("in.spv", &text, "1.3");
        assert_eq!(work.dispatch(&fixed_in_place(work, ""), &[], 1), [42]);
    }
}

fn a_compressed_bundle_stays_readable(work: &Work, bundler: &str) {
    work.copy(&["containers/leftover19.spv"]);
    let targets = "-type=o -targets=host-x86_64-unknown-linux-gnu,hip-spirv64----generic";
    work.sh(&format!(
        "{bundler} {targets} -compress -input=/dev/null -input=leftover19.spv -output=b.hipfb
        clang-22 -c -xc /dev/null -o k.o; objcopy --add-section .hip_fatbin=b.hipfb k.o"
    ))
    .ok();
    work.mend("fix k.o -o k.o --strip debug").ok().says("1 of 1 module");
    work.mend("fix k.o -o again.o --strip debug").ok().never_says("stripped");
    work.sh(&format!(
        "objcopy --dump-section .hip_fatbin=new.hipfb k.o; {bundler} -type=o -list -input=new.hipfb
        {bundler} {targets} -unbundle -input=new.hipfb -output=host -output=k.spv"
    ))
    .ok()
    .prints("hip-spirv64");
    assert_eq!(work.read("new.hipfb").len(), work.read("b.hipfb").len());
    assert!(work.read("k.spv") == work.mend("fix leftover19.spv -o - --strip debug").stdout);
}

/// LLVM gives an entry without an image the offset of the next image.
fn an_empty_entry_keeps_its_place(work: &Work) {
    crate::modules::assemble(work, &fixture("modules/copy_in_loop_header.spvasm"));
    work.copy(&["containers/good.spv"]);
    work.write("empty.spv", "");
    let images = |files: [&str; 3]| {
        let images = files.iter().zip(["a", "b", "c"]);
        String::from_iter(
            images.map(|(file, arch)| format!(" --image=file={file},triple=spirv64,arch={arch}")),
        )
    };
    work.sh(&format!(
        "llvm-offload-binary-23 -o all.bin {}",
        images(["empty.spv", "in.spv", "good.spv"])
    ))
    .ok();
    assert_eq!(support::words(&work.read("all.bin"))[1], 2, "the version");
    work.mend("fix all.bin -o all.bin").ok().says("1 of 2 modules");
    work.sh(&format!("llvm-offload-binary-23 all.bin {}", images(["a.spv", "b.spv", "c.spv"])))
        .ok();
    assert!(work.read("a.spv").is_empty() && work.read("c.spv") == work.read("good.spv"));
    assert!(work.read("b.spv") == work.mend("fix in.spv -o -").stdout);
}

fn a_report_replaces_neither_input_nor_output(work: &Work) {
    work.copy(&["containers/leftover19.spv"]);
    let input = work.read("leftover19.spv");
    work.sh("ln -s leftover19.spv soft; ln leftover19.spv hard").ok();
    for report in ["leftover19.spv", "soft", "hard", "out.spv", "tmp/../out.spv"] {
        work.mend(&format!("fix leftover19.spv -o out.spv --report {report}"))
            .exits(2)
            .says("the report would replace");
    }
    assert!(work.read("leftover19.spv") == input && !work.exists("out.spv"));
}

fn a_redirected_output_is_appended_to(work: &Work) {
    work.copy(&["containers/good.spv"]);
    for redirection in ["/dev/stdout >> log", "/dev/fd/3 3>> log", "/proc/self/fd/1 >> log"] {
        work.write("log", "before");
        work.mend(&format!("fix good.spv -o {redirection}")).ok();
        assert!(work.read("log") == [b"before", &work.read("good.spv")[..]].concat());
    }
}

fn the_owner_stays_and_setuid_only_with_it(work: &Work) {
    work.copy(&["containers/hip_leftover.o"]);
    // Only root can give a file away. For others, the owner that has to stay is themselves.
    work.sh("chown 12:34 hip_leftover.o || true; chmod 4755 hip_leftover.o").ok();
    let rights = |name| {
        let file = work.path(name).metadata().unwrap();
        (file.uid(), file.gid(), file.mode() & 0o7777)
    };
    let before = rights("hip_leftover.o");
    work.mend("fix hip_leftover.o -o copy.o").ok();
    work.mend("fix hip_leftover.o -o hip_leftover.o").ok().says("1 of 1 module");
    assert_eq!((rights("hip_leftover.o"), before.2, rights("copy.o").2), (before, 0o4755, 0o755));
}

fn concatenated_modules_are_cured_as_promised(work: &Work) {
    crate::modules::assemble(work, &fixture("modules/copy_in_loop_header.spvasm"));
    work.copy(&["containers/good.spv"]);
    work.sh("cat in.spv good.spv > both.spv").ok();
    assert_eq!(work.mend("check --json both.spv").exits(1).column("fixable")[0], true);
    let first = work.mend("fix in.spv -o -").ok().stdout;
    assert!(work.mend("fix both.spv -o -").ok().stdout == [first, work.read("good.spv")].concat());
}

fn no_module_is_written_past_the_id_limit(work: &Work) {
    work.copy(&["containers/leftover19.spv"]);
    let mut words = support::words(&work.read("leftover19.spv"));
    words[3] = 0x3F_FFFF;
    work.write("full.spv", support::bytes(&words));
    work.mend("fix full.spv -o out.spv --validate off").exits(1).says("would have an id bound");
    assert!(!work.exists("out.spv"));
}
