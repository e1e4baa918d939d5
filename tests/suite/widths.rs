//! Every operation at odd and wide integer widths, against Rust's `u128` and `i128`.

use crate::integers::{self, Width};
use crate::support::differential::{Batch, Operands, Scalar};
use crate::support::{KERNEL, RUNTIME, Suite, TRIPLE, UNTYPED, Work, runtime_of};

const WIDTHS: [u32; 8] = [2, 7, 24, 33, 48, 65, 96, 128];

pub fn register(suite: &mut Suite) {
    let scalars =
        WIDTHS.into_iter().flat_map(|bits| [(bits, 1, "llvm-spirv-19"), (bits, 1, "clang-23")]);
    let older =
        [2, 33, 65, 128].into_iter().flat_map(|bits| [(bits, 1, "llc-21"), (bits, 1, "llc-22")]);
    let vectors = [
        (1, 1, "llvm-spirv-19"),
        (1, 1, "llc-21"),
        (1, 1, "clang-23"),
        (7, 4, "llvm-spirv-19"),
        (33, 2, "llvm-spirv-19"),
        (96, 2, "llvm-spirv-19"),
    ];
    let untyped = [24, 96].into_iter().flat_map(|bits| UNTYPED.map(|producer| (bits, 1, producer)));
    for (bits, lanes, producer) in scalars.chain(older).chain(vectors).chain(untyped) {
        let name = format!("widths::{}::{producer}", Scalar::Int(bits).suffix(lanes));
        suite.add(name, &[producer, runtime_of(producer)], move |work| {
            check(work, bits, lanes, producer)
        });
    }
    let tools = ["llvm-spirv-19", "spirv-val", RUNTIME];
    suite.add("widths::both_levels_slice_bits_alike", &tools, both_levels_slice_bits_alike);
}

/// Odd widths are sliced on the IR, or on SPIR-V if their extension is enabled.
fn both_levels_slice_bits_alike(work: &Work) {
    let ir = format!(
        "{TRIPLE}\n{KERNEL} {{
           %wide = load i72, ptr addrspace(1) %in, align 4
           %high = lshr i72 %wide, 32
           %five = trunc i72 %high to i40
           store i40 %five, ptr addrspace(1) %out, align 4
           %bits = trunc i40 %five to i28
           %lanes = bitcast i28 %bits to <4 x i7>
           %lane = extractelement <4 x i7> %lanes, i32 1
           %word = zext i7 %lane to i32
           %third = getelementptr i32, ptr addrspace(1) %out, i64 2
           store i32 %word, ptr addrspace(1) %third
           ret void
         }}"
    );
    work.write("k.ll", ir);
    let extension = "--spirv-ext=+SPV_INTEL_arbitrary_precision_integers";
    for (dump, args, is_on_ir) in [("ir", "", true), ("spirv", extension, false)] {
        work.mend(&format!("emit k.ll --producer llvm-spirv-19 --dump {dump} -o k.spv -- {args}"))
            .ok();
        let passes = work.sh(&format!("ls -R {dump}")).ok().text();
        assert_eq!(passes.contains("contain-widths"), is_on_ir, "{passes}");
        work.assert_computes("k.spv", "07060504 00000008 0000000a");
    }
}

fn check(work: &Work, bits: u32, lanes: usize, producer: &str) {
    let mut batch = Batch::new([Scalar::Int(bits); 3], lanes);
    integers::add_intrinsics(&mut batch);
    add_arithmetic(&mut batch);
    add_conversions(&mut batch);
    if lanes == 1 {
        add_passing(&mut batch);
    }
    batch.emit(work, producer).ok();
    let code = work.dis("k.spv");
    let widths = code.lines().filter_map(|line| line.split_once("OpTypeInt ")?.1.split(' ').next());
    assert!(
        widths.into_iter().all(|it| ["8", "16", "32", "64"].contains(&it))
            && !code.contains("rbitrary")
    );
    batch.compare(work, &integers::cases(bits));
}

fn add_arithmetic(batch: &mut Batch) {
    let (int, lanes) = (batch.operands[0], batch.lanes);
    let (ty, w, mask) = (int.name(lanes), Width(int.bits()), Scalar::Int(1).name(lanes));
    let [zero, ones, lowest] = [0, -1, w.signed(1 << (w.0 - 1))].map(|it| int.splat(lanes, it));
    // Dividing by 0, or the lowest number by -1, is undefined. Such lanes divide 0 by -1.
    batch.prelude += &format!(
        "%by_zero = icmp eq {ty} %b, {zero}\n%by_ones = icmp eq {ty} %b, {ones}\n%lowest = icmp eq {ty} %a, {lowest}
         %overflows = and {mask} %by_ones, %lowest\n%undefined = or {mask} %by_zero, %overflows
         %x = select {mask} %undefined, {ty} {zero}, {ty} %a\n%y = select {mask} %undefined, {ty} {ones}, {ty} %b\n"
    );
    let mut add = |op: &str, operands: &str, reference: fn(Width, u128, u128) -> Option<u128>| {
        batch.add(format!("{op} {ty} {operands}"), int, move |[a, b, _]| reference(w, a, b));
    };
    fn is_defined(w: Width, a: u128, b: u128) -> bool {
        b != 0 && (w.signed(b) != -1 || a != 1 << (w.0 - 1))
    }
    add("add", "%a, %b", |_, a, b| Some(a.wrapping_add(b)));
    add("sub", "%a, %b", |_, a, b| Some(a.wrapping_sub(b)));
    add("mul", "%a, %b", |_, a, b| Some(a.wrapping_mul(b)));
    add("and", "%a, %b", |_, a, b| Some(a & b));
    add("or", "%a, %b", |_, a, b| Some(a | b));
    add("xor", "%a, %b", |_, a, b| Some(a ^ b));
    add("xor", &format!("%a, {ones}"), |_, a, _| Some(!a));
    add("add", &format!("%a, {lowest}"), |w, a, _| Some(a.wrapping_add(1 << (w.0 - 1))));
    add("freeze", "%a", |_, a, _| Some(a));
    add("udiv", "%x, %y", |w, a, b| is_defined(w, a, b).then(|| a / b));
    add("urem", "%x, %y", |w, a, b| is_defined(w, a, b).then(|| a % b));
    add("sdiv", "%x, %y", |w, a, b| {
        is_defined(w, a, b).then(|| (w.signed(a) / w.signed(b)) as u128)
    });
    add("srem", "%x, %y", |w, a, b| {
        is_defined(w, a, b).then(|| (w.signed(a) % w.signed(b)) as u128)
    });
    add("shl", "%a, %count", |w, a, b| Some(a << (b % u128::from(w.0))));
    add("lshr", "%a, %count", |w, a, b| Some(a >> (b % u128::from(w.0))));
    add("ashr", "%a, %count", |w, a, b| Some((w.signed(a) >> (b % u128::from(w.0))) as u128));

    // A sum leaves a carry in the container's spare bits, which a comparison must not see.
    batch.prelude += &format!("%sum = add {ty} %a, %c\n");
    for predicate in ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"] {
        batch.add(format!("icmp {predicate} {ty} %sum, %b"), Scalar::Int(1), move |[a, b, c]| {
            let sum = a.wrapping_add(c) & int.mask();
            let order = if predicate.starts_with('s') {
                w.signed(sum).cmp(&w.signed(b))
            } else {
                sum.cmp(&b)
            };
            Some(u128::from(match &predicate[predicate.len() - 2..] {
                "eq" => order.is_eq(),
                "ne" => order.is_ne(),
                "lt" => order.is_lt(),
                "le" => order.is_le(),
                "gt" => order.is_gt(),
                _ => order.is_ge(),
            }))
        });
    }
}

fn add_conversions(batch: &mut Batch) {
    let (int, lanes) = (batch.operands[0], batch.lanes);
    let (ty, w) = (int.name(lanes), Width(int.bits()));
    let sum = move |[a, _, c]: Operands| a.wrapping_add(c) & int.mask();
    let others = [1, 5, 8, 32, 40, 64]
        .into_iter()
        .chain((w.0 > 64).then_some([72, 128]).into_iter().flatten());
    for other in others.filter(|&bits| bits != w.0).map(Scalar::Int) {
        let mut add = |op: &str, reference: fn(Width, u128) -> u128| {
            batch.add(format!("{op} {ty} %sum to {}", other.name(lanes)), other, move |it| {
                Some(reference(w, sum(it)))
            });
        };
        if other.bits() < w.0 {
            add("trunc", |_, x| x);
        } else {
            add("zext", |_, x| x);
            add("sext", |w, x| w.signed(x) as u128);
        }
    }
    for float in [32, 64].map(Scalar::Float) {
        // Rounding to a double first would round twice.
        let unsigned =
            move |x: u128| if float.bits() == 32 { f64::from(x as f32) } else { x as f64 };
        let signed =
            move |x: u128| unsigned(w.signed(x).unsigned_abs()).copysign(w.signed(x) as f64);
        let (real, limit) = (float.name(lanes), 2f64.powi(w.0 as i32));
        batch.add(format!("uitofp {ty} %sum to {real}"), float, move |it| {
            Some(float.encode(unsigned(sum(it))))
        });
        batch.add(format!("sitofp {ty} %sum to {real}"), float, move |it| {
            Some(float.encode(signed(sum(it))))
        });
        let three_quarters = |to_float| {
            format!(
                "%_x = {to_float} {ty} %a to {real}\n%_y = fmul {real} %_x, {}",
                float.splat(lanes, 0.75)
            )
        };
        let scaled =
            move |x: f64| Some(float.decode(float.encode(x * 0.75))).filter(|it| it.abs() < limit);
        batch.add(
            format!("{}\nfptoui {real} %_y to {ty}", three_quarters("uitofp")),
            int,
            move |[a, ..]| Some(scaled(unsigned(a))? as u128),
        );
        batch.add(
            format!("{}\nfptosi {real} %_y to {ty}", three_quarters("sitofp")),
            int,
            move |[a, ..]| Some(scaled(signed(a))? as i128 as u128),
        );
    }
}

/// Calls, returns, switches, phis, aggregates, layouts and bitcasts.
fn add_passing(batch: &mut Batch) {
    let int = batch.operands[0];
    let (ty, w) = (int.name(1), Width(int.bits()));
    let lowest = w.signed(1 << (w.0 - 1));
    let cases = if w.0 == 1 {
        "i1 1, label %low".into()
    } else {
        format!("{ty} {lowest}, label %low {ty} 1, label %one")
    };
    batch.declarations.push(format!(
        "define internal spir_func {{i8, {ty}}} @choose({ty} %a, {ty} %b) noinline {{
           start:\n switch {ty} %a, label %done [{cases}]\n low:\n br label %done\n one:\n br label %done
           done:\n %r = phi {ty} [%b, %start], [0, %low], [-1, %one]
           %pair = insertvalue {{i8, {ty}}} {{i8 7, {ty} 0}}, {ty} %r, 1\n ret {{i8, {ty}}} %pair\n}}"
    ));
    let code = format!(
        "%_p = call spir_func {{i8, {ty}}} @choose({ty} %sum, {ty} %b)\nextractvalue {{i8, {ty}}} %_p, 1"
    );
    batch.add(code, int, move |[a, b, c]| match a.wrapping_add(c) & int.mask() {
        sum if w.signed(sum) == lowest => Some(0),
        1 => Some(u128::MAX),
        _ => Some(b),
    });
    let align = u128::from(w.0.div_ceil(8).next_power_of_two().min(8));
    let size = u128::from(w.0.div_ceil(8).next_power_of_two());
    let code = format!(
        "%_p = getelementptr {{i8, {ty}}}, ptr addrspace(1) %in, i64 1, i32 1
         %_x = ptrtoint ptr addrspace(1) %_p to i64\n%_y = ptrtoint ptr addrspace(1) %in to i64\nsub i64 %_x, %_y"
    );
    if w.0 > 1 {
        batch.add(code, Scalar::Int(64), move |_| Some(2 * align + size));
    }
    if let Some((lanes, lane)) = [(2, 1), (3, 8), (3, 16), (3, 32), (2, 64)]
        .into_iter()
        .find(|(lanes, lane)| lanes * lane == w.0)
    {
        let vector = format!("<{lanes} x i{lane}>");
        let code = format!(
            "%_v = bitcast {ty} %a to {vector}\n%_e = extractelement {vector} %_v, i32 1
             %_w = insertelement {vector} %_v, i{lane} %_e, i32 0\nbitcast {vector} %_w to {ty}"
        );
        batch.add(code, int, move |[a, ..]| {
            Some(a >> lane << lane | a >> lane & Scalar::Int(lane).mask())
        });
    }
}
