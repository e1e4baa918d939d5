//! Inputs, outputs and temporary files.

mod bytes;
mod mapping;
mod output;
mod paths;
mod scratch;

use std::path::Path;

pub(crate) use bytes::Bytes;
pub(crate) use output::{Draft, make_folder, send, write};
pub(crate) use paths::{descriptor, folder_of, is_same_file, is_standard, name, shortest};
pub(crate) use scratch::{Scratch, lack_of_room};

use crate::diagnostic::{Error, Result};

pub(crate) fn read(path: &Path) -> Result<Bytes> {
    let bytes = if is_standard(path) { Bytes::read(std::io::stdin()) } else { Bytes::open(path) };
    bytes.map_err(|cause| Error::io(format!("read `{}`", name(path)), cause))
}
