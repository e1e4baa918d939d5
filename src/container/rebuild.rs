//! Puts new modules in the place of old ones, and leaves every other byte as it is.

use std::ops::Range;

use spirv::Op;

use super::{Content, Layout, Part};
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::files::Bytes;
use crate::module::{Edits, Module, Section, encode, string_words};

/// For each module in the order in which they were found: its new bytes, if it changed.
type Replacements<'a> = dyn Iterator<Item = Option<Vec<u8>>> + 'a;

/// A stretch of a container, and what takes its place.
type Change = (Range<usize>, Vec<u8>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Size {
    Free,
    Same,
}

impl Part {
    /// The file with its modules replaced.
    pub(crate) fn rebuild(&self, modules: Vec<Option<Vec<u8>>>) -> Result<Bytes> {
        let new = self.replace("", &mut modules.into_iter(), Size::Free)?;
        Ok(new.map_or_else(|| self.bytes.clone(), Bytes::new))
    }

    /// The new bytes of this part, if anything in it changed.
    fn replace(
        &self,
        outer: &str,
        modules: &mut Replacements,
        size: Size,
    ) -> Result<Option<Vec<u8>>> {
        let place = self.place_within(outer);
        let room = (size == Size::Same).then_some(self.bytes.len());
        let no_room = |needed: usize| does_not_fit(&place, needed, self.bytes.len());
        match &self.content {
            Content::Bitcode | Content::Damaged(_) => Ok(None),
            Content::Module => match (modules.next().flatten(), room) {
                (Some(module), Some(room)) if module.len() > room => Err(no_room(module.len())),
                (Some(module), Some(room)) => pad(&module, room).map(Some),
                (module, _) => Ok(module),
            },
            Content::Compressed(format, inner) => {
                let plain = inner.replace(&place, modules, Size::Free)?;
                plain.map(|plain| format.pack(&plain, room).map_err(no_room)).transpose()
            }
            Content::Group(parts, layout) => {
                let layout = layout.as_ref().filter(|_| size == Size::Free);
                let mut changes = Vec::new();
                for part in parts {
                    let new = part.replace(
                        &place,
                        modules,
                        if layout.is_some() { Size::Free } else { Size::Same },
                    )?;
                    changes.extend(new.map(|new| (part.bytes.range_in(&self.bytes), new)));
                }
                let fixed = Layout { align: 1, ..Layout::default() };
                Ok((!changes.is_empty())
                    .then(|| splice(&self.bytes, &changes, layout.unwrap_or(&fixed))))
            }
            Content::ReadOnly(parts) => {
                for part in parts {
                    if part.replace(&place, modules, Size::Free)?.is_some() {
                        return Err(read_only(&place));
                    }
                }
                Ok(None)
            }
        }
    }
}

/// `old` with the changes made, and with its offsets and sizes kept true.
fn splice(old: &Bytes, changes: &[Change], layout: &Layout) -> Vec<u8> {
    let mut new = Vec::with_capacity(old.len());
    // For each change: where the old bytes go on after it, and where the new ones do.
    let mut resumptions = vec![(0, 0)];
    for (range, bytes) in changes {
        new.extend_from_slice(&old[resumptions[resumptions.len() - 1].0..range.start]);
        new.extend_from_slice(bytes);
        if range.end < old.len() || layout.total_size_field.is_some() {
            let misalignment = range.end.wrapping_sub(new.len()) % layout.align;
            new.resize(new.len() + misalignment, 0);
        }
        resumptions.push((range.end, new.len()));
    }
    new.extend_from_slice(&old[resumptions[resumptions.len() - 1].0..]);

    let moved = |at: usize| {
        let (old_end, new_end) =
            resumptions[resumptions.partition_point(|(end, _)| *end <= at) - 1];
        (at - old_end).saturating_add(new_end)
    };
    let offsets = layout
        .offset_fields
        .iter()
        .filter_map(|&field| Some((field, moved(old.number::<8>(field as u64)? as usize))));
    let sizes = layout.size_fields.iter().filter_map(|&(offset, field)| {
        let change = changes.binary_search_by_key(&offset, |(range, _)| range.start).ok()?;
        Some((field, changes[change].1.len()))
    });
    let total = layout.total_size_field.map(|field| (field, new.len()));
    for (field, value) in offsets.chain(sizes).chain(total) {
        if let Some(slot) = new.get_mut(moved(field)..).and_then(|rest| rest.first_chunk_mut()) {
            *slot = (value as u64).to_le_bytes();
        }
    }
    new
}

/// Grows a module to `size` bytes with instructions that mean nothing. Zeros and `OpNop` would
/// make it invalid.
fn pad(module: &[u8], size: usize) -> Result<Vec<u8>> {
    const LONGEST: usize = 0x4000;
    let mut spare = (size - module.len()) / 4;
    let mut module = Module::from_bytes(module)?;
    let mut edits = Edits::new(&module);
    while spare > 1 {
        let words = spare.min(LONGEST);
        edits.append(
            Section::Strings,
            &encode(Op::SourceExtension, &string_words(&" ".repeat(4 * words - 5))),
        );
        spare -= words;
    }
    if spare == 1 {
        edits.append(Section::Globals, &encode(Op::NoLine, &[]));
    }
    module.apply(edits)?;
    Ok(module.to_bytes())
}

fn does_not_fit(place: &str, needed: usize, room: usize) -> Error {
    let message =
        format!("`{place}` does not fit after mending: it needs {needed} bytes and has {room}");
    let diagnostic = Diagnostic::error(Code::NoRoom, message)
        .note("an object or linked file cannot grow safely, so nothing was written")
        .help(
            "get the module with `spirv-mend extract`, fix it, then bundle it and relink; \
         or make room with `--strip debug`",
        );
    Error::unsupported(diagnostic)
}

fn read_only(place: &str) -> Error {
    let diagnostic = Diagnostic::error(Code::NoRoom, format!("`{place}` is text or a thin archive, which `fix` does not rewrite"))
        .help("fix the archive's members directly, or get the module with `spirv-mend extract` and fix that");
    Error::unsupported(diagnostic)
}
