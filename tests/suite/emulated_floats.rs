//! Doubles and halves on a device that lacks them.

use fastrand::Rng;
use half::f16;

use crate::support::{OPENCL, RUNTIME, Suite, VULKAN, Work, add, bytes};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["clang-19", "llvm-spirv-19", "spirv-val", RUNTIME],
        doubles_have_the_cpus_bits,
        halves_are_rounded_at_each_step,
        an_import_keeps_its_signature,
    );
    add!(suite, ["glslang", "spirv-val", VULKAN], shaders_compute_the_same, shaders_are_refused);
}

fn compile(work: &Work, name: &str) {
    work.copy(&[&format!("emulation/{name}")]);
    work.mend(&format!("cc clang-19 {OPENCL} -O1 -c {name} -o in.spv")).ok();
    work.mend("fix --forbid Float64 --forbid Float16 in.spv -o k.spv").ok();
    let text = work.dis("k.spv");
    assert!(!text.contains("OpTypeFloat 64") && !text.contains("OpTypeFloat 16"));
}

/// All triples of some edge cases, and random ones that are apt to cancel, tie and underflow.
fn double_cases() -> Vec<[f64; 3]> {
    let tiny = f64::MIN_POSITIVE;
    let sizes = [0.0, 5e-324, tiny.next_down(), tiny, 0.5f64.next_down(), 0.5, 1.0, 1f64.next_up()];
    let sizes = sizes.into_iter().chain([2.5, 2f64.powi(63), f64::MAX, f64::INFINITY, f64::NAN]);
    let edges = Vec::from_iter(sizes.flat_map(|it| [it, -it]));
    let count = edges.len();
    let mut cases = Vec::from_iter(
        (0..count.pow(3)).map(|it| [1, count, count * count].map(|step| edges[it / step % count])),
    );
    let mut random = Rng::with_seed(1);
    let mut number = |around: u64, spread: u64| {
        let exponent = (around + random.u64(..spread)).saturating_sub(spread / 2).min(2047);
        let fraction = random.u64(..1 << 52) & u64::MAX << (random.u32(..53) * random.u32(..2));
        f64::from_bits(random.u64(..2) << 63 | exponent << 52 | fraction)
    };
    let ranges = [(1023, 2048), (1023, 4), (1043, 120), (0, 60), (500, 60), (2030, 40), (885, 40)];
    for index in 0..100_000 {
        let (around, spread) = ranges[index % ranges.len()];
        let x = number(around, spread);
        let y = number(if index % 2 == 0 { around } else { 1023 }, spread);
        let near_product = number((x * y).abs().to_bits() >> 52, 240);
        cases.push([x, y, [-x * y, near_product, number(1023, 2048)][index % 3]]);
    }
    cases
}

/// What `doubles.cl` writes: doubles, and then integers.
fn double_results([x, y, z]: [f64; 3]) -> ([f64; 20], [u64; 4]) {
    let n = x.to_bits() as i64 >> (y.to_bits() & 63);
    let up = |x: f64| if f64::from(x as f32) < x { (x as f32).next_up() } else { x as f32 };
    let down = if n as f64 as i128 > n.into() { (n as f64).next_down() } else { n as f64 };
    let is_unordered = x.is_nan() || y.is_nan();
    let tests = [x < y, x <= y, x == y, x != y, x <= y || is_unordered];
    let tests = tests.into_iter().chain([x.is_normal(), x.is_infinite(), is_unordered]);
    #[rustfmt::skip]
    let doubles = [
        x + y, x - y, x * y, x / y, x.sqrt(), x.mul_add(y, z),
        x.floor(), x.ceil(), x.trunc(), x.round_ties_even(), x.round(),
        n as f64, n as u64 as f64, f32::from_bits(n as u32).into(),
        (x as f32).into(), up(x).into(), f64::from(up(-x.abs())).copysign(x),
        down, x.min(y) + 0.0, x.max(y).copysign(z),
    ];
    let flags = tests.rev().fold(0, |flags, it| flags << 1 | u64::from(it));
    (doubles, [x as i64 as u64, (x.round_ties_even() as u32).into(), x.floor() as i8 as u64, flags])
}

fn doubles_have_the_cpus_bits(work: &Work) {
    compile(work, "doubles.cl");
    let cases = double_cases();
    let input = Vec::from_iter(cases.as_flattened().iter().flat_map(|it| it.to_le_bytes()));
    let out = work.launch("k.spv", &input, 24 * 8 * cases.len(), cases.len());
    for (&case, row) in cases.iter().zip(out.as_chunks::<8>().0.chunks(24)) {
        let (doubles, integers) = double_results(case);
        for (column, expected) in doubles.into_iter().enumerate() {
            let actual = f64::from_le_bytes(row[column]);
            let agree =
                actual.to_bits() == expected.to_bits() || (actual.is_nan() && expected.is_nan());
            assert!(agree, "result {column} of {case:?} is {actual:?}, not {expected:?}");
        }
        assert_eq!(row[20..], integers.map(u64::to_le_bytes), "{case:?}");
    }
}

/// The nearest half. The crate's own conversion from a double may round twice.
fn nearest_half(x: f64) -> f16 {
    let unit = f64::from_bits(x.to_bits() & f64::INFINITY.to_bits()).clamp(2f64.powi(-14), 65536.0)
        / 1024.0;
    f16::from_f64((x / unit).round_ties_even() * unit)
}

fn halves_are_rounded_at_each_step(work: &Work) {
    compile(work, "halves.cl");
    let mut random = Rng::with_seed(1);
    let cases = Vec::from_iter((0..=u16::MAX).map(|x| [x, random.u16(..), random.u16(..)]));
    let input = Vec::from_iter(cases.as_flattened().iter().flat_map(|it| it.to_le_bytes()));
    let out = work.launch("k.spv", &input, 12 * 2 * cases.len(), cases.len());
    for (case, row) in cases.iter().zip(out.as_chunks::<2>().0.chunks(12)) {
        let [x, y, z] = case.map(|it| f16::from_bits(it).to_f64());
        let fraction = if x.is_infinite() { 0.0 } else { x.fract() }.copysign(x);
        #[rustfmt::skip]
        let results = [
            x * z, y * z, x + y, x / y, x.mul_add(y, z), x.sqrt(), x.round_ties_even(),
            fraction, x.trunc(), f64::from(case[0] as i16) * 3.0, (x as f32 * 0.3).into(), x * 0.3,
        ];
        for (column, expected) in results.map(nearest_half).into_iter().enumerate() {
            let actual = f16::from_le_bytes(row[column]);
            let agree =
                actual.to_bits() == expected.to_bits() || (actual.is_nan() && expected.is_nan());
            assert!(agree, "result {column} of {x} {y} {z} is {actual}, not {expected}");
        }
    }
}

fn an_import_keeps_its_signature(work: &Work) {
    work.write("k.cl", "double f(double); kernel void k(global double *p) { *p = f(*p); }");
    work.mend(&format!("cc clang-19 {OPENCL} -c k.cl -o in.spv")).ok();
    work.mend("fix --forbid Float64 in.spv -o k.spv").exits(1).says("an imported function takes");
}

fn shaders_compute_the_same(work: &Work) {
    let input = bytes(&Vec::from_iter((1..=16u32).map(|it| it.wrapping_mul(0x9e37_79b9))));
    for (name, bits, rule) in [
        ("double_math.comp", 64, "emulated doubles"),
        ("half_buffer.comp", 16, "emulated halves"),
        ("half_matrices.comp", 16, "emulated halves"),
    ] {
        work.copy(&[&format!("emulation/{name}")]);
        work.sh(&format!("glslang -V --target-env vulkan1.2 {name} -o in.spv")).ok();
        work.mend(&format!("fix --forbid Float{bits} in.spv -o k.spv")).ok().says(rule);
        assert!(!work.dis("k.spv").contains(&format!("OpTypeFloat {bits}")));
        assert_eq!(work.dispatch("k.spv", &input, 40), work.dispatch("in.spv", &input, 40));
    }
}

fn shaders_are_refused(work: &Work) {
    for (declaration, value, reason) in [
        ("layout(location = 0) in double d;", "d", "input or output"),
        ("layout(binding = 0, row_major) uniform U { dmat2 m; };", "m[0][0]", "is row-major"),
    ] {
        let main = format!("void main() {{ gl_Position = vec4({value}); }}");
        work.write("k.vert", format!("#version 460\n{declaration}\n{main}"));
        work.sh("glslang -V k.vert -o in.spv").ok();
        work.mend("fix --forbid Float64 in.spv -o k.spv").exits(1).says(reason);
    }
}
