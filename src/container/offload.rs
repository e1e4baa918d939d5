//! LLVM's OffloadBinary: a header, entries with their strings, and an image for each entry.

use super::{Content, Layout, Member, Parsed, Reader};
use crate::diagnostic::Result;
use crate::os::files::Bytes;

pub(super) const MAGIC: &[u8] = b"\x10\xFF\x10\xAD";

const HEADER_SIZE: u64 = 32;
const ENTRY_SIZE: u64 = 40;
const MAX_ENTRIES: u64 = 1 << 16;
const MAX_STRINGS: u64 = 256;

pub(super) fn read(reader: &mut Reader, bytes: &Bytes) -> Result<Parsed> {
    let version = bytes.number::<4>(4).unwrap_or(1);
    if !matches!(version, 1 | 2) {
        return Ok(Err(format!("OffloadBinary version {version} is unknown")));
    }
    let whole = bytes
        .number::<8>(8)
        .filter(|&size| size >= HEADER_SIZE)
        .and_then(|size| bytes.part(0, size));
    let Some((whole, (members, layout))) =
        whole.and_then(|it| read_entries(&it, version).map(|table| (it, table)))
    else {
        return Ok(Err("the OffloadBinary is truncated or damaged".into()));
    };
    let mut parts = reader.members(&whole, members, Reader::member)?;
    if let [only] = &mut parts[..] {
        only.label.clear();
    }
    Ok(Ok((whole.len(), Content::Group(parts, Some(layout)))))
}

/// An entry also states the kind of its image, but not reliably.
fn read_entries(bytes: &Bytes, version: u64) -> Option<(Vec<Member>, Layout)> {
    let first = bytes.number::<8>(16)?;
    let count =
        if version == 1 { 1 } else { bytes.number::<8>(24).filter(|&it| it <= MAX_ENTRIES)? };
    bytes.part(first, count * ENTRY_SIZE)?;
    let mut layout = Layout {
        offset_fields: vec![16],
        total_size_field: Some(8),
        align: 8,
        ..Layout::default()
    };
    let mut members = Vec::new();
    for (number, entry) in (1..).zip((0..count).map(|index| first + index * ENTRY_SIZE)) {
        let [strings, string_count, offset, size] =
            [8, 16, 24, 32].map(|field| bytes.number::<8>(entry + field));
        // A string entry is the offsets of a key and a value; version 2 adds the value's size.
        let stride = if version == 1 { 16 } else { 24 };
        let (strings, string_count) = (strings?, string_count.filter(|&it| it <= MAX_STRINGS)?);
        let pairs = (0..string_count).filter_map(|index| strings.checked_add(index * stride));
        let fields =
            pairs.flat_map(|pair| [pair, pair.saturating_add(8)]).chain([entry + 8, entry + 24]);
        layout
            .offset_fields
            .extend(fields.filter(|&at| bytes.part(at, 8).is_some()).map(|at| at as usize));
        // An entry without an image has the offset of the next one.
        layout.size_fields.extend((size? > 0).then_some((offset? as usize, entry as usize + 32)));
        members.push(Member {
            label: format!("image {number}"),
            offset: offset.filter(|&it| it >= HEADER_SIZE || size == Some(0))?,
            size: size?,
        });
    }
    Some((members, layout))
}
