//! Any words are shown, described and mended.
#![no_main]

use spirv_mend::{Expand, Options, Strip, Style};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let words = Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    let _ = spirv_mend::disassemble(&words, &Style::default().names());
    spirv_mend::json::of_inspect(spirv_mend::inspect(&words).as_ref());
    let options = Options::default().expand(Expand::CopyMemorySized).strip(Strip::Hints);
    let _ = spirv_mend::fix(&words, &options.strip(Strip::Debug).lower_version(1, 0));
});
