//! Plain `no_std` Rust, which knows nothing of SPIR-V. `docs/programs.md` says how it is built.
#![no_std]

enum Weight {
    Fixed(u32),
    Scaled { by: u8, text: &'static str },
}

static WEIGHTS: [Weight; 3] =
    [Weight::Fixed(7), Weight::Scaled { by: 2, text: "two" }, Weight::Scaled { by: 3, text: "three" }];

fn name(number: u8) -> &'static str {
    match number % 4 {
        0 => "north",
        1 => "east",
        2 => "south",
        _ => "west",
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn words(input: &[u8; 256], output: &mut [u32; 64]) {
    let weights = WEIGHTS.iter().skip(input[0].into()).map(|weight| match weight {
        Weight::Fixed(number) => *number,
        Weight::Scaled { by, text } => u32::from(*by) * text.len() as u32,
    });
    output[0] = weights.sum();
    output[1] = name(input[5]).bytes().map(u32::from).sum();
    output[2] = input.iter().position(|&byte| byte > input[100]).unwrap() as u32;
    let wide = u128::from_le_bytes(input[16..32].try_into().unwrap());
    output[3] = (wide / (u128::from(input[7]) << 96)) as u32;
    // This index is out of bounds, so the work-item ends here.
    output[usize::from(input[200])] = 1;
    output[4] = 1;
}
