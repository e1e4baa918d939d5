//! Chooses the libLLVM that reads and prepares the IR for a producer.

use std::path::Path;

use super::producer::Producer;
use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Result};
use crate::ir::ProducerFacts;
use crate::llvm::{self, Llvm};

/// What `--libllvm` says.
#[derive(Clone, Copy)]
pub(crate) enum Library<'a> {
    Automatic,
    File(&'a Path),
    /// The producer gets the IR as it is.
    None,
}

impl Library<'_> {
    /// `front_end` is the program that wrote the bitcode. The result is `None` only if the user
    /// asked for that, since known mistranslations would pass unseen.
    pub(super) fn load(
        self,
        producer: &Producer,
        front_end: Option<&Path>,
    ) -> Result<Option<&'static Llvm>> {
        let linked =
            || llvm::library_of(&producer.program).or_else(|| llvm::library_of(front_end?));
        match self {
            Self::None => Ok(None),
            Self::File(path) => Llvm::load(path).map(Some),
            Self::Automatic => match linked() {
                Some(path) => Llvm::load(&path).map(Some),
                None => of_same_version(producer).map(Some),
            },
        }
    }
}

fn of_same_version(producer: &Producer) -> Result<&'static Llvm> {
    let major = producer.major();
    let candidates = major.into_iter().flat_map(|it| llvm::libraries(it, &producer.program));
    candidates.filter_map(|path| Llvm::load(&path).ok()).next().ok_or_else(|| {
        let message = format!(
            "`{}` has no libLLVM to prepare the IR with: it is linked statically, or a script",
            producer.name()
        );
        let search = match major {
            Some(major) => format!("no other libLLVM {major} was found"),
            None => "its `--version` names no version of LLVM to look for".into(),
        };
        let diagnostic = Diagnostic::error(Code::NoLibllvm, message).note(search).help(
            "name a libLLVM of its version with `--libllvm FILE`; `--libllvm none` builds without \
             one, and leaves the producer's known mistranslations in",
        );
        Error::new(ErrorKind::Tool, diagnostic)
    })
}
