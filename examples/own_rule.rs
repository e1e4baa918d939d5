//! Registers a rule for an intrinsic that spirv-mend does not know: NVIDIA's 24-bit multiply.
//!
//! `cargo run --example own_rule`

use spirv_mend::rspirv::binary::Disassemble;
use spirv_mend::rspirv::dr;
use spirv_mend::spirv::{self, Capability, Op};
use spirv_mend::{Builder, Call, Lowering, Options, Rule, fix_module, write_marker};

const INTRINSIC: &str = "llvm.nvvm.mul24.ui";

/// The low 32 bits of the product of the low 24 bits of each operand.
fn multiply_24(b: &Builder, call: &Call) -> Result<Lowering, String> {
    let ty = call.result_type();
    let low_bits =
        |index: usize| b.op(Op::BitwiseAnd, ty, &[call.args()[index], b.int(ty, 0xFF_FFFF)]);
    Ok(Lowering::Value(b.op(Op::IMul, ty, &[low_bits(0), low_bits(1)])))
}

/// `uint square(uint x) { return mul24(x, x); }`
fn build_library() -> anyhow::Result<dr::Module> {
    let mut b = dr::Builder::new();
    for capability in [Capability::Addresses, Capability::Kernel, Capability::Linkage] {
        b.capability(capability);
    }
    b.memory_model(spirv::AddressingModel::Physical64, spirv::MemoryModel::OpenCL);
    let uint = b.type_int(32, 0);
    let signature = b.type_function(uint, [uint]);
    b.begin_function(uint, None, spirv::FunctionControl::NONE, signature)?;
    let x = b.function_parameter(uint)?;
    b.begin_block(None)?;
    let square = write_marker(&mut b, uint, INTRINSIC, &[x, x])?;
    b.ret_value(square)?;
    b.end_function()?;
    Ok(b.module())
}

fn main() -> anyhow::Result<()> {
    let module = build_library()?;
    if let Err(error) = fix_module(&module, &Options::default()) {
        println!("; without the rule: {error}");
    }
    let options = Options::default().rule(Rule::new(INTRINSIC, "i32 (i32, i32)", multiply_24)?);
    let (module, report) = fix_module(&module, &options)?;
    println!("; with it: {report}\n{}", module.disassemble());
    Ok(())
}
