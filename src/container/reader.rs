//! Identifies the format of some bytes, and tracks how much of its limits a file has used.

use std::io::{self, Read};

use super::budget::{Budget, MAX_NAME, over_limit};
use super::{Content, Part, archive, object_file, package, raw, search, text};
use crate::diagnostic::{Result, shortened};
use crate::module::is_bitcode;
use crate::os::files::Bytes;

const MAX_DEPTH: usize = 16;
const MAX_PARTS: usize = 500_000;

pub(super) struct Reader {
    depth: usize,
    parts: usize,
    pub(super) budget: Budget,
}

/// One member, as its container's untrusted table describes it.
pub(super) struct Member {
    pub(super) label: String,
    pub(super) offset: u64,
    pub(super) size: u64,
}

impl Reader {
    pub(super) fn new(file: &[u8], max_decompressed_mib: u64) -> Self {
        Self { depth: 0, parts: 0, budget: Budget::new(file.len(), max_decompressed_mib) }
    }

    /// Identifies and reads `bytes` as a whole.
    pub(super) fn content(&mut self, bytes: &Bytes) -> Result<Content> {
        if raw::is_whole_module(bytes) {
            Ok(Content::Module)
        } else if is_bitcode(bytes) {
            Ok(Content::bitcode())
        } else if package::is_package(bytes) {
            package::collect(self, bytes)
        } else if let Some(notice) = package::foreign(bytes) {
            Ok(notice.into())
        } else if archive::is_archive(bytes) {
            archive::read(self, bytes)
        } else if let Some(content) = object_file::read(self, bytes)? {
            Ok(content)
        } else if let Some(content) = text::read(self, bytes)? {
            Ok(content)
        } else {
            search::read_file(self, bytes)
        }
    }

    /// Calls `read` one nesting level deeper.
    pub(super) fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Result<T> {
        if self.depth >= MAX_DEPTH {
            return Err(over_limit(format!(
                "containers are nested deeper than the limit of {MAX_DEPTH}"
            )));
        }
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        Ok(outcome)
    }

    /// Creates a nested part, whose content `read` parses.
    pub(super) fn nested(
        &mut self,
        bytes: Bytes,
        label: String,
        read: impl FnOnce(&mut Self, &Bytes) -> Result<Content>,
    ) -> Result<Part> {
        let content = self.deeper(|reader| read(reader, &bytes))??;
        self.part(bytes, &label, content)
    }

    pub(super) fn part(&mut self, bytes: Bytes, label: &str, content: Content) -> Result<Part> {
        let part = Part { bytes, label: shortened(label, MAX_NAME), symbol: None, content };
        self.parts += usize::from(!part.is_empty());
        self.check_totals().map(|()| part)
    }

    /// Fails once the file as a whole is past a limit.
    pub(super) fn check_totals(&self) -> Result<()> {
        match self.parts {
            0..=MAX_PARTS => self.budget.check_effort(),
            _ => Err(over_limit(format!(
                "the file holds more modules and containers than the limit of {MAX_PARTS}"
            ))),
        }
    }

    /// A part whose start and end its container states.
    pub(super) fn member(&mut self, bytes: Bytes, label: String) -> Result<Part> {
        self.nested(bytes, label, Self::content)
    }

    /// Reads a decoder's output, whose declared size is at least `size`, or returns the decoder's
    /// error. The output counts against the memory limit only if something is found in it.
    pub(super) fn decoded(&mut self, decoder: impl Read, size: u64) -> Result<io::Result<Part>> {
        let room = self.budget.room;
        let read = self.budget.keep(decoder, size).and_then(|plain| match plain {
            Ok(plain) => self.member(Bytes::new(plain), String::new()).map(Ok),
            Err(cause) => Ok(Err(cause)),
        });
        if !matches!(&read, Ok(Ok(part)) if !part.is_empty()) {
            self.budget.room = room;
        }
        read
    }

    pub(super) fn damaged(&mut self, bytes: &Bytes, label: String, reason: &str) -> Result<Part> {
        self.part(bytes.nothing(), &label, Content::damaged(reason))
    }

    /// Reads the members at these ranges of `bytes`, and reports each range that is invalid.
    pub(super) fn members(
        &mut self,
        bytes: &Bytes,
        mut members: Vec<Member>,
        read: impl Fn(&mut Self, Bytes, String) -> Result<Part>,
    ) -> Result<Vec<Part>> {
        members.retain(|member| member.size > 0);
        members.sort_by_key(|member| member.offset);
        let (mut parts, mut end) = (Vec::new(), 0);
        for Member { label, offset, size } in members {
            let part = match bytes.part(offset, size) {
                None => self.damaged(bytes, label, "it runs past the end of its container")?,
                Some(_) if offset < end => {
                    self.damaged(bytes, label, "it overlaps what comes before it")?
                }
                Some(member) => {
                    end = offset + size;
                    read(self, member, label)?
                }
            };
            parts.extend(Some(part).filter(|part| !part.is_empty()));
        }
        Ok(parts)
    }
}
