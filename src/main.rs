//! The `spirv-mend` command.

fn main() -> std::process::ExitCode {
    spirv_mend::cli::main()
}
