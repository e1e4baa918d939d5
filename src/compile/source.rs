//! The IR that a producer is to be given.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Result};
use crate::llvm::{Ir, Llvm};
use crate::module::{Module, is_bitcode};
use crate::os::files;
use crate::os::files::{Bytes, Scratch};

/// Bitcode or IR text, in a file that a producer can read.
pub(super) struct Source {
    /// What the user calls it.
    pub(super) name: String,
    pub(super) path: PathBuf,
    bytes: Bytes,
}

impl Source {
    pub(super) fn open(input: &Path, name: &str, scratch: &Scratch) -> Result<Self> {
        let whole = files::read(input)?;
        // LLVM takes a byte-order mark for a syntax error.
        let bare = whole.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&whole);
        let bytes = whole.slice(whole.len() - bare.len()..whole.len());
        check_is_ir(&bytes)?;
        // A pipe cannot be read twice, and a leading `-` or `@` would be taken for an option.
        let is_file = !files::is_standard(input) && input.is_file() && !input.starts_with("/dev");
        let path = match is_file && bytes.len() == whole.len() {
            true => Path::new(".").join(input),
            false => scratch.store("input", &bytes)?,
        };
        Ok(Self { name: name.into(), path, bytes })
    }

    pub(super) fn is_bitcode(&self) -> bool {
        is_bitcode(&self.bytes)
    }

    pub(super) fn parse(&self, llvm: &'static Llvm) -> Result<Ir> {
        Ir::parse(llvm, &self.name, &self.bytes).map_err(|words| {
            let what = if self.is_bitcode() { "the bitcode" } else { "the IR text" };
            let message = format!(
                "{what} is unreadable to LLVM {}: it is damaged, invalid, or from a newer LLVM",
                llvm.major
            );
            let diagnostic = Diagnostic::error(Code::Malformed, message)
                .note(words.replacen("error: ", "", 1))
                .note(format!("the reader is `{}`", llvm.path.display()));
            Error::new(ErrorKind::Malformed, diagnostic)
        })
    }
}

/// LLVM takes an empty file for an empty module, and anything that is not bitcode for text.
fn check_is_ir(bytes: &[u8]) -> Result<()> {
    let complaint = match Module::from_bytes(bytes) {
        _ if bytes.is_empty() => "the input is empty",
        Ok(_) => "this is SPIR-V already, not LLVM IR; `spirv-mend fix` rewrites SPIR-V",
        _ if !is_bitcode(bytes) && bytes.contains(&0) => {
            "this is neither LLVM bitcode nor LLVM IR text in UTF-8"
        }
        _ => return Ok(()),
    };
    Err(Error::malformed(complaint))
}
