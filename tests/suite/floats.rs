//! Every float rule and C math function against Rust and the `libm` crate.

use std::f64::consts::PI;

use crate::integers::Width;
use crate::support::differential::{Batch, Operands, Scalar};
use crate::support::{RUNTIME, Suite};

/// The loosest bound that OpenCL sets for any of these functions.
const ULPS: u128 = 16;

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

pub fn register(suite: &mut Suite) {
    for (bits, lanes) in [16, 32, 64].into_iter().flat_map(|bits| [(bits, 1), (bits, 2)]) {
        let (float, producer) =
            (Scalar::Float(bits), if lanes == 1 { "llvm-spirv-19" } else { "llc-22" });
        suite.add(format!("floats::{}", float.suffix(lanes)), &[producer, RUNTIME], move |work| {
            let mut batch = Batch::new([float, float, Scalar::Int(32)], lanes);
            add_exact(&mut batch);
            add_to_integer(&mut batch);
            add_approximate(&mut batch);
            batch.emit(work, producer).ok();
            batch.compare(work, &cases(float));
        });
    }
}

fn cases(float: Scalar) -> Vec<Operands> {
    let mut random = fastrand::Rng::with_seed(float.bits().into());
    let [infinity, nan] = [f64::INFINITY, f64::NAN].map(|it| float.encode(it));
    let smallest_normal = infinity & infinity.wrapping_neg();
    let mut values =
        vec![1, smallest_normal - 1, smallest_normal, infinity - 1, infinity, infinity + 1, nan];
    let plain = [0.0, 0.49, 0.5, 1.0, 1.5, 2.5, 127.0, 127.5, 128.0, 255.5, 256.0];
    values.extend(
        plain
            .into_iter()
            .chain([31, 32, 63, 64].map(|it| 2f64.powi(it)))
            .map(|it| float.encode(it)),
    );
    values.extend((0..10).map(|_| float.encode(random.f64() * 8.0)));
    values.extend((0..6).map(|_| random.u128(..infinity)));
    let values: Vec<u128> =
        values.iter().flat_map(|&it| [it, it | 1 << (float.bits() - 1)]).collect();
    let mut exponent = move || match random.u8(..8) {
        0 => random.choice([i32::MIN, i32::MAX, -2200, 2200, -1074, -149, -24]).unwrap(),
        1 => random.i32(-300..300),
        _ => random.i32(-6..=6),
    };
    let pairs = values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b)));
    pairs.map(|(a, b)| [a, b, u128::from(exponent() as u32)]).collect()
}

/// Adds a call whose result has the operands' type, with the reference computed in doubles.
fn add(
    batch: &mut Batch,
    name: &str,
    arity: usize,
    ulps: u128,
    reference: impl Fn(f64, f64) -> Option<f64> + 'static,
) {
    let (float, ty) = (batch.operands[0], batch.operands[0].name(batch.lanes));
    let call = batch.call(&ty, name, &[(ty.as_str(), "%a"), (&ty, "%b")][..arity]);
    batch
        .add(call, float, move |[a, b, _]| {
            Some(float.encode(reference(float.decode(a), float.decode(b))?))
        })
        .ulps = ulps;
}

fn add_exact(batch: &mut Batch) {
    let (float, lanes) = (batch.operands[0], batch.lanes);
    let (ty, ints, int) = (float.name(lanes), Scalar::Int(32).name(lanes), Scalar::Int(32));
    let a = (ty.as_str(), "%a");
    let unary: [(&str, Unary); 9] = [
        ("llvm.floor", f64::floor),
        ("llvm.ceil", f64::ceil),
        ("llvm.trunc", f64::trunc),
        ("llvm.round", f64::round),
        ("llvm.roundeven", f64::round_ties_even),
        ("llvm.rint", f64::round_ties_even),
        ("llvm.nearbyint", f64::round_ties_even),
        ("llvm.fabs", f64::abs),
        ("llvm.canonicalize", |x| x),
    ];
    for (name, reference) in unary {
        add(batch, name, 1, 0, move |x, _| Some(reference(x)));
    }
    for (name, wanted) in [("max", std::cmp::Ordering::Greater), ("min", std::cmp::Ordering::Less)]
    {
        let ordered = move |x: f64, y: f64| if x.total_cmp(&y) == wanted { x } else { y };
        let number = move |x: f64, y: f64| {
            Some(if x.is_nan() {
                y
            } else if y.is_nan() {
                x
            } else {
                ordered(x, y)
            })
        };
        add(batch, &format!("llvm.{name}imum"), 2, 0, move |x, y| {
            Some(if x.is_nan() || y.is_nan() { f64::NAN } else { ordered(x, y) })
        });
        add(batch, &format!("llvm.{name}imumnum"), 2, 0, number);
        add(batch, &format!("llvm.{name}num"), 2, 0, number);
    }
    add(batch, "llvm.copysign", 2, 0, |x, y| (!y.is_nan()).then(|| x.copysign(y)));
    add(batch, "fdim", 2, 0, |x, y| Some(libm::fdim(x, y)));
    add(batch, "fmod", 2, 0, |x, y| Some(libm::fmod(x, y)));
    add(batch, "remainder", 2, 0, |x, y| Some(libm::remainder(x, y)));
    add(batch, "logb", 1, 0, |x, _| {
        Some(if x.is_finite() && x != 0.0 { libm::ilogb(x).into() } else { x.abs().ln() })
    });
    let call = batch.call(&ty, "llvm.fma", &[a, (&ty, "%b"), a]);
    batch.add(call, float, move |[a, b, _]| {
        let (x, y) = (float.decode(a), float.decode(b));
        Some(float.encode(if float.bits() == 32 {
            libm::fmaf(x as f32, y as f32, x as f32).into()
        } else {
            libm::fma(x, y, x)
        }))
    });
    for name in ["nextafter", "nexttoward"] {
        let call = batch.call(&ty, name, &[a, (&ty, "%b")]);
        batch.add(call, float, move |[a, b, _]| {
            let (x, y) = (float.decode(a), float.decode(b));
            Some(match x.partial_cmp(&y) {
                None => float.encode(f64::NAN),
                Some(std::cmp::Ordering::Equal) => b,
                _ if x == 0.0 => float.encode(0f64.copysign(y)) + 1,
                _ => {
                    if (x < y) == (x > 0.0) {
                        a + 1
                    } else {
                        a - 1
                    }
                }
            })
        });
    }

    let call = batch.call(&ty, "llvm.ldexp", &[a, (&ints, "%c")]);
    batch.add(call, float, move |[a, _, c]| {
        Some(float.encode(libm::scalbn(float.decode(a), c as i32)))
    });
    // An exponent whose low 32 bits are all zero must not be truncated.
    let longs = Scalar::Int(64).name(lanes);
    let call = batch.call(&ty, "scalbln", &[a, (&longs, "%_far")]);
    let far = format!(
        "%_c = sext {ints} %c to {longs}\n%_far = shl {longs} %_c, {}",
        Scalar::Int(64).splat(lanes, 32)
    );
    batch.add(format!("{far}\n{call}"), float, move |[a, _, c]| {
        Some(float.encode(libm::scalbn(float.decode(a), (c as i32).signum() * 9999)))
    });
    let mut split = |name, second: Scalar, reference: fn(f64) -> (f64, f64)| {
        let pair = format!("{{{ty}, {}}}", second.name(lanes));
        let call = batch.call(&pair, name, &[a]);
        let member = |index| format!("%_pair = {call}\nextractvalue {pair} %_pair, {index}");
        batch
            .add(member(0), float, move |[a, ..]| Some(float.encode(reference(float.decode(a)).0)));
        batch.add(member(1), second, move |[a, ..]| match (second, float.decode(a)) {
            (Scalar::Int(_), x) => x.is_finite().then(|| reference(x).1 as i32 as u128),
            (_, x) => Some(float.encode(reference(x).1)),
        });
    };
    split("llvm.frexp", int, |x| (libm::frexp(x).0, libm::frexp(x).1.into()));
    split("llvm.modf", float, libm::modf);
}

fn add_to_integer(batch: &mut Batch) {
    let (float, lanes) = (batch.operands[0], batch.lanes);
    let ty = float.name(lanes);
    let mut convert = |name: &str,
                       int: Scalar,
                       more: &[(&str, &str)],
                       reference: Box<dyn Fn(u128) -> Option<u128>>| {
        let call = batch.call(
            &int.name(lanes),
            &format!("{name};to={}", int.bits()),
            &[&[(ty.as_str(), "%a")], more].concat(),
        );
        batch.add(call, int, move |[a, ..]| reference(a));
    };
    for int in [8, 16, 32, 64].map(Scalar::Int) {
        let (max, x) = ((int.mask() >> 1) as i128, move |a| float.decode(a));
        convert(
            "llvm.fptosi.sat",
            int,
            &[],
            Box::new(move |a| Some((x(a) as i128).clamp(-max - 1, max) as u128)),
        );
        convert(
            "llvm.fptoui.sat",
            int,
            &[],
            Box::new(move |a| Some((x(a) as u128).min(int.mask()))),
        );
    }
    let roundings: [(&str, u32, Unary); 4] = [
        ("lround", 32, f64::round),
        ("llround", 64, f64::round),
        ("lrint", 32, f64::round_ties_even),
        ("llrint", 64, f64::round_ties_even),
    ];
    for (name, bits, round) in roundings {
        let fitting = move |x: f64| {
            Some(x as i128).filter(|&it| x.is_finite() && Width(bits).signed(it as u128) == it)
        };
        convert(
            &format!("llvm.{name}"),
            Scalar::Int(bits),
            &[],
            Box::new(move |a| Some(fitting(round(float.decode(a)))? as u128)),
        );
    }
    let exponent = move |a| {
        Some(float.decode(a)).filter(|x| x.is_finite() && *x != 0.0).map(|x| libm::ilogb(x) as u128)
    };
    convert("ilogb", Scalar::Int(32), &[], Box::new(exponent));
    for mask in (0..10).map(|bit| 1 << bit).chain([0, 3, 0x108, 0x207, 0x3ff]) {
        // PoCL moves halves through floats, which quiets a signalling NaN before the rule sees it.
        let test = move |a| {
            Some(class(float, a)).filter(|&it| it > 0 || float.bits() > 16).map(|it| mask >> it & 1)
        };
        convert("llvm.is.fpclass", Scalar::Int(1), &[("i32", &mask.to_string())], Box::new(test));
    }
}

/// The bit for a number in the mask of `llvm.is.fpclass`.
fn class(float: Scalar, bits: u128) -> u32 {
    let (x, infinity) = (float.decode(bits), float.encode(f64::INFINITY));
    let rank = match x {
        _ if x.is_nan() => return (bits & float.encode(f64::NAN) == float.encode(f64::NAN)).into(),
        _ if x.is_infinite() => 3,
        0.0 => 0,
        _ if bits & infinity == 0 => 1,
        _ => 2,
    };
    if x.is_sign_negative() { 5 - rank } else { 6 + rank }
}

/// The sine of `x` half turns, with its zeros exact.
fn sin_pi(x: f64) -> f64 {
    let r = libm::remainder(x, 2.0);
    let sine = (if r.abs() > 0.5 { 1f64.copysign(r) - r } else { r } * PI).sin();
    if sine == 0.0 { sine.copysign(x) } else { sine }
}

fn add_approximate(batch: &mut Batch) {
    let (float, ty) = (batch.operands[0], batch.operands[0].name(batch.lanes));
    let unary: [(&str, Unary); 26] = [
        ("llvm.sqrt", libm::sqrt),
        ("llvm.sin", libm::sin),
        ("llvm.cos", libm::cos),
        ("llvm.tan", libm::tan),
        ("llvm.asin", libm::asin),
        ("llvm.acos", libm::acos),
        ("llvm.atan", libm::atan),
        ("llvm.sinh", libm::sinh),
        ("llvm.cosh", libm::cosh),
        ("llvm.tanh", libm::tanh),
        ("llvm.exp", libm::exp),
        ("llvm.exp2", libm::exp2),
        ("llvm.exp10", libm::exp10),
        ("llvm.log", libm::log),
        ("llvm.log2", libm::log2),
        ("llvm.log10", libm::log10),
        ("acosh", |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
        ("asinh", libm::asinh),
        ("atanh", libm::atanh),
        ("cbrt", libm::cbrt),
        ("erf", libm::erf),
        ("erfc", libm::erfc),
        ("expm1", libm::expm1),
        ("log1p", libm::log1p),
        ("tgamma", libm::tgamma),
        ("lgamma", libm::lgamma),
    ];
    // The rule is which instruction gets which arguments. How a runtime fares at the far ends of
    // the range is its own affair.
    let is_moderate = |x: f64| (0.01..8.0).contains(&x.abs()) || x.is_nan();
    for (name, reference) in unary {
        let is_bounded = move |x: f64| is_moderate(x) && (name != "lgamma" || x > 3.0);
        add(batch, name, 1, ULPS, move |x, _| is_bounded(x).then(|| reference(x)));
    }
    let binary: [(&str, Binary); 3] =
        [("llvm.atan2", libm::atan2), ("llvm.pow", libm::pow), ("hypot", libm::hypot)];
    for (name, reference) in binary {
        add(batch, name, 2, ULPS, move |x, y| {
            [x, y].iter().all(|it| is_moderate(*it) && !it.is_nan()).then(|| reference(x, y))
        });
    }
    let call = batch.call(&ty, "llvm.powi", &[(&ty, "%a"), ("i32", "-3")]);
    let moderate = move |a| Some(float.decode(a)).filter(|&x| is_moderate(x));
    batch.add(call, float, move |[a, ..]| Some(float.encode(moderate(a)?.powi(-3)))).ulps = ULPS;
    let pairs: [(&str, [Unary; 2]); 2] = [
        ("llvm.sincos", [libm::sin, libm::cos]),
        ("llvm.sincospi", [sin_pi, |x| sin_pi(0.5 - x.abs()) + 0.0]),
    ];
    for (name, references) in pairs {
        let call = batch.call(&format!("{{{ty}, {ty}}}"), name, &[(&ty, "%a")]);
        for (index, reference) in references.into_iter().enumerate() {
            let code = format!("%_pair = {call}\nextractvalue {{{ty}, {ty}}} %_pair, {index}");
            batch
                .add(code, float, move |[a, ..]| Some(float.encode(reference(moderate(a)?))))
                .ulps = ULPS;
        }
    }
}
