//! Limits on the memory and the time that decompressing one file may take.

use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;

use crate::diagnostic::{Code, Diagnostic, Error, Result};

pub(crate) const DEFAULT_MAX_DECOMPRESSED_MIB: u64 = 512;

/// Limits the length of a name, which is repeated for each module under it.
pub(super) const MAX_NAME: usize = 1024;

/// No real package shrinks by this much. dpnp's wheel, which is very repetitive, shrinks by 7.
const MAX_RATIO: u64 = 200;

/// A number of bytes that may still be read, shared by the streams that draw on it.
#[derive(Clone)]
pub(super) struct Allowance(Rc<Cell<u64>>);

impl Allowance {
    pub(super) fn new(bytes: u64) -> Self {
        Self(Rc::new(Cell::new(bytes)))
    }

    pub(super) fn reset(&self, bytes: u64) {
        self.0.set(bytes);
    }

    pub(super) fn draw(&self, bytes: u64) {
        self.0.set(self.0.get().saturating_sub(bytes));
    }

    pub(super) fn is_used_up(&self) -> bool {
        self.0.get() == 0
    }

    /// `input`, which fails once the allowance is used up.
    pub(super) fn meter<R: Read>(&self, input: R) -> Metered<R> {
        Metered(input, self.clone())
    }
}

pub(super) struct Metered<R>(R, Allowance);

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.is_used_up() {
            return Err(io::Error::other("it is too long"));
        }
        self.0.read(buffer).inspect(|&count| self.1.draw(count as u64))
    }
}

pub(super) struct Budget {
    limit_mib: u64,
    /// How many more decompressed bytes may be in memory at once.
    pub(super) room: u64,
    /// How many more bytes may be decompressed, whether they are kept or not.
    pub(super) effort: Allowance,
}

impl Budget {
    pub(super) fn new(file_size: usize, limit_mib: u64) -> Self {
        let room = limit_mib.saturating_mul(1 << 20);
        let effort = room.saturating_mul(2).saturating_add(MAX_RATIO * file_size as u64);
        Self { limit_mib, room, effort: Allowance::new(effort) }
    }

    /// Reads all of `input`, whose declared size is at least `size`. The outer error is an exceeded
    /// limit, and the inner one a read error.
    pub(super) fn keep(&mut self, mut input: impl Read, size: u64) -> Result<io::Result<Vec<u8>>> {
        const LEAST_STEP: u64 = 1 << 12;
        let mut bytes = Vec::new();
        loop {
            let known = size.max(bytes.len() as u64);
            if known > self.room {
                return Err(too_large(format!(
                    "this decompresses to more than the limit of {} MiB",
                    self.limit_mib
                )));
            }
            // One byte too many shows whether the input has ended.
            let goal = if bytes.is_empty() { size } else { 2 * known };
            let step = goal.max(LEAST_STEP).min(self.room) + 1 - bytes.len() as u64;
            bytes.reserve_exact(step as usize);
            match input.by_ref().take(step).read_to_end(&mut bytes) {
                Ok(count) if count as u64 == step => {}
                Ok(_) => break,
                Err(cause) => return self.check_effort().map(|()| Err(cause)),
            }
        }
        self.room -= bytes.len() as u64;
        Ok(Ok(bytes))
    }

    pub(super) fn check_effort(&self) -> Result<()> {
        if !self.effort.is_used_up() {
            return Ok(());
        }
        Err(too_large(format!(
            "the file decompresses to more than {MAX_RATIO} times its size, and twice the limit of {} MiB",
            self.limit_mib
        )))
    }
}

fn too_large(message: String) -> Error {
    let diagnostic = Diagnostic::error(Code::Limit, message);
    Error::unsupported(diagnostic.help("if you trust it, raise `--max-decompressed`"))
}

pub(super) fn over_limit(message: String) -> Error {
    Error::unsupported(Diagnostic::error(Code::Limit, message))
}
