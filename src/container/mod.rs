//! Finds the modules inside other files, and puts mended ones back.
//!
//! A file is read into a tree of [`Part`]s, by content and not by name. No size or offset in it is
//! trusted, and parts never overlap, so the work is linear in what there is to read.

mod archive;
mod budget;
mod bundle;
mod codec;
mod compressed;
mod embedded;
#[cfg(any(test, fuzzing))]
pub(crate) mod exercise;
mod integrity;
mod object_file;
mod offload;
mod package;
mod padding;
mod raw;
mod reader;
mod rebuild;
mod room;
mod search;
mod symbols;
#[cfg(test)]
mod tests;
mod text;
mod zip_entries;

use std::path::Path;

pub(crate) use budget::DEFAULT_MAX_DECOMPRESSED_MIB;
pub(crate) use package::{is_package, read_package};
use reader::{Member, Reader};
pub(crate) use rebuild::read_only;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::os::files::Bytes;

/// A byte range of a file, or of data that was decoded from it.
pub(crate) struct Part {
    bytes: Bytes,
    /// This part's component of a module's place, such as `k.o` or `bundle 2`. May be empty.
    label: String,
    /// The host program's symbol for these bytes.
    symbol: Option<String>,
    content: Content,
}

enum Content {
    Module,
    /// A diagnostic about something that is not a module, or that cannot be opened.
    Other(Box<Diagnostic>),
    /// Parts that lie within this one, in order. With a layout, they may change their size.
    Group(Vec<Part>, Option<Layout>),
    Compressed(compressed::Format, Box<Part>),
    /// Parts that lie elsewhere, or were decoded from text or a package. They cannot be written back.
    ReadOnly(Vec<Part>),
    /// Parts that lie in data of an unknown format. It may have a checksum, so it is not rewritten.
    Unknown(Vec<Part>),
}

impl Content {
    const NOTHING: Self = Self::ReadOnly(Vec::new());

    fn damaged(reason: impl Into<String>) -> Self {
        Diagnostic::error(Code::Damaged, reason).into()
    }

    fn bitcode() -> Self {
        Diagnostic::warning(Code::Bitcode, "this is LLVM bitcode, not SPIR-V")
            .help("SPIR-V is made from it at link time, or with `spirv-mend emit`")
            .into()
    }

    fn parts(&self) -> &[Part] {
        match self {
            Self::Module | Self::Other(_) => &[],
            Self::Group(parts, _) | Self::ReadOnly(parts) | Self::Unknown(parts) => parts,
            Self::Compressed(_, inner) => std::slice::from_ref(inner),
        }
    }
}

impl From<Diagnostic> for Content {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Other(Box::new(diagnostic))
    }
}

/// The result of parsing bytes that start with a format's magic number: the length and the content,
/// or why they are not in that format.
type Parsed = Result<(usize, Content), String>;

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

/// Where an item is nested inside a file.
#[derive(Default)]
pub(crate) struct Nesting<'a> {
    pub(crate) place: String,
    pub(crate) symbol: Option<&'a str>,
    /// Whether a mended module could not be put back there.
    pub(crate) is_read_only: bool,
}

pub(crate) enum Item<'a> {
    Module(&'a [u8]),
    Other(&'a Diagnostic),
}

impl Part {
    /// Reads a file. `folder` is where the members of a thin archive lie.
    pub(crate) fn read(
        bytes: Bytes,
        name: &str,
        folder: &Path,
        max_decompressed_mib: u64,
    ) -> Result<Self> {
        let mut reader = Reader::new(&bytes, max_decompressed_mib);
        let content = match archive::is_thin(&bytes) {
            true => archive::read_thin(&mut reader, &bytes, folder)?,
            false => reader.content(&bytes)?,
        };
        Ok(Self { bytes, label: name.into(), symbol: None, content })
    }

    /// The modules and diagnostics in this part, in order.
    pub(crate) fn found(&self) -> Vec<(Nesting<'_>, Item<'_>)> {
        let mut found = Vec::new();
        self.collect(&Nesting::default(), &mut found);
        found
    }

    fn collect<'a>(&'a self, outer: &Nesting<'a>, found: &mut Vec<(Nesting<'a>, Item<'a>)>) {
        let nesting = Nesting {
            place: joined(&outer.place, &self.label),
            symbol: self.symbol.as_deref().or(outer.symbol),
            is_read_only: outer.is_read_only
                || matches!(self.content, Content::ReadOnly(_) | Content::Unknown(_)),
        };
        match &self.content {
            Content::Module => found.push((nesting, Item::Module(&self.bytes))),
            Content::Other(diagnostic) => found.push((nesting, Item::Other(diagnostic))),
            content => content.parts().iter().for_each(|part| part.collect(&nesting, found)),
        }
    }

    /// Drops the label of an only child, since it distinguishes nothing.
    fn without_lone_label(mut self) -> Self {
        if let Content::Group(parts, _) | Content::Unknown(parts) = &mut self.content
            && let [only] = &mut parts[..]
        {
            only.label.clear();
        }
        self
    }

    /// Whether this is one module, and nothing else.
    pub(crate) fn is_module(&self) -> bool {
        matches!(self.content, Content::Module)
    }

    /// The bytes that it keeps in memory, with those that were decoded.
    pub(crate) fn size(&self) -> usize {
        self.content.parts().iter().map(Self::size).sum::<usize>().max(self.bytes.len())
    }

    pub(crate) fn is_empty(&self) -> bool {
        !matches!(self.content, Content::Module | Content::Other(_))
            && self.content.parts().iter().all(Self::is_empty)
    }
}

/// Appends a component to a place.
fn joined(place: &str, step: &str) -> String {
    let separator = if place.is_empty() || step.is_empty() { "" } else { " > " };
    [place, separator, step].concat()
}

/// The diagnostic for a file that holds no module.
pub(crate) fn nothing_in(bytes: &[u8]) -> Diagnostic {
    Diagnostic::error(
        Code::NoSpirv,
        match bytes {
            [] => "the input is empty",
            _ if memchr::memmem::find(bytes, b"OpMemoryModel ").is_some() => {
                "found no SPIR-V binary: this looks like assembly text, which spirv-as assembles"
            }
            _ => "found no SPIR-V: this is not a SPIR-V module, and it holds none",
        },
    )
}
