//! Any file is read, and written again with modules of the same size and with larger ones.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    spirv_mend::fuzzing::read_and_rebuild(bytes, 4 * (bytes.len() / 4 % 2));
});
