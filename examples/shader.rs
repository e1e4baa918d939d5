//! A small producer of compute shaders. It writes markers for what GLSL lacks or defines in another
//! way, and has spirv-mend finish the module for Vulkan.
//!
//! `cargo run --example shader [OUT.spv]`

use spirv_mend::rspirv::binary::{Assemble, Disassemble};
use spirv_mend::rspirv::dr::{Builder, Module, Operand};
use spirv_mend::spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl,
    MemoryModel, StorageClass,
};
use spirv_mend::{Gate, Options, Validator, fix_module, write_marker};

/// `buffer Data { uint word; }; void main() { word = ctlz(word); }`, which gives 32 for 0.
fn build_shader() -> anyhow::Result<Module> {
    let mut b = Builder::new();
    b.set_version(1, 3);
    b.capability(Capability::Shader);
    b.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
    let (void, boolean, uint) = (b.type_void(), b.type_bool(), b.type_int(32, 0));
    let block = b.type_struct([uint]);
    let [to_block, to_uint] =
        [block, uint].map(|ty| b.type_pointer(None, StorageClass::StorageBuffer, ty));
    let data = b.variable(to_block, None, StorageClass::StorageBuffer, None);
    b.decorate(block, Decoration::Block, []);
    b.member_decorate(block, 0, Decoration::Offset, [Operand::LiteralBit32(0)]);
    for decoration in [Decoration::DescriptorSet, Decoration::Binding] {
        b.decorate(data, decoration, [Operand::LiteralBit32(0)]);
    }
    let (zero, zero_is_poison) = (b.constant_bit32(uint, 0), b.constant_false(boolean));
    let signature = b.type_function(void, []);

    let main = b.begin_function(void, None, FunctionControl::NONE, signature)?;
    b.begin_block(None)?;
    let place = b.access_chain(to_uint, None, data, [zero])?;
    let word = b.load(uint, None, place, None, [])?;
    let count = write_marker(&mut b, uint, "llvm.ctlz", &[word, zero_is_poison])?;
    b.store(place, count, None, [])?;
    b.ret()?;
    b.end_function()?;
    b.entry_point(ExecutionModel::GLCompute, main, "main", []);
    b.execution_mode(main, ExecutionMode::LocalSize, [1, 1, 1]);
    Ok(b.module())
}

fn main() -> anyhow::Result<()> {
    let options = match Validator::find() {
        Some(it) => Options::default().validate(it.target_env("vulkan1.1"), Gate::Strict),
        None => Options::default(),
    };
    let (module, report) = fix_module(&build_shader()?, &options)?;
    println!("{}\n; {report}", module.disassemble());
    if let Some(path) = std::env::args_os().nth(1) {
        let bytes: Vec<u8> = module.assemble().into_iter().flat_map(u32::to_le_bytes).collect();
        std::fs::write(path, bytes)?;
    }
    Ok(())
}
