//! The `spirv-mend` command.

#[global_allocator]
static ALLOCATOR: spirv_mend::cli::Allocator = spirv_mend::cli::Allocator;

fn main() -> std::process::ExitCode {
    spirv_mend::cli::main()
}
