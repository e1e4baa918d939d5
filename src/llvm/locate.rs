//! Finds the libLLVM that a program runs with, or another of its version.

use std::path::{Path, PathBuf};

use crate::os::linked;

/// `None` for a program that is linked statically, and for a script.
pub(crate) fn library_of(program: &Path) -> Option<PathBuf> {
    // `libLLVMSPIRVLib.so` starts the same way.
    linked::library(program, |name| name.starts_with("libLLVM-") || name.starts_with("libLLVM."))
}

/// The files that may be a libLLVM of this major version, best first: those installed with
/// `program`, those of the LLVM tools on `PATH`, and the names for the dynamic loader to look up.
pub(crate) fn libraries(major: u32, program: &Path) -> impl Iterator<Item = PathBuf> {
    const TOOLS: [&str; 5] = ["llvm-spirv", "llc", "clang", "llvm-as", "opt"];
    let names = [
        format!("libLLVM.so.{major}.1"),
        format!("libLLVM-{major}.so"),
        format!("libLLVM-{major}.so.1"),
    ];
    let home = program.canonicalize().unwrap_or_default();
    let folders = [home.with_file_name("../lib"), format!("/usr/lib/llvm-{major}/lib").into()];
    let installed = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
    let installed = Vec::from_iter(installed.filter(|path| path.is_file()));

    let tools = TOOLS.into_iter().flat_map(move |it| [format!("{it}-{major}"), it.into()]);
    let tools = tools.filter_map(|name| which::which_all(name).ok()).flatten();
    let linked =
        tools.filter(move |it| version_of(it) == Some(major)).filter_map(|it| library_of(&it));
    installed.into_iter().chain(linked).chain(names.map(PathBuf::from))
}

/// The major version of the libLLVM that a program is linked to, from a name such as
/// `libLLVM-15.so.1` or `libLLVM.so.19.1`.
pub(crate) fn version_of(program: &Path) -> Option<u32> {
    let name = library_of(program)?.file_name()?.to_str()?.to_owned();
    name.split(|c: char| !c.is_ascii_digit()).find_map(|number| number.parse().ok())
}
