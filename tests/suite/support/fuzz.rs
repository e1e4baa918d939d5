//! The driver of the mutation tests. `FUZZ_SECONDS=600` makes each a long run, and `FUZZ_SEED`
//! gives it another start. The crate's own tests share this file.

use std::time::{Duration, Instant};

use fastrand::Rng;

/// Calls `round` this many times, or for as long as `$FUZZ_SECONDS` says.
pub fn repeat(rounds: usize, mut round: impl FnMut(&mut Rng)) {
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

/// Keeps the input of a failure, so that it can become a fixture.
pub fn saving_failure(input: &[u8], test: impl FnOnce()) {
    if let Err(panic) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(test)) {
        let path = std::env::temp_dir().join(format!("spirv-mend-failure-{}", input.len()));
        std::fs::write(&path, input).unwrap();
        eprintln!("the input is in {}", path.display());
        std::panic::resume_unwind(panic);
    }
}
