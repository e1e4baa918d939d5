//! What the user is told when a kernel cannot be built.

use crate::support::{KERNEL, LANES, OPENCL, RUNTIME, Suite, TRIPLE, Work, add};

pub fn register(suite: &mut Suite) {
    for (clang, producer) in LANES {
        let tools = [clang, producer, "spirv-val", RUNTIME];
        suite.add(format!("diagnostics::foreign_intrinsics::{clang}"), &tools, move |work| {
            foreign_intrinsics(work, clang)
        });
        suite.add(format!("diagnostics::foreign_types::{clang}"), &tools, move |work| {
            foreign_types(work, clang)
        });
    }
    add!(
        suite,
        ["clang-22", "llvm-spirv-19", "spirv-as", "spirv-val", "script"],
        an_intrinsic_that_the_producer_takes_is_not_blamed,
        colour_is_only_for_terminals,
        names_from_a_module_stay_text,
    );
}

fn foreign_intrinsics(work: &Work, clang: &str) {
    work.copy(&["emission/foreign.cl"]);
    let compile = format!("{clang} {OPENCL} -O1 -c foreign.cl -o k.spv");
    work.mend(&format!("cc {compile}"))
        .exits(1)
        .says("no rule for `llvm.nvvm.read.ptx.sreg.laneid`\n --> foreign.cl:5:14")
        .says("5 |   return x + lane();")
        .says("in function `helper(unsigned int)`, reached from kernels `k`, `other`")
        .says("no rule for `llvm.x86.rdtsc`\n  --> foreign.cl:10:12")
        .never_says("Stack dump");
    work.sh(&format!("{compile}.bc -emit-llvm")).ok();
    work.mend(&format!("emit k.spv.bc --producer {clang} -o k.spv"))
        .exits(1)
        .says("-gline-tables-only");
    assert!(!work.exists("k.spv"));

    work.mend(&format!(
        "cc --fold llvm.nvvm.read.ptx.sreg.laneid=6 --fold llvm.x86.rdtsc=0x2a {compile}"
    ))
    .ok();
    work.assert_computes("k.spv", "7 2a");
}

fn foreign_types(work: &Work, clang: &str) {
    work.write("k.cl", "kernel void k(global float *p) { *p = __builtin_sinl(*p); }");
    work.mend(&format!("cc {clang} {OPENCL} -O2 -c k.cl -o k.spv"))
        .exits(1)
        .says("(fp128)")
        .says("kernel `k`")
        .never_says("Stack dump");
}

fn an_intrinsic_that_the_producer_takes_is_not_blamed(work: &Work) {
    let body = "%a = call i64 @llvm.x86.rdtsc()\n%b = call i32 @llvm.vscale.i32()
        call void @llvm.instrprof.increment(ptr null, i64 0, i32 1, i32 0)";
    let emitted =
        work.emit(&format!("{TRIPLE}\n{KERNEL} {{\n{body}\nret void\n}}"), "llvm-spirv-19");
    emitted.exits(1).says("`llvm.x86.rdtsc`").says("`llvm.vscale.i32`").never_says("instrprof");
}

fn colour_is_only_for_terminals(work: &Work) {
    work.write("empty.spv", "");
    let on_terminal = |setting: &str| {
        work.sh(&format!("env -u NO_COLOR -u CI TERM=xterm {setting} script -qc 'spirv-mend dis empty.spv' /dev/null")).text()
    };
    assert!(on_terminal("").contains('\x1b'));
    assert!(on_terminal("NO_COLOR=1").starts_with("error: the input is empty"));
    work.mend("dis empty.spv").exits(1).never_says("\x1b");

    work.copy(&["builds/warning.cl"]);
    for flags in ["-c", "-c -o k.spv", "-c -fno-color-diagnostics"] {
        let build = format!("spirv-mend cc clang-22 {OPENCL} -Wall {flags} warning.cl");
        let said = work
            .sh(&format!("env -u NO_COLOR -u CI TERM=xterm script -qc '{build}' /dev/null"))
            .text();
        assert!(
            said.contains("unused variable") && said.contains('\x1b') != flags.contains("-fno"),
            "{said}"
        );
    }
}

fn names_from_a_module_stay_text(work: &Work) {
    work.write("secret.cl", "private words\n");
    let text = "; -- head\n%set = OpExtInstImport \"spirv-mend.marker.1\"
; -- annotations\n%name = OpString \"llvm.\x1b[2J\u{9b}x;at=secret.cl:1:1\"
; -- kernel\n%call = OpExtInst %void %set 1 %name\n";
    work.write("hostile.spvasm", text);
    crate::modules::assemble(work, &work.path("hostile.spvasm"));
    for command in [
        "fix in.spv -o out.spv",
        "check in.spv",
        "check --json in.spv",
        "inspect in.spv",
        "dis in.spv",
    ] {
        let ran = work.mend(command);
        let said = ran.text() + &ran.stderr;
        assert!(
            said.contains("[2J")
                && !said.contains(['\x1b', '\u{9b}'])
                && !said.contains("private words"),
            "{said}"
        );
    }
}
