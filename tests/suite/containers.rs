//! Modules inside other files: finding, extracting and mending them.

use sha2::{Digest, Sha256};

use crate::support::{self, Suite, Work, add, fixture, text_of};

pub fn register(suite: &mut Suite) {
    for row in text_of(fixture("containers/EXPECTED.tsv")).lines().skip(1) {
        let [file, _, _, sums]: [String; 4] =
            std::array::from_fn(|index| row.split('\t').nth(index).unwrap().into());
        suite.add(format!("containers::{file}"), &["spirv-val"], move |work| {
            extracts_and_mends(work, &file, &sums)
        });
    }
    add!(
        suite,
        [
            "spirv-val",
            "spirv-as",
            "clang-22",
            "clang-offload-bundler-19",
            "clang-offload-packager-19",
            "ar"
        ],
        offload_binaries_grow_and_llvm_reads_them,
        a_bundle_grows_but_an_object_does_not,
        one_damaged_member_hides_no_other,
        modules_are_selected_and_shown,
        many_modules_fit_a_screen,
        text_is_read_as_people_save_it,
        mach_o_is_read,
        a_thin_archive_stays_in_its_folder,
        limits_are_refused_quickly,
        what_is_just_within_the_limits_fits_in_memory,
    );
}

fn extracts_and_mends(work: &Work, file: &str, sums: &str) {
    work.sh(&format!("cp '{}'/* .; chmod 751 {file}", fixture("containers").display())).ok();
    let extracted = work.mend(&format!("extract {file} -o out"));
    if sums == "-" {
        extracted.exits(1).says("LLVM bitcode");
        work.mend(&format!("inspect {file}")).ok().says("LLVM bitcode");
        return;
    }
    let sum = |path| {
        Sha256::digest(work.read(path)).iter().map(|byte| format!("{byte:02x}")).collect::<String>()
    };
    assert_eq!(extracted.ok().text().lines().map(sum).collect::<Vec<_>>().join(";"), sums);

    // This one's repair needs more room than the object has.
    let flags = if file == "openmp.o" { "--strip debug" } else { "" };
    let fixed = work.mend(&format!("fix {file} -o fixed {flags}"));
    if ["libhip_thin.a", "leftover_xxd.h"].contains(&file) {
        fixed.exits(1).says("does not rewrite");
        return;
    }
    let is_unchanged = fixed.ok().stderr.contains("nothing to change");
    work.mend("check fixed").ok().prints(&format!(": {} ok", sums.split(';').count()));
    let (old, new) = (work.read(file), work.read("fixed"));
    assert_eq!(old == new, is_unchanged);
    if ![".spv", ".hipfb", ".bin"].iter().any(|it| file.ends_with(it)) {
        assert_eq!((new.len(), work.mode("fixed")), (old.len(), 0o751));
    }
    assert!(!file.starts_with("ccob") || new[..8] == old[..8]);
}

/// An offload bundle of these entries.
fn bundle(entries: &[&[u8]]) -> Vec<u8> {
    let mut bytes =
        [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &(entries.len() as u64).to_le_bytes()].concat();
    let mut offset = bytes.len() + 25 * entries.len();
    for entry in entries {
        bytes.extend(
            [offset, entry.len(), 1].map(|number| (number as u64).to_le_bytes()).as_flattened(),
        );
        bytes.push(b'x');
        offset += entry.len();
    }
    [bytes, entries.concat()].concat()
}

/// Compiles an object for `target` whose data holds a file between two strings.
pub fn embed(work: &Work, file: &str, target: &str) {
    work.write("data.c", format!("const char data[] = {{'<', 0,\n#embed \"{file}\"\n, '>'}};"));
    work.sh(&format!("clang-22 -w -std=c23 --target={target} -c data.c -o data.o")).ok();
}

fn a_bundle_grows_but_an_object_does_not(work: &Work) {
    crate::modules::assemble(work, &fixture("modules/copy_in_loop_header.spvasm"));
    work.copy(&["containers/good.spv", "containers/leftover19.spv"]);
    let targets =
        "-type=o -targets=host-x86_64-unknown-linux,hip-spirv64----generic,hip-spirv64----other";
    for compression in ["", "-compress"] {
        work.sh(&format!("clang-offload-bundler-19 {targets} {compression} -input=/dev/null -input=in.spv -input=good.spv -output=b.hipfb")).ok();
        work.mend("fix b.hipfb -o b.hipfb").ok().says("1 of 2 modules");
        work.sh(&format!("clang-offload-bundler-19 {targets} -unbundle -input=b.hipfb -output=host -output=a.spv -output=b.spv")).ok();
        assert!(
            work.read("a.spv") == work.mend("fix in.spv -o -").stdout
                && work.read("b.spv") == work.read("good.spv")
        );
    }
    embed(work, "in.spv", "x86_64-linux-gnu");
    work.mend("fix data.o -o fixed.o").exits(1).says("does not fit").says("extract");
    assert!(!work.exists("fixed.o"));

    embed(work, "leftover19.spv", "x86_64-linux-gnu");
    work.mend("fix data.o -o fixed.o").ok();
    let (old, new, module) =
        (work.read("data.o"), work.read("fixed.o"), work.read("leftover19.spv"));
    let start = old.windows(module.len()).position(|it| it == module).unwrap();
    assert!(
        old[..start] == new[..start] && old[start + module.len()..] == new[start + module.len()..]
    );
}

fn offload_binaries_grow_and_llvm_reads_them(work: &Work) {
    crate::modules::assemble(work, &fixture("modules/copy_in_loop_header.spvasm"));
    work.copy(&["containers/good.spv"]);
    let images = |[first, second]: [&str; 2]| {
        format!(
            "--image=file={first},triple=spirv64,arch=a --image=file={second},triple=spirv64,arch=b"
        )
    };
    work.sh(&format!("clang-offload-packager-19 -o both.bin {}", images(["in.spv", "good.spv"])))
        .ok();
    work.mend("fix both.bin -o both.bin").ok().says("1 of 2 modules");
    work.sh(&format!("clang-offload-packager-19 both.bin {}", images(["a.spv", "b.spv"]))).ok();
    assert!(
        work.read("a.spv") == work.mend("fix in.spv -o -").stdout
            && work.read("b.spv") == work.read("good.spv")
    );
}

fn one_damaged_member_hides_no_other(work: &Work) {
    work.copy(&["containers/hip.o", "containers/ccob_v2_zstd.hipfb", "containers/leftover.hipfb"]);
    work.write("cut.hipfb", &work.read("ccob_v2_zstd.hipfb")[..100]);
    let mut lying = work.read("leftover.hipfb");
    lying[24..32].fill(0xFF);
    work.write("lying.hipfb", lying);
    work.sh("ar rc lib.a cut.hipfb hip.o lying.hipfb").ok();
    let listing = work
        .mend("extract lib.a -o out")
        .exits(1)
        .says("lib.a > cut.hipfb")
        .says("lib.a > lying.hipfb");
    // The bundle's table is lost, but its module is still found.
    assert_eq!(listing.text(), "out/lib.a.00001.spv\nout/lib.a.00002.spv\n");
    work.mend("inspect lib.a").exits(1).prints("lib.a > hip.o > .hip_fatbin > bundle 1");
    work.mend("fix lib.a -o fixed.a").exits(1);
}

fn modules_are_selected_and_shown(work: &Work) {
    work.copy(&["containers/libhip_multi.so", "containers/good.spv"]);
    work.mend("inspect libhip_multi.so").ok().prints("3 modules").prints(".hip_fatbin > bundle 2");
    work.mend("inspect libhip_multi.so --kernel 'left*r'")
        .ok()
        .prints("llvm.lround.i64.f32 (called, no known supplier)")
        .prints("expanded llvm.lround");
    work.mend("dis libhip_multi.so --module 2").ok().prints("\"hip_scale_z\"");
    assert_eq!(
        work.mend("extract libhip_multi.so --kernel scale_z -o out").ok().text(),
        "out/libhip_multi.so.00002.spv\n"
    );
    work.mend("dis libhip_multi.so --module 4").exits(2).says("has 3 modules");
    work.mend("dis libhip_multi.so --kernel nothing").exits(1).says("no kernel matches");
    let report = work.sh("SPIRV_VAL=nowhere spirv-mend inspect --json good.spv").ok().json();
    assert_eq!(report["modules"][0]["kernels"][0]["name"], "saxpy");
    assert_eq!(report["modules"][0]["size"], 1420);
}

fn many_modules_fit_a_screen(work: &Work) {
    work.copy(&["containers/good.spv"]);
    work.write("many.bin", work.read("good.spv").repeat(2000));
    assert!(work.mend("inspect many.bin").ok().prints("2000 modules").text().lines().count() <= 24);
    let listed = work.mend("inspect many.bin --kernel '*'").ok().text();
    assert_eq!(listed.matches("saxpy, fill  kernel  1420 bytes\n").count(), 2000);
}

fn text_is_read_as_people_save_it(work: &Work) {
    work.copy(&["containers/good.spv"]);
    let bytes = work.read("good.spv");
    let list =
        |format: fn(&u32) -> String| support::words(&bytes).iter().map(format).collect::<String>();
    let xxd = (0..).step_by(16).zip(bytes.chunks(16)).map(|(offset, line): (usize, _)| {
        let groups: Vec<String> =
            line.chunks(2).map(|it| format!("{:02x}{:02x}", it[0], it[1])).collect();
        format!("{offset:08x}: {:<39}  /*{{#\n", groups.join(" "))
    });
    let texts = [
        format!(
            "\u{feff}/* {{ 0x1 }} */\r\nint sizes[] = {{1}};\r\nuint32_t k[2] = {{\r\n{}}};",
            list(|it| format!("0X{it:08X}U, // 0x5\r\n"))
        ),
        format!("{{{}}}", list(|it| format!("{it}, "))),
        format!("# words\n{}", list(|it| format!("{it:08X}\n"))),
        list(|it| format!("{:08x}", it.swap_bytes())),
        format!(
            "char *a = \"/*\", q = '\"', *url = \"http://x\"; int k[] = {{{}}};",
            list(|it| format!("{it},"))
        ),
        format!("#define SIZE 4\n#define K {{ \\\r\n{}}}\n", list(|it| format!("{it}, \\\n"))),
        format!("# define K {}", list(|it| format!("{},", it.cast_signed()))),
        format!(
            "char k[] = {{{}}};",
            String::from_iter(bytes.iter().map(|it| format!("(char) {it:#x},")))
        ),
        format!(
            "int8_t k[] = {{{}}};",
            String::from_iter(bytes.iter().map(|it| format!("{},", it.cast_signed())))
        ),
        xxd.collect(),
        work.sh("od -Ax -v -tx1z good.spv").ok().text(),
    ];
    for text in texts {
        work.write("k.txt", &text);
        assert!(work.read(&work.extract_only("k.txt")) == bytes, "{text}");
    }
    work.write("k.txt", "{0x07230203, 0x1000O}");
    work.mend("extract k.txt -o out").exits(1).says("`0x1000O`");
    work.write("k.txt", "{3, 2, 35, 7, -128, -129}");
    work.mend("extract k.txt -o out").exits(1).says("`-129`");
}

fn mach_o_is_read(work: &Work) {
    work.copy(&["containers/good_be.spv", "containers/good.spv"]);
    embed(work, "good_be.spv", "arm64-apple-macos");
    assert!(work.read(&work.extract_only("data.o")) == work.read("good.spv"));
    work.mend("inspect data.o").ok().prints("data.o > __const > module 1");
}

fn a_thin_archive_stays_in_its_folder(work: &Work) {
    work.copy(&["containers/hip.o"]);
    work.sh("mkdir inner; cd inner; ar rcT thin.a ../hip.o").ok();
    work.mend("extract inner/thin.a -o out").exits(1).says("not followed");
}

fn limits_are_refused_quickly(work: &Work) {
    work.copy(&["containers/good.spv", "containers/ccob_v3_zstd.hipfb"]);
    let good = work.read("good.spv");
    let mut declared = work.read("ccob_v3_zstd.hipfb");
    declared[16..24].copy_from_slice(&(1u64 << 40).to_le_bytes());
    // A zstd frame that does not state its size, of 8 GiB in run-length blocks.
    let undeclared =
        [&b"\x28\xB5\x2F\xFD\x00\x58"[..], &b"\x02\x00\x10\x00".repeat(1 << 16), b"\x01\x00\x00"]
            .concat();
    let cases = [
        (declared, "limit of 512 MiB"),
        (undeclared, "limit of 512 MiB"),
        ((0..40).fold(good.clone(), |inner, _| bundle(&[&inner])), "nested deeper"),
        (good[..28].repeat(600_000), "limit of 500000"),
        ([&good[..12], &[0xFF; 4], &good[16..]].concat(), "id bound"),
    ];
    for (input, cause) in cases {
        work.write("input", input);
        work.sh("ulimit -v 1048576; spirv-mend inspect input").exits(1).says(cause);
    }
}

fn what_is_just_within_the_limits_fits_in_memory(work: &Work) {
    work.copy(&["containers/good.spv"]);
    let good = work.read("good.spv");
    // A zstd frame of the module, and 511 MiB of zeros in run-length blocks.
    let header = [&b"\x28\xB5\x2F\xFD\x00\x58"[..], &(good.len() << 3).to_le_bytes()[..3]].concat();
    let zeros = b"\x02\x00\x10\x00".repeat(8 * 511);
    work.write("input", [&header[..], &good, &zeros, b"\x01\x00\x00"].concat());
    work.sh("ulimit -v 1048576; spirv-mend inspect input").ok().prints("saxpy");
}
