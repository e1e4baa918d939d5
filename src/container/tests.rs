//! No damaged container makes a reader or the rebuilding panic. `FUZZ_SAMPLES=ccob` keeps a run to
//! the samples that have this text in their name.

#[path = "../../tests/suite/support/fuzz.rs"]
mod fuzz;

use std::path::Path;

use fastrand::Rng;

use super::exercise::read_and_rebuild;

fn mutate(random: &mut Rng, mut bytes: Vec<u8>) -> Vec<u8> {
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

#[test]
fn mutated_containers_never_panic() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("spirv-fixtures/containers");
    let wanted = std::env::var("FUZZ_SAMPLES").unwrap_or_default();
    let entries = folder.read_dir().unwrap().map(Result::unwrap);
    let entries = entries.filter(|entry| entry.file_name().to_string_lossy().contains(&wanted));
    let mut samples: Vec<Vec<u8>> =
        entries.map(|entry| std::fs::read(entry.path()).unwrap()).collect();
    samples.sort();
    fuzz::repeat(1500, |random| {
        let sample = samples[random.usize(..samples.len())].clone();
        let (mutant, growth) = (mutate(random, sample), 4 * random.usize(..2));
        fuzz::saving_failure(&mutant, || read_and_rebuild(&mutant, growth));
    });
}
