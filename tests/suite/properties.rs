//! Seeded properties of `fix` and the container readers. `FUZZ_SECONDS=600` makes each of the
//! mutation tests a long run, and `FUZZ_SEED` gives it another start.

use std::time::{Duration, Instant};

use fastrand::Rng;
use spirv_mend::rspirv::binary::Assemble;
use spirv_mend::{Expand, Gate, Options, Strip, Validator, fix, write_marker};

use crate::library::kernel;
use crate::support::{self, Suite, Work, add, fixture, fixtures};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["spirv-as", "spirv-val"],
        mutated_modules_never_panic,
        mutated_containers_never_panic,
        valid_modules_stay_valid,
        deep_control_flow_and_long_chains_need_no_stack,
    );
}

/// Calls `round` this many times, or for as long as `$FUZZ_SECONDS` says.
fn repeat(rounds: usize, mut round: impl FnMut(&mut Rng)) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let deadline =
        number("FUZZ_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let (mut random, mut done) = (Rng::with_seed(number("FUZZ_SEED").unwrap_or(1)), 0);
    while deadline.map_or(done < rounds, |deadline| Instant::now() < deadline) {
        round(&mut random);
        done += 1;
    }
    if deadline.is_some() {
        println!("{done} rounds");
    }
}

fn seeds(work: &Work) -> Vec<Vec<u32>> {
    let assembled = fixtures("modules", "spvasm").into_iter().map(|(_, path)| {
        crate::modules::assemble(work, &path);
        work.read("in.spv")
    });
    let stored = [fixtures("containers", "spv"), fixtures("stored", "spv")].concat();
    let stored = stored.into_iter().map(|(_, path)| std::fs::read(path).unwrap());
    assembled.chain(stored).map(|bytes| support::words(&bytes)).collect()
}

/// Most changes keep the framing of instructions, so that they reach past the reader.
fn mutate_module(random: &mut Rng, words: &[u32]) -> Vec<u32> {
    let (header, mut rest) = words.split_at(5);
    let next = || rest.split_off(..(*rest.first()? >> 16).max(1) as usize).map(<[u32]>::to_vec);
    let mut insts: Vec<Vec<u32>> = std::iter::from_fn(next).collect();
    for _ in 0..random.usize(1..4).min(insts.len() / 2) {
        let [at, other] = [(); 2].map(|()| random.usize(..insts.len()));
        let (word, borrowed) = (random.usize(..insts[at].len()), insts[other].clone());
        match random.u8(..9) {
            0 => drop(insts.remove(at)),
            1 => insts.insert(at, borrowed),
            2 => insts.swap(at, other),
            3 => insts[at].truncate(word + 1),
            4 => insts[at].push(random.u32(..header[3].max(1))),
            5 => insts[at][0] = borrowed[0],
            6 => {
                insts[at][word] = random
                    .choice([0, 1, 2, 3, 24, 64, 65, 128, 129, 1024, 1 << 31, u32::MAX])
                    .unwrap()
            }
            _ => insts[at][word] = random.u32(..header[3].max(1)),
        }
    }
    insts.iter_mut().for_each(|inst| inst[0] = (inst.len() as u32) << 16 | inst[0] & 0xFFFF);
    let mut mutant = [header.to_vec(), insts.concat()].concat();
    if random.u8(..10) == 0 {
        let at = random.usize(..mutant.len());
        if random.bool() { mutant.truncate(at) } else { mutant[at] ^= 1 << random.u8(..32) }
    }
    mutant
}

fn everything() -> Options {
    let expanding = [Expand::CopyMemorySized, Expand::ExtendedArithmetic, Expand::IntegerWidths];
    let options = expanding.into_iter().fold(Options::default().hipstdpar_math(), Options::expand);
    [Strip::Hints, Strip::Nonsemantic, Strip::Debug].into_iter().fold(options, Options::strip)
}

/// Keeps the input of a failure for `spirv-fixtures/regressions`.
fn saving_failure(input: &[u8], test: impl FnOnce()) {
    if let Err(panic) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(test)) {
        let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join(format!("failure-{}", input.len()));
        std::fs::write(&path, input).unwrap();
        eprintln!("the input is in {}", path.display());
        std::panic::resume_unwind(panic);
    }
}

fn mutated_modules_never_panic(work: &Work) {
    let (seeds, options) = (seeds(work), [Options::default(), everything()]);
    let check = |words: &[u32]| {
        for options in &options {
            let [first, second] =
                [(); 2].map(|()| fix(words, options).map_err(|error| error.to_string()));
            assert!(first == second, "fix is not deterministic");
        }
    };
    fixtures("regressions", "spv")
        .iter()
        .for_each(|(_, path)| check(&support::words(&std::fs::read(path).unwrap())));
    repeat(3000, |random| {
        let seed = &seeds[random.usize(..seeds.len())];
        let mutant = mutate_module(random, seed);
        saving_failure(&support::bytes(&mutant), || check(&mutant));
    });
}

fn valid_modules_stay_valid(work: &Work) {
    let gate = |options: Options| options.validate(Validator::new("spirv-val"), Gate::New);
    let (seeds, options) = (seeds(work), [gate(Options::default()), gate(everything())]);
    let seeds: Vec<Vec<u32>> = seeds
        .iter()
        .flat_map(|seed| [Some(seed.clone()), fix(seed, &Options::default()).ok().map(|it| it.0)])
        .flatten()
        .collect();
    repeat(400, |random| {
        let (seed, options) = (&seeds[random.usize(..seeds.len())], &options[random.usize(..2)]);
        let mutant = mutate_module(random, seed);
        saving_failure(&support::bytes(&mutant), || match fix(&mutant, options) {
            Ok((fixed, report)) if report.validated => {
                assert!(fix(&fixed, options).unwrap().0 == fixed, "fix is not idempotent")
            }
            Ok(_) => {}
            Err(error) => assert_ne!(
                error.kind(),
                spirv_mend::ErrorKind::Rewrite,
                "{:?}",
                error.diagnostics()
            ),
        });
    });
}

fn mutate_bytes(random: &mut Rng, mut bytes: Vec<u8>) -> Vec<u8> {
    const MAGICS: [&[u8]; 6] = [
        b"__CLANG_OFF",
        b"CCOB",
        b"\x10\xFF\x10\xAD",
        b"\x03\x02\x23\x07",
        b"\x7FELF",
        b"\x28\xB5\x2F\xFD",
    ];
    let headers: Vec<usize> = (0..bytes.len())
        .filter(|&at| MAGICS.iter().any(|it| bytes[at..].starts_with(it)))
        .collect();
    for _ in 0..random.usize(1..4) {
        // Sizes and offsets lie just behind a magic number.
        let near_header = random
            .choice(&headers)
            .map(|header| header + random.usize(..160))
            .filter(|_| random.u8(..4) > 0);
        let at = near_header.unwrap_or(random.usize(..)) % bytes.len().max(1);
        let number = random
            .choice([0, 1, 32, 4096, bytes.len() as u64, 1 << 31, 1 << 63, u64::MAX])
            .unwrap();
        match random.u8(..8) {
            0 => bytes.truncate(at),
            1..4 => bytes[at / 4 * 4..]
                .iter_mut()
                .zip(number.to_le_bytes())
                .for_each(|(old, new)| *old = new),
            _ => bytes[at..].iter_mut().take(1).for_each(|byte| *byte ^= 1 << random.u8(..8)),
        }
    }
    bytes
}

fn mutated_containers_never_panic(work: &Work) {
    let samples = fixture("containers")
        .read_dir()
        .unwrap()
        .map(|entry| std::fs::read(entry.unwrap().path()).unwrap());
    let mut samples: Vec<Vec<u8>> = samples.collect();
    samples.sort();
    repeat(400, |random| {
        let sample = samples[random.usize(..samples.len())].clone();
        let mutant = mutate_bytes(random, sample);
        work.write("input", &mutant);
        let command = random
            .choice([
                "inspect --json",
                "dis",
                "check --validate off",
                "fix --validate off -o /dev/null",
            ])
            .unwrap();
        saving_failure(&mutant, || {
            let ran = work.sh(&format!("exec timeout 60 spirv-mend {command} input"));
            assert!(
                matches!(ran.status, Some(0 | 1)),
                "{command}: {:?} {}",
                ran.status,
                ran.stderr
            );
        });
    });
}

fn deep_control_flow_and_long_chains_need_no_stack(_: &Work) {
    const LENGTH: usize = 50_000;
    let chained = kernel(|b, [uint, word, input]| {
        let (void, one) = (b.type_void(), b.constant_bit32(uint, 1));
        let pointer = b.type_pointer(None, spirv_mend::spirv::StorageClass::CrossWorkgroup, uint);
        let far = (0..LENGTH)
            .fold(input, |at, _| b.ptr_access_chain(pointer, None, at, one, []).unwrap());
        write_marker(b, void, "llvm.prefetch", &[far, one, one, one]).unwrap();
        (0..LENGTH)
            .fold(word, |value, _| write_marker(b, uint, "llvm.expect", &[value, one]).unwrap())
    });
    // Each block branches to the one before it, so each comes before its dominator.
    let backwards = kernel(|b, [_, word, _]| {
        let labels: Vec<u32> = (0..=LENGTH).map(|_| b.id()).collect();
        b.branch(labels[LENGTH]).unwrap();
        for pair in labels.windows(2) {
            b.begin_block(Some(pair[1])).unwrap();
            b.branch(pair[0]).unwrap();
        }
        b.begin_block(Some(labels[0])).unwrap();
        word
    });
    let [chained, backwards] = [chained, backwards].map(|module| module.assemble());
    let small_stack = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
        assert!(fix(&chained, &Options::default()).unwrap().0.len() < 100);
        assert_eq!(
            fix(&backwards, &Options::default()).unwrap().1.to_string(),
            "repaired block-order"
        );
    });
    small_stack.unwrap().join().unwrap();
}
