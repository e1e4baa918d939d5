//! Reads options from environment variables.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use crate::compile::clang::CCACHE_VARIABLE;
use crate::diagnostic::{Error, Result};

/// The words of a variable, as a shell would split them.
pub(super) fn words_of(variable: &str) -> Result<Vec<OsString>> {
    let words = shlex::bytes::split(std::env::var_os(variable).unwrap_or_default().as_bytes());
    let words = words.ok_or_else(|| Error::usage(format!("${variable} has an open quote")))?;
    Ok(words.into_iter().map(OsString::from_vec).collect())
}

/// The process's arguments. If ccache runs it as a compiler prefix, they are those of `cc`.
pub(super) fn arguments() -> Result<Vec<OsString>> {
    let mut all: Vec<OsString> = std::env::args_os().collect();
    let names_program = all.get(1).is_some_and(|it| Path::new(it).components().count() > 1);
    if names_program && std::env::var_os(CCACHE_VARIABLE).is_some() {
        all.splice(1..1, ["cc".into()].into_iter().chain(words_of(CCACHE_VARIABLE)?));
    }
    Ok(all)
}
