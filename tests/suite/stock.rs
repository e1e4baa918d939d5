//! What the stock producers build is not changed, refused or blamed.

use std::process::Command;

use crate::support::{Ran, Suite, Work, add};

pub fn register(suite: &mut Suite) {
    add!(
        suite,
        ["llvm-spirv-19", "clang-22", "llc-22", "spirv-as", "spirv-dis", "spirv-val"],
        each_opcode_has_a_result_if_the_assembler_says_so,
        what_needs_nothing_has_the_stock_bytes,
        a_kernels_pointer_moves_only_with_a_warning,
        a_change_to_the_ir_is_reported,
        a_chain_of_addresses_is_defined_in_order,
        a_placeholders_records_go_with_it,
        a_module_without_entry_points_is_not_truncated,
        a_call_on_a_long_vector_is_lowered_in_a_shader,
        a_convergence_token_is_not_blamed,
        what_the_validator_does_not_know_is_not_blamed,
    );
}

/// Runs `emit` on a fixture. `rest` is the producer, and further arguments.
fn emit(work: &Work, name: &str, rest: &str) -> Ran {
    work.copy(&[&format!("stock/{name}")]);
    work.mend(&format!("emit {name} -o k.spv --producer {rest}"))
}

fn each_opcode_has_a_result_if_the_assembler_says_so(work: &Work) {
    const HEADER: [u32; 5] = [0x0723_0203, 0x1_0000, 0, 2, 0];
    for entry in rspirv::grammar::INSTRUCTION_TABLE.iter() {
        let module = [&HEADER[..], &[5 << 16 | entry.opcode as u32, 1, 1, 1, 1]].concat();
        let listing = spirv_mend::disassemble(&module, &Default::default()).unwrap();
        work.write("one.spvasm", format!("%1 = Op{}", entry.opname));
        let mut assembler = Command::new("spirv-as");
        let said = assembler.arg("one.spvasm").current_dir(work.path("")).output().unwrap().stderr;
        let has_result = !String::from_utf8_lossy(&said).contains("does not produce a result");
        assert_eq!(listing.contains(" = Op"), has_result, "{listing}");
    }
}

fn what_needs_nothing_has_the_stock_bytes(work: &Work) {
    const KERNEL: &str = "-mtriple=spirv64-unknown-unknown";
    for (name, args) in [
        ("bfloat_dot.ll", format!("{KERNEL} --spirv-ext=+SPV_KHR_bfloat16")),
        ("blocking_pipe.ll", format!("{KERNEL} --spirv-ext=+SPV_ALTERA_blocking_pipes")),
        ("byref_argument.ll", KERNEL.into()),
        ("private_kernel_pointer.ll", KERNEL.into()),
        ("shader_library.ll", String::new()),
        ("shader_long_vector.ll", "-O0".into()),
    ] {
        emit(work, name, &format!("llc-22 -- {args}")).ok().says("nothing to change");
        work.sh(&format!("llc-22 {args} -filetype=obj {name} -o stock.spv")).ok();
        assert!(work.read("k.spv") == work.read("stock.spv"), "{name}");
    }
}

fn a_kernels_pointer_moves_only_with_a_warning(work: &Work) {
    emit(work, "flat_kernel_pointer.ll", "llc-22").ok().says("`k` became global pointers");
    let text = work.sh("spirv-dis k.spv").ok().text();
    let parameters = text.lines().filter(|it| it.contains("OpFunctionParameter"));
    let is_private = Vec::from_iter(parameters.map(|it| it.contains("_ptr_Function")));
    assert_eq!(is_private, [true, false, false], "{text}");
}

fn a_change_to_the_ir_is_reported(work: &Work) {
    emit(work, "flat_kernel_pointer.ll", "llc-22").ok().says("prepared the IR (signatures");
}

fn a_chain_of_addresses_is_defined_in_order(work: &Work) {
    work.copy(&["stock/pointer_chain.cl"]);
    work.mend("cc clang-22 --target=spirv64 -cl-std=CL2.0 -O2 -c pointer_chain.cl -o k.spv").ok();
    work.sh("spirv-val k.spv").ok();
}

fn a_placeholders_records_go_with_it(work: &Work) {
    let rest = "llvm-spirv-19 --validate new -- --spirv-preserve-auxdata";
    emit(work, "auxdata_placeholder.ll", rest).ok().says("llvm.bswap");
}

fn a_module_without_entry_points_is_not_truncated(work: &Work) {
    emit(work, "no_entry_no_export.ll", "llvm-spirv-19 --validate new").ok();
}

fn a_call_on_a_long_vector_is_lowered_in_a_shader(work: &Work) {
    emit(work, "shader_long_call.ll", "llc-22 -- -O0").ok().says("llvm.maximum (6)");
}

fn a_convergence_token_is_not_blamed(work: &Work) {
    emit(work, "shader_false_cause.ll", "llc-22 -- -O0")
        .exits(1)
        .says("no rule for `llvm.nvvm")
        .never_says("convergence")
        .never_says("even without");

    // A producer that fails on any store has the functions emptied, tokens and all.
    let ir = String::from_utf8(work.read("shader_false_cause.ll")).unwrap();
    work.write(
        "plain.ll",
        ir.replace("call i32 @llvm.nvvm.read.ptx.sreg.laneid()", "add i32 1, 2"),
    );
    work.script(
        "fake/llc",
        "llc-22 \"$@\" && ! spirv-dis \"$(echo \"$@\" | sed 's/.* //')\" | grep -q OpStore",
    );
    let library = work.libllvm_of("llc-22");
    work.mend(&format!("emit plain.ll --producer fake/llc --libllvm {library} -o k.spv"))
        .exits(1)
        .says("fails on a function")
        .never_says("convergence");
}

fn what_the_validator_does_not_know_is_not_blamed(work: &Work) {
    let rest = "llc-22 -- --spirv-ext=+SPV_KHR_bfloat16,+SPV_INTEL_bfloat16_arithmetic";
    emit(work, "enabled_yet_blamed.ll", rest)
        .exits(1)
        .says("is not in Khronos's grammar")
        .never_says("no bfloat");
}
