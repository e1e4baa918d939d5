//! The math functions of emulated doubles, against Rust and the `libm` crate. `tools/ulps` measures
//! the errors; these tests hold the special cases and the bounds.

use std::f64::consts::PI;

use crate::support::{OPENCL, RUNTIME, Suite, VULKAN};

const INF: f64 = f64::INFINITY;

/// An expression of `x`, `y` and the integer `n`, OpenCL's bound in ulps, and the reference.
type Row = (&'static str, u64, fn(f64, f64, i32) -> f64);

const ROWS: &[Row] = &[
    ("exp(x)", 3, |x, _, _| x.exp()),
    ("exp2((double2)(y, x)).y", 3, |x, _, _| x.exp2()),
    ("expm1(x)", 3, |x, _, _| x.exp_m1()),
    ("log10(x)", 3, |x, _, _| x.log10()),
    ("log1p(x)", 2, |x, _, _| x.ln_1p()),
    ("pow(x, y)", 16, |x, y, _| x.powf(y)),
    ("pown(x, n)", 16, |x, _, n| x.powf(n.into())),
    ("cbrt(x)", 2, |x, _, _| x.cbrt()),
    ("hypot(x, y)", 4, |x, y, _| x.hypot(y)),
    ("sincos(x, &d)", 4, |x, _, _| x.sin()),
    ("d", 4, |x, _, _| libm::cos(x)),
    ("acos(x)", 4, |x, _, _| x.acos()),
    ("atan2(x, y)", 6, |x, y, _| x.atan2(y)),
    ("sinh(x)", 4, |x, _, _| x.sinh()),
    ("acosh(x)", 4, |x, _, _| libm::acosh(x)),
    ("erfc(x)", 16, |x, _, _| libm::erfc(x)),
    ("tgamma(x)", 16, |x, _, _| libm::tgamma(x)),
    ("ldexp(x, n)", 0, |x, _, n| libm::ldexp(x, n)),
    ("frexp(x, &e)", 0, |x, _, _| libm::frexp(x).0),
    ("e", 0, |x, _, _| libm::frexp(x).1.into()),
    ("fmod(x, y)", 0, |x, y, _| x % y),
    ("remquo(x, y, &e)", 0, |x, y, _| libm::remainder(x, y)),
    ("e % 8", 0, |x, y, _| (libm::remquo(x, y).1 % 8).into()),
];

pub fn register(suite: &mut Suite) {
    suite.add("emulated_math::kernel", &["clang-22", RUNTIME], |work| {
        let stores = String::from_iter(ROWS.iter().map(|row| format!("*out++ = {};\n", row.0)));
        let source = format!(
            "kernel void k(global const double *in, global double *out) {{
                in += 3 * get_global_id(0), out += {} * get_global_id(0);
                double x = in[0], y = in[1], d;
                int n = in[2], e;
                {stores}
            }}",
            ROWS.len()
        );
        work.write("k.cl", source);
        work.mend(&format!("cc clang-22 {OPENCL} -O1 -c k.cl -o k.spv")).ok();
        work.mend("fix k.spv -o soft.spv --forbid Float64").ok();
        let cases = cases();
        let input = bytes(cases.as_flattened());
        let output = work.launch("soft.spv", &input, 8 * ROWS.len() * cases.len(), cases.len());
        let mut results = output.as_chunks().0.iter().map(|&it| f64::from_le_bytes(it));
        for [x, y, n] in cases {
            for (call, bound, reference) in ROWS {
                let (actual, expected) = (results.next().unwrap(), reference(x, y, n as i32));
                // The reference of an inexact function has an error of its own.
                let is_exact = *bound == 0 || expected == 0.0 || expected.is_infinite();
                let allowed = if is_exact { 0 } else { bound + 1 };
                let is_right = match expected.is_nan() {
                    true => actual.is_nan(),
                    false => actual.to_bits().abs_diff(expected.to_bits()) <= allowed,
                };
                assert!(is_right, "{call} of {x:e}, {y:e}, {n}: {actual:e}, not {expected:e}");
            }
        }
    });
    suite.add("emulated_math::shader", &["glslang", VULKAN], |work| {
        work.copy(&["emulation/double_functions.comp"]);
        work.sh("glslang --target-env vulkan1.2 double_functions.comp -o s.spv").ok();
        work.mend("fix s.spv -o soft.spv --forbid Float64").ok();
        let output = work.dispatch("soft.spv", &bytes(&[3.0, 4.0, 1.0]), 20);
        let expected = bytes(&[5.0, 8.0, 0.25, 4.0, 1.0, -4.0, -1.0, 0.6, 6.0, -4.0 / 3.0]);
        assert_eq!(output, crate::support::words(&expected));
    });
}

fn bytes(numbers: &[f64]) -> Vec<u8> {
    numbers.iter().flat_map(|it| it.to_le_bytes()).collect()
}

fn cases() -> Vec<[f64; 3]> {
    let mut random = fastrand::Rng::with_seed(1);
    let nearest_to_a_right_angle = 6_381_956_970_095_103.0 * 2f64.powi(797);
    let mut sizes = vec![0.0, 5e-324, 1e-310, 1e-20, 0.5, 1.0, 2.0, 3.0, PI, 170.5, 710.0, 744.0];
    sizes.extend([1e22, nearest_to_a_right_angle, f64::MAX, INF, f64::NAN]);
    sizes.extend((0..8).map(|_| random.f64() * 4.0));
    let values = Vec::from_iter(sizes.iter().flat_map(|&it| [it, -it]));
    let integers = [0, 1, -1, 2, -3, 60, -1073, 2000, i32::MIN, i32::MAX];
    let pairs = values.iter().flat_map(|&x| values.iter().map(move |&y| (x, y)));
    pairs.map(|(x, y)| [x, y, random.choice(integers).unwrap().into()]).collect()
}
