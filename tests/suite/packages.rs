//! Packages, as their own tools write them.

use crate::containers::embed;
use crate::support::{Suite, Work, add};

/// A file's name, and the command that makes it from the folder `root`.
const PACKAGES: [(&str, &str); 11] = [
    ("p.whl", "cd root; zip -qr ../p.whl ."),
    ("stored.apk", "cd root; zip -qr0 ../stored.apk ."),
    ("streamed.zip", "cd root; zip -qr - . | cat > ../streamed.zip"),
    ("p.tar", "tar -C root -cf p.tar ."),
    ("old.tar", "tar -C root --format=v7 -cf old.tar ."),
    ("p.tgz", "tar -C root --format=pax -czf p.tgz ."),
    ("p.tar.xz", "tar -C root -cJf p.tar.xz ."),
    ("p.tar.bz2", "tar -C root -cjf p.tar.bz2 ."),
    ("p.conda", "tar -C root --zstd -cf pkg.tar.zst .; zip -q0 p.conda pkg.tar.zst"),
    ("xz.deb", "dpkg-deb -Zxz -b root xz.deb"),
    ("zstd.deb", "dpkg-deb -Zzstd -b root zstd.deb"),
];

const TOOLS: [&str; 7] = ["spirv-val", "zip", "xz", "zstd", "bzip2", "dpkg-deb", "clang-22"];

pub fn register(suite: &mut Suite) {
    for (file, command) in PACKAGES {
        suite.add(format!("packages::{file}"), &TOOLS, move |work| is_read(work, file, command));
    }
    add!(
        suite,
        TOOLS,
        compressed_modules_are_found_inside_a_library,
        the_limit_holds_for_each_member,
        what_cannot_be_opened_is_said,
        a_members_name_stays_text,
        no_module_is_passed_over,
        junk_behind_a_tar_file_is_no_fault,
    );
}

fn is_read(work: &Work, file: &str, command: &str) {
    work.copy(&["containers/good.spv", "containers/hip_leftover.o"]);
    let control = "Package: p\nVersion: 1\nArchitecture: all\nMaintainer: p\nDescription: p\n";
    work.write("root/DEBIAN/control", control);
    work.sh("mkdir root/lib; cp hip_leftover.o root/lib; gzip -c good.spv > root/lib/k.spv.gz")
        .ok();
    work.sh(command).ok();

    work.mend(&format!("inspect {file}"))
        .ok()
        .prints("2 modules")
        .prints("lib/hip_leftover.o > .hip_fatbin");
    let extracted = work.mend(&format!("extract {file} -o out --kernel saxpy")).ok().text();
    assert!(work.read(extracted.trim()) == work.read("good.spv"));
    work.mend(&format!("fix {file} -o fixed")).exits(1).says("does not rewrite");
    assert!(!work.exists("fixed"));

    let whole = work.read(file);
    work.write("cut", &whole[..whole.len() / 2 + 1]);
    work.mend("inspect cut").exits(1).says("truncated or damaged");
}

fn compressed_modules_are_found_inside_a_library(work: &Work) {
    work.copy(&["containers/shader.spv"]);
    // Qt's qCompress: the size, and a zlib stream. Inside come a version, a stage and the shaders.
    let qsb = "import struct, sys, zlib; module = sys.stdin.buffer.read(); \
        data = struct.pack('>3IB', 6, 4, len(module), 0) + module + b'#version 100'; \
        sys.stdout.buffer.write(struct.pack('>I', len(data)) + zlib.compress(data))";
    for packer in [&format!("python3 -c \"{qsb}\""), "gzip", "xz", "zstd", "bzip2"] {
        work.sh(&format!("{packer} < shader.spv > packed")).ok();
        embed(work, "packed", "x86_64-linux-gnu");
        for file in ["packed", "data.o"] {
            assert!(work.read(&work.extract_only(file)) == work.read("shader.spv"), "{packer}");
        }
    }
}

fn the_limit_holds_for_each_member(work: &Work) {
    work.copy(&["containers/good.spv"]);
    let mut random = fastrand::Rng::with_seed(1);
    let noise = Vec::from_iter((0..1 << 12).map(|_| random.u8(..)));
    let member =
        |kib: usize| [work.read("good.spv"), vec![0xAA; 8], noise.repeat(kib / 4)].concat();
    for name in ["a", "b", "c"] {
        work.write(name, [&b"head"[..], &member(700)].concat());
    }
    work.write("large", [&b"head"[..], &member(1100)].concat());
    work.sh("zip -q fits.zip a b c; tar czf over.tgz a large c").ok();
    work.mend("inspect fits.zip --max-decompressed 1").ok().prints("3 modules");
    let over = work.mend("inspect over.tgz --max-decompressed 1");
    over.exits(1).says("limit of 1 MiB").says("over.tgz > large").prints("2 modules");
}

fn what_cannot_be_opened_is_said(work: &Work) {
    work.copy(&["containers/good.spv"]);
    work.write("inner.7z", b"7z\xBC\xAF\x27\x1C\0\x04");
    work.write("README", "words");
    work.sh("zip -q -P secret locked.zip good.spv; tar cf mixed.tar inner.7z good.spv; tar cf none.tar README").ok();
    work.mend("inspect locked.zip").exits(1).says("cannot be opened").never_says("found no");
    work.mend("inspect mixed.tar").ok().says("a 7z archive").prints("saxpy");
    work.mend("check mixed.tar").exits(1).says("a 7z archive");
    work.mend("inspect inner.7z").exits(1).says("does not open").never_says("found no");
    work.mend("inspect none.tar").exits(1).says("no member holds any");
}

fn a_members_name_stays_text(work: &Work) {
    work.copy(&["containers/good.spv"]);
    work.sh("tar -P --transform 's,^,../\x1b[2J,' -cf p.tar good.spv").ok();
    work.mend("inspect p.tar").ok().prints("p.tar > ../\\u{1b}[2Jgood.spv");
    assert_eq!(work.extract_only("p.tar"), "extracted/p.tar.00001.spv");
}

/// Each command hides `bad.spv` in the file `p`.
fn no_module_is_passed_over(work: &Work) {
    const COMMANDS: [&str; 9] = [
        "zip -q z.zip bad.spv bed.spv; LC_ALL=C sed s/bed.spv/bad.spv/g z.zip > p",
        r"{ printf 'P*M\030\0\0\0\0'; tar c bad.spv | zstd; } > p",
        "echo 2.0 > debian-binary; tar c bad.spv | xz -F lzma > data.tar.lzma; ar rc p debian-binary data.tar.lzma",
        "{ tar cz bed.spv; xz < bad.spv; } > p",
        "{ echo '#!/bin/sh'; zip -q - bad.spv | cat; } > p",
        "cat hip.o bad.spv > p",
        "echo '.incbin \"bad.spv\"' | clang-22 -c -x assembler - -o p",
        "python3 -c 'import sys, zlib; sys.stdout.buffer.write(zlib.compress(open(\"bad.spv\", \"rb\").read(), 1))' > p",
        "od -Ax -v -tx1 bad.spv | iconv -t UTF-16 > p",
    ];
    work.copy(&["containers/leftover19.spv", "containers/good.spv", "containers/hip.o"]);
    work.sh("mv leftover19.spv bad.spv; mv good.spv bed.spv").ok();
    for command in COMMANDS {
        work.sh(&format!("rm -f p; {command}")).ok();
        let checked = work.mend("check p --validate off");
        assert!(checked.stderr.contains("llvm.lround"), "{command}: {}", checked.stderr);
    }
}

fn junk_behind_a_tar_file_is_no_fault(work: &Work) {
    work.copy(&["containers/good.spv"]);
    work.sh("tar cf one.tar good.spv; { cat one.tar one.tar; yes | head -c 700; } > p.tar").ok();
    work.mend("check p.tar").ok().prints("2 modules: 2 ok");
}
