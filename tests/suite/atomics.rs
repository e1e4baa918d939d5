//! Atomics under contention. Each work-item applies one operation with one operand, so the order
//! does not matter, and a lost update shows.

use std::fmt::Write;

use half::f16;

use crate::support::{
    INTEL, KERNEL, PRODUCERS, RUNTIME, Suite, TRIPLE, UNTYPED, Work, add, version_of,
};

const ITEMS: usize = 1001;
const ROUNDS: usize = 31;

pub fn register(suite: &mut Suite) {
    for producer in PRODUCERS.into_iter().chain([UNTYPED[1]]) {
        for runtime in [RUNTIME, INTEL].into_iter().skip(usize::from(producer == UNTYPED[1])) {
            let name = format!("atomics::contention::{producer}::{runtime}");
            suite.add(name, &[producer, runtime], move |work| {
                work.run_on(runtime);
                contention(work, producer)
            });
        }
    }
    add!(
        suite,
        ["llc-22", "llvm-spirv-19", "spirv-dis", RUNTIME],
        scope_and_ordering_are_kept,
        a_narrow_atomic_covers_the_neighbours_in_its_word,
        assembly_that_may_touch_memory_is_a_fence,
        an_enabled_extension_is_used,
        a_lone_byte_in_local_memory,
    );
}

/// A type, an operation with its operand, and what that does to the bits.
type Case = (&'static str, &'static str, fn(u64) -> u64);

fn add_half(bits: u64, x: f32) -> u64 {
    f16::from_f32(f16::from_bits(bits as u16).to_f32() + x).to_bits().into()
}

/// Narrow counters are neighbours in one word. Those that only read must stay zero.
const CASES: [Case; 20] = [
    ("i8", "add 3", |x| x + 3),
    ("i8", "or 0", |x| x),
    ("i8", "uinc_wrap 100", |x| (x + 1) % 101),
    ("i8", "cmpxchg", |x| x + 1),
    ("i16", "sub 1", |x| x.wrapping_sub(1)),
    ("i8", "nand -1", |x| !x),
    ("i8", "udec_wrap 200", |x| (x + 200) % 201),
    ("i16", "cmpxchg", |x| x + 1),
    ("i16", "umin 7", |x| x),
    ("half", "fadd 1.0", |x| add_half(x, 1.0)),
    ("i16", "uinc_wrap 60000", |x| x + 1),
    ("i32", "udec_wrap 99999", |x| (x + 99999) % 100000),
    ("i32", "nand -1", |x| !x),
    ("float", "fadd 1.0", |x| (f32::from_bits(x as u32) + 1.0).to_bits().into()),
    ("<2 x half>", "fsub <half 1.0, half 0.5>", |x| {
        add_half(x, -1.0) | add_half(x >> 16, -0.5) << 16
    }),
    ("double", "fsub 0.5", |x| (f64::from_bits(x) - 0.5).to_bits()),
    ("i64", "uinc_wrap -1", |x| x + 1),
    ("i64", "cmpxchg", |x| x + 1),
    ("i32", "usub_cond 1", |x| x),
    ("i32", "usub_sat 1", |x| x),
];

fn size_of(ty: &str) -> usize {
    match ty {
        "i8" => 1,
        "i16" | "half" => 2,
        "i64" | "double" => 8,
        _ => 4,
    }
}

fn contention(work: &Work, producer: &str) {
    let is_known = |case: &&Case| {
        !case.1.starts_with("usub") || version_of(producer.split(' ').next().unwrap()) > 19
    };
    let (mut helpers, mut body, mut expected) = (String::new(), String::new(), Vec::<u8>::new());
    for space in [1, 4] {
        for (ty, operation, step) in CASES.iter().filter(is_known) {
            let (at, size) = (expected.len(), size_of(ty));
            let place = format!("ptr addrspace({space}) %place");
            let code = match operation.split_once(' ') {
                Some((name, x)) => format!("atomicrmw {name} {place}, {ty} {x} acq_rel"),
                // Intel's runtime cannot link what the producers make of this one.
                None if (space, size) == (4, 8) => {
                    format!("atomicrmw uinc_wrap {place}, i64 -1 monotonic")
                }
                None => format!(
                    "br label %again
                    again: %old = load atomic {ty}, {place} monotonic, align {size}
                    %new = add {ty} %old, 1
                    %both = cmpxchg weak {place}, {ty} %old, {ty} %new seq_cst acquire
                    %won = extractvalue {{{ty}, i1}} %both, 1
                    br i1 %won, label %done, label %again
                    done:"
                ),
            };
            writeln!(
                helpers,
                "define internal spir_func void @f{at}({place}) noinline {{\n{code}\nret void\n}}"
            )
            .unwrap();
            writeln!(
                body,
                "%p{at} = getelementptr i8, ptr addrspace({space}) %out{space}, i64 {at}
                call spir_func void @f{at}(ptr addrspace({space}) %p{at})"
            )
            .unwrap();
            let mask = u64::MAX >> (64 - 8 * size);
            let last = (0..ITEMS * ROUNDS).fold(0, |bits, _| step(bits) & mask);
            expected.extend(&last.to_le_bytes()[..size]);
        }
    }
    let ir = format!(
        "{TRIPLE}\n{helpers}{KERNEL} {{
        entry: %out1 = getelementptr i8, ptr addrspace(1) %out, i64 0
        %out4 = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
        br label %round
        round: %count = phi i32 [1, %entry], [%next, %round]
        {body}%next = add i32 %count, 1
        %more = icmp ult i32 %count, {ROUNDS}
        br i1 %more, label %round, label %end
        end: ret void\n}}"
    );
    work.emit(&ir, producer).ok();
    assert_eq!(work.launch("k.spv", &[], expected.len(), ITEMS), expected);
}

fn listing(work: &Work, code: &str, producer: &str) -> String {
    work.emit(&format!("{TRIPLE}\n{KERNEL} {{\n{code}\nret void\n}}"), producer).ok();
    work.sh("spirv-dis k.spv").ok().text()
}

fn scope_and_ordering_are_kept(work: &Work) {
    // 768 stands for local and global memory.
    for (words, scope, ordering) in [
        ("syncscope(\"workgroup\") release", 2, 768 + 4),
        ("syncscope(\"device\") seq_cst", 1, 768 + 16),
        ("syncscope(\"subgroup\") acquire", 3, 768 + 2),
    ] {
        let code = format!("atomicrmw nand ptr addrspace(1) %out, i32 9 {words}");
        let text = listing(work, &code, "llvm-spirv-19");
        assert!(text.contains(&format!("%uint_{scope} %uint_{ordering} %uint_0")), "{text}");
        assert!(!text.contains("Int64Atomics"), "{text}");
    }
}

fn a_narrow_atomic_covers_the_neighbours_in_its_word(work: &Work) {
    let code = "atomicrmw add ptr addrspace(1) %out, i8 9 syncscope(\"workgroup\") release";
    // Scope 0 is all devices.
    let text = listing(work, code, "llc-22");
    assert!(text.contains("%uint_0 %uint_772 %uint_0"), "{text}");
}

fn assembly_that_may_touch_memory_is_a_fence(work: &Work) {
    for (constraints, is_fence) in [("r", false), ("r,~{memory}", true)] {
        let code = format!("call void asm sideeffect \"\", \"{constraints}\"(i32 1)");
        assert_eq!(listing(work, &code, "llc-22").contains("OpMemoryBarrier"), is_fence);
    }
}

fn an_enabled_extension_is_used(work: &Work) {
    let code = "atomicrmw fadd ptr addrspace(1) %out, float 1.0 monotonic";
    for producer in ["llc-22", "llvm-spirv-19"] {
        assert!(!listing(work, code, producer).contains("OpAtomicFAddEXT"));
        let enabled = format!("{producer} --spirv-ext=+SPV_EXT_shader_atomic_float_add");
        assert!(listing(work, code, &enabled).contains("OpAtomicFAddEXT"));
        let ordered = listing(work, &code.replace("monotonic", "acq_rel"), &enabled);
        assert!(
            ordered.contains("OpAtomicFAddEXT") && ordered.matches("OpMemoryBarrier").count() == 2
        );
    }
}

fn a_lone_byte_in_local_memory(work: &Work) {
    let byte = "ptr addrspace(3) @byte";
    let ir = format!(
        "{TRIPLE}\n@byte = internal addrspace(3) global i8 undef\n{KERNEL} {{
        store i8 5, {byte}
        atomicrmw add {byte}, i8 2 monotonic
        %sum = load i8, {byte}
        store i8 %sum, ptr addrspace(1) %out
        ret void\n}}"
    );
    for producer in ["llc-22", "llvm-spirv-19"] {
        work.emit(&ir, producer).ok();
        work.assert_computes("k.spv", "7");
    }
}
