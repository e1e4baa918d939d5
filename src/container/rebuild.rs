//! Puts new modules in the place of old ones, and leaves every other byte as it is.

use std::ops::Range;

use super::padding::padded;
use super::room::shrunk;
use super::{Content, Layout, Part, integrity, joined};
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::os::files::Bytes;

/// For each module in the order in which they were found: its new bytes, if it changed.
type Replacements<'a> = dyn Iterator<Item = Option<Vec<u8>>> + 'a;

/// A byte range of a container, and its replacement.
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
        let place = joined(outer, &self.label);
        let room = (size == Size::Same).then_some(self.bytes.len());
        let no_room = |needed: usize| does_not_fit(&place, needed, self.bytes.len());
        match &self.content {
            Content::Other(_) => Ok(None),
            Content::Module => match (modules.next().flatten(), room) {
                (Some(module), Some(room)) => {
                    let module = shrunk(module, room)?;
                    let fitted = if module.len() > room { None } else { padded(&module, room)? };
                    fitted.map(Some).ok_or_else(|| no_room(module.len()))
                }
                (module, _) => Ok(module),
            },
            Content::Compressed(format, inner) => {
                let mut own = Vec::new();
                let plain = inner.replace(
                    &place,
                    &mut modules.inspect(|it| own.push(it.clone())),
                    Size::Free,
                )?;
                if let Ok(packed) = plain.map(|plain| format.pack(&plain, room)).transpose() {
                    return Ok(packed);
                }
                let smaller = own.into_iter().map(|it| it.map(|it| shrunk(it, 0)).transpose());
                let smaller = smaller.collect::<Result<Vec<_>>>()?;
                let plain = inner.replace(&place, &mut smaller.into_iter(), Size::Free)?;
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
                if changes.is_empty() {
                    return Ok(None);
                }
                let mut new = splice(&self.bytes, &changes, layout.unwrap_or(&fixed));
                if layout.is_none() {
                    integrity::update(&self.bytes, &mut new, &place)?;
                }
                Ok(Some(new))
            }
            Content::ReadOnly(parts) | Content::Unknown(parts) => {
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

/// Applies `changes` to `old`, and updates the offsets and sizes that it records.
fn splice(old: &Bytes, changes: &[Change], layout: &Layout) -> Vec<u8> {
    let mut new = Vec::with_capacity(old.len());
    // The offset just after each change, in the old bytes and in the new.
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

pub(crate) fn read_only(place: &str) -> Error {
    let message = format!(
        "`{place}` needs mending, but `fix` does not rewrite packages, text, thin archives \
         or data of an unknown format"
    );
    let diagnostic = Diagnostic::error(Code::NoRoom, message)
        .help("fix the file before it is packed, or get the module with `spirv-mend extract` and fix that");
    Error::unsupported(diagnostic)
}
