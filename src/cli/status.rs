//! Exit statuses, and the printing of the errors that cause them.

use super::render::{self, Sources};
use crate::compile::Failure;
use crate::diagnostic::Error;
use crate::os::files;

/// An exit status. A command that fails with one has already said why.
pub(super) type Status = u8;

pub(super) const DONE: Status = 0;
pub(super) const BAD_INPUT: Status = 1;
pub(super) const BAD_SETUP: Status = 2;

/// Prints an error about the input at `place`, and returns its exit status.
pub(super) fn fail(error: &Error, place: &str, sources: Sources) -> Status {
    let has_place = !error.is_setup_error() || error.is_validator_failure();
    render::diagnostics(error.diagnostics(), if has_place { place } else { "" }, sources);
    if error.is_setup_error() { BAD_SETUP } else { BAD_INPUT }
}

/// [`fail`], for a failure that may be a wrapped compiler's.
pub(super) fn fail_compiling(failure: Failure, place: &str) -> Status {
    if let Some(error) = files::lack_of_room() {
        if let Failure::Compiler(exit) = &failure {
            render::relay(&exit.messages);
        }
        return fail(&error, "", Sources::Hide);
    }
    match failure {
        Failure::Mend(error) => fail(&error, place, Sources::Quote),
        Failure::Compiler(exit) => {
            render::relay(&exit.messages);
            render::diagnostics(&exit.death(), place, Sources::Hide);
            exit.status()
        }
    }
}
