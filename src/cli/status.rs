//! Exit statuses, and what is said before one.

use super::render::{self, Sources};
use crate::diagnostic::{Error, ErrorKind};
use crate::emit::Failure;

/// An exit status. A command that fails with one has already said why.
pub(super) type Status = u8;

pub(super) const DONE: Status = 0;
pub(super) const BAD_INPUT: Status = 1;
const BAD_SETUP: Status = 2;

/// Says what went wrong with the input at `place`.
pub(super) fn fail(error: &Error, place: &str, sources: Sources) -> Status {
    let is_setup = matches!(error.kind(), ErrorKind::Usage | ErrorKind::Tool);
    render::diagnostics(error.diagnostics(), if is_setup { "" } else { place }, sources);
    if is_setup { BAD_SETUP } else { BAD_INPUT }
}

/// [`fail`], for a failure that may be a wrapped compiler's.
pub(super) fn fail_compiling(failure: Failure, place: &str) -> Status {
    match failure {
        Failure::Mend(error) => fail(&error, place, Sources::Quote),
        Failure::Compiler(exit) => {
            render::relay(&exit.messages);
            render::diagnostics(&exit.death(), place, Sources::Hide);
            exit.status()
        }
    }
}
