//! The examples in `spirv-fixtures/rules` once more, as markers in a shader on a Vulkan driver.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::shader::{INPUT_WORDS, Shader, numbers, split_type};
use crate::support::{Ran, Suite, VULKAN, Work, add, bytes, counting, fixtures, text_of};

pub fn register(suite: &mut Suite) {
    let tools = ["spirv-as", "spirv-val", VULKAN];
    for (name, is_signed) in [("unsigned", false), ("signed", true)] {
        suite.add(format!("shader_rules::each_row_does_as_it_says::{name}"), &tools, move |work| {
            each_row_does_as_it_says(work, is_signed)
        });
    }
    add!(suite, tools, only_32_bit_integers, fma_rounds_once);
    for ty in ["float", "double"] {
        suite.add(format!("shader_rules::edges::{ty}"), &tools, move |work| edges(work, ty));
    }
}

/// Writes `k.spv`. It must need no capability that the shader did not have.
fn fix(work: &Work, shader: &Shader) -> Ran {
    let text = shader.text();
    work.assemble("marked.spv", &text, "1.5");
    let ran = work.sh("spirv-mend fix --target-env vulkan1.2 marked.spv -o k.spv");
    if ran.status == Some(0) {
        let listing = work.dis("k.spv");
        let declared = listing.lines().map(str::trim).filter(|it| it.starts_with("OpCapability"));
        declared
            .for_each(|it| assert!(text.contains(&format!("{it}\n")), "{it} is new in:\n{text}"));
    }
    ran
}

fn as_float(ty: &str, bits: u64) -> f64 {
    if ty == "float" { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// Vulkan allows an error of 2^-11 in a sine, and lets the rest inherit from such.
fn is_close(actual: f64, expected: f64) -> bool {
    actual == expected
        || (actual.is_nan() && expected.is_nan())
        || (expected.is_finite() && (actual - expected).abs() <= 1e-3 * expected.abs())
}

fn results(work: &Work, shader: &Shader, input: &[u8]) -> Vec<u64> {
    fix(work, shader).ok();
    let words = work.dispatch("k.spv", input, INPUT_WORDS + shader.result_words + 1);
    words[INPUT_WORDS..]
        .as_chunks()
        .0
        .iter()
        .map(|&[low, high]| u64::from(high) << 32 | u64::from(low))
        .collect()
}

/// `shader` with one more line, if a shader can say that.
fn with_line(shader: &Shader, number: usize, line: &str) -> Option<Shader> {
    let (code, expected) = line.split_once(" => ").or(line.split_once(" ~> ")).unzip();
    let (fresh, code, mut shader) =
        (format!("%line{number}"), code.unwrap_or(line), shader.clone());
    let (name, code) = code.split_once(" = ").unwrap_or((&fresh, code));
    shader.add(name, code)?;
    expected.map_or(Some(()), |it| shader.report(split_type(it).0, name))?;
    Some(shader)
}

/// By row: whether a call of it was lowered, for each that was tried.
type Outcomes = BTreeMap<String, BTreeSet<bool>>;

fn run_family(work: &Work, text: &str, is_signed: bool, outcomes: &mut Outcomes) {
    let mut empty = Shader::default();
    empty.is_signed = is_signed;
    // Lines that share no value are fixed alone, so that each has only its own capabilities.
    let (mut all, mut stateful, mut checks) = (empty.clone(), empty.clone(), Vec::new());
    let (mut spoiled, mut narrowed) = (BTreeSet::new(), BTreeSet::new());
    let lines = text.lines().filter(|it| !it.is_empty() && !it.starts_with([';', '@', '!']));
    for (number, line) in lines.enumerate() {
        let names =
            || line.split([' ', ',', '(', ')']).filter(|it| it.starts_with('%') && *it != "%in");
        let callee = line.split_once('@').map(|it| it.1.split(['(', ';']).next().unwrap());
        let row = callee.filter(|_| line.contains("call ")).map(|callee| {
            let explained = work
                .sh(&format!(
                    "spirv-mend rules {}",
                    callee.trim_matches('"').replace("spirv-mend.1:", "")
                ))
                .ok();
            explained.text().split([',', '\n']).next().unwrap().to_owned()
        });
        let base = if line.contains('%') { &stateful } else { &empty };
        // What a shader lacks for doubles is tried on floats.
        let forms = [line.to_owned(), line.replace("double", "float")];
        let forms = forms.into_iter().skip(usize::from(names().any(|it| narrowed.contains(it))));
        let lowered = forms.filter(|_| !names().any(|it| spoiled.contains(it))).find_map(|form| {
            let alone = with_line(base, number, &form)?;
            let ran = fix(work, &alone);
            assert!(!ran.stderr.contains("invalid"), "{form}\n{}", ran.stderr);
            if let Some(row) = &row {
                outcomes.entry(row.clone()).or_default().insert(ran.status == Some(0));
            }
            (ran.status == Some(0)).then_some((form, alone))
        });
        let Some((form, alone)) = lowered else {
            // What it would have written is missing, unless it only reads.
            spoiled.extend(
                names().filter(|_| !line.starts_with("load") && !line.contains("getelementptr")),
            );
            continue;
        };
        narrowed.extend(names().filter(|_| form != line));
        stateful = if line.contains('%') { alone } else { stateful };
        all = with_line(&all, number, &form).unwrap();
        checks.push(form);
    }
    let mut results = results(work, &all, &counting()).into_iter();
    for line in &checks {
        let Some((_, expected)) = line.split_once(" => ").or(line.split_once(" ~> ")) else {
            continue;
        };
        let (ty, expected) = split_type(expected);
        for ((ty, expected), actual) in numbers(ty, expected).unwrap().into_iter().zip(&mut results)
        {
            let is_right = actual == expected
                || (line.contains(" ~> ")
                    && is_close(as_float(ty, actual), as_float(ty, expected)));
            assert!(is_right, "{line}\n    gave {actual:x}");
        }
    }
}

fn each_row_does_as_it_says(work: &Work, is_signed: bool) {
    let mut outcomes = Outcomes::new();
    for (_, path) in fixtures("rules", "calls") {
        run_family(work, &text_of(path), is_signed, &mut outcomes);
    }
    let page = work.mend("rules --markdown").ok().text();
    let rows =
        page.split("## Repairs").next().unwrap().lines().filter_map(|it| it.strip_prefix("| `"));
    let untrue = rows.filter_map(|row| {
        let (name, claim) = (row.split('`').next().unwrap(), row.rsplit(" | ").nth(1).unwrap());
        let seen = outcomes.remove(name).unwrap_or_default();
        // The other tests of shaders run the traps.
        let is_true = match claim {
            "no" => !seen.contains(&true),
            "not on doubles" => seen.len() == 2,
            _ => {
                seen.contains(&true)
                    || row.contains("a return from the function")
                    || name == "llvm.debugtrap"
            }
        };
        (!is_true).then(|| format!("{name}: {claim}, but {seen:?}"))
    });
    assert_eq!(untrue.collect::<Vec<_>>(), [""; 0]);
}

/// Doubles and halves then have no integer of their own width to show their bits in.
fn only_32_bit_integers(work: &Work) {
    let lines = fixtures("rules", "calls").into_iter().map(|it| text_of(it.1)).collect::<String>();
    let is_wanted = |line: &&str| {
        (line.contains("double") || line.contains("half"))
            && !["%", "i8", "i16", "i64"].iter().any(|it| line.contains(it))
    };
    let odd = "%big = call i33 @\"ir.constant;md=-4294967295\"()
        %square = call i33 @ir.mul(i33 %big, i33 %big)
        %third = call i33 @ir.udiv(i33 %big, i33 3)
        %count = call i33 @llvm.ctlz(i33 %third, i1 false)
        call double @ir.sitofp(i33 %big) => double -4294967295.0
        call i32 @ir.trunc(i33 %square) => i32 1
        call i32 @ir.trunc(i33 %third) => i32 1431655765
        call i32 @ir.trunc(i33 %count) => i32 2";
    let lines = Vec::from_iter(lines.lines().filter(is_wanted).chain(odd.lines().map(str::trim)));
    let mut outcomes = Outcomes::new();
    run_family(work, &lines.join("\n"), false, &mut outcomes);
    assert!(["ir.trunc", "nextafter", "llvm.fabs"].iter().all(|it| outcomes[*it].contains(&true)));
    assert!(!work.dis("k.spv").contains("OpCapability Int"));
}

fn fma_rounds_once(work: &Work) {
    let mut random = fastrand::Rng::with_seed(15);
    let (mut shader, mut expected) = (Shader::default(), Vec::new());
    for (number, ty) in ["float", "double"].repeat(300).into_iter().enumerate() {
        let round = |x: f64| if ty == "float" { f64::from(x as f32) } else { x };
        let range = if ty == "float" { 126 } else { 1022 };
        let mut near = |exponent: i32| {
            let sign = if random.bool() { 1.0 } else { -1.0 };
            round(sign * libm::ldexp(1.0 + random.f64(), exponent.clamp(-range, range)))
        };
        // The factors lie at both ends of the range, and so do their products.
        let [first, product] = [number / 2 % 3, number / 6 % 3].map(|it| (it as i32 - 1) * range);
        let [x, y] = [first, product - first + (number / 18 % 3) as i32].map(&mut near);
        let noise = near(product - (number % 71) as i32 + 5);
        // Most of the product cancels in every other case, so that its last bits decide.
        let cancelled = round(noise - round(x * y));
        let z = if random.bool() && cancelled.is_finite() { cancelled } else { noise };
        let single = (x as f32).mul_add(y as f32, z as f32);
        let result = if ty == "float" { single.into() } else { x.mul_add(y, z) };
        // A device may flush subnormal numbers.
        if [z, result].iter().any(|it| it.abs() < libm::ldexp(1.0, -range)) {
            continue;
        }
        let args = [x, y, z].map(|it| format!("{ty} 0x{:x}", it.to_bits())).join(", ");
        shader.add(&format!("%r{number}"), &format!("call {ty} @llvm.fma({args})")).unwrap();
        shader.report(ty, &format!("%r{number}")).unwrap();
        expected.push(if ty == "float" { single.to_bits().into() } else { result.to_bits() });
    }
    assert!(expected.len() > 300);
    assert_eq!(results(work, &shader, &[]), expected);
}

type Function = fn(f64, f64) -> f64;

/// The functions that doubles have too. Those up to `remainder` are exact.
const EXACT: [(&str, Function); 16] = [
    ("round", |x, _| x.round()),
    ("rint", |x, _| x.round_ties_even()),
    ("ceil", |x, _| x.ceil()),
    (
        "logb",
        |x, _| if x == 0.0 || !x.is_finite() { x.abs().log2() } else { libm::ilogb(x).into() },
    ),
    ("copysign", f64::copysign),
    ("fmax", f64::max),
    ("fmin", f64::min),
    ("llvm.maximum", |x, y| if x.is_nan() || y.is_nan() { f64::NAN } else { x.max(y) }),
    ("fmod", libm::fmod),
    ("remainder", libm::remainder),
    ("fdim", libm::fdim),
    ("sqrt", |x, _| x.sqrt()),
    ("rsqrt", |x, _| 1.0 / x.sqrt()),
    ("hypot", f64::hypot),
    ("fabs", |x, _| x.abs()),
    ("trunc", |x, _| x.trunc()),
];

const ELEMENTARY: [(&str, Function); 17] = [
    ("pow", f64::powf),
    ("atan2", f64::atan2),
    ("cbrt", |x, _| x.cbrt()),
    ("exp", |x, _| x.exp()),
    ("exp10", |x, _| 10f64.powf(x)),
    ("expm1", |x, _| x.exp_m1()),
    ("log", |x, _| x.ln()),
    ("log10", |x, _| x.log10()),
    ("log1p", |x, _| x.ln_1p()),
    ("asin", |x, _| x.asin()),
    ("acos", |x, _| x.acos()),
    ("atan", |x, _| x.atan()),
    ("atanh", |x, _| x.atanh()),
    ("cosh", |x, _| x.cosh()),
    ("tanh", |x, _| x.tanh()),
    ("sinpi", |x, _| if x.fract() == 0.0 { 0.0 } else { (x * std::f64::consts::PI).sin() }),
    (
        "cospi",
        |x, _| if x.abs().fract() == 0.5 { 0.0 } else { (x % 2.0 * std::f64::consts::PI).cos() },
    ),
];

/// Where GLSL's functions are undefined or differ from C's, on values that the driver cannot fold.
fn edges(work: &Work, ty: &str) {
    const VALUES: [f64; 14] = [
        0.0,
        -0.0,
        0.5,
        -0.5,
        1.0,
        -1.0,
        2.5,
        -3.0,
        7.25,
        0.015625,
        1e12,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NAN,
    ];
    let round = |x: f64| if ty == "float" { f64::from(x as f32) } else { x };
    let input = VALUES.map(|it| {
        if ty == "float" {
            [(it as f32).to_bits(), 0]
        } else {
            [it.to_bits() as u32, (it.to_bits() >> 32) as u32]
        }
    });
    let mut wrong = Vec::new();
    for &(name, function) in EXACT.iter().chain(ELEMENTARY.iter().filter(|_| ty == "float")) {
        let is_binary = work.mend(&format!("rules {name}")).text().contains("F (F, F)");
        let (mut shader, mut cases) = (Shader::default(), Vec::new());
        (0..VALUES.len()).for_each(|index| shader.read_input(&format!("%v{index}"), ty, 2 * index));
        for (x, y) in (0..VALUES.len())
            .flat_map(|x| (0..if is_binary { VALUES.len() } else { 1 }).map(move |y| (x, y)))
        {
            let (result, second) = (
                format!("%r{x}_{y}"),
                if is_binary { format!(", {ty} %v{y}") } else { String::new() },
            );
            shader.add(&result, &format!("call {ty} @{name}({ty} %v{x}{second})")).unwrap();
            shader.report(ty, &result).unwrap();
            cases.push([x, y].map(|it| round(VALUES[it])));
        }
        let is_exact = EXACT[..10].iter().any(|it| it.0 == name);
        for ([x, y], bits) in
            cases.into_iter().zip(results(work, &shader, &bytes(input.as_flattened())))
        {
            let (actual, expected) = (as_float(ty, bits), round(function(x, y)));
            if !is_close(actual, expected) || (is_exact && actual != expected && !actual.is_nan()) {
                wrong.push(format!("{name}({x}, {y}) = {actual}, not {expected}"));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}
