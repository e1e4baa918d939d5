//! The C library and the Python wheel: installed as the manual says, and used outside the checkout.

use crate::support::{self, RUNTIME, Suite, Work, add, repository};

pub fn register(suite: &mut Suite) {
    add!(suite, ["spirv-val", "cc", "c++", "pkg-config", "valgrind"], c_programs_use_the_library);
    add!(
        suite,
        ["spirv-val", "glslang", "python3", RUNTIME],
        the_wheel_works_in_a_fresh_environment
    );
}

fn c_programs_use_the_library(work: &Work) {
    let folder = repository("bindings/c").display().to_string();
    work.sh(&format!(
        "'{folder}/install' prefix dev; cp '{folder}'/examples/* '{folder}'/tests/* ."
    ))
    .ok();
    let run = |line: &str| {
        let flags = "-Wall -Wextra -pedantic -Werror $(pkg-config --cflags spirv-mend)";
        let valgrind = "valgrind -q --error-exitcode=9 --leak-check=full --errors-for-leak-kinds=definite,indirect";
        work.sh(&format!(
            "export PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig LD_LIBRARY_PATH=$PWD/prefix/lib
            flags=\"{flags}\" libs=$(pkg-config --libs spirv-mend) valgrind='{valgrind}'; {line}"
        ))
    };
    run("cc -std=c99 $flags fix.c $libs -o fix; c++ -std=c++11 $flags -xc++ fix.c $libs -o fix++
        cc $flags fix.c -Wl,-Bstatic $libs -Wl,-Bdynamic $(pkg-config --static --libs-only-l spirv-mend | cut -d' ' -f2-) -o alone
        cc -std=c99 $flags misuse.c $libs -pthread -o misuse; cc -std=c99 $flags signals.c $libs -o signals")
    .ok();

    work.copy(&["containers/leftover19.spv", "stored/marked-1.spv"]);
    for input in ["leftover19.spv", "marked-1.spv"] {
        let expected = work.mend(&format!("fix {input} -o - --strip debug")).ok().stdout;
        for program in ["$valgrind ./fix", "./fix++", "LD_LIBRARY_PATH= ./alone"] {
            run(&format!("rm -f out.spv; {program} {input} out.spv strip debug"))
                .ok()
                .says("spirv-val passed");
            assert!(work.read("out.spv") == expected, "{program}");
        }
    }
    run("$valgrind ./fix fix.c none.spv").exits(1).says("SPIR-V");
    assert!(!work.exists("none.spv"));
    work.copy(&["containers/good.spv"]);
    run("./signals good.spv").ok();

    let unknown =
        spirv_mend::rspirv::binary::Assemble::assemble(&crate::library::calling("llvm.unheard.of"));
    work.write("unknown.spv", support::bytes(&unknown));
    let versions =
        run("$valgrind ./misuse unknown.spv; pkg-config --modversion spirv-mend").ok().text();
    assert_eq!(Vec::from_iter(versions.lines()), [env!("CARGO_PKG_VERSION"); 2]);
}

fn the_wheel_works_in_a_fresh_environment(work: &Work) {
    let folder = repository("bindings/python").display().to_string();
    work.sh(&format!(
        "python3 -m venv env; MATURIN_PEP517_ARGS='--profile dev' env/bin/pip wheel -q --no-deps '{folder}'
        env/bin/pip install -q spirv_mend-*-abi3-*.whl pyopencl; cp '{folder}/examples/swap_bytes.py' ."
    ))
    .ok();
    work.sh(&format!("env/bin/python -B '{folder}/tests/test_module.py'")).ok();
    work.sh("PYOPENCL_CTX=portable env/bin/python swap_bytes.py .")
        .ok()
        .prints("becomes 0x78563412");
    assert!(
        work.read("fixed.spv")
            == work.mend("fix marked.spv -o -").ok().says("expanded llvm.bswap").stdout
    );
    assert!(!work.dis("fixed.spv").contains("spirv-mend."));
}
