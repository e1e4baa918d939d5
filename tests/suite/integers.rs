//! Every integer rule against Rust's own arithmetic: exhaustive at 8 bits, seeded above.

use crate::support::differential::{Batch, Operands, Scalar};
use crate::support::{RUNTIME, Suite};

pub fn register(suite: &mut Suite) {
    for (bits, lanes) in
        [8, 16, 32, 64].into_iter().flat_map(|bits| [(bits, 1), (bits, 4)]).chain([(1, 1), (32, 3)])
    {
        let producer = if lanes == 1 { "llvm-spirv-19" } else { "llc-22" };
        suite.add(
            format!("integers::{}", Scalar::Int(bits).suffix(lanes)),
            &[producer, RUNTIME],
            move |work| {
                let mut batch = Batch::new([Scalar::Int(bits); 3], lanes);
                add_intrinsics(&mut batch);
                batch.emit(work, producer).ok();
                batch.compare(work, &cases(bits));
            },
        );
    }
    for (bits, lanes) in [(8, 1), (24, 1), (32, 4), (64, 1)] {
        let name = format!("integers::fixed_point::{}", Scalar::Int(bits).suffix(lanes));
        suite.add(name, &["llc-22", RUNTIME], move |work| {
            let mut batch = Batch::new([Scalar::Int(bits); 3], lanes);
            add_fixed_point(&mut batch);
            batch.emit(work, "llc-22").ok();
            batch.compare(work, &cases(bits));
        });
    }
}

pub fn cases(bits: u32) -> Vec<Operands> {
    let (mask, mut random) = (Scalar::Int(bits).mask(), fastrand::Rng::with_seed(bits.into()));
    let values: Vec<u128> = match bits {
        ..=8 => (0..=mask).collect(),
        _ => {
            let powers =
                [0, 1, 3, bits / 2 - 1, bits / 2, 24, 31, 32, 53, 63, 64, bits - 2, bits - 1]
                    .map(|it| 1u128 << it);
            let near = powers.into_iter().flat_map(|it| [it - 1, it, it + 1, it.wrapping_neg()]);
            let seeded: Vec<u128> =
                (0..24).map(|_| random.u128(..) >> random.u32(128 - bits..128)).collect();
            near.chain(seeded).chain((0..8).map(|_| random.u128(..))).map(|it| it & mask).collect()
        }
    };
    let pairs = values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b)));
    pairs.map(|(a, b)| [a, b, random.u128(..) & mask]).collect()
}

/// The arithmetic of one width, on values that are zero-extended to 128 bits.
#[derive(Clone, Copy)]
pub struct Width(pub u32);

impl Width {
    pub fn signed(self, x: u128) -> i128 {
        (x << (128 - self.0)) as i128 >> (128 - self.0)
    }

    fn max(self) -> u128 {
        Scalar::Int(self.0).mask()
    }

    fn fits_signed(self, x: Option<i128>) -> Option<u128> {
        x.filter(|&x| self.signed(x as u128) == x).map(|x| x as u128)
    }

    /// The exact result, if the width can hold it.
    fn checked(self, name: &str, a: u128, b: u128) -> Option<u128> {
        let (x, y) = (self.signed(a), self.signed(b));
        match name {
            "uadd" => a.checked_add(b).filter(|&it| it <= self.max()),
            "usub" => a.checked_sub(b),
            "umul" => a.checked_mul(b).filter(|&it| it <= self.max()),
            "ushl" => Some(a << b).filter(|&it| it >> b == a && it <= self.max()),
            "sadd" => self.fits_signed(x.checked_add(y)),
            "ssub" => self.fits_signed(x.checked_sub(y)),
            "smul" => self.fits_signed(x.checked_mul(y)),
            _ => self.fits_signed(Some(x << b).filter(|&it| it >> b == x)),
        }
    }

    fn saturated(self, name: &str, a: u128, b: u128) -> u128 {
        let is_too_high = match name {
            "uadd" | "ushl" => return self.checked(name, a, b).unwrap_or(self.max()),
            "usub" => return a.saturating_sub(b),
            "sadd" => self.signed(b) > 0,
            "ssub" => self.signed(b) < 0,
            _ => self.signed(a) > 0,
        };
        self.checked(name, a, b).unwrap_or((self.max() >> 1) + u128::from(!is_too_high))
    }

    fn of_bits(self, bit: impl Fn(u32) -> bool) -> u128 {
        (0..self.0).map(|at| u128::from(bit(at)) << at).sum()
    }

    /// The bits of `high:low` from position `start` on.
    fn window(self, high: u128, low: u128, start: u32) -> u128 {
        self.of_bits(|at| match (start + at).checked_sub(self.0) {
            Some(at) => high >> at & 1 == 1,
            None => low >> (start + at) & 1 == 1,
        })
    }
}

pub fn add_intrinsics(batch: &mut Batch) {
    let (int, lanes) = (batch.operands[0], batch.lanes);
    let (bits, w, ty, suffix) = (int.bits(), Width(int.bits()), int.name(lanes), int.suffix(lanes));
    let [a, b, c] = ["%a", "%b", "%c"].map(|name| (ty.as_str(), name));
    let (count, no) = ((ty.as_str(), "%count"), ("i1", "false"));
    let as_count = move |b: u128| b % u128::from(bits);
    batch.prelude += &format!("%count = urem {ty} %b, {}\n", int.splat(lanes, bits));

    let pair = format!("{{{ty}, {}}}", Scalar::Int(1).name(lanes));
    for name in ["uadd", "sadd", "usub", "ssub", "umul", "smul"] {
        let call = batch.call(&pair, &format!("llvm.{name}.with.overflow.{suffix}"), &[a, b]);
        let wrap = match &name[1..] {
            "add" => u128::wrapping_add,
            "sub" => u128::wrapping_sub,
            _ => u128::wrapping_mul,
        };
        let member = |index| format!("%_pair = {call}\nextractvalue {pair} %_pair, {index}");
        batch.add(member(0), int, move |[a, b, _]| Some(wrap(a, b)));
        batch.add(member(1), Scalar::Int(1), move |[a, b, _]| {
            Some(w.checked(name, a, b).is_none().into())
        });
    }
    let mut add = |name: &str, args: &[(&str, &str)], reference: Box<dyn Fn(Operands) -> u128>| {
        let call = batch.call(&ty, &format!("llvm.{name}.{suffix}"), args);
        batch.add(call, int, move |operands| Some(reference(operands)));
    };
    for name in ["uadd", "sadd", "usub", "ssub"] {
        add(&format!("{name}.sat"), &[a, b], Box::new(move |[a, b, _]| w.saturated(name, a, b)));
    }
    for name in ["ushl", "sshl"] {
        add(
            &format!("{name}.sat"),
            &[a, count],
            Box::new(move |[a, b, _]| w.saturated(name, a, as_count(b))),
        );
    }
    add("bitreverse", &[a], Box::new(move |[a, ..]| a.reverse_bits() >> (128 - bits)));
    if bits % 16 == 0 {
        add("bswap", &[a], Box::new(move |[a, ..]| a.swap_bytes() >> (128 - bits)));
    }
    add("fshl", &[a, c, b], Box::new(move |[a, b, c]| w.window(a, c, bits - as_count(b) as u32)));
    add("fshr", &[a, c, b], Box::new(move |[a, b, c]| w.window(a, c, as_count(b) as u32)));
    add("ctlz", &[a, no], Box::new(move |[a, ..]| (a.leading_zeros() + bits - 128).into()));
    add("cttz", &[a, no], Box::new(move |[a, ..]| a.trailing_zeros().min(bits).into()));
    add("ctpop", &[a], Box::new(|[a, ..]| a.count_ones().into()));
    add("abs", &[a, no], Box::new(move |[a, ..]| w.signed(a).unsigned_abs()));
    add("umin", &[a, b], Box::new(|[a, b, _]| a.min(b)));
    add("umax", &[a, b], Box::new(|[a, b, _]| a.max(b)));
    add("smin", &[a, b], Box::new(move |[a, b, _]| w.signed(a).min(w.signed(b)) as u128));
    add("smax", &[a, b], Box::new(move |[a, b, _]| w.signed(a).max(w.signed(b)) as u128));
    add(
        "clmul",
        &[a, b],
        Box::new(move |[a, b, _]| (0..bits).fold(0, |sum, at| sum ^ ((a << at) * (b >> at & 1)))),
    );
    if bits > 1 {
        add("ucmp", &[a, b], Box::new(|[a, b, _]| a.cmp(&b) as u128));
        add("scmp", &[a, b], Box::new(move |[a, b, _]| w.signed(a).cmp(&w.signed(b)) as u128));
    }
}

/// The reference computes in 128 bits, so it serves up to 64.
fn add_fixed_point(batch: &mut Batch) {
    let (int, lanes) = (batch.operands[0], batch.lanes);
    let (bits, w, ty) = (int.bits(), Width(int.bits()), int.name(lanes));
    batch.prelude += &format!(
        "%zero = icmp eq {ty} %b, zeroinitializer\n%one = zext {} %zero to {ty}\n%divisor = or {ty} %b, %one\n",
        Scalar::Int(1).name(lanes)
    );
    for name in ["umul", "smul", "udiv", "sdiv"] {
        let largest = bits - u32::from(name.starts_with('s'));
        for (form, scale) in
            [("fix", bits / 2), ("fix.sat", 0), ("fix.sat", 1), ("fix.sat", largest)]
        {
            let args = [(ty.as_str(), "%a"), (&ty, "%divisor"), ("i32", &scale.to_string())];
            let call = batch.call(&ty, &format!("llvm.{name}.{form}.{}", int.suffix(lanes)), &args);
            batch.add(call, int, move |[a, b, _]| {
                let (x, y, b) = (w.signed(a), w.signed(b.max(1)), b.max(1));
                let unsigned = |exact: u128| (exact.min(w.max()), exact <= w.max());
                let signed = |exact: i128| {
                    let kept = exact.clamp(-1 << (bits - 1), (1 << (bits - 1)) - 1);
                    (kept as u128, kept == exact)
                };
                let (saturated, fits) = match name {
                    "umul" => unsigned((a * b) >> scale),
                    "udiv" => unsigned((a << scale) / b),
                    "smul" => signed((x * y) >> scale),
                    _ => signed(((x * y.signum()) << scale).div_euclid(y.abs())),
                };
                (fits || form == "fix.sat").then_some(saturated)
            });
        }
    }
}
