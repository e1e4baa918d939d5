//! Units that are emitted separately agree on how a function's parameters are passed.

use crate::support::{KERNEL, RUNTIME, Suite, TRIPLE, Work};

pub fn register(suite: &mut Suite) {
    for producer in ["llvm-spirv-19", "llc-22"] {
        let tools = [producer, "spirv-link", "spirv-val", RUNTIME];
        for (name, caller, callee) in [
            ("a mangled function of an odd vector", PASSES_ODD_VECTOR, TAKES_ODD_VECTOR),
            ("only the caller has flat pointers", &format!("{PASSES_LOCAL}{FLAT}"), READS),
            ("only the callee has flat pointers", PASSES_LOCAL, &format!("{READS}{FLAT}")),
            ("both have flat pointers", PASSES_GLOBAL, &format!("{READS}{FLAT}")),
        ]
        .map(|(name, caller, callee)| (name, caller.to_owned(), callee.to_owned()))
        {
            suite.add(format!("linking::{name}::{producer}"), &tools, move |work| {
                emit_units(work, producer, &caller, &callee);
                work.sh("spirv-link caller.spv callee.spv -o k.spv").ok();
                work.assert_computes("k.spv", "00000005");
            });
        }
        let name = format!("linking::a global address is never passed as private::{producer}");
        suite.add(name, &tools, move |work| {
            emit_units(work, producer, PASSES_GLOBAL, READS);
            work.sh("! spirv-link caller.spv callee.spv -o k.spv").ok().says("read.generic");
        });
    }
    for clang in ["clang-19", "clang-22"] {
        let tools = [clang, "spirv-link", "spirv-val", RUNTIME];
        suite.add(format!("linking::symbols and traps as in C++::{clang}"), &tools, move |work| {
            work.write("a.clcpp", format!("{HEADER}{FIRST_UNIT}"));
            work.write("b.clcpp", format!("{HEADER}{SECOND_UNIT}"));
            let flags = "--target=spirv64 -cl-std=CLC++2021 -O2";
            work.mend(&format!("cc --trap stop {clang} {flags} a.clcpp b.clcpp -o k.spv"))
                .ok()
                .never_says("cannot stop");
            work.assert_computes("k.spv", "00000006 00000007 00000002 00000005 00000000");
        });
    }
}

/// `caller` continues the kernel. Pointers are to bytes, as a producer assumes for an import.
fn emit_units(work: &Work, producer: &str, caller: &str, callee: &str) {
    let start = "
      %address = getelementptr i8, ptr addrspace(1) %in, i64 5
      %byte = load i8, ptr addrspace(1) %address";
    work.write("caller.ll", format!("{TRIPLE}\n{KERNEL} {{{start}{caller}"));
    work.write("callee.ll", format!("{TRIPLE}\n{callee}"));
    for unit in ["caller", "callee"] {
        work.mend(&format!("emit {unit}.ll --for-linking --producer {producer} -o {unit}.spv"))
            .ok();
    }
}

const PASSES_ODD_VECTOR: &str = "
      %lane = zext i8 %byte to i32
      %lanes = insertelement <5 x i32> zeroinitializer, i32 %lane, i32 4
      %word = call spir_func i32 @_Z4lastDv5_i(<5 x i32> %lanes)
      store i32 %word, ptr addrspace(1) %out
      ret void
    }
    declare spir_func i32 @_Z4lastDv5_i(<5 x i32>)";

const TAKES_ODD_VECTOR: &str = "
    define spir_func i32 @_Z4lastDv5_i(<5 x i32> %lanes) {
      %word = extractelement <5 x i32> %lanes, i32 4
      ret i32 %word
    }";

const PASSES_LOCAL: &str = "
      %local = alloca i8
      store i8 %byte, ptr %local
      %word = call spir_func i32 @read(ptr %local)
      store i32 %word, ptr addrspace(1) %out
      ret void
    }
    declare spir_func i32 @read(ptr)";

const PASSES_GLOBAL: &str = "
      %flat = addrspacecast ptr addrspace(1) %address to ptr
      %word = call spir_func i32 @read(ptr %flat)
      store i32 %word, ptr addrspace(1) %out
      ret void
    }
    declare spir_func i32 @read(ptr)";

const READS: &str = "
    define spir_func i32 @read(ptr %pointer) {
      %byte = load i8, ptr %pointer
      %word = zext i8 %byte to i32
      ret i32 %word
    }";

/// An unrelated function that makes its unit's private pointers generic.
const FLAT: &str = "
    define spir_func void @clear(ptr addrspace(1) %global) {
      %flat = addrspacecast ptr addrspace(1) %global to ptr
      store i32 0, ptr %flat
      ret void
    }";

const HEADER: &str = r#"
    template <class T> __attribute__((noinline)) T twice(T x) { return x + x; }
    inline global int shared = 1;
    __attribute__((visibility("hidden"))) extern global int hidden;
    void add(int x);
    void require(int condition);"#;

const FIRST_UNIT: &str = "
    __attribute__((weak)) int choice() { return 1; }
    kernel void k(global const uchar *in, global int *out) {
      out[0] = twice((int)in[3]);
      add(in[3]);
      out[1] = shared;
      out[2] = choice();
      require(in[1]);
      out[3] = hidden;
      require(in[0]);
      out[4] = 1;
    }";

const SECOND_UNIT: &str = "
    global int hidden = 5;
    int choice() { return 2; }
    void add(int x) { shared += twice(x); }
    void require(int condition) { if (!condition) __builtin_trap(); }";
