//! The tests that use real compilers, a real validator and a real runtime.
//!
//! A test that lacks a tool is shown as ignored, and fails if `$CI` is set. `BLESS=1` rewrites
//! the expected outputs.

mod atomics;
mod baseline;
mod bindings;
mod blame;
mod builds;
mod builtins;
mod constructs;
mod containers;
mod devices;
mod diagnostics;
mod effects;
mod emission;
mod emulated_floats;
mod emulated_integers;
mod emulated_math;
mod emulated_operations;
mod emulated_pointers;
mod files;
mod floats;
mod folders;
mod gate;
mod hip;
mod in_place;
mod integers;
mod invalid_shaders;
mod launchers;
mod layout;
mod library;
mod linking;
mod listings;
mod memory;
mod modules;
mod named;
mod packages;
mod passes;
mod pipelines;
mod policy;
mod programs;
mod properties;
mod quirks;
mod reflection;
mod refusals;
mod rules;
mod shader_rules;
mod shaders;
mod signals;
mod stock;
mod support;
mod symbols;
mod traps;
mod widths;

fn main() -> std::process::ExitCode {
    let mut suite = support::Suite::default();
    for register in [
        // These take longest, so they start first.
        bindings::register,
        modules::register,
        named::register,
        rules::register,
        emission::register,
        emulated_math::register,
        emulated_pointers::register,
        constructs::register,
        programs::register,
        quirks::register,
        symbols::register,
        traps::register,
        passes::register,
        blame::register,
        stock::register,
        layout::register,
        shader_rules::register,
        shaders::register,
        memory::register,
        atomics::register,
        builtins::register,
        integers::register,
        floats::register,
        widths::register,
        emulated_operations::register,
        emulated_floats::register,
        devices::register,
        diagnostics::register,
        pipelines::register,
        hip::register,
        builds::register,
        effects::register,
        invalid_shaders::register,
        launchers::register,
        gate::register,
        refusals::register,
        policy::register,
        baseline::register,
        folders::register,
        emulated_integers::register,
        files::register,
        signals::register,
        containers::register,
        in_place::register,
        packages::register,
        reflection::register,
        linking::register,
        listings::register,
        library::register,
        properties::register,
    ] {
        register(&mut suite);
    }
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), suite.trials).exit_code()
}
