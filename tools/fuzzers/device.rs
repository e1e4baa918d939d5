//! Any text is read as the description of a device, against which a kernel and a shader are checked.
#![no_main]

use spirv_mend::{Device, Options, check, words_from_bytes};

const MODULES: [&[u8]; 2] = [
    include_bytes!("../../spirv-fixtures/containers/good.spv"),
    include_bytes!("../../spirv-fixtures/containers/shader.spv"),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(device) =
        Device::from_json(bytes, None).or_else(|_| Device::from_json(bytes, Some("p")))
    else {
        return;
    };
    let options = Options::default().device(device);
    for module in MODULES {
        let _ = check(&words_from_bytes(module).unwrap(), &options);
    }
});
