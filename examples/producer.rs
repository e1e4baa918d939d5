//! A small producer. It writes markers for the operations that it does not want to lower itself,
//! and has spirv-mend finish the module.
//!
//! `cargo run --example producer [OUT.spv]`

use spirv_mend::rspirv::binary::{Assemble, Disassemble};
use spirv_mend::rspirv::dr::{Builder, Module};
use spirv_mend::spirv::{
    AddressingModel, Capability, ExecutionModel, FunctionControl, MemoryModel, StorageClass,
};
use spirv_mend::{Gate, Options, Validator, fix_module, write_marker};

/// `kernel void k(global uint *in, global uint *out) { prefetch(in); *out = bswap(*in); }`
fn build_kernel() -> anyhow::Result<Module> {
    let mut b = Builder::new();
    b.set_version(1, 0);
    b.capability(Capability::Addresses);
    b.capability(Capability::Kernel);
    b.memory_model(AddressingModel::Physical64, MemoryModel::OpenCL);
    let (void, uint) = (b.type_void(), b.type_int(32, 0));
    let pointer = b.type_pointer(None, StorageClass::CrossWorkgroup, uint);
    let signature = b.type_function(void, [pointer, pointer]);
    let [read, keep_cached, data] = [0, 3, 1].map(|number| b.constant_bit32(uint, number));

    let kernel = b.begin_function(void, None, FunctionControl::NONE, signature)?;
    let (input, output) = (b.function_parameter(pointer)?, b.function_parameter(pointer)?);
    b.begin_block(None)?;
    write_marker(&mut b, void, "llvm.prefetch", &[input, read, keep_cached, data])?;
    let word = b.load(uint, None, input, None, [])?;
    let swapped = write_marker(&mut b, uint, "llvm.bswap.i32", &[word])?;
    b.store(output, swapped, None, [])?;
    b.ret()?;
    b.end_function()?;
    b.entry_point(ExecutionModel::Kernel, kernel, "k", []);
    Ok(b.module())
}

fn main() -> anyhow::Result<()> {
    let options = match Validator::find() {
        Some(validator) => Options::default().validate(validator, Gate::Strict),
        None => Options::default(),
    };
    let (module, report) = fix_module(&build_kernel()?, &options)?;
    println!("{}\n; {report}", module.disassemble());
    if let Some(path) = std::env::args_os().nth(1) {
        let bytes: Vec<u8> = module.assemble().into_iter().flat_map(u32::to_le_bytes).collect();
        std::fs::write(path, bytes)?;
    }
    Ok(())
}
