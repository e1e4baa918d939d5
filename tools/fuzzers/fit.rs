//! Any words are fitted to a target that lacks something, and checked against it.
#![no_main]

use spirv_mend::{Device, Options, Strip};

const FEATURES: [&str; 14] = [
    "Float64",
    "Float16",
    "Int64",
    "Int16",
    "Int8",
    "StorageBuffer8BitAccess",
    "StorageBuffer16BitAccess",
    "GenericPointer",
    "Groups",
    "SPV_KHR_untyped_pointers",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_KHR_uniform_group_instructions",
    "SPV_INTEL_subgroups",
];

/// Each bit of `choice` lets the target have one feature, or turns one option on.
fn options(choice: u32) -> Options {
    let mut bits = (0..).map(|bit| choice >> bit & 1 == 1);
    let mut options = Options::default();
    for (feature, _) in FEATURES.iter().zip(&mut bits).filter(|(_, has)| !has) {
        options = options.forbid(feature).unwrap();
    }
    let others: [fn(Options) -> Options; 6] = [
        |it| it.device(Device::preset("rusticl").unwrap()),
        |it| it.device(Device::preset("swiftshader").unwrap()),
        |it| it.only_kernel("k*"),
        |it| it.rename_kernel("k", "other"),
        |it| it.strip(Strip::Unused),
        Options::drop_unsupported,
    ];
    others.iter().zip(bits).filter(|(_, is_on)| *is_on).fold(options, |it, (add, _)| add(it))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut words =
        Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    // The header's reserved word chooses the options, so a real module starts with all lacking.
    let options = options(words.get_mut(4).map_or(0, std::mem::take));
    let _ = spirv_mend::fix(&words, &options);
    let _ = spirv_mend::check(&words, &options);
});
