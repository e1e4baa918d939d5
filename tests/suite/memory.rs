//! Copies and fills of every size up to 70, at every alignment, against Rust's slices.

use std::fmt::Write;

use crate::support::{KERNEL, RUNTIME, Suite, TRIPLE, UNTYPED, Work, counting, runtime_of};

const SIZES: std::ops::RangeInclusive<usize> = 0..=70;

/// The bytes that each operation has to itself.
const SLOT: usize = 128;

pub fn register(suite: &mut Suite) {
    for (align, producer) in [
        (1, "llvm-spirv-19"),
        (2, "llc-21"),
        (4, "llc-22"),
        (8, "clang-23"),
        (16, "llvm-spirv-19"),
        (4, UNTYPED[1]),
    ] {
        let tools = [producer, runtime_of(producer)];
        suite.add(
            format!("memory::constant_sizes_aligned_{align}::{producer}"),
            &tools,
            move |work| constant_sizes(work, align, producer),
        );
        suite.add(
            format!("memory::run_time_sizes_aligned_{align}::{producer}"),
            &tools,
            move |work| run_time_sizes(work, align, producer),
        );
    }
    suite.add(
        "memory::every_pair_of_storage_classes",
        &["llvm-spirv-19", RUNTIME],
        every_pair_of_storage_classes,
    );
}

/// IR that copies, fills and moves `size` bytes, in four slots from the pointer `name` on.
fn operations(name: &str, align: usize, size: &str) -> String {
    let pointer = |which: &str| format!("ptr addrspace(1) align {align} %{name}.{which}");
    let mut code = String::new();
    let offsets = [
        ("copy", align),
        ("fill", SLOT + align),
        ("up", 2 * SLOT + align),
        ("low", 2 * SLOT),
        ("down", 3 * SLOT),
        ("high", 3 * SLOT + align),
    ];
    for (which, offset) in offsets {
        writeln!(
            code,
            "%{name}.{which} = getelementptr i8, ptr addrspace(1) %{name}, i64 {offset}"
        )
        .unwrap();
    }
    let source = format!("ptr addrspace(1) align {align} %source");
    for slot in ["low", "down"] {
        writeln!(
            code,
            "call void @llvm.memcpy.p1.p1.i64({}, ptr addrspace(1) %in, i64 {SLOT}, i1 false)",
            pointer(slot)
        )
        .unwrap();
    }
    let rest = format!("i64 {size}, i1 false)");
    let inline = if size.starts_with('%') {
        "spirv-mend.1:llvm.memcpy.inline"
    } else {
        "llvm.memcpy.inline.p1.p1.i64"
    };
    writeln!(code, "call void @\"{inline}\"({}, {source}, {rest}", pointer("copy")).unwrap();
    writeln!(code, "call void @llvm.memset.p1.i64({}, i8 %byte, {rest}", pointer("fill")).unwrap();
    writeln!(
        code,
        "call void @llvm.memmove.p1.p1.i64({}, {}, {rest}",
        pointer("up"),
        pointer("low")
    )
    .unwrap();
    writeln!(
        code,
        "call void @llvm.memmove.p1.p1.i64({}, {}, {rest}",
        pointer("down"),
        pointer("high")
    )
    .unwrap();
    code
}

fn expected(align: usize, size: usize) -> Vec<u8> {
    let input = counting();
    let mut slots = [vec![0; SLOT], vec![0; SLOT], input[..SLOT].to_vec(), input[..SLOT].to_vec()];
    slots[0][align..][..size].copy_from_slice(&input[3 * align..][..size]);
    slots[1][align..][..size].fill(input[200]);
    slots[2].copy_within(..size, align);
    slots[3].copy_within(align..align + size, 0);
    slots.concat()
}

/// Work-item `n` runs `body` with `%base` as its own four slots.
fn check(work: &Work, align: usize, producer: &str, body: &str) {
    let ir = format!(
        "{TRIPLE}
        declare spir_func i64 @_Z13get_global_idj(i32)
        declare void @\"spirv-mend.1:llvm.memcpy.inline\"(ptr addrspace(1), ptr addrspace(1), i64, i1)
        {KERNEL} {{
          %size = call spir_func i64 @_Z13get_global_idj(i32 0)
          %offset = mul i64 %size, {}
          %base = getelementptr i8, ptr addrspace(1) %out, i64 %offset
          %source = getelementptr i8, ptr addrspace(1) %in, i64 {}
          %at = getelementptr i8, ptr addrspace(1) %in, i64 200
          %byte = load i8, ptr addrspace(1) %at
          {body}
        }}",
        4 * SLOT,
        3 * align
    );
    work.emit(&ir, producer).ok().says("llvm.memcpy.inline");
    let output = work.launch("k.spv", &counting(), SIZES.count() * 4 * SLOT, SIZES.count());
    for (size, actual) in SIZES.zip(output.chunks(4 * SLOT)) {
        assert_eq!(actual, expected(align, size), "{size} bytes");
    }
}

fn constant_sizes(work: &Work, align: usize, producer: &str) {
    let cases: String = SIZES.map(|size| format!("i64 {size}, label %size{size} ")).collect();
    let mut body = format!("switch i64 %size, label %size0 [{cases}]\n");
    for size in SIZES {
        let code = operations(&format!("s{size}"), align, &size.to_string());
        writeln!(body, "size{size}:\n%s{size} = getelementptr i8, ptr addrspace(1) %base, i64 0\n{code}ret void").unwrap();
    }
    check(work, align, producer, &body);
}

fn run_time_sizes(work: &Work, align: usize, producer: &str) {
    check(work, align, producer, &format!("{}ret void", operations("base", align, "%size")));
}

fn every_pair_of_storage_classes(work: &Work) {
    // The bytes pass from constant memory through each pair in turn.
    let places = [(0, "%private"), (1, "%global"), (3, "@local"), (4, "%generic")];
    let (mut body, mut from, mut hops) = (String::new(), (2, "@constant"), 0);
    for (space, name) in places
        .into_iter()
        .flat_map(|a| places.into_iter().flat_map(move |b| [a, b]))
        .chain([(1, "%out")])
    {
        hops += 1;
        let half = hops % 2 * 64;
        let at = |(space, name), offset| {
            format!("getelementptr i8, ptr addrspace({space}) {name}, i64 {offset}")
        };
        writeln!(
            body,
            "%to{hops} = {}\n%from{hops} = {}",
            at((space, name), half),
            at(from, 64 - half)
        )
        .unwrap();
        let args = format!(
            "ptr addrspace({space}) align 4 %to{hops}, ptr addrspace({}) align 4 %from{hops}",
            from.0
        );
        writeln!(
            body,
            "call void @llvm.memcpy.inline.p{space}.p{}.i64({args}, i64 27, i1 false)",
            from.0
        )
        .unwrap();
        from = (space, name);
    }
    let text = "Every pair of address spaces";
    let ir = format!(
        "{TRIPLE}
        @constant = internal addrspace(2) constant [28 x i8] c\"{text}\", align 4
        @local = internal addrspace(3) global [128 x i8] undef, align 4
        {KERNEL} {{
          %private = alloca [128 x i8], align 4
          %other = alloca [128 x i8], align 4
          %generic = addrspacecast ptr %other to ptr addrspace(4)
          %global = getelementptr i8, ptr addrspace(1) %out, i64 128
          {body}ret void
        }}"
    );
    work.emit(&ir, "llvm-spirv-19").ok();
    let code = work.dis("k.spv");
    assert!(!code.contains("OpCopyMemory") && code.matches("OpFunctionCall").count() == 1);
    assert_eq!(work.launch("k.spv", &[], 256, 1)[64..92], [&text.as_bytes()[..27], &[0]].concat());
}
