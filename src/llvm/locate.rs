//! Which libLLVM a program runs with.

use std::path::{Path, PathBuf};

use crate::linked;

/// `None` for a program that is linked statically, and for a script.
pub(crate) fn library_of(program: &Path) -> Option<PathBuf> {
    // `libLLVMSPIRVLib.so` starts the same way.
    linked::library(program, |name| name.starts_with("libLLVM-") || name.starts_with("libLLVM."))
}

/// The major version of the libLLVM that a program is linked to, from a name such as
/// `libLLVM-15.so.1` or `libLLVM.so.19.1`.
pub(crate) fn version_of(program: &Path) -> Option<u32> {
    let name = library_of(program)?.file_name()?.to_str()?.to_owned();
    name.split(|c: char| !c.is_ascii_digit()).find_map(|number| number.parse().ok())
}
