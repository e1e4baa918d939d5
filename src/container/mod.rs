//! Finds the modules inside other files, and puts mended ones back.
//!
//! A file is read into a tree of [`Part`]s, by content and not by name. No size or offset in it is
//! trusted, and parts never overlap, so the work is linear in what there is to read.

mod archive;
mod bundle;
mod compressed;
mod object_file;
mod offload;
mod raw;
mod rebuild;
mod search;
#[cfg(test)]
mod tests;
mod text;

use std::path::Path;

use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::files::Bytes;
use crate::module::is_bitcode;

const MAX_DEPTH: usize = 16;
const MAX_PARTS: usize = 500_000;
pub(crate) const DEFAULT_MAX_DECOMPRESSED_MIB: u64 = 512;

/// A stretch of a file, or of what was decoded from one.
pub(crate) struct Part {
    bytes: Bytes,
    /// This step of the way to a module, such as `k.o` or `bundle 2`. May be empty.
    label: String,
    content: Content,
}

enum Content {
    Module,
    Bitcode,
    Damaged(String),
    /// Parts that lie within this one, in order. With a layout, they may change their size.
    Group(Vec<Part>, Option<Layout>),
    Compressed(compressed::Format, Box<Part>),
    /// Parts that lie elsewhere, or were decoded from text. They cannot be written back.
    ReadOnly(Vec<Part>),
}

/// Where a container records the offsets and sizes of its parts, each as a 64-bit number.
#[derive(Default)]
struct Layout {
    offset_fields: Vec<usize>,
    /// For each part: its offset, and the position of its size.
    size_fields: Vec<(usize, usize)>,
    total_size_field: Option<usize>,
    /// Parts move by multiples of this.
    align: usize,
}

/// One thing that was found, and the way to it.
pub(crate) struct Found<'a> {
    pub(crate) place: String,
    pub(crate) item: Item<'a>,
}

pub(crate) enum Item<'a> {
    Module(&'a [u8]),
    Bitcode,
    Damaged(&'a str),
}

impl Part {
    /// Reads a file. `folder` is where the members of a thin archive lie.
    pub(crate) fn read(
        bytes: Bytes,
        name: &str,
        folder: &Path,
        max_decompressed_mib: u64,
    ) -> Result<Self> {
        let room = max_decompressed_mib.saturating_mul(1 << 20);
        let mut reader = Reader { depth: 0, parts: 0, max_decompressed_mib, room };
        let content = match archive::is_thin(&bytes) {
            true => archive::read_thin(&mut reader, &bytes, folder)?,
            false => reader.content(&bytes)?,
        };
        Ok(Self { bytes, label: name.into(), content })
    }

    /// All that is in this part, in order.
    pub(crate) fn found(&self) -> Vec<Found<'_>> {
        let mut found = Vec::new();
        self.collect("", &mut found);
        found
    }

    fn place_within(&self, outer: &str) -> String {
        let steps = [outer, &self.label].into_iter().filter(|step| !step.is_empty());
        steps.collect::<Vec<_>>().join(" > ")
    }

    fn collect<'a>(&'a self, outer: &str, found: &mut Vec<Found<'a>>) {
        let place = self.place_within(outer);
        let item = match &self.content {
            Content::Module => Item::Module(&self.bytes),
            Content::Bitcode => Item::Bitcode,
            Content::Damaged(reason) => Item::Damaged(reason),
            Content::Compressed(_, inner) => return inner.collect(&place, found),
            Content::Group(parts, _) | Content::ReadOnly(parts) => {
                return parts.iter().for_each(|part| part.collect(&place, found));
            }
        };
        found.push(Found { place, item });
    }

    /// Whether this is one module, and nothing else.
    pub(crate) fn is_module(&self) -> bool {
        matches!(self.content, Content::Module)
    }

    /// The bytes that it keeps in memory, with those that were decoded.
    pub(crate) fn size(&self) -> usize {
        match &self.content {
            Content::Compressed(_, inner) => inner.size(),
            Content::Group(parts, _) | Content::ReadOnly(parts) => {
                parts.iter().map(Self::size).sum::<usize>().max(self.bytes.len())
            }
            _ => self.bytes.len(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        match &self.content {
            Content::Group(parts, _) | Content::ReadOnly(parts) => parts.iter().all(Self::is_empty),
            Content::Compressed(_, inner) => inner.is_empty(),
            _ => false,
        }
    }
}

/// Keeps the count of what one file has used of the limits.
struct Reader {
    depth: usize,
    parts: usize,
    max_decompressed_mib: u64,
    /// How many more bytes may be decompressed.
    room: u64,
}

impl Reader {
    /// A part whose content `read` finds out, one level further in.
    fn nested(
        &mut self,
        bytes: Bytes,
        label: String,
        read: impl FnOnce(&mut Self, &Bytes) -> Result<Content>,
    ) -> Result<Part> {
        if self.depth >= MAX_DEPTH {
            return Err(over_limit(format!(
                "containers are nested deeper than the limit of {MAX_DEPTH}"
            )));
        }
        self.depth += 1;
        let content = read(self, &bytes);
        self.depth -= 1;
        self.part(bytes, label, content?)
    }

    fn part(&mut self, bytes: Bytes, label: String, content: Content) -> Result<Part> {
        let part = Part { bytes, label, content };
        self.parts += usize::from(!part.is_empty());
        match self.parts {
            0..=MAX_PARTS => Ok(part),
            _ => Err(over_limit(format!(
                "the file holds more modules and containers than the limit of {MAX_PARTS}"
            ))),
        }
    }

    /// A part whose extent its container states.
    fn member(&mut self, bytes: Bytes, label: String) -> Result<Part> {
        self.nested(bytes, label, Self::content)
    }

    fn damaged(&mut self, bytes: &Bytes, label: String, reason: &str) -> Result<Part> {
        self.part(bytes.nothing(), label, Content::Damaged(reason.into()))
    }

    /// What `bytes` are as a whole.
    fn content(&mut self, bytes: &Bytes) -> Result<Content> {
        if raw::is_whole_module(bytes) {
            Ok(Content::Module)
        } else if is_bitcode(bytes) {
            Ok(Content::Bitcode)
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

    /// The members at these ranges of `bytes`, with a report for each that cannot be there.
    fn members(
        &mut self,
        bytes: &Bytes,
        mut members: Vec<Member>,
        read: impl Fn(&mut Self, Bytes, String) -> Result<Part>,
    ) -> Result<Vec<Part>> {
        members.retain(|member| member.size > 0);
        members.sort_by_key(|member| member.offset);
        let (mut parts, mut end) = (Vec::new(), 0);
        for Member { label, offset, size } in members {
            parts.push(match bytes.part(offset, size) {
                None => self.damaged(bytes, label, "it runs past the end of its container")?,
                Some(_) if offset < end => {
                    self.damaged(bytes, label, "it overlaps what comes before it")?
                }
                Some(member) => {
                    end = offset + size;
                    read(self, member, label)?
                }
            });
        }
        parts.retain(|part| !part.is_empty());
        Ok(parts)
    }

    /// Books `size` bytes of decompressed data.
    fn spend(&mut self, size: u64) -> Result<()> {
        let limit = self.max_decompressed_mib;
        self.room = self.room.checked_sub(size).ok_or_else(|| {
            let message = format!("the file decompresses to more than the limit of {limit} MiB");
            let diagnostic = Diagnostic::error(Code::Limit, message)
                .help("if you trust it, raise `--max-decompressed`");
            Error::unsupported(diagnostic)
        })?;
        Ok(())
    }
}

/// What a container claims of one member.
struct Member {
    label: String,
    offset: u64,
    size: u64,
}

/// What a format's reader makes of bytes that start with its magic number: how many of them it
/// covers and what they hold, or why they are not in that format.
type Reading = Result<(usize, Content), String>;

fn over_limit(message: String) -> Error {
    Error::unsupported(Diagnostic::error(Code::Limit, message))
}
